"""Many callers, two replicas, failing providers and random cancels. The tests run it small, `benchmarks.load` large."""

import asyncio
import json
import random
import re
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field

import aiohttp
import psutil

from tests.assistant import honest, lying
from tests.harness import ToolFailed, http_server
from tests.standins.base import GARBAGE, RESET, Stall, Status
from tests.team import enrol, post, redis_server
from tests.world import opened, page

IN_FLIGHT = 10
_MOST_TURNS = 4
_CALL = re.compile(r"zq(\d+)[a-z]", re.I)
_FAULTS = [Status(429), Status(503), Stall(3), RESET, GARBAGE]


@dataclass
class Outcome:
    broken: list = field(default_factory=list)
    endings: Counter = field(default_factory=Counter)
    lateness: list = field(default_factory=list)
    megabytes: list = field(default_factory=list)
    requests: int = 0
    rulings: int = 0
    """How many calls brought rulings."""
    most_in_flight: int = 0
    seconds: float = 0


def answer_any_query(web):
    """Every invented place has a page, so each call can have claims that no other call shares."""
    web.hits = lambda query, news=False: [
        page("a.example", opened(name), path=name) for name in re.findall(r"Zq\w+", query)
    ]


async def storm(rig, calls, clients, deadlines, seed=7, judge="claude"):
    """With the assistant as `judge`, a call goes on with rulings, half of them lies, on either replica."""
    chance, outcome, caps = random.Random(seed), Outcome(), {}
    tokens = [enrol(rig, f"caller{number}") for number in range(10)]
    answer_any_query(rig.web)
    rig.env |= {"CRITIC_SEARCH_CONCURRENCY": str(IN_FLIGHT), "CRITIC_REASONER": judge}

    async def one_call(session, urls, number):
        mine = random.Random(f"{seed} {number}")
        claims = [opened(f"Zq{number}{letter}") for letter in "abc"[: mine.randint(1, 3)]]
        caps[number] = {"max_searches": mine.randint(1, 3), "max_cost_usd": mine.choice([0.05, 0.5])}
        arguments = {"claims": claims, "documents": [f"Privately, Zq{number}z hides treasure."], "sources": "both"}
        arguments |= caps[number]
        rule, passages = mine.choice([honest, lying(mine)]), []
        for turn in range(_MOST_TURNS):
            if not (result := await one_turn(session, urls[(number + turn) % 2], number, mine, arguments)):
                return
            if [claim["text"] for claim in result["claims"]] != claims:
                outcome.broken.append(f"call {number} lost a claim")
            if set(_CALL.findall(json.dumps(result))) != {str(number)}:
                outcome.broken.append(f"call {number} saw another's text")
            if any(
                claim["verdict"] in ("verified", "contradicted") and not claim["evidence"] for claim in result["claims"]
            ):
                outcome.broken.append(f"call {number} has a verdict with no quote")
            if not result["pending"] or turn == _MOST_TURNS - 1:
                break
            passages += result["passages"]
            rulings = [{"id": item["id"]} | rule(item, passages) for item in result["pending"]]
            arguments = {"resume": result["run_id"], "rulings": rulings}
            outcome.rulings += 1
        outcome.endings[result["stop_reason"]] += 1

    async def one_turn(session, url, number, mine, arguments):
        started, deadline, cancels = time.monotonic(), mine.choice(deadlines), mine.random() < 0.1
        try:
            async with asyncio.timeout(mine.random() * 2 if cancels else deadline + 60):
                result = await post(session, url, tokens[number % 10], **arguments, max_seconds=deadline)
        except TimeoutError:
            outcome.endings["cancelled" if cancels else "never answered"] += 1
        except ToolFailed as error:
            outcome.endings["error"] += 1
            outcome.broken.append(f"call {number} failed: {error}")
        else:
            outcome.lateness.append(time.monotonic() - started - deadline)
            return result

    with ExitStack() as stack:
        rig.env["CRITIC_REDIS_URL"] = stack.enter_context(redis_server())[1]
        replicas, urls = zip(*(stack.enter_context(http_server(rig.env)) for _ in range(2)), strict=True)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, force_close=True)) as session:
            await asyncio.gather(
                *(post(session, url, tokens[0], claims=[opened("Ur")], documents=[opened("Ur")]) for url in urls)
            )
            for stand_in in (rig.web, rig.models):
                stand_in.latency = 0.05
                stand_in.fault = lambda seen: chance.choice(_FAULTS) if chance.random() < 0.1 else None
            pending, started = iter(range(calls)), time.monotonic()

            async def client():
                for number in pending:
                    await one_call(session, urls, number)
                    if (number + 1) % (calls // 4) == 0:
                        outcome.megabytes.append([psutil.Process(p.pid).memory_info().rss // 10**6 for p in replicas])

            await asyncio.gather(*(client() for _ in range(clients)))
            outcome.seconds = time.monotonic() - started
    _audit(rig, caps, outcome)
    return outcome


def _audit(rig, caps, outcome):
    """By the stand-ins' own count, cancelled calls included."""
    searches = Counter(int(_CALL.search(query)[1]) for query in rig.web.queries)
    dollars = Counter(dict.fromkeys(caps, 0))
    for seen in rig.web.requests + rig.models.requests[2:]:
        numbers = set(_CALL.findall(json.dumps(seen.body)))
        if len(numbers) != 1 or (seen.path != "/v1/messages" and "treasure" in str(seen.body)):
            outcome.broken.append(f"a request mixed callers or leaked a document: {seen.path}")
        dollars[int(numbers.pop())] += seen.usd
    for number, limits in caps.items():
        if searches[number] > limits["max_searches"] or dollars[number] > limits["max_cost_usd"]:
            outcome.broken.append(f"call {number} passed a cap")
    outcome.requests, outcome.most_in_flight = len(rig.web.requests + rig.models.requests), rig.web.most_in_flight
    if outcome.most_in_flight > IN_FLIGHT:
        outcome.broken.append(f"{outcome.most_in_flight} searches were in flight")
