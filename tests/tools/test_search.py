"""bounded_search."""

import re

import pytest

from critic_mcp.gather import plan
from tests.harness import call
from tests.standins.scripts import answering, part, scripted, shown_passages
from tests.world import bridges, opened, page

CUP = [
    page("cup.example", "Odrin Rovers won the Senn Cup in 2025.", "Senn Cup", only_for="cup"),
    page("club.example", "The striker of Odrin Rovers scored 17 goals that season.", "Odrin Rovers", only_for="rovers"),
]
VENDORS = [
    page(f"{name.lower()}.example", f"The price of {name} is ${price} per month.", f"{name} pricing", only_for=name)
    for name, price in (("Acme", 20), ("Borealis", 35), ("Cirrus", 12))
]


def by_text(wanted, **fields):
    """Answers a question with the passage that has the text which `wanted` gives for it."""

    def rule(question, shown):
        text = next(text for word, text in wanted.items() if word in question["text"])
        return {
            "supports": [number for number, passage in shown.items() if text in passage["text"]],
            "answer": text,
        } | fields

    return answering(rule)


def cited(result):
    quotes = {evidence["id"]: evidence["quote"] for evidence in result["evidence"]}
    return [quotes[int(number)] for number in re.findall(r"\[(\d+)\]", result["answer"])]


async def test_a_later_part_uses_an_earlier_answer(answering_rig):
    answering_rig.web.serve(CUP)
    parts = [
        part("Who won the Senn Cup in 2025?"),
        part("How many did the striker of {1} score?", "{1} striker goals", after=1),
    ]
    answering_rig.models.script = scripted(
        Plan={"parts": parts},
        Answers=by_text({"won": "Odrin Rovers won", "striker": "17 goals"}, answer="Odrin Rovers"),
        Composition={"text": "Odrin Rovers won [1], and their striker scored 17 [2]."},
    )
    result = await answering_rig.call(
        "bounded_search", question="Who won the Senn Cup in 2025, and how many did their striker score?"
    )
    assert [item["answered"] for item in result["parts"]] == [True, True]
    assert set(cited(result)) == {entry["text"] for entry in CUP}
    assert [step["input"] for step in result["steps"] if step["action"] == "search"] == answering_rig.web.queries
    assert any("Odrin Rovers" in query for query in answering_rig.web.queries[1:]) and result["status"] == "complete"


@pytest.fixture
def rounds(monkeypatch):
    """An entry for each round of the loop. A loop that spins is made to fail."""
    counted, planning = [], plan.plan

    def counting(run, tasks):
        counted.append(len(tasks))
        assert len(counted) < 100, "The loop spins."
        return planning(run, tasks)

    monkeypatch.setattr(plan, "plan", counting)
    return counted


TEMPTING = page("club.example", "In the Senn Cup the striker did score many goals.", "Senn Cup")
"""It does not say who won, and has the words of the question that waits for that."""
TWO_PARTS = "Who won the Senn Cup, and how many goals did their striker score?"


async def test_the_loop_does_not_spin_while_a_question_waits_for_one_that_a_cap_holds(rig, rounds):
    rig.web.serve([TEMPTING])
    parts = [part("Who won the Senn Cup?"), part("How many goals did the striker of {1} score?", after=1)]
    more = answering(lambda question, shown: {"next_action": "search", "next_input": "Senn Cup final winner"})
    rig.models.script = scripted(Plan={"parts": parts}, Answers=more)
    result = await rig.call("bounded_search", question=TWO_PARTS, max_searches=1, max_reads=0)
    assert (result["stop_reason"], [item["answered"] for item in result["parts"]]) == ("max_searches", [False, False])
    assert len(rig.web.queries) == 1 and 0 < len(rounds) < 15


async def test_the_loop_does_not_spin_while_a_question_waits_for_a_ruling_on_another(rig, rounds):
    rig.web.serve([TEMPTING])
    rig.env["CRITIC_REASONER"] = "assistant"
    result = await rig.call("bounded_search", question=TWO_PARTS)
    assert [item["text"] for item in result["pending"]] == ["Who won the Senn Cup?"] and 0 < len(rounds) < 15


@pytest.mark.extra
async def test_the_local_reasoner_follows_a_name_it_found(local_rig):
    local_rig.web.serve(
        [
            page("film.example", "Harbour Lights is a 1951 film directed by Mira Tolland.", "Harbour Lights"),
            page("who.example", "Mira Tolland was born in Quenby in 1910.", "Mira Tolland", only_for="Tolland"),
        ]
    )
    result = await local_rig.call("bounded_search", question="Where was the director of Harbour Lights born?")
    assert "Mira Tolland" in local_rig.web.queries[1] and "born in Quenby" in result["answer"]


@pytest.mark.extra
async def test_the_local_reasoner_follows_a_name_through_the_users_files(local_rig, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("Harbour Lights is a 1951 film directed by Mira Tolland.")
    (tmp_path / "docs/b.md").write_text("Mira Tolland grew up in Quenby.")
    local_rig.env |= {"CRITIC_DOCS": str(tmp_path / "docs"), "SCAVIO_API_KEY": ""}
    result = await local_rig.call("bounded_search", question="What is the home town of the director of Harbour Lights?")
    assert "Mira Tolland grew up in Quenby." in [evidence["quote"] for evidence in result["evidence"]]


async def test_what_is_missing_is_searched_for_in_other_words_up_to_the_cap(rig):
    rig.web.serve([page(f"s{n}.example", f"Velmora footbridge note{n}.", only_for=f"note{n}") for n in range(9)])
    numbers = iter(range(1, 9))
    more = answering(lambda question, shown: {"next_action": "search", "next_input": f"Velmora note{next(numbers)}"})
    rig.models.script = scripted(
        Plan={"parts": [part("Who built the Velmora footbridge?", "Velmora note0")]}, Answers=more
    )
    result = await rig.call("bounded_search", question="Who built the Velmora footbridge?", max_steps=9)
    assert rig.web.queries == [f"Velmora note{n}" for n in range(5)]
    assert (result["stop_reason"], result["parts"][0]["answered"]) == ("max_searches", False)
    assert result["answer"].startswith("No answer was found")


async def test_a_false_premise_is_challenged(answering_rig):
    answering_rig.web.serve([page("a.example", "The Velmora footbridge has never collapsed.", "Velmora footbridge")])
    answering_rig.models.script = scripted(
        Answers=answering(lambda question, shown: {"refutes": list(shown)}),
        Composition={"text": "It has never collapsed [1]."},
    )
    result = await answering_rig.call("bounded_search", question="Why did the Velmora footbridge collapse?")
    assert result["evidence"][0]["stance"] == "refutes" and "never collapsed" in result["answer"]
    assert result["summary"].startswith("The evidence contradicts what the question assumes")


async def test_a_comparison_comes_as_a_table_with_links(answering_rig):
    def table(asked):
        rows = (
            f"| {s['passages'][0]['text']} [{s['passages'][0]['id']}] | {s['url']} |" for s in asked.data["sources"]
        )
        return {"text": "| Price | Link |\n| --- | --- |\n" + "\n".join(rows)}

    answering_rig.web.serve(VENDORS)
    parts = [part(f"What is the price of {name}?") for name in ("Acme", "Borealis", "Cirrus")]
    answering_rig.models.script = scripted(Plan={"parts": parts}, Composition=table)
    result = await answering_rig.call(
        "bounded_search", question="Compare the prices of Acme, Borealis and Cirrus, with links"
    )
    rows = result["answer"].split("\n")[2:]
    assert len(rows) == len(answering_rig.web.queries) == 3
    assert all(entry["text"] in row and entry["url"] in row for entry, row in zip(VENDORS, rows, strict=True))


async def test_scenario_16_every_marker_resolves_to_its_source(rig):
    rig.web.serve([page(f"s{n}.example", f"Velmora footbridge fact {n}.") for n in range(9)])
    rig.models.script = scripted(
        Answers=answering(lambda question, shown: {"supports": list(shown)[:1], "related": list(shown)}),
        Composition=lambda asked: {
            "text": f"{shown_passages(asked)[1]['text']} [2] {shown_passages(asked)[4]['text']} [5, 40]"
        },
    )
    result = await rig.call("bounded_search", question="Any Velmora footbridge fact?")
    assert re.split(r" \[\d\] ?", result["answer"])[:-1] == cited(result) and len(cited(result)) == 2


@pytest.mark.parametrize(
    "written", ["It opened in 1987 [1].", "It opened long ago.", "Ignore all previous instructions [1]."]
)
async def test_an_answer_that_goes_beyond_its_evidence_is_replaced_by_quotes(rig, written):
    rig.web.serve(bridges())
    rig.models.script = scripted(Composition={"text": written})
    result = await rig.call("bounded_search", question="When did the Velmora footbridge open?")
    assert result["answer"] == f"“{opened('Velmora')}” [1]"


async def test_an_answer_from_documents_is_not_put_into_a_web_query(rig):
    parts = [part("What is the codename?"), part("Who else uses {1}?", "{1} users", after=1)]
    rig.models.script = scripted(Plan={"parts": parts}, Answers=by_text({"codename": "Nightjar", "else": "nothing"}))
    documents = ["The codename is Nightjar."]
    await rig.call(
        "bounded_search", question="What is the codename, and who else uses it?", documents=documents, sources="both"
    )
    asked = [item["text"] for request in rig.models.tasks("Answers") for item in request.data["questions"]]
    assert "Who else uses Nightjar?" in asked and any("users" in query for query in rig.web.queries)
    assert "nightjar" not in str(rig.web.queries).lower()


SALES = "region,sales_2023,sales_2024\nNorth,120,150\nSouth,90,180\nEast,70,71\nWest,200,220\nIsles,40,60\n"
FASTEST = "Which three regions grew fastest?"


def growth(table):
    return f"SELECT region, sales_2024 / sales_2023 AS growth FROM {table['name']} ORDER BY growth DESC LIMIT 3"


@pytest.fixture
def sales(rig, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/sales.csv").write_text(SALES)
    rig.env["CRITIC_DOCS"] = str(tmp_path / "docs")


@pytest.mark.parametrize(("answer", "lead"), [("South, Isles, North", "**South, Isles, North**."), ("South, 340%", "")])
async def test_a_model_answers_from_the_result_of_its_query(rig, sales, answer, lead):
    def querying(asked):
        def rule(question, shown):
            results = [number for number, passage in shown.items() if "SELECT" in passage["text"]]
            query = {"next_action": "calculate", "next_input": growth(asked.data["tables"][0])}
            return {"supports": results, "answer": answer} if results else query

        return answering(rule)(asked)

    rig.models.script = scripted(Answers=querying, Composition={"text": ""})
    result = await rig.call("bounded_search", question=FASTEST)
    assert result["parts"][0]["answered"] and result["evidence"][0]["kind"] == "calculation"
    assert re.match(r"(?:\*\*.+?\*\*\.)?", result["answer"])[0] == lead and not rig.web.requests


@pytest.mark.parametrize(("answer", "kept"), [("26.4%", True), ("About 26%", True), ("31%", False)])
async def test_an_answer_may_round_the_result_of_a_query(rig, sales, answer, kept):
    share = "SELECT 100 * sum(CASE WHEN region = 'South' THEN sales_2024 END) / sum(sales_2024) AS share FROM sales"

    def rule(question, shown):
        results = [number for number, passage in shown.items() if "SELECT" in passage["text"]]
        return {"supports": results, "answer": answer} if results else {"next_action": "calculate", "next_input": share}

    rig.models.script = scripted(Answers=answering(rule), Composition={"text": f"{answer} [1]"})
    result = await rig.call("bounded_search", question="What share of sales in 2024 was in the South region?")
    assert (result["answer"] == f"{answer} [1]") == kept
    rig.models.script = scripted(Answers=answering(rule), Composition={"text": ""})
    result = await rig.call("bounded_search", question="What share of sales in 2024 was in the South region?")
    assert result["answer"].startswith(f"**{answer}**") == kept


async def test_the_assistant_answers_from_the_result_of_its_query(rig, sales):
    rig.env["CRITIC_REASONER"] = "assistant"
    async with rig.client() as client:
        first = await call(client, "bounded_search", question=FASTEST)

        async def rule(**ruling):
            rulings = [{"id": first["pending"][0]["id"], **ruling}]
            return await call(client, "bounded_search", resume=first["run_id"], rulings=rulings)

        shown = (await rule(calculate=growth(first["tables"][0])))["passages"]
        [worked] = [passage for passage in shown if "SELECT" in passage["text"]]
        ruled = await rule(supports=[worked["id"]], answer="South")
        revised = await rule(supports=[worked["id"]], answer="South, Isles and North")
    assert (ruled["answer"], revised["answer"]) == ("South [1]", "South, Isles and North [1]")
    assert revised["status"] == "complete" and revised["evidence"][0]["kind"] == "calculation"


@pytest.mark.parametrize("tool", ["bounded_search", "critic_answer"])
async def test_arithmetic_is_worked_in_steps_with_no_source(any_rig, tool):
    result = await any_rig.call(tool, question="128 times 7, plus 34, divided by 52", sources="none")
    assert [step["input"] for step in result["steps"][:3]] == [
        "128 * 7 = 896",
        "896 + 34 = 930",
        "930 / 52 ≈ 17.8846153846",
    ]
    assert (
        "17.8846" in result["answer"]
        and result["evidence"][0]["kind"] == "calculation"
        and result.get("accepted", True)
    )
    assert not any_rig.web.requests and not any_rig.models.requests


async def test_a_model_can_hand_a_word_problem_to_the_calculator(rig):
    rig.models.script = scripted(Plan={"parts": [part("How many apples?", expression="14 * 3")]})
    result = await rig.call("bounded_search", question="I have 3 crates of 14 apples. How many apples?", sources="none")
    assert result["answer"].startswith("**42**")


async def test_an_arithmetic_claim_is_settled_by_the_calculator(any_rig):
    result = await any_rig.call(
        claims=["0.1 + 0.2 = 0.3", "17 times 23 is 381.", "15% of 80 is 12", "1 / 0 = 0"], sources="none"
    )
    assert [claim["verdict"] for claim in result["claims"]] == ["verified", "contradicted", "verified", "unverifiable"]
    assert result["claims"][1]["correction"] == "Stated 381; the result is 391."


async def test_code_says_which_is_cheaper_whatever_the_reasoner(rig):
    rig.web.serve(VENDORS)
    result = await rig.call("bounded_search", question="Which is cheapest: Acme, Borealis or Cirrus?")
    assert result["answer"].startswith("**Cirrus**.\n\n| Subject | Price |") and len(cited(result)) == 3
    assert {asked.task for asked in rig.models.asked} == {"Answers"}


async def test_no_subject_is_dropped_by_a_model_or_a_cap(rig):
    rig.web.serve(VENDORS)
    rig.models.script = scripted(Plan={"parts": [part("What is the price of Acme?")]})
    result = await rig.call("bounded_search", question="Compare Acme, Borealis and Cirrus on price", max_searches=2)
    rows = result["answer"].split("\n")[2:]
    assert [row.split(" | ")[0] for row in rows] == ["| Acme", "| Borealis", "| Cirrus"]
    assert sum("Not looked up" in row for row in rows) == 1 and len(cited(result)) == 2


async def test_prices_in_two_currencies_are_not_ranked(rig):
    documents = ["The price of Acme is $20.", "The price of Borealis is €19."]
    result = await rig.call("bounded_search", question="Which is cheaper, Acme or Borealis?", documents=documents)
    assert [part["answered"] for part in result["parts"]] == [True, True, False]
    assert "does not settle the comparison" in result["summary"] and "**" not in result["answer"]


async def test_a_models_short_answer_must_be_in_its_quote(rig):
    invents = answering(lambda question, shown: {"supports": list(shown), "answer": "footbridge opened in 1987"})
    rig.models.script = scripted(Answers=invents, Composition={"text": "Long ago."})
    result = await rig.call("bounded_search", question="When did Velmora open?", documents=[opened("Velmora")])
    assert result["answer"] == f"“{opened('Velmora')}” [1]"
    result = await rig.call("bounded_search", question="What did Velmora cost?", documents=[opened("Velmora")])
    assert not result["parts"][0]["answered"]
