"""What the local reasoner answers, and what it leaves open."""

import re

import pytest

from tests import pricing
from tests.harness import call
from tests.reasoners.local.answers.plain import DOCUMENTS, QUESTIONS

pytestmark = pytest.mark.extra


def bold(result):
    return re.findall(r"\*\*(.+?)\*\*", result["answer"])


def is_answered(result):
    return all(part["answered"] for part in result["parts"])


async def ask(rig, questions, **arguments):
    async with rig.client() as client:
        return [await call(client, "bounded_search", question=text, max_seconds=600, **arguments) for text in questions]


@pytest.mark.parametrize("language", DOCUMENTS)
async def test_plain_questions_about_a_document_are_answered_and_no_others(local_rig, language):
    expected = {question: answer for code, question, answer in QUESTIONS if code == language}
    results = await ask(local_rig, expected, documents=[DOCUMENTS[language]])
    for (question, answer), result in zip(expected.items(), results, strict=True):
        assert is_answered(result) == (answer != "-"), question
        assert answer in (bold(result) or [result["answer"]])[0] if answer != "-" else not bold(result), question


async def test_a_count_is_no_answer_to_a_length_and_the_closest_quote_is_marked_as_none(local_rig):
    document = "The Velmora footbridge hangs from two towers, and joins the two banks of the Senn."
    [result] = await ask(local_rig, ["How long is the Velmora footbridge?"], documents=[document])
    assert result["answer"] == (
        "No answer was found to: How long is the Velmora footbridge? "
        f"These quotes come closest, but are not an answer: “{document}” [1]"
    )
    assert not is_answered(result) and [item["stance"] for item in result["evidence"]] == ["context"]


async def test_a_table_answers_with_one_cell_and_never_by_counting_or_ranking(local_rig):
    table = "| Region | Sales 2023 | Sales 2024 |\n| --- | --- | --- |\n| North | 120 | 150 |\n| South | 90 | 180 |"
    questions = ["What were South's sales in 2024?", "What were the sales in 2024?", "Which region grew fastest?"]
    results = await ask(local_rig, questions, documents=[table])
    assert [(bold(result), is_answered(result)) for result in results] == [(["180"], True), ([], False), ([], False)]


async def test_untidy_price_lists_are_compared_under_five_searches(local_rig):
    local_rig.web.serve(pricing.WEB)
    [result] = await ask(local_rig, ["Compare the prices of Kestrel, Plover, Marlow and Teale"])
    rows = result["answer"].split("\n")[2:]
    wanted = {"Kestrel": "Team: $14 per seat", "Plover": "Pro: $11/mo", "Marlow": "Solo: $16", "Teale": "Plus: €15"}
    for row, (name, price) in zip(rows, wanted.items(), strict=True):
        assert row.startswith(f"| {name} |") and price in row and re.search(r"\[\d+\]", row)
    assert not re.search(r"\$(?:50|40,000|99|12|2)\b", result["answer"])
    assert len(local_rig.web.queries) == 4 and result["summary"] == "Parts answered: 4 of 4."


async def test_a_vendors_own_page_is_read_and_the_answer_leads(local_rig):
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
        "Does Kestrel Team have audit logs?": "No answer was found",
    }
    for lead, result in zip(expected.values(), await ask(local_rig, expected), strict=True):
        assert result["answer"].startswith(lead), result["parts"]
    assert local_rig.web.queries and all(re.search("Kestrel|Plover|Marlow", query) for query in local_rig.web.queries)


async def test_each_part_that_the_documents_answer_is_answered_and_no_other(local_rig):
    documents = ["Pride and Prejudice was written by Jane Austen.", "The Velmora footbridge was repainted in 2021."]
    three = "When was the Velmora footbridge repainted, when did it open, and how long is it?"
    one_name, result = await ask(local_rig, ["Who wrote Pride and Prejudice?", three], documents=documents)
    assert one_name["answer"].startswith("**Jane Austen**.") and len(one_name["parts"]) == 1
    assert [part["answered"] for part in result["parts"]] == [True, False, False]
    assert result["answer"].startswith("**2021**.") and "Parts answered: 1 of 3." in result["summary"]


async def test_an_option_is_chosen_only_if_the_sources_bear_out_it_alone(local_rig):
    documents = ["Fernlib is a parser written in Rust.", "Mosslib is a parser written in Python."]
    questions = ["Which is written in Python, Fernlib or Mosslib?", "Which is a parser, Fernlib or Mosslib?"]
    assert list(map(bold, await ask(local_rig, questions, documents=documents))) == [["Mosslib"], []]


async def test_answers_are_cut_by_rule_in_other_languages(local_rig):
    documents = ["El puente de Velmora fue diseñado por Ana Ruiz. Mide 412 metros."]
    [result] = await ask(local_rig, ["¿Quién diseñó el puente de Velmora y cuánto mide?"], documents=documents)
    assert bold(result) == ["Ana Ruiz", "412 metros"]
