"""verify_claims: the loop, the pool, resuming and paging."""

import json
import time

import pytest

from tests.harness import ToolFailed, call, pages
from tests.standins.base import Stall, Status
from tests.standins.models import Raw
from tests.standins.scripts import careful, compare, judging
from tests.world import PLACES, bridges, claims, evidence_in, opened, page, verdicts

FILLER = "The town holds a market on Sundays and a fair in the spring, and visitors come from the whole valley. "


async def test_a_text_gives_claims_with_spans_quotes_and_a_correction(any_rig):
    any_rig.web.serve([page("a.example", f"{opened('Velmora', 2021)} The Velmora footbridge is 412 metres long.")])
    text = f"😀 I think it is lovely.\n\n{opened('Velmora')} It is 412 metres long."
    result = await any_rig.call(text=text)
    wrong, right = result["claims"]
    assert (wrong["id"], wrong["verdict"], text[slice(*wrong["span"])]) == (1, "contradicted", opened("Velmora"))
    assert "Stated 2019; found 2021." in wrong["correction"]
    assert wrong["evidence"][0]["quote"] == opened("Velmora", 2021)
    assert (right["verdict"], right["subject"]) == ("verified", "The Velmora footbridge")
    assert text[slice(*right["span"])] == "It is 412 metres long."
    assert [skipped["reason"] for skipped in result["skipped"]] == ["opinion"]
    assert (result["status"], result["usage"]["searches"]) == ("complete", 1)


async def test_documents_alone_are_used_when_given(any_rig):
    result = await any_rig.call(claims=claims(1), documents=[{"text": opened("Velmora"), "title": "Minutes"}])
    [evidence] = result["claims"][0]["evidence"]
    assert (evidence["kind"], evidence["title"], evidence["url"]) == ("document", "Minutes", None)
    assert verdicts(result) == ["verified"] and not any_rig.web.requests


async def test_a_passage_is_found_by_a_figure_that_it_spells_another_way(any_rig):
    others = [f"The Velmora footbridge opened to {who} without a ceremony." for who in PLACES[:30]]
    document = "\n\n".join([*others, "The Velmora footbridge opened in 1994."])
    result = await any_rig.call(claims=["The Velmora footbridge opened in the 1990s."], documents=[document])
    assert "The Velmora footbridge opened in 1994." in [quote["quote"] for quote in result["claims"][0]["evidence"]]


async def test_an_undecided_claim_gets_a_page_read(any_rig):
    any_rig.web.serve(
        [
            page(
                "a.example",
                FILLER + opened("Velmora"),
                "Velmora footbridge",
                snippet="When the Velmora footbridge opened ...",
            )
        ]
    )
    result = await any_rig.call(claims=claims(1))
    assert [step["action"] for step in result["steps"]] == ["search", "read"]
    assert verdicts(result) == ["verified"] and result["claims"][0]["evidence"][0]["kind"] == "page"


async def test_a_search_query_is_used_and_equal_ones_are_merged(rig):
    rig.web.serve([entry | {"only_for": ""} for entry in bridges(2)])
    given = [
        {"text": opened("Velmora"), "search_query": "town footbridge"},
        {"text": opened("Karsk"), "search_query": "Town  Footbridge"},
    ]
    assert verdicts(await rig.call(claims=given)) == ["verified"] * 2
    assert rig.web.queries == ["town footbridge"]
    assert len(rig.models.requests) == 1


async def test_every_claim_gets_a_first_search_before_any_gets_a_second(rig):
    await rig.call(claims=[opened("Velmora"), "The Velmora footbridge is red.", opened("Karsk")])
    assert sorted(rig.web.queries[:3]) == [
        opened("Karsk")[:-1],
        "The Velmora footbridge is red",
        opened("Velmora")[:-1],
    ]
    assert len(set(rig.web.queries)) == len(rig.web.queries) > 3


async def test_context_and_the_ai_overview_are_not_evidence(rig):
    rig.web.overview = opened("Velmora")
    result = await rig.call(claims=claims(1), context=opened("Velmora"))
    assert (verdicts(result), result["claims"][0]["reason"]) == (["unverifiable"], "no_evidence")


async def test_text_from_documents_never_shapes_a_web_query(rig):
    rig.models.script = judging(
        lambda claim, shown: {"next_action": "search", "next_input": f"Velmora {shown[min(shown)]['text']}"}
    )
    await rig.call(claims=claims(1), documents=["The Velmora footbridge has the codename Nightjar."], sources="both")
    assert rig.web.queries and not any("nightjar" in query.lower() for query in rig.web.queries)


async def test_resume_goes_on_without_repeating_a_request(rig):
    rig.web.serve(bridges())
    first = await rig.call(claims=claims(5), max_searches=3)
    assert (first["status"], first["stop_reason"]) == ("partial", "max_searches")
    assert [claim["reason"] for claim in first["claims"]] == [None] * 3 + ["max_searches"] * 2
    second = await rig.call(resume=first["run_id"])
    assert verdicts(second) == ["verified"] * 5 and second["caps"]["max_searches"] == 3
    assert (second["usage"]["searches"], second["total_usage"]["searches"], len(rig.web.queries)) == (2, 5, 5)
    judged = [claim["text"] for asked in rig.models.asked for claim in asked.data["claims"]]
    assert sorted(judged) == sorted(claims(5))
    third = await rig.call(resume=first["run_id"], claims=claims(5))
    assert third["usage"]["cost_usd"] == 0 and third["total_usage"]["searches"] == 5
    with pytest.raises(ToolFailed, match="`claims` differs"):
        await rig.call(resume=first["run_id"], claims=claims(4))


async def test_a_ceiling_lowers_a_cap_with_a_warning(rig):
    rig.env["CRITIC_MAX_SEARCHES"] = "2"
    result = await rig.call(claims=claims(5), max_searches=50)
    assert len(rig.web.queries) == 2 and "lowered from 50 to 2" in result["warnings"][0]


async def test_scenario_1_a_stalled_search_gives_a_partial_result_in_time(rig, deadline_when):
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: Stall() if seen.number > 7 else None
    deadline_when(lambda progress: progress == "7 of 12 settled")
    result = await rig.call(claims=claims(12), max_seconds=600)
    deadline_when(None)
    assert verdicts(result) == ["verified"] * 7 + ["unchecked"] * 5
    assert result["stop_reason"] == result["claims"][-1]["reason"] == "max_seconds"
    assert result["run_id"] in result["summary"]
    rig.web.fault = lambda seen: None
    assert verdicts(await rig.call(resume=result["run_id"])) == ["verified"] * 12


async def test_scenario_2_with_nothing_retrieved_nothing_is_cited(rig):
    rig.models.script = judging(
        lambda claim, shown: {"supports": [99], "explanation": "See https://invented.example/proof"}
    )
    result = await rig.call(claims=claims(1))
    assert (verdicts(result), result["claims"][0]["reason"]) == (["unverifiable"], "no_evidence")
    assert "invented.example" not in json.dumps(result)


async def test_a_judge_that_cites_only_passages_that_do_not_exist_has_failed(rig):
    rig.web.serve([*bridges(1), page("a.example", "A footbridge is a bridge for people on foot.")])
    invented = {"supports": [99], "explanation": "See https://invented.example/proof"}
    rig.models.script = judging(lambda claim, shown: invented if "Karsk" in claim["text"] else compare(claim, shown))
    result = await rig.call(claims=claims(2))
    assert (verdicts(result), result["claims"][1]["reason"]) == (["verified", "unchecked"], "provider_error")
    assert "invented.example" not in json.dumps(result)


@pytest.mark.parametrize("failure", [Status(500), Raw(None, "refusal")])
async def test_scenario_3_one_failing_claim_loses_no_other(rig, failure):
    rig.web.serve(bridges())
    rig.env["CRITIC_SEARCH_CONCURRENCY"] = "3"
    rig.models.script = lambda asked: failure if "Karsk" in str(asked.data["claims"]) else careful(asked)
    result = await rig.call(claims=claims(3))
    assert verdicts(result) == ["verified", "unchecked", "verified"]
    assert (result["status"], result["claims"][1]["reason"]) == ("partial", "provider_error")


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-unpriced-9"])
async def test_scenario_4_a_model_that_always_wants_more_is_capped(rig, model):
    rig.web.serve(bridges())
    rig.env |= {"CRITIC_MODEL": model, "CRITIC_SEARCH_CONCURRENCY": "10"}
    rig.models.script = judging(
        lambda claim, shown: {"next_action": "search", "next_input": f"footbridge {time.time()}"}
    )
    result = await rig.call(claims=claims(10), max_searches=4, max_cost_usd=0.05)
    assert 0 < len(rig.web.requests) <= 4 and result["usage"]["cost_usd"] <= 0.05
    assert result["stop_reason"] in ("max_searches", "max_cost") and len(result["claims"]) == 10
    assert result["counts"]["unverifiable"] > 0
    assert any("cannot bound" in warning for warning in result["warnings"]) == ("unpriced" in model)


async def test_scenario_5_a_repeated_search_is_paid_for_once(rig):
    rig.web.serve(bridges(1))
    rig.models.script = judging(lambda claim, shown: {"next_action": "search", "next_input": "Velmora  Bridge length"})
    result = await rig.call(
        claims=[{"text": "The Velmora bridge is 90 m long.", "search_query": "velmora bridge length"}]
    )
    assert (len(rig.web.requests), result["status"], result["stop_reason"]) == (1, "complete", "no_progress")


async def test_max_steps_ends_a_claim_that_keeps_finding_new_passages(rig):
    rig.web.serve([page(f"s{n}.example", f"The Velmora footbridge topic{n} is discussed.") for n in range(40)])
    topics = iter(range(39, 0, -1))
    rig.models.script = judging(
        lambda claim, shown: {"next_action": "search", "next_input": f"Velmora topic{next(topics)}"}
    )
    result = await rig.call(claims=["The Velmora footbridge topic39 topic38 topic37 is red."], max_steps=1)
    assert (len(rig.web.queries), result["status"], result["stop_reason"]) == (1, "complete", "max_steps")


async def test_scenario_6_a_long_result_comes_in_pages(rig):
    names = [f"{place}{suffix}" for place in PLACES[:10] for suffix in ("ton", "ford", "wick", "by")]
    detail = ", according to the records that the council keeps in the old town hall beside the river" * 3
    rig.web.serve(
        [
            page(f"{site}.example", f"{opened(name)[:-1]}{detail} {extra}.", name, name, page=FILLER * 2000)
            for name in names
            for site, extra in (
                ("a", "and its mill"),
                ("b", "near twelve tall grey willows"),
                ("c", "for every curious passing visitor"),
            )
        ]
    )
    rig.web.snippet_length = 500
    async with rig.client() as client:
        given = [opened(name, 1990 if name == names[-1] else 2019) for name in names]
        reply = await client.call_tool("verify_claims", {"claims": given, "max_searches": 40, "max_cost_usd": 5})
        first = reply.structured_content
        every = await pages(client, first)
        assert every[1] == await call(client, cursor=first["next_cursor"])
    assert max(len(json.dumps(one)) for one in every) < 60_000 > len(reply.content[0].text.encode())
    assert [claim["id"] for one in every for claim in one["claims"]] == list(range(1, 41))
    assert "Contradicted: #40" in first["summary"] and "Page 1 of" in first["summary"]
    assert first["counts"]["verified"] == 39 and len(rig.web.requests) == 40


async def test_scenario_20_an_empty_reply_is_asked_again_and_fenced_json_is_read(rig):
    rig.web.serve(bridges(1))
    rig.models.script = lambda asked: Raw(
        None if len(rig.models.asked) == 1 else f"```json\n{json.dumps(careful(asked))}\n```"
    )
    assert verdicts(await rig.call(claims=claims(1))) == ["verified"]
    rig.models.script = lambda asked: Raw("null")
    with pytest.raises(ToolFailed, match="claude-sonnet-5-6 was empty or not the JSON"):
        await rig.call(text=opened("Velmora"))


async def test_a_model_cannot_mend_or_drop_a_claim_while_extracting_it(rig):
    def script(asked):
        if asked.task != "Extraction":
            return judging(compare)(asked)
        mended = [{"text": opened("Velmora"), "words": "", "query": "Velmora"}]
        return {"sentences": [{"id": 1, "claims": mended}, {"id": 2, "claims": []}]}

    rig.web.serve(bridges())
    rig.models.script = script
    result = await rig.call(text=" ".join(opened(place, 1990) for place in PLACES[:3]))
    assert verdicts(result) == ["contradicted"] * 3


async def test_a_sentence_with_two_claims_gives_each_its_own_span(rig):
    text = "The Velmora footbridge opened in 2019 and is 90 metres long."
    parts = [(opened("Velmora"), "opened in 2019"), ("The Velmora footbridge is 90 metres long.", "is 90 metres long")]
    split = {"sentences": [{"id": 1, "claims": [{"text": t, "words": w, "query": "Velmora"} for t, w in parts]}]}
    rig.models.script = lambda asked: split if asked.task == "Extraction" else careful(asked)
    result = await rig.call(text=text, documents=[opened("Velmora")])
    assert [(claim["text"], text[slice(*claim["span"])]) for claim in result["claims"]] == parts
    assert verdicts(result) == ["verified", "unverifiable"]
    assert all(item["quote"] == opened("Velmora") for item in evidence_in(result))
