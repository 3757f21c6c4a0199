"""Run `verify_claims` so that only the exact checks can give a verdict."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client

from benchmarks.rigging import rigged
from tests.harness import call, pages


@asynccontextmanager
async def checking(documents: Path) -> AsyncIterator[Client]:
    """With the caller as judge, whatever code does not settle comes back unchecked."""
    with rigged(CRITIC_REASONER="assistant", CRITIC_SEARCH="none", CRITIC_DOCS=str(documents)) as rig:
        async with rig.client() as client:
            yield client


async def claims_of(client: Client, **arguments: object) -> list[dict]:
    first = await call(client, max_seconds=900, **arguments)
    return [claim for page in await pages(client, first) for claim in page["claims"]]
