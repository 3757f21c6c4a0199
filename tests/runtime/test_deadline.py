"""A reply comes in time, and no finished work is lost or paid for again."""

import asyncio
import threading

import psutil

from critic_mcp import Critic
from critic_mcp.errors import ProviderError
from critic_mcp.runtime.paging import Pages
from critic_mcp.tools import claims as listing
from tests.harness import QUICK_MODEL, call, pages
from tests.standins.base import Stall, until
from tests.world import PLACES, bridges, claims, opened, verdicts


async def test_after_a_kill_the_same_call_pays_for_nothing_that_was_finished(rig):
    rig.web.serve(bridges())
    arguments = {
        "claims": claims(3),
        "recency": "day",
        "max_seconds": 600,
    }  # No search for today's news is ever cached.
    said = []

    async def on_progress(done, total, message):
        said.append(message)

    rig.web.fault = lambda seen: Stall() if "Odrin" in str(seen.body) else None
    rig.env |= QUICK_MODEL | {"CRITIC_SEARCH_CONCURRENCY": "3"}
    async with rig.client("stdio") as client:
        running = asyncio.create_task(client.call_tool("verify_claims", arguments, progress_callback=on_progress))
        await until(lambda: "2 of 3 settled" in said or running.done(), 240)
        await call(client, claims=["1 + 1 = 2"])  # The store works in order, so the save is now behind us.
        next(child for child in psutil.Process().children() if "critic_mcp" in child.cmdline()).kill()
        await asyncio.gather(running, return_exceptions=True)
    rig.web.reset(), rig.web.serve(bridges()), rig.models.reset()
    result = await rig.call(**arguments)
    assert verdicts(result) == ["verified"] * 3 and all("Odrin" in query for query in rig.web.queries)
    assert [claim["text"] for asked in rig.models.asked for claim in asked.data["claims"]] == [opened("Odrin")]
    assert result["total_usage"]["searches"] > result["usage"]["searches"]


async def test_a_call_that_has_replied_is_checked_afresh(rig):
    for _ in range(2):
        await rig.call(claims=claims(1), documents=claims(1))
    assert len(rig.models.requests) == 2


async def test_a_text_too_long_to_list_in_time_still_gets_a_reply_and_resumes(rig, monkeypatch):
    may_finish, from_text, listings = threading.Event(), listing.from_text, []

    def slowly(*arguments):
        listings.append(may_finish.wait(60))
        return from_text(*arguments)

    monkeypatch.setattr(listing, "from_text", slowly)
    text = f"{opened('Velmora')}\n\n```\n{'x ' * 11_000}\n```"
    async with Critic(rig.env) as critic:
        first = await critic.verify_claims(text=text, documents=claims(1), max_seconds=0.2)
        may_finish.set()
        last = await critic.verify_claims(resume=first.run_id, max_seconds=60)
    assert (first.status, first.stop_reason) == ("partial", "max_seconds") and "None has been checked" in first.summary
    assert (last.counts.verified, len(listings)) == (1, 1)


async def test_the_corrected_text_runs_on_over_pages(rig):
    code = "\n\n".join(f"```\n{'x = 1 ' * 200}\n```" for _ in range(60))
    async with rig.client() as client:
        every = await pages(
            client, await call(client, text=f"{opened('Velmora', 1990)}\n\n{code}", documents=claims(1))
        )
    assert len(every) > 1 and "".join(one["corrected_text"] for one in every) == f"{opened('Velmora')}\n\n{code}"
    assert every[0]["edits"][0]["replacement"] == "2019"


async def test_pages_that_cannot_be_kept_leave_the_first_with_a_warning(rig, monkeypatch):
    async def full(*arguments):
        raise ProviderError("The disk is full.")

    monkeypatch.setattr(Pages, "keep", full)
    result = await rig.call(claims=[f"{n} + 1 = {n + 1}" for n in range(200)], max_seconds=600)
    assert (result["next_cursor"], result["warnings"]) == (None, ["Later pages were not kept. The disk is full."])
    assert 0 < len(result["claims"]) < result["counts"]["verified"] == 200


async def test_the_clock_ends_a_call_whose_provider_never_answers(rig):
    rig.web.fault = lambda seen: Stall()
    result = await rig.call(claims=claims(2), max_seconds=0.3)
    assert (result["stop_reason"], verdicts(result)) == ("max_seconds", ["unchecked"] * 2)


async def test_each_edit_and_the_corrected_text_are_in_the_text_blocks_of_a_long_result(rig):
    places = [f"{place}{letter}" for place in PLACES for letter in "aeiou"]
    text = "\n\n".join(f"The **{place}** footbridge opened in 1990." for place in places)
    arguments, blocks = {"text": text, "documents": [f"By the log, {opened(p)}" for p in places], "max_cost_usd": 9}, []
    async with rig.client() as client:
        while arguments:
            reply = await client.call_tool("verify_claims", arguments | {"max_seconds": 600})
            blocks.append(reply.content[0].text)
            arguments = (cursor := reply.structured_content["next_cursor"]) and {"cursor": cursor}
    shown = "\n".join(blocks)
    assert len(blocks) > 1 and shown.count("“1990” → “2019”") == len(places)
    assert f"The **{places[0]}** footbridge opened in 2019." in shown
