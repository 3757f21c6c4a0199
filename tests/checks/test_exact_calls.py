"""The exact checks in a whole call, over the user's files."""

import pytest

from tests.assistant import exchange
from tests.standins import scripts

SALES = "region,year,sales\nCoast,2030,200\nCoast,2031,300\nHills,2030,400\nHills,2031,440\nTotal,,1340\n"


@pytest.fixture
def folder(rig, tmp_path, local_models):
    (tmp_path / "files").mkdir()
    rig.env |= {"CRITIC_REASONER": "local", "CRITIC_SEARCH": "none", "CRITIC_DOCS": str(tmp_path / "files")}
    return tmp_path / "files"


async def test_a_memo_is_settled_over_every_row_of_a_file_and_only_quoted_rows_are_kept(rig, folder):
    rows = [f"item{number},{'Arne' if number % 2 else 'Birk'},{number}" for number in range(1, 2001)]
    (folder / "stock.csv").write_text("\n".join(["name,depot,units", *rows]))
    result = await rig.call(text="Arne holds 1,000,000 units in total. Birk holds 1,100,000 units in total.")

    first, second = result["claims"]
    assert (first["verdict"], second["verdict"]) == ("verified", "contradicted")
    assert second["correction"] == "Stated 1,100,000; found 1,001,000."
    assert result["corrected_text"].endswith("Birk holds 1,001,000 units in total.")
    working, header, row, *_ = first["evidence"]
    assert (working["kind"], working["quote"]) == ("calculation", "units, Arne: sum of 1,000 values = 1,000,000")
    assert (row["cell"], header["cell"], header["stance"]) == ("A2:C2", "A1:C1", "context")
    assert len(first["evidence"]) < 8


async def test_a_rounded_percentage_is_mended_in_the_text(rig, folder):
    (folder / "sales.csv").write_text("depot,sales 2030,sales 2031\nArne,157,184\nBirk,90,91\n")
    result = await rig.call(text="Arne's sales grew 21% in 2031.")
    assert result["corrected_text"] == "Arne's sales grew 17% in 2031."


async def test_a_text_is_checked_against_itself_with_no_source(rig):
    rig.env |= {"CRITIC_REASONER": "assistant"}
    result = await rig.call(text="The Orla pier is 240 m long.\n\nThe Orla pier is 260 m long.", sources="none")
    assert [claim["verdict"] for claim in result["claims"]] == ["unverifiable", "contradicted"]


def asking(sql):
    """An assistant that asks for one calculation, and then cites the newest."""
    asked = []

    def rule(item, passages):
        if not asked:
            asked.append(sql)
            return {"calculate": sql}
        return {"supports": [passage["id"] for passage in passages if passage["title"] == "Calculator"][-1:]}

    return rule


async def ruled(rig, claim, rule, **arguments):
    rig.env |= {"CRITIC_REASONER": "assistant", "CRITIC_SEARCH": "none"}
    async with rig.client() as client:
        return await exchange(client, rule=rule, claims=[claim], **arguments)


async def test_the_assistant_is_shown_a_files_table_and_may_query_all_of_it(rig, folder):
    rows = [f"{number},{'Arne' if number % 4 else 'Birk'},{number * 3}" for number in range(1, 3001)]
    (folder / "crate log.csv").write_text("\n".join(["Ticket no.,Depot,Weight (kg)", *rows]))
    sql = "SELECT avg(Weight) FROM crate_log WHERE Depot = 'Birk' AND Weight > 6000"
    first, second, last = await ruled(rig, "Birk's crates of over 6,000 kg are typically 7.5 tonnes.", asking(sql))

    [table] = first["tables"]
    assert (table["name"], table["rows"]) == ("crate_log", 3000)
    assert table["columns"][2] == {"name": "Weight", "type": "number", "unit": "kg"}
    [passage] = [passage["text"] for passage in second["passages"] if passage["title"] == "Calculator"]
    assert passage == f"Calculated over 250 of the 3,000 rows of the table crate_log: {sql}. Result: 7506."
    [claim] = last["claims"]
    assert claim["verdict"] == "verified"
    assert [found["cell"] for found in claim["evidence"][:3]] == [None, "A1:C1", "A2005:C2005"]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 7531 FROM sales",
        "SELECT count(*) FROM sales WHERE sales < 7531",
        'SELECT sum(sales) AS "7531" FROM sales -- 7531',
    ],
)
async def test_a_figure_that_only_shows_in_the_query_verifies_nothing(rig, sql):
    documents = [{"title": "sales.csv", "text": SALES}]
    *_, last = await ruled(rig, "Coastal takings came to 7,531.", asking(sql), documents=documents)
    assert last["claims"][0]["verdict"] != "verified"
    assert any("7531" in found["quote"] for found in last["claims"][0]["evidence"])


async def test_a_repeated_figure_cannot_be_passed_on_through_arithmetic(rig):
    steps = iter(["SELECT 7531 FROM sales", "7531 * 1"])

    def rule(item, passages):
        step = next(steps, None)
        return {"calculate": step} if step else {"supports": [passage["id"] for passage in passages]}

    results = await ruled(rig, "Sales came to 7,531.", rule, documents=[{"title": "sales.csv", "text": SALES}])
    assert "No passage gives 7531" in str(results[2]) and results[-1]["claims"][0]["verdict"] != "verified"


async def test_a_checks_working_is_evidence_for_the_assistant_and_it_decides(rig):
    documents = [{"title": "sales.csv", "text": SALES}]
    first, last = await ruled(rig, "Coast's sales grew 40% in 2031.", lambda *_: {}, documents=documents)
    assert any(passage["text"].endswith("(300 - 200) / 200 = 50%") for passage in first["passages"])
    assert last["claims"][0]["verdict"] == "unverifiable"


async def test_a_model_answers_a_question_by_sql_and_is_told_what_was_wrong_with_a_bad_query(rig):
    notes = []

    def answer(question, passages):
        notes.append(question.get("note", ""))
        if found := [number for number, own in passages.items() if own["source"]["kind"] == "calculation"]:
            return {"supports": found, "answer": "Coast"}
        column = "sales" if notes[-1] else "takings"
        sql = f"SELECT region, max({column}) / min({column}) AS growth FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 1"
        return {"next_action": "calculate", "next_input": sql}

    rig.models.script = scripts.scripted(Answers=scripts.answering(answer))
    documents = [{"title": "sales.csv", "text": SALES}]
    result = await rig.call("bounded_search", question="Which region grew fastest?", documents=documents)
    assert "no such column: takings" in notes[1]
    assert any("Result: region = Coast, growth = 1.5" in found["quote"] for found in result["evidence"])
    assert "Coast" in result["answer"]
