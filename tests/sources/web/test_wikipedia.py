"""Wikipedia as a source, and a list of providers."""

import asyncio
import os
import sys
from contextlib import aclosing, suppress
from types import SimpleNamespace

import pytest

from critic_mcp.errors import ProviderError, SetupError
from critic_mcp.ports import Call, Query
from critic_mcp.requests import Caps
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import CATALOGUES, Settings
from critic_mcp.sources.web import rate, wikipedia
from critic_mcp.sources.web.wikipedia_queries import short_queries
from critic_mcp.spending.budget import Budget
from critic_mcp.store.sqlite import SqliteStore
from tests import offline
from tests.harness import COMMAND, ToolFailed
from tests.standins.base import GARBAGE, Status
from tests.standins.wikipedia import article
from tests.world import PLACES, bridges, claims, evidence_in, opened, verdicts

ARTICLES = [article(f"{place} footbridge", opened(place)) for place in PLACES]
NOTHING_SET = {"CRITIC_SEARCH": "", "SCAVIO_API_KEY": ""}
INFOBOX = """<table class="infobox"><caption>Velmora footbridge</caption>
<tr><th>Opened</th><td>2019<sup class="reference">[7]</sup></td></tr><tr><th>Towers</th><td>2</td></tr></table>
<div class="navbox">The Velmora footbridge opened in 1066.</div>"""


async def test_a_lead_settles_a_claim_in_one_free_search_even_if_its_figure_is_wrong(rig, wiki):
    wiki.serve(ARTICLES)
    rig.env |= {"CRITIC_PRICE_INPUT": "0", "CRITIC_PRICE_OUTPUT": "0"}
    result = await rig.call(claims=[opened("Velmora", 1990)], max_cost_usd=0)
    assert verdicts(result) == ["contradicted"] and wiki.queries == ["velmora"] and not wiki.rejected
    assert (result["usage"]["searches"], result["usage"]["cost_usd"], result["warnings"]) == (1, 0, [])
    [evidence] = evidence_in(result)
    assert (evidence["url"], evidence["site"]) == (ARTICLES[0]["url"], "en.wikipedia.org")


@pytest.mark.parametrize(
    ("text", "language", "searches", "queries"),
    [
        ("American actor Ada Quill won 3 awards in Karsk.", "en", 5, ["ada quill", "american"]),
        ("Odrin was conquered by Tessaly in 1410.", "en", 5, ["odrin", "tessaly"]),
        ("Odrin was conquered by Tessaly in 1410.", "en", 1, ["odrin"]),
        ("Velmora footbridge towers height 1990", "en", 5, ["velmora footbridge towers height", "velmora"]),
        ("the boiling point of ethanol is low", "en", 5, ["boiling point", "boiling"]),
        ("El puente de Velmora se abrió en 2019.", "es", 1, ["velmora"]),
        ('It is insource:/x/ -"Karsk*"', "en", 1, ["karsk"]),
        ("Apollo 11 landed in 1969.", "en", 5, ["apollo 11", "apollo"]),
        ("In 1969 the Boeing 747 first flew.", "en", 1, ["boeing 747"]),
        ("Malcolm X was born in 1925.", "en", 1, ["malcolm x"]),
        ("World War I began in 1914.", "en", 1, ["world war i"]),
        ("France won the 2018 FIFA World Cup.", "en", 1, ["2018 fifa world cup"]),
        ("3M was founded in 1902.", "en", 1, ["3m"]),
        ("In 1902 Karsk was founded.", "en", 1, ["karsk"]),
        ("Karsk was founded in May 1902.", "en", 1, ["karsk"]),
        ("The storm cost Karsk 3.5 million.", "en", 1, ["karsk"]),
    ],
)
def test_a_query_is_a_few_plain_words(text, language, searches, queries):
    assert short_queries(text, language, searches) == queries


async def leads(rig, text):
    async with aclosing(Wiring(Settings.from_environment(rig.env))) as wiring:
        return [hit.text for hit in await wiring.web.search(Query(text), Call(Budget(Caps())))]


async def test_a_lead_keeps_its_exponents_and_one_in_plain_text_is_left_as_it_is(rig, wiki):
    wiki.serve([article("Googol", "A googol.", lead_html="<p>A <b>googol</b> is 10<sup>100</sup>.</p>")])
    assert await leads(rig, "Googol") == ["A googol is 10¹⁰⁰."]
    plain = article("Karsk", "") | {"fullurl": ARTICLES[1]["url"], "extract": "In Karsk a<b & c.\nIt has 2 towers."}
    wiki.fault = lambda seen: Status(200, {"query": {"pages": [plain]}})
    assert await leads(rig, "Karsk") == [plain["extract"]]


async def test_a_page_that_lists_namesakes_is_no_evidence(rig, wiki):
    namesakes = article("John Marlow", "John Marlow may refer to: John Marlow (born 1952).", disambiguation=True)
    wiki.serve([namesakes, article("John Marlow (novelist)", "John Marlow is a novelist.")])
    assert await leads(rig, "John Marlow") == ["John Marlow is a novelist."]
    [claim] = (await rig.call(text=f"[John Marlow]({namesakes['url']}) was born in 1948."))["claims"]
    assert claim["citations"][0]["status"] == "unread" and "1952" not in str(claim)


async def test_an_article_that_is_no_html_is_a_failure_and_is_not_kept(rig, wiki):
    wiki.serve(ARTICLES)
    wiki.fault = lambda seen: Status(200, {"message": "blocked by policy"}) if seen.number <= 2 else None
    async with aclosing(Wiring(Settings.from_environment(rig.env))) as wiring:
        with pytest.raises(ProviderError, match="could not be read"):
            await wiring.web.read(ARTICLES[0]["url"], Call(Budget(Caps())), fresh=False, keep=0)
        page = await wiring.web.read(ARTICLES[0]["url"], Call(Budget(Caps())), fresh=False, keep=0)
    assert opened("Velmora") in page.text


async def test_a_whole_article_is_read_with_its_infobox_through_a_redirect(rig, wiki):
    wiki.serve([article("Velmora/Odrin bridge", "The Velmora footbridge is in the north.", html=INFOBOX)])
    wiki.redirects["Velmora"] = "/w/rest.php/v1/page/Velmora%2FOdrin_bridge/html"
    call = Call(Budget(Caps()))
    async with aclosing(Wiring(Settings.from_environment(rig.env))) as wiring:
        page = await wiring.web.read("https://en.m.wikipedia.org/wiki/Velmora#History", call, fresh=False, keep=0)
    assert wiki.reads == ["Velmora", "Velmora/Odrin_bridge"] and call.budget.spent.reads == 1
    assert "| Opened | 2019 |" in page.text and "1066" not in page.text


async def test_a_fact_that_is_not_in_the_lead_is_found_in_the_article(rig, wiki):
    wiki.serve([article("Velmora footbridge", "All about the Velmora footbridge."), ARTICLES[0]])
    result = await rig.call(claims=claims(1))
    assert verdicts(result) == ["verified"] and evidence_in(result)[0]["kind"] == "page"
    assert (result["usage"]["reads"], wiki.reads) == (1, ["Velmora_footbridge"])


async def test_only_articles_are_read_and_a_redirect_cannot_lead_elsewhere(rig, wiki):
    wiki.redirects["Away"] = f"{rig.web.url}/elsewhere"
    text = f"{opened('Karsk')[:-1]} ([a](https://a.example/wiki/Karsk), [b](https://en.wikipedia.org/wiki/Away))."
    [claim] = (await rig.call(text=text))["claims"]
    assert [link["status"] for link in claim["citations"]] == ["unread"] * 2
    assert wiki.reads == ["Away"] and not rig.web.requests


async def test_each_language_has_its_own_wikipedia_and_the_domain_filters_apply(rig, wiki):
    claim = "El puente de Velmora se abrió en 2019."
    wiki.serve([article("Puente de Velmora", claim, "es")])
    refused = await rig.call(claims=[claim], allowed_domains=["en.wikipedia.org"])
    blocked = await rig.call(claims=[claim], blocked_domains=["wikipedia.org"])
    assert verdicts(refused) == verdicts(blocked) == ["unchecked"] and not wiki.requests
    assert blocked["stop_reason"] == "no_source" and "domain filters" in blocked["warnings"][0]
    assert verdicts(await rig.call(claims=[claim], allowed_domains=["es.wikipedia.org"])) == ["verified"]


@pytest.mark.parametrize(("language", "host"), [("de", "de"), ("pt-br", "pt"), ("und", "en"), ("a.example/", "en")])
def test_the_address_follows_the_language(language, host):
    assert wikipedia.host_for(language) == f"{host}.wikipedia.org"


async def test_searches_count_against_the_cap_and_claims_on_one_subject_share_one(rig, wiki):
    wiki.serve(ARTICLES)
    result = await rig.call(claims=claims(5), max_searches=3)
    assert (result["counts"]["verified"], result["stop_reason"], len(wiki.requests)) == (3, "max_searches", 3)
    await rig.call(claims=[opened("Nuvik"), "Today the Nuvik footbridge is shut."], max_steps=1, max_reads=0)
    assert wiki.queries.count("nuvik") == 1


async def test_ten_requests_a_minute_are_shared_by_all_calls_until_a_contact_is_given(rig, wiki):
    wiki.serve(ARTICLES)
    wiki.latency = 0.02
    await rig.call(claims=claims(6))
    result = await rig.call(claims=claims(12)[6:], max_seconds=20)
    assert (len(wiki.requests), result["counts"]["unchecked"]) == (10, 2) and wiki.most_in_flight <= 3
    assert all(words in result["warnings"][0] for words in ("Retry in", "CRITIC_CONTACT"))
    [agent] = wiki.agents
    assert agent.startswith("critic-mcp/") and "(" not in agent
    rig.env["CRITIC_CONTACT"] = "ada@example.org"
    assert verdicts(await rig.call(resume=result["run_id"])) == ["verified"] * 6
    assert wiki.agents == {agent, agent.replace(" ", " (ada@example.org) ")}


async def test_the_rate_frees_each_place_a_minute_after_it_was_taken(tmp_path, monkeypatch):
    clock, store = SimpleNamespace(time=lambda: start + elapsed), SqliteStore(tmp_path)
    monkeypatch.setattr(rate, "time", clock)
    start, limit, waits = 1e9, rate.Rate(store, "test", 2), []
    for elapsed in (0, 30, 40, 61, 62):  # noqa: B007  The clock reads it.
        waits.append(await limit.take())
    await store.aclose()
    assert waits == [0, 0, 21, 0, 29]


async def test_requests_that_ask_at_once_fill_the_rate_exactly(tmp_path):
    async with aclosing(SqliteStore(tmp_path)) as store:
        waits = await asyncio.gather(*(rate.Rate(store, "test", 2).take() for _ in range(5)))
    assert waits.count(0) == 2


async def test_retry_after_is_waited_for_if_it_fits_and_binds_later_calls_if_not(rig, wiki):
    wiki.serve(ARTICLES)
    waits = {1: "0.3", 3: "300"}
    wiki.fault = lambda seen: Status(429, headers={"Retry-After": waits[seen.number]}) if seen.number in waits else None
    assert verdicts(await rig.call(claims=claims(1))) == ["verified"]
    for place in ("Karsk", "Odrin"):
        assert verdicts(await rig.call(claims=[opened(place)])) == ["unchecked"]
    assert len(wiki.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [
        Status(200, {"error": {"code": "cirrussearch-too-busy-error"}}, {"Retry-After": "0"}),
        Status(200, {"query": {"pages": 7}}),
        Status(200, {"message": "blocked by policy"}),
        Status(200, {"query": {}}),
        Status(200, {"batchcomplete": True, "query": {"pages": [{"title": "Velmora"}]}}),
        GARBAGE,
    ],
)
async def test_a_failed_search_is_not_a_finding_but_no_hits_are(rig, wiki, fault):
    wiki.fault = lambda seen: fault
    assert verdicts(await rig.call(claims=claims(1))) == ["unchecked"] and len(wiki.requests) == 2
    wiki.fault = lambda seen: None
    assert verdicts(await rig.call(claims=claims(1))) == ["unverifiable"]


async def test_with_no_other_source_wikipedia_is_used_and_the_result_says_so(rig, wiki):
    wiki.serve(ARTICLES)
    rig.env |= NOTHING_SET
    result = await rig.call(claims=claims(1))
    assert verdicts(result) == ["verified"] and "so Wikipedia was used" in result["warnings"][0]
    assert (await rig.call(claims=["6 * 7 = 42"]))["warnings"] == []


async def test_the_result_of_an_assistants_rulings_says_so_too(rig, wiki):
    wiki.serve(ARTICLES)
    rig.env |= NOTHING_SET | {"CRITIC_REASONER": "assistant"}
    first = await rig.call(claims=claims(1))
    ruling = {"id": first["pending"][0]["id"], "supports": [first["passages"][0]["id"]]}
    last = await rig.call(resume=first["run_id"], rulings=[ruling])
    assert verdicts(last) == ["verified"] and "so Wikipedia was used" in last["warnings"][0]


@pytest.mark.parametrize(
    ("given", "sources"), [("inline", "auto"), ("CRITIC_DOCS", "auto"), ("none", "auto"), ("none", "web")]
)
async def test_whoever_has_only_documents_or_turned_search_off_sends_no_query(rig, wiki, tmp_path, given, sources):
    (tmp_path / "notes.md").write_text(opened("Karsk"))
    settings = {"CRITIC_DOCS": {"CRITIC_DOCS": str(tmp_path / "notes.md")}, "none": {"CRITIC_SEARCH": "none"}}
    rig.env |= NOTHING_SET | settings.get(given, {})
    with suppress(ToolFailed):
        await rig.call(claims=claims(1), sources=sources, documents=[opened("Karsk")] if given == "inline" else None)
    assert not wiki.requests


async def test_the_next_provider_goes_on_when_credits_run_out(rig, wiki):
    wiki.serve(ARTICLES)
    rig.web.serve(bridges())
    rig.web.credits, rig.env["CRITIC_SEARCH"] = 2, "Scavio, wikipedia"
    result = await rig.call(claims=claims(4))
    assert (verdicts(result), result["status"]) == (["verified"] * 4, "complete")
    assert (len(rig.web.requests), sorted(wiki.queries)) == (3, ["odrin", "tessaly"])
    assert any("in place of Scavio. The Scavio account is out of credits" in said for said in result["warnings"])


async def test_a_paid_provider_is_asked_only_for_what_the_free_one_before_it_lacks(rig, wiki):
    wiki.serve(ARTICLES[:1])
    rig.web.serve(bridges())
    rig.env["CRITIC_SEARCH"] = "wikipedia,scavio"
    assert verdicts(await rig.call(claims=claims(2))) == ["verified"] * 2
    assert [query.split()[1] for query in rig.web.queries] == ["Karsk"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CRITIC_SEARCH", "scavio,bing"),
        ("CRITIC_SEARCH", "none,wikipedia"),
        ("CRITIC_CONTACT", "ada@example.org\r\nCookie: 1"),
        ("CRITIC_CONTACT", "Ada"),
        ("WIKIPEDIA_BASE_URL", "wikipedia"),
    ],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(SetupError, match=name):
        Settings.from_environment({name: value})


@pytest.mark.parametrize("address", ["https://en.wikipedia.org", *CATALOGUES.values()])
def test_no_test_can_reach_a_real_site(address):
    """The events are only announced here: nothing is looked up or started."""
    assert all(os.environ[name].startswith("http://127.0.0.1:") for name in offline.SETTINGS)
    with pytest.raises(offline.LiveSiteError):
        sys.audit("socket.getaddrinfo", address.removeprefix("https://").encode(), 443, 0, 0, 0)
    with pytest.raises(offline.LiveSiteError):
        sys.audit("subprocess.Popen", COMMAND[0], COMMAND, None, {"PATH": ""})
