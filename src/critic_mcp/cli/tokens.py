"""`critic-mcp token`: add, remove and list the tokens of a shared server."""

import argparse
import asyncio
import sys
from contextlib import aclosing

from critic_mcp.errors import SetupError
from critic_mcp.server.tokens import Member, add_token, read_tokens, remove_token
from critic_mcp.settings import Settings


def run(options: argparse.Namespace) -> int:
    settings = Settings.from_environment()
    path = settings.tokens_file
    if path is None:
        raise SetupError("CRITIC_TOKENS_FILE is not set. Set it to the file that should hold the tokens.")
    if options.action == "add":
        print(add_token(path, options.name, options.daily_searches, options.daily_usd))
        print(f"Give this token to {options.name}. It cannot be shown again.", file=sys.stderr)
    elif options.action == "remove":
        remove_token(path, options.name)
    else:
        asyncio.run(_list(read_tokens(path).tokens, settings))
    return 0


async def _list(members: list[Member], settings: Settings) -> None:
    from critic_mcp.runtime.ledger import balance, todays_account
    from critic_mcp.runtime.wiring import Wiring

    async with aclosing(Wiring(settings)) as wiring:
        for member in members:
            spent = await balance(wiring.store, todays_account(member.name))
            limit = member.allowance(settings.allowance)
            searches = "" if limit.searches is None else f" of {limit.searches}"
            usd = "" if limit.usd is None else f" of ${limit.usd:.2f}"
            print(f"{member.name}: {spent.searches}{searches} searches and ${spent.usd:.2f}{usd} today")
