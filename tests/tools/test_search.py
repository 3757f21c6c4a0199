"""bounded_search."""

import re

import pytest

from tests import pricing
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


async def test_a_later_part_uses_an_earlier_answer(any_rig):
    any_rig.web.serve(CUP)
    plan = [
        part("Who won the Senn Cup in 2025?"),
        part("How many did the striker of {1} score?", "{1} striker goals", after=1),
    ]
    any_rig.models.script = scripted(
        Plan={"parts": plan},
        Answers=by_text({"won": "Odrin Rovers won", "striker": "17 goals"}, answer="Odrin Rovers"),
        Composition={"text": "Odrin Rovers won [1], and their striker scored 17 [2]."},
    )
    result = await any_rig.call(
        "bounded_search", question="Who won the Senn Cup in 2025, and how many did their striker score?"
    )
    assert [item["answered"] for item in result["parts"]] == [True, True]
    assert set(cited(result)) == {entry["text"] for entry in CUP}
    assert [step["input"] for step in result["steps"] if step["action"] == "search"] == any_rig.web.queries
    assert any("Odrin Rovers" in query for query in any_rig.web.queries[1:]) and result["status"] == "complete"


async def test_the_local_reasoner_follows_a_name_it_found(local_rig):
    local_rig.web.serve(
        [
            page("film.example", "Harbour Lights is a 1951 film directed by Mira Tolland.", "Harbour Lights"),
            page("who.example", "Mira Tolland was born in Quenby in 1910.", "Mira Tolland", only_for="Tolland"),
        ]
    )
    result = await local_rig.call("bounded_search", question="Where was the director of Harbour Lights born?")
    assert "Mira Tolland" in local_rig.web.queries[1] and "born in Quenby" in result["answer"]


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


async def test_a_false_premise_is_challenged(any_rig):
    any_rig.web.serve([page("a.example", "The Velmora footbridge has never collapsed.", "Velmora footbridge")])
    any_rig.models.script = scripted(
        Answers=answering(lambda question, shown: {"refutes": list(shown)}),
        Composition={"text": "It has never collapsed [1]."},
    )
    result = await any_rig.call("bounded_search", question="Why did the Velmora footbridge collapse?")
    assert result["evidence"][0]["stance"] == "refutes" and "never collapsed" in result["answer"]
    assert result["summary"].startswith("The evidence contradicts what the question assumes")


async def test_a_comparison_comes_as_a_table_with_links(any_rig):
    def table(asked):
        rows = (
            f"| {s['passages'][0]['text']} [{s['passages'][0]['id']}] | {s['url']} |" for s in asked.data["sources"]
        )
        return {"text": "| Price | Link |\n| --- | --- |\n" + "\n".join(rows)}

    any_rig.web.serve(VENDORS)
    plan = [part(f"What is the price of {name}?") for name in ("Acme", "Borealis", "Cirrus")]
    any_rig.models.script = scripted(Plan={"parts": plan}, Composition=table)
    result = await any_rig.call(
        "bounded_search", question="Compare the prices of Acme, Borealis and Cirrus, with links"
    )
    rows = result["answer"].split("\n")[2:]
    assert len(rows) == len(any_rig.web.queries) == 3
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
    plan = [part("What is the codename?"), part("Who else uses {1}?", "{1} users", after=1)]
    rig.models.script = scripted(Plan={"parts": plan}, Answers=by_text({"codename": "Nightjar", "else": "nothing"}))
    documents = ["The codename is Nightjar."]
    await rig.call(
        "bounded_search", question="What is the codename, and who else uses it?", documents=documents, sources="both"
    )
    assert rig.web.queries and "nightjar" not in str(rig.web.queries).lower()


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


async def test_the_local_reasoner_compares_untidy_price_lists_under_five_searches(local_rig):
    local_rig.web.serve(pricing.WEB)
    result = await local_rig.call("bounded_search", question="Compare the prices of Kestrel, Plover, Marlow and Teale")
    rows = result["answer"].split("\n")[2:]
    wanted = {"Kestrel": "Team: $14 per seat", "Plover": "Pro: $11/mo", "Marlow": "Solo: $16", "Teale": "Plus: €15"}
    for row, (name, price) in zip(rows, wanted.items(), strict=True):
        assert row.startswith(f"| {name} |") and price in row and re.search(r"\[\d+\]", row)
    assert not re.search(r"\$(?:50|40,000|99|12|2)\b", result["answer"])
    assert len(local_rig.web.queries) == 4 and result["summary"] == "Parts answered: 4 of 4."


async def test_the_local_reasoner_reads_a_vendors_page_and_leads_with_the_answer(local_rig):
    local_rig.web.serve(pricing.WEB)
    expected = {
        "Which is cheaper, Marlow Solo or Kestrel Team?": "**Kestrel Team**.",
        "How many integrations does Kestrel's free plan allow?": "**8 integrations**.",
        "How much storage does Plover Pro include?": "**250 GB",
        "Which Marlow plan includes audit logs?": "**Studio, Agency**.",
        "Can Kestrel export PDFs?": "**Yes**.",
        "Does Marlow Solo have audit logs?": "**No**.",
        "How much does Kestrel Ultimate cost?": "No answer was found",
        "Does Plover support SSO?": "No answer was found",
    }
    async with local_rig.client() as client:
        for question, lead in expected.items():
            assert (await call(client, "bounded_search", question=question))["answer"].startswith(lead), question
    assert all(re.search("Kestrel|Plover|Marlow", query) for query in local_rig.web.queries)


async def test_the_local_reasoner_answers_each_part_that_the_documents_answer_and_no_other(local_rig):
    documents = ["Pride and Prejudice was written by Jane Austen.", "The Velmora footbridge was repainted in 2021."]
    result = await local_rig.call("bounded_search", question="Who wrote Pride and Prejudice?", documents=documents)
    assert result["answer"].startswith("**Jane Austen**.") and len(result["parts"]) == 1
    question = "When was the Velmora footbridge repainted, when did it open, and how long is it?"
    result = await local_rig.call("bounded_search", question=question, documents=documents)
    assert [part["answered"] for part in result["parts"]] == [True, False, False]
    assert result["answer"].startswith("**2021**.") and result["summary"].endswith("Parts answered: 1 of 3.")


async def test_the_local_reasoner_cuts_answers_by_rule_in_other_languages(local_rig):
    documents = ["El puente de Velmora fue diseñado por Ana Ruiz. Mide 412 metros."]
    question = "¿Quién diseñó el puente de Velmora y cuánto mide?"
    result = await local_rig.call("bounded_search", question=question, documents=documents)
    assert re.findall(r"\*\*(.+?)\*\*", result["answer"]) == ["Ana Ruiz", "412 metros"]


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
