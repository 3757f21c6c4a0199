"""The `references` group: look each file's cited works up in the catalogues."""

import math
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing

from critic_mcp.cli.check.draft import Draft
from critic_mcp.cli.check.findings import Quote
from critic_mcp.cli.check.paths import shown
from critic_mcp.gather.references import check_references
from critic_mcp.ports import Call
from critic_mcp.requests import Caps
from critic_mcp.settings import Settings
from critic_mcp.sources.catalogues.registry import connect_all
from critic_mcp.spending.budget import Budget
from critic_mcp.store.sqlite import SqliteStore


async def look_up_all(drafts: Sequence[Draft], settings: Settings, seconds: float) -> None:
    call = Call(Budget(Caps(max_seconds=seconds if seconds < math.inf else None)))
    async with aclosing(SqliteStore(settings.home)) as store, AsyncExitStack() as stack:
        catalogues = [await stack.enter_async_context(aclosing(one)) for one in connect_all(settings, store)]
        for draft in drafts:
            for reference in await check_references(draft.text, "en", catalogues, call):
                span, record, why = reference.span or (0, 0), reference.record, " ".join(reference.problems)
                draft.report.references += 1
                if reference.status == "unchecked":
                    place = f"{shown(draft.report.path)}:{draft.region(span).line}"
                    draft.report.errors.append(f"{place}: The reference was not checked. {why}")
                elif reference.status != "found":
                    quotes = [Quote(record.title, record.venue or "", url=record.url)] if record else []
                    draft.add(f"reference-{reference.status.replace('_', '-')}", span, reference.text, why, quotes)
