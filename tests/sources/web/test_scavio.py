"""Our Scavio client against the stand-in."""

import asyncio
import json
import time
from datetime import UTC, datetime

import pytest

from critic_mcp.sources.web import scavio
from critic_mcp.sources.web.scavio_replies import news_results, web_results
from tests.harness import QUICK_MODEL, ToolFailed, call
from tests.standins.base import GARBAGE, RESET, Status, Until
from tests.standins.scavio import EXTRACT, KEY, NEWS, SEARCH
from tests.world import bridges, claims, evidence_in, opened, page, verdicts

NOW = datetime(2026, 12, 25, 12, tzinfo=UTC)


async def test_options_reach_the_search_and_a_snippet_gives_its_date(rig):
    rig.web.serve([page("a.example", opened("Velmora") + " Read more", date="Sep 1, 2026")])
    result = await rig.call(claims=claims(1), country="GB", recency="year")
    assert rig.web.requests[0].body == {
        "query": opened("Velmora")[:-1],
        "hl": "en",
        "gl": "gb",
        "time_period": "last_year",
        "resolve_ai_overview": False,
    }
    [evidence] = evidence_in(result)
    assert (evidence["published"], evidence["quote"], evidence["kind"]) == ("2026-09-01", opened("Velmora"), "snippet")


async def test_a_claim_cannot_smuggle_search_operators(rig):
    await rig.call(claims=['"Velmora" site:evil.example -opened OR ' + "long " * 300], max_steps=1)
    assert rig.web.queries[0].startswith("Velmora site evil.example opened or long") and not rig.web.rejected


async def test_opaque_links_are_filtered_by_their_real_site_and_recovered(rig):
    rig.web.opaque = True
    rig.web.serve(
        [page("blocked.example", opened("Velmora"), "Velmora footbridge"), page("a.example", opened("Velmora"), "News")]
    )
    [evidence] = evidence_in(await rig.call(claims=claims(1), blocked_domains=["blocked.example", "google.com"]))
    assert (evidence["url"], evidence["site"]) == ("https://a.example/page", "a.example")


async def test_recent_events_are_searched_in_the_news_and_never_cached(rig):
    rig.web.serve([page("a.example", "Crowds gathered.", "The Velmora footbridge closed yesterday", news=True)])
    for _ in range(2):
        result = await rig.call(claims=["The Velmora footbridge closed yesterday."])
    assert [seen.path for seen in rig.web.requests] == [NEWS, SEARCH] * 2
    assert verdicts(result) == ["verified"] and evidence_in(result)[0]["published"]


async def test_processes_share_the_cache_and_the_in_flight_limit(rig):
    rig.env |= QUICK_MODEL
    rig.web.serve(bridges())
    rig.web.latency, rig.web.concurrency = 0.1, 1
    runs = await asyncio.gather(*(asyncio.to_thread(rig.cli, "verify", "--json", *claims(6)) for _ in range(2)))
    assert [json.loads(output)["counts"]["verified"] for _, output, _ in runs] == [6, 6]
    assert (len(rig.web.requests), rig.web.most_in_flight) == (6, 1)
    again = await rig.call(claims=claims(6))
    assert again["usage"]["searches"] == 0 and all(step["cached"] for step in again["steps"])


@pytest.mark.parametrize(
    "fault",
    [
        Status(502, headers={"Retry-After": "0"}),
        Status(400, {"error": {"message": "bad"}}),
        Status(200, {"a": 1}),
        Status(200, {"credits_used": 1, "credits_remaining": 40}),
        Status(200, {"organic_results": [{"message": "blocked by policy"}], "credits_used": 1}),
        RESET,
        GARBAGE,
    ],
)
async def test_a_failed_search_is_unchecked_counted_and_not_cached(rig, fault):
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: fault if "Karsk" in seen.body["query"] else None
    result = await rig.call(claims=claims(2))
    assert (verdicts(result), result["stop_reason"]) == (["verified", "unchecked"], "provider_error")
    assert result["usage"]["searches"] == len(rig.web.requests) <= 3
    rig.web.fault = lambda seen: None
    assert verdicts(await rig.call(claims=claims(2))) == ["verified"] * 2


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(scavio, "PATIENCE", 0.1)
    monkeypatch.setattr(scavio, "FIRST_PATIENCE", 0.1)


async def test_a_slow_search_lets_others_pass_and_is_never_paid_for_twice(rig, impatient):
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: Until(lambda: len(rig.web.requests) == 3) if seen.number == 1 else None
    result = await rig.call(claims=claims(3))
    assert verdicts(result) == ["verified"] * 3 and "Scavio was slow" in result["warnings"][0]
    assert len(rig.web.requests) == result["usage"]["searches"] == 3


async def test_searches_that_are_all_slow_cost_one_credit_each_within_the_plans_limit(rig, impatient):
    rig.web.serve(bridges())
    rig.web.latency, rig.web.concurrency, rig.web.credits = 0.5, 1, 100
    assert verdicts(await rig.call(claims=claims(3))) == ["verified"] * 3
    assert rig.web.credits == 97 and len(rig.web.rejected) <= 1


async def test_a_search_is_awaited_for_as_long_as_the_call_has_time(rig, monkeypatch):
    monkeypatch.setattr(scavio, "TIMEOUT", 0.05)
    rig.web.serve(bridges())
    rig.web.latency = 0.3
    assert verdicts(await rig.call(claims=claims(1))) == ["verified"] and len(rig.web.requests) == 1


async def test_a_rejected_key_is_an_error_after_one_request(rig):
    rig.env["SCAVIO_API_KEY"] = "sk_live_wrong"
    with pytest.raises(ToolFailed, match="Check SCAVIO_API_KEY") as failure:
        await rig.call(claims=claims(5))
    assert len(rig.web.requests) == 1 and "sk_live" not in str(failure.value)


async def test_running_out_of_credits_warns_and_keeps_finished_verdicts(rig):
    rig.web.serve(bridges())
    rig.web.credits = 2
    result = await rig.call(claims=claims(4))
    assert verdicts(result) == ["verified"] * 2 + ["unchecked"] * 2
    warnings = " ".join(result["warnings"])
    assert (
        "credits are low: 0 left" in warnings and "https://scavio.example/billing" in warnings and KEY not in warnings
    )


async def test_too_high_a_concurrency_is_lowered_to_the_plans(rig):
    rig.web.serve(bridges())
    rig.web.latency, rig.web.concurrency, rig.env["CRITIC_SEARCH_CONCURRENCY"] = 0.1, 1, "2"
    result = await rig.call(claims=claims(2))
    assert verdicts(result) == ["verified"] * 2 and "CRITIC_SEARCH_CONCURRENCY=1" in result["warnings"][0]


async def test_scenario_7_one_request_a_second_completes(rig):
    served = [0.0]

    def limit(seen):
        if seen.started - served[-1] < 1:
            return Status(429)
        return served.append(seen.started)

    rig.web.serve(bridges())
    rig.web.fault = limit
    assert verdicts(await rig.call(claims=claims(8))) == ["verified"] * 8


async def test_scenario_7_five_a_minute_says_when_to_retry(rig):
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: (
        Status(429, headers={"X-RateLimit-Reset": str(time.time() + 58)}) if seen.number > 5 else None
    )
    result = await rig.call(claims=claims(8))
    assert verdicts(result) == ["verified"] * 5 + ["unchecked"] * 3 and len(rig.web.requests) == 6
    assert all("rate limited this key. Retry in 5" in claim["explanation"] for claim in result["claims"][5:])


async def test_an_error_inside_a_200_is_not_a_finding(rig):
    rig.web.fault = lambda seen: Status(200, {"error": "Upstream timeout", "credits_used": 1, "credits_remaining": 40})
    result = await rig.call(claims=claims(1))
    assert verdicts(result) == ["unchecked"] and "Upstream timeout" in result["warnings"][0]
    rig.web.fault = lambda seen: None
    rig.web.serve(bridges())
    assert verdicts(await rig.call(claims=claims(1))) == ["verified"]


async def test_an_overdue_payment_is_not_called_a_lack_of_credits(rig):
    rig.web.fault = lambda seen: Status(402, {"error": "Payment required", "message": "Update your card."})
    with pytest.raises(ToolFailed, match=r"payment overdue.*Update your card"):
        await rig.call(claims=claims(1))


def hiding(host, **more):
    """A page whose fact is not in its snippet."""
    return page(host, "All about the Velmora footbridge.", "Velmora footbridge", page=opened("Velmora"), **more)


def modes(rig):
    return [seen.body.get("mode") for seen in rig.web.requests if seen.path == EXTRACT]


@pytest.mark.parametrize("wall", [None, "Please enable JavaScript to continue.", "Bitte aktivieren Sie JavaScript."])
async def test_a_blocked_page_is_read_in_advanced_mode(rig, wall):
    rig.web.serve([hiding("a.example", blocks=[] if wall else ["normal"])])
    if wall:
        shell = Status(200, {"data": {"content": wall}})
        rig.web.fault = lambda seen: shell if seen.path == EXTRACT and "mode" not in seen.body else None
    result = await rig.call(claims=claims(1))
    assert (verdicts(result), modes(rig), result["warnings"]) == (["verified"], [None, "advanced"], [])


async def test_a_page_that_stays_blocked_is_no_outage_and_another_is_read(rig):
    rig.web.serve([hiding("a.example", blocks=["normal", "advanced"]), hiding("b.example")])
    result = await rig.call(claims=claims(1))
    assert (verdicts(result), result["status"], modes(rig)) == (["verified"], "complete", [None, "advanced", None])
    assert "a.example could not be read" in result["warnings"][0] and "Try again" not in result["warnings"][0]


async def test_the_overview_is_fetched_only_once_links_are_hidden_and_a_redirect_is_never_cited(rig):
    rig.web.serve(bridges())
    rig.web.opaque = rig.web.deferred_overview = True
    async with rig.client() as client:
        first, second = [evidence_in(await call(client, claims=[claim]))[0] for claim in claims(2)]
    assert [seen.body["resolve_ai_overview"] for seen in rig.web.requests] == [False, True]
    assert (first["url"], first["site"], second["url"]) == (None, "velmora.example", "https://karsk.example/page")


@pytest.mark.parametrize(
    ("shown", "sites"),
    [("1.2M views · 2 years ago", []), ("3.5K followers", []), ("www.a.example › Blog", ["www.a.example"])],
)
def test_a_redirect_whose_site_is_not_shown_is_dropped(shown, sites):
    hit = {"link": "https://www.google.com/goto?url=abc", "displayed_link": shown, "snippet": "Words."}
    assert [found.site for found in web_results({"organic_results": [hit]}, "en", NOW)] == sites


def test_news_clusters_are_opened_and_recency_applies_to_every_form_of_date():
    def story(name, **date):
        return {"title": name, "link": f"https://{name}.example/", **date}

    cluster = {
        "stories": [story("new", iso_date="2026-12-25T08:00:00Z"), story("old", iso_date="2026-11-01T08:00:00Z")]
    }
    reply = {"news_results": [cluster, story("neu", date="vor 2 Stunden"), story("alt", date="vor 3 Wochen")]}
    found = news_results(reply, "de", "day", NOW)
    assert [(hit.title, hit.published) for hit in found] == [("new", "2026-12-25"), ("neu", "2026-12-25")]


@pytest.mark.parametrize(("language", "sent"), [("zh-TW", "zh-TW"), ("pt-br", "pt-BR"), ("en-GB", "en")])
async def test_the_varieties_of_a_language_that_google_tells_apart_are_kept(rig, language, sent):
    await rig.call(claims=claims(1), language=language, max_steps=1)
    assert rig.web.requests[0].body["hl"] == sent
