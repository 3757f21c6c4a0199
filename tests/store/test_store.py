"""One suite for both stores, and the stored formats."""

import asyncio
import base64
import json
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from critic_mcp.store.leases import Slots
from critic_mcp.store.redis import RedisStore
from critic_mcp.store.sqlite import SqliteStore
from tests.assistant import honest
from tests.harness import ROOT
from tests.team import redis_server
from tests.world import bridges, verdicts


@pytest.fixture(params=["sqlite", pytest.param("redis", marks=pytest.mark.extra)])
async def stores(request, tmp_path):
    """Two connections to one store, as two processes would have."""
    async with AsyncExitStack() as stack:
        url = stack.enter_context(redis_server())[1] if request.param == "redis" else None
        both = [RedisStore(url) if url else SqliteStore(tmp_path) for _ in range(2)]
        for store in both:
            stack.push_async_callback(store.aclose)
        yield both


async def test_records_are_shared_and_expire(stores):
    first, second = stores
    await first.put("kept", b"\x00\xff", 60)
    await first.put("brief", b"x", 0.01)
    await asyncio.sleep(0.05)
    assert [await second.get(key) for key in ("kept", "brief", "absent")] == [b"\x00\xff", None, None]


async def test_counters_never_pass_their_limit_and_change_together(stores):
    tries = (stores[n % 2].add({"a": 1, "b": 5 * 10**9}, {"a": 7}, 60) for n in range(20))
    assert (await asyncio.gather(*tries)).count("a") == 13
    assert await stores[0].add({"a": -2}, {"a": 0}, 60) is None
    assert await stores[1].counters(["a", "b", "c"]) == [5, 35 * 10**9, 0]


async def test_a_queue_is_first_come_first_served_and_forgets_the_dead(stores):
    first, second = stores
    assert [await first.queue("q", "z", 60), *[await second.queue("q", name, 60) for name in ("dead", "a")]] == [
        0,
        1,
        2,
    ]
    assert await first.queue("q", "z", 60) == 0
    await second.queue("q", "dead", 0.01)
    await asyncio.sleep(0.05)
    assert await second.queue("q", "a", 60) == 1
    await first.leave("q", "z")
    assert await second.queue("q", "a", 60) == 0


async def test_slots_are_shared_and_a_long_job_does_not_starve_a_short_one(stores):
    replicas, order, busy = [Slots(store, "scavio", 1) for store in stores], [], []

    async def request(slots, owner):
        async with slots.one_for(owner):
            busy.append(owner), order.append(owner)
            await asyncio.sleep(0.01)
            assert busy == [owner]
            busy.clear()

    long = [request(replicas[0], "long") for _ in range(20)]
    await asyncio.gather(*long, request(replicas[0], "near"), request(replicas[1], "far"))
    assert order.index("near") < 5 and order.index("far") < 10


async def test_a_cancel_is_never_lost_in_the_store(stores):
    """One that was lost would leave a call saving its run for ever, and so never replying."""
    for turns in range(30):
        await stores[0].get("key")
        saving = asyncio.create_task(stores[0].put("key", b"value", 60))
        for _ in range(turns):
            await asyncio.sleep(0)
        was_cancelled = saving.cancel()
        await asyncio.wait([saving])
        assert saving.cancelled() == was_cancelled


def lay_out(rig, version):
    """`format-N.json` has partial runs of each tool, as that format wrote them. It is never regenerated."""
    stored = json.loads((ROOT / f"tests/store/format-{version}.json").read_text())
    rig.home.mkdir()
    with closing(sqlite3.connect(rig.home / "store.sqlite3")) as db, db:
        db.executescript(";".join([*stored["schema"], "PRAGMA user_version = 1"]))
        db.executemany(
            "INSERT INTO records VALUES (?, 9e12, ?)", [(k, base64.b64decode(v)) for k, v in stored["records"].items()]
        )
    return stored


@pytest.mark.parametrize("version", [1, 2])
async def test_what_an_earlier_format_stored_still_opens(rig, version):
    stored = lay_out(rig, version)
    rig.web.serve(bridges())
    results = {tool: await rig.call(tool, resume=run_id, max_searches=5) for tool, run_id in stored["runs"].items()}
    assert verdicts(results["verify_claims"]) == ["verified", "contradicted"] and results["critic_answer"]["accepted"]
    assert [part["answered"] for part in results["bounded_search"]["parts"]] == [True, True]
    assert all(result["total_usage"]["searches"] == 2 for result in results.values())


async def test_an_exchange_of_format_2_goes_on_with_the_ids_that_it_gave_out(rig):
    asked = lay_out(rig, 2)["exchange"]
    rig.env["CRITIC_REASONER"] = "assistant"
    rulings = [{"id": item["id"]} | honest(item, asked["passages"]) for item in asked["pending"]]
    last = await rig.call(resume=asked["run_id"], rulings=rulings)
    assert (last["status"], verdicts(last)) == ("complete", ["verified", "contradicted", "unverifiable"])
