"""What a ruling can say, how it is revised, and what the assistant is told when code refuses one."""

import pytest

from tests.assistant import exchange, honest
from tests.harness import call
from tests.world import bridges, claims, opened, verdicts

SOURCE = "The Velmora footbridge opened in 2019. It is painted red. The old span is 380 metres; the new one is 412."


@pytest.fixture
async def client(rig):
    rig.env["CRITIC_REASONER"] = "assistant"
    rig.web.serve(bridges())
    async with rig.client() as client:
        yield client


def having(result, words):
    return [passage["id"] for passage in result["passages"] if words in passage["text"]]


async def rule(client, result, number, tool="verify_claims", **ruling):
    return await call(client, tool, resume=result["run_id"], rulings=[{"id": number, **ruling}])


async def test_a_later_ruling_replaces_the_earlier_also_once_the_run_is_complete(client):
    first = await call(client, text=opened("Velmora", 2018), documents=[SOURCE])
    [item] = first["pending"]
    assert verdicts(await rule(client, first, item["id"])) == ["unverifiable"]
    last = await rule(client, first, item["id"], refutes=having(first, "2019"), correction=opened("Velmora"))
    assert (last["status"], verdicts(last), last["corrected_text"]) == ("complete", ["contradicted"], opened("Velmora"))
    assert (last["claims"][0]["id"], last["claims"][0]["evidence"][0]["id"]) == (item["id"], *having(first, "2019"))
    assert verdicts(await rule(client, first, item["id"])) == ["unverifiable"]


async def test_an_answer_can_be_revised(client):
    first = await call(client, "bounded_search", question="What colour is the Velmora footbridge?", documents=[SOURCE])
    number = first["pending"][0]["id"]
    assert not (await rule(client, first, number, "bounded_search"))["parts"][0]["answered"]
    last = await rule(client, first, number, "bounded_search", supports=having(first, "red"), answer="red")
    assert last["parts"][0]["answered"] and "red" in last["answer"]


@pytest.mark.parametrize("kind", ["criterion", "draft"])
async def test_a_criterion_and_a_draft_can_be_revised(client, kind):
    asked = {"question": "When did the Velmora footbridge open?", "criteria": ["Is polite"], "max_iterations": 1}
    results = await exchange(client, "critic_answer", documents=[SOURCE], **asked)
    number = next(item["id"] for result in results for item in result["pending"] if item["kind"] == kind)
    revised = {"met": False} if kind == "criterion" else {"answer": "The Velmora footbridge first opened in 2019."}
    last = await rule(client, results[0], number, "critic_answer", **revised)
    assert results[-1]["accepted"] and not last["accepted"]
    assert last["criteria"][0]["met"] is False if kind == "criterion" else "first opened" in last["pending"][0]["text"]


async def test_a_ruling_can_say_partly_or_not_a_claim(client):
    first = await call(
        client, text="The Velmora footbridge is red and lit at night. Walk it twice.", documents=[SOURCE]
    )
    partly, advice = (item["id"] for item in [*first["pending"], *first["skipped"]])
    rulings = [{"id": partly, "supports": having(first, "red"), "partly": True}, {"id": advice, "not_a_claim": True}]
    last = await call(client, resume=first["run_id"], rulings=rulings)
    [claim] = last["claims"]
    assert (claim["verdict"], claim["reason"], claim["overruled"]) == ("unverifiable", "partly_supported", None)
    assert "red" in claim["evidence"][0]["quote"] and [one["id"] for one in last["skipped"]] == [advice]


async def test_a_skipped_sentence_is_shown_and_a_ruling_makes_it_a_claim(client):
    text = f"# Painted red\n\n{opened('Velmora')}"
    reply = await client.call_tool("verify_claims", {"text": text, "documents": [SOURCE]})
    first = reply.structured_content
    [heading], [item] = first["skipped"], first["pending"]
    assert f"#{heading['id']} Painted red" in reply.content[0].text and item["text"] == opened("Velmora")
    ids = [heading["id"], item["id"], *(passage["id"] for passage in first["passages"])]
    assert len(set(ids)) == len(ids)
    second = await rule(client, first, heading["id"])
    assert {item["text"] for item in second["pending"]} == {"Painted red", opened("Velmora")}
    last = await rule(client, first, heading["id"], supports=having(first, "red"))
    assert last["counts"]["verified"] == 1 and last["skipped"] == []


async def test_a_claim_is_shown_as_it_was_written_with_its_subject_beside_it(client):
    first = await call(client, text=f"{opened('Velmora')} It is painted red.", documents=[SOURCE])
    assert first["pending"][1]["text"] == "It is painted red." and "Velmora" in first["pending"][1]["subject"]


async def test_a_refused_ruling_is_explained_and_the_judge_rules_once_more(client):
    first = await call(client, claims=[opened("Velmora", 1990)], documents=[SOURCE])
    number, backing = first["pending"][0]["id"], {"supports": having(first, "2019")}
    reply = await client.call_tool("verify_claims", {"resume": first["run_id"], "rulings": [{"id": number, **backing}]})
    [again] = reply.structured_content["pending"]
    assert again["id"] == number and "1990" in again["note"] and "does not give 1990" in reply.content[0].text
    last = await rule(client, first, number, **backing)
    assert (last["status"], verdicts(last)) == ("complete", ["unverifiable"]) and "1990" in last["claims"][0][
        "overruled"
    ]


@pytest.mark.parametrize(
    ("claim", "source", "verdict"),
    [
        ("The Supplier must give 60 days' notice.", "Halden Ltd shall give 30 days' notice.", "contradicted"),
        ("The notice period is 60 days.", "The termination period is 30 days.", "contradicted"),
        ("The Velmora footbridge is the longest, at 400 m.", "The Karsk footbridge is 500 m long.", "contradicted"),
        (opened("Velmora", 1990), opened("Karsk"), "unverifiable"),
    ],
)
async def test_a_refutation_stands_unless_it_is_plainly_about_a_namesake(client, claim, source, verdict):
    def refuting(item, passages):
        return {"refutes": [passages[0]["id"]]}

    *_, last = await exchange(client, rule=refuting, claims=[claim], documents=[source])
    assert verdicts(last) == [verdict] and bool(last["claims"][0]["overruled"]) == (verdict == "unverifiable")


@pytest.mark.parametrize("cites_the_result", [True, False])
@pytest.mark.parametrize(("claim", "sum_"), [("32 metres", "412 - 380"), ("8.4%", "(412 - 380) / 380")])
async def test_a_figure_from_the_judges_own_calculation_is_accepted(client, claim, sum_, cites_the_result):
    first = await call(client, claims=[f"The new span is {claim} longer than the old."], documents=[SOURCE])
    number = first["pending"][0]["id"]
    second = await rule(client, first, number, calculate=sum_)
    last = await rule(client, first, number, supports=having(second, "") if cites_the_result else having(first, "412"))
    assert verdicts(last) == ["verified"] and "calculation" in [item["kind"] for item in last["claims"][0]["evidence"]]


async def test_a_bad_query_gets_the_error_and_the_item_stays_open(client):
    table = {"title": "spans", "text": "| Span | Metres |\n|---|---|\n| North | 380 |\n| South | 412 |\n| East | 90 |"}
    first = await call(client, claims=["Laid end to end, the spans would reach 882 metres."], documents=[table])
    number, name = first["pending"][0]["id"], first["tables"][0]["name"]
    for _ in range(6):
        [again] = (await rule(client, first, number, calculate=f"SELECT sum(Yards) FROM {name}"))["pending"]
        assert "Yards" in again["note"] and "Metres" in again["note"]
    worked = await rule(client, first, number, calculate=f"SELECT sum(Metres) FROM {name}")
    assert verdicts(await rule(client, first, number, supports=having(worked, "882"))) == ["verified"]


async def test_calculations_that_never_end_are_stopped_and_the_cap_is_named(client):
    def insatiable(item, passages):
        return {"calculate": "412 - 380"}

    results = await exchange(client, rule=insatiable, claims=["The spans differ."], documents=[SOURCE], max_steps=2)
    assert len(results) == 8 and verdicts(results[-1]) == ["unverifiable"] and "max_steps" in results[-1]["warnings"][0]


async def test_a_row_is_one_passage(client):
    table = "| Plan | Price | Seats |\n|---|---|---|\n| Pro | $12 | 5 |\n| Team | $30 | 20 |"
    first = await call(client, text="The Team plan has 25 seats.", documents=[table])
    [row] = having(first, "$30; Seats is 20")
    last = await rule(client, first, first["pending"][0]["id"], refutes=[row], correction="The Team plan has 20 seats.")
    assert last["corrected_text"] == "The Team plan has 20 seats."


async def test_a_doubtful_sentence_is_seen_before_a_search_is_spent_on_it(rig, client):
    def judge(item, passages):
        return {"not_a_claim": True} if "shoes" in item["text"] else honest(item, passages)

    results = await exchange(
        client, rule=judge, text=f"{opened('Velmora')}\n\nYou should wear good shoes and take your time."
    )
    assert verdicts(results[-1]) == ["verified"] and len(results) == 2 and "shoes" not in str(rig.web.queries)


async def test_the_last_text_block_is_brief_and_the_details_are_a_cursor_away(client):
    text = f"{opened('Velmora', 2018)} The old span is 380 metres."
    first = await call(client, text=text, documents=[SOURCE])
    wrong, right = (item["id"] for item in first["pending"])
    rulings = [{"id": wrong, "refutes": having(first, "2019")}, {"id": right, "supports": having(first, "380")}]
    block = (await client.call_tool("verify_claims", {"resume": first["run_id"], "rulings": rulings})).content[0].text
    assert all(words in block for words in ("“2018” → “2019”", f"#{right} The old span", text.replace("2018", "2019")))
    assert "the new one is 412" not in block and "no_progress" not in block
    cursor = block.partition('cursor="')[2].partition('"')[0]
    assert "the new one is 412" in (await client.call_tool("verify_claims", {"cursor": cursor})).content[0].text


async def test_claims_beyond_what_one_call_asks_about_are_counted_and_asked_about_later(client, monkeypatch):
    monkeypatch.setattr("critic_mcp.gather.exchange._MOST_REFERRALS", 2)
    monkeypatch.setattr("critic_mcp.gather.plan._MOST_REQUESTS", 2)
    first, *_, last = await exchange(client, claims=claims(12), documents=claims(12))
    assert len(first["pending"]) < 12 and f"{12 - len(first['pending'])} more items follow" in first["summary"]
    assert (last["status"], verdicts(last)) == ("complete", ["verified"] * 12)
