"""The calling assistant as the judge."""

import json

import aiohttp
import pytest

from tests.article import ARTICLE, article_web
from tests.assistant import exchange, honest
from tests.harness import ToolFailed, call, http_server
from tests.team import enrol, post
from tests.world import PLACES, bridges, claims, evidence_in, opened, page, verdicts


@pytest.fixture
def rig(rig):
    rig.env |= {"CRITIC_REASONER": "assistant", "ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": ""}
    rig.web.serve(bridges())
    return rig


def rulings_for(result):
    return [{"id": item["id"]} | honest(item, result["passages"]) for item in result["pending"]]


async def test_each_tool_is_taken_to_its_end_with_an_empty_model_cache(rig, tmp_path):
    rig.env |= {"HF_HOME": str(tmp_path / "models"), "HF_HUB_CACHE": str(tmp_path / "models"), "HF_HUB_OFFLINE": "1"}
    draft = {"draft": opened("Odrin", 1990), "criteria": ["Is polite", "Under 20 words"]}
    async with rig.client("stdio") as client:
        checked = await exchange(client, text=f"{opened('Velmora')} {opened('Karsk', 1990)}")
        found = await exchange(client, "bounded_search", question="When did the Ylmar footbridge open?")
        written = await exchange(client, "critic_answer", question="When did the Quenby footbridge open?")
        revised = await exchange(client, "critic_answer", question="When did it open?", **draft)
    assert (len(checked), verdicts(checked[-1])) == (2, ["verified", "contradicted"])
    assert (len(found), found[-1]["parts"][0]["answered"]) == (2, True) and opened("Ylmar") in found[-1]["answer"]
    assert written[-1]["accepted"] and written[-1]["answer"].startswith(opened("Quenby"))
    assert revised[-1]["accepted"] and revised[-1]["iterations"] == 2 and opened("Odrin") in revised[-1]["answer"]
    assert {item["kind"] for result in revised for item in result["pending"]} == {"claim", "criterion", "draft"}
    for results in (checked, found, written, revised):
        assert [(r["status"], r["stop_reason"]) for r in results[:-1]] == [("partial", "needs_rulings")] * (
            len(results) - 1
        )
        assert (results[-1]["status"], results[-1]["reasoner"]) == ("complete", "assistant")
    assert not (tmp_path / "models").exists() and not rig.models.requests


async def test_a_check_against_documents_takes_two_calls_and_each_block_says_what_to_do(rig):
    arguments = {"claims": [opened("Velmora"), "The Velmora footbridge is red."], "documents": [opened("Velmora")]}
    async with rig.client() as client:
        reply = await client.call_tool("verify_claims", arguments)
        first = reply.structured_content
        last = await call(client, resume=first["run_id"], rulings=json.dumps(rulings_for(first)))
    assert [claim["reason"] for claim in first["claims"]] == ["needs_rulings"] * 2
    for block in (reply.content[0].text, json.dumps(first)):
        assert all(words in block for words in (first["run_id"], "never from memory", *arguments["claims"]))
    assert (last["status"], verdicts(last)) == ("complete", ["verified", "unverifiable"])


async def test_a_web_check_takes_at_most_three_calls_and_sends_each_passage_once(rig):
    rig.web.serve(article_web())
    async with rig.client() as client:
        results = await exchange(client, text=f"{ARTICLE}\n\nThe Velmora Footbridge has 9 towers. {opened('Nuvik')}")
    assert len(results) <= 3 and max(len(json.dumps(result["passages"])) for result in results) < 50_000
    assert results[-1]["counts"] == {"verified": 36, "contradicted": 4, "unverifiable": 2, "unchecked": 0}
    sent = [passage["id"] for result in results for passage in result["passages"]]
    assert len(sent) == len(set(sent)) and results[0]["next_cursor"] is None


async def test_left_out_items_stay_pending_and_repeated_or_unknown_rulings_lose_nothing(rig):
    first = await rig.call(claims=claims(3))
    one, *others = rulings_for(first)
    resume = {"resume": first["run_id"]}
    with pytest.raises(ToolFailed, match="No pending item has the id 99"):
        await rig.call(**resume, rulings=[{"id": 99}])
    second = await rig.call(**resume, rulings=[one, {"id": 99}, {"id": others[0]["id"], "supports": [77]}])
    assert second["pending"] == first["pending"][1:] and not second["passages"]
    assert "id 99" in second["warnings"][0] and "never sent: 77" in second["warnings"][1]
    again = await rig.call(**resume, rulings=[one])
    assert again["claims"] == second["claims"] and again["passages"][0] in first["passages"]
    last, repeated = [await rig.call(**resume, rulings=[one, *others]) for _ in range(2)]
    assert verdicts(last) == ["verified"] * 3 and repeated["claims"] == last["claims"] and len(rig.web.requests) == 3


async def test_a_ruling_is_bound_as_a_models_reply_is(rig):
    def agreeing(item, passages):
        return {"supports": [passage["id"] for passage in passages], "explanation": "See https://invented.example"}

    async with rig.client() as client:
        given = [opened("Velmora", 1990), "17 times 23 is 381.", opened("Velmora")]
        *_, last = await exchange(client, rule=agreeing, claims=given, documents=[opened("Velmora")])
    assert verdicts(last)[1:] == ["contradicted", "verified"] and verdicts(last)[0] != "verified"
    assert "invented" not in json.dumps(last)


async def test_any_passage_may_be_cited_for_any_item(rig):
    rig.web.serve([*bridges(1), page("b.example", "Its sister span is painted green.", "Karsk", only_for="Karsk")])
    first = await rig.call(claims=[opened("Velmora"), "The Karsk footbridge dates from 2019."])
    [cited] = [passage["id"] for passage in first["passages"] if "2019" in passage["text"]]
    rulings = [{"id": item["id"], "supports": [cited]} for item in first["pending"]]
    last = await rig.call(resume=first["run_id"], rulings=rulings)
    assert opened("Velmora") in [item["quote"] for item in last["claims"][1]["evidence"]]


async def test_a_cited_link_is_judged_in_the_same_round_as_its_claim(rig):
    text = "The Velmora footbridge [opened](https://velmora.example/page) in [2019](https://karsk.example/page)."
    async with rig.client() as client:
        results = await exchange(client, text=text)
    assert len(results) == 2 and [c["status"] for c in results[-1]["claims"][0]["citations"]] == ["backs", "silent"]


async def test_the_caps_cover_the_whole_exchange(rig):
    rig.web.serve([page(f"s{n}.example", f"Velmora footbridge note{n}.", only_for=f"note{n}") for n in range(9)])
    notes = iter(range(1, 9))
    async with rig.client() as client:
        *_, last = await exchange(
            client,
            "bounded_search",
            lambda item, passages: {"search": f"Velmora note{next(notes)}"},
            question="Who wrote Velmora note0?",
            max_searches=3,
            max_reads=0,
        )
    assert (len(rig.web.queries), last["total_usage"]["searches"], last["stop_reason"]) == (3, 3, "max_searches")


async def test_max_iterations_covers_the_whole_exchange(rig):
    years = iter(range(1900, 1920))

    def stubborn(item, passages):
        return {"answer": opened("Velmora", next(years))} if item["kind"] == "draft" else honest(item, passages)

    async with rig.client() as client:
        arguments = {"question": "When?", "draft": opened("Velmora", 1990), "max_iterations": 2}
        *_, last = await exchange(client, "critic_answer", stubborn, **arguments)
    assert (last["iterations"], last["stop_reason"], last["accepted"]) == (2, "max_iterations", False)


async def test_the_assistant_can_ask_for_a_calculation(rig):
    def calculating(item, passages):
        worked = [passage["id"] for passage in passages if "=" in passage["text"]]
        return {"supports": worked} if worked else {"calculate": "412 - 380"}

    documents = ["The new span is 412 metres long. The old span is 380 metres long."]
    async with rig.client() as client:
        *_, last = await exchange(client, rule=calculating, claims=["The spans differ by 32."], documents=documents)
    assert verdicts(last) == ["verified"] and evidence_in(last)[0]["kind"] == "calculation"


async def test_a_large_check_is_asked_in_rounds_that_each_bring_their_passages(rig):
    facts = [f"The {place} tower {n} was painted by crew {100 + n}." for place in PLACES for n in range(30)]
    source = "\n\n".join(f"In the ledger: {fact} The scaffold came down a week later than planned." for fact in facts)
    arguments, sizes, sent = {"claims": facts, "documents": [source]}, [], []
    async with rig.client() as client:
        while arguments:
            reply = await client.call_tool("verify_claims", arguments)
            result = reply.structured_content
            sizes += len(json.dumps(result)), len(reply.content[0].text)
            sent += result["passages"]
            assert not (result["pending"] and result["next_cursor"])
            rulings = [
                {"id": item["id"], "supports": [p["id"] for p in sent if item["text"] in p["text"]]}
                for item in result["pending"]
            ]
            arguments = rulings and {"resume": result["run_id"], "rulings": rulings}
    assert result["counts"]["verified"] == len(facts) and max(sizes) < 45_000 and 3 <= len(sizes) / 2 <= 5
    assert len({passage["id"] for passage in sent}) == len(sent)


async def test_only_the_caller_who_began_can_rule_on_any_replica(rig):
    ada, bo = enrol(rig, "ada"), enrol(rig, "bo")
    with http_server(rig.env) as (_, url):
        async with aiohttp.ClientSession() as session:
            first = await post(session, url, ada, claims=claims(1))
    arguments = {"resume": first["run_id"], "rulings": rulings_for(first)}
    with http_server(rig.env) as (_, url):
        async with aiohttp.ClientSession() as session:
            with pytest.raises(ToolFailed, match="No run has that id"):
                await post(session, url, bo, **arguments)
            assert verdicts(await post(session, url, ada, **arguments)) == ["verified"]


async def test_rulings_are_offered_only_where_the_assistant_judges(rig):
    for reasoner, offered in (("assistant", True), ("local", False)):
        rig.env["CRITIC_REASONER"] = reasoner
        async with rig.client() as client:
            for tool in (await client.list_tools()).tools[:3]:
                said = ["rulings" in tool.input_schema["properties"], "pending" in tool.output_schema["properties"]]
                assert [*said, "You are the judge" in tool.description] == [offered] * 3
                assert len(tool.description.encode()) < 2000
    first = await rig.call(claims=["1 + 1 = 2"])
    with pytest.raises(ToolFailed, match="takes no `rulings`"):
        await rig.call(resume=first["run_id"], rulings=[{"id": 1}])


def test_the_command_line_keeps_the_local_judge(rig):
    code, output, _ = rig.cli("verify", "--json", "1 + 1 = 2")
    assert (code, json.loads(output)["reasoner"]) == (0, "local")
