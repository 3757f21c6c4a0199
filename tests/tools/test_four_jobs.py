"""Four real jobs, done as an assistant would do them: with files named, not pasted, and in at most six calls.

The assistant's reading is scripted: each test says which words decide each claim.
"""

import json

import docx
import openpyxl
import pytest

from tests.samples import pdf


class Assistant:
    """Sees only what the tools return, and counts its calls."""

    def __init__(self, client, tool="verify_claims"):
        self.client, self.tool, self.calls, self.passages, self.tables = client, tool, 0, [], []
        self.last = None

    async def call(self, tool=None, **arguments):
        reply = await self.client.call_tool(tool or self.tool, arguments)
        assert not reply.is_error, reply.content[0].text
        result, self.text, self.calls = reply.structured_content, reply.content[0].text, self.calls + 1
        assert self.calls <= 6 and max(len(self.text), len(json.dumps(result))) < 45_000
        assert all(f"[{passage['id']}] " in self.text for passage in result["passages"])
        self.passages += result["passages"]
        self.tables += result["tables"]
        self.last = self.last if tool else result
        return result

    def citing(self, words):
        found = [passage["id"] for passage in self.passages if words in passage["text"]]
        assert found, f"Never shown: {words}"
        return found[-1:]

    async def rule(self, by_words):
        """Rule on each pending item by the words that it holds."""
        pending = self.last["pending"]
        rulings = [
            {"id": item["id"]} | next(r for words, r in by_words.items() if words in item["text"]) for item in pending
        ]
        return await self.call(resume=self.last["run_id"], rulings=rulings)


@pytest.fixture
def folder(rig, tmp_path):
    (folder := tmp_path / "work").mkdir()
    rig.env |= {"CRITIC_REASONER": "assistant", "CRITIC_ROOTS": str(folder)}
    yield folder
    assert not rig.web.requests and not rig.models.requests


def write_docx(path, *paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_heading(paragraph[2:]) if paragraph.startswith("# ") else document.add_paragraph(paragraph)
    document.save(path)


def outcome(result):
    assert result["status"] == "complete"
    return [claim["verdict"] for claim in result["claims"]]


async def test_a_thirty_page_contract_against_its_summary(rig, folder):
    clauses = {
        4: "The Customer shall pay an annual fee of £48,000 in equal quarterly parts.",
        17: "Either party may bring this Agreement to an end by ninety (90) days' written warning.",
        28: "Halden Systems Ltd shall answer for no more than £250,000 in any year.",
    }
    paragraphs = []
    for page in range(1, 31):
        routine = (
            f"The Supplier shall give the Customer notice of each change to schedule {page}.{n}, and the parties shall "
            "keep the contract's records in good order for as long as the law requires of them."
            for n in range(14)
        )
        paragraphs += [f"# Part {page}", *routine, clauses.get(page, "Nothing further is agreed in this part.")]
    write_docx(folder / "contract.docx", *paragraphs)
    (folder / "summary.md").write_text(
        "# Summary\n\nThe annual fee is £48,000.\n\nThe Customer can terminate the contract on 60 days' notice.\n\n"
        "The Supplier's liability is capped at £250,000 a year.\n\nDisputes go to arbitration in Leeds.\n"
    )
    async with rig.client() as client:
        assistant = Assistant(client)
        run = (await assistant.call(file="summary.md", docs=["contract.docx"]))["run_id"]
        await assistant.call("read_sources", resume=run, find="to an end")
        assert (await assistant.call("read_sources", resume=run, find="arbitration"))["passages"] == []
        mended = "The Customer can terminate the contract on 90 days' notice."
        last = await assistant.rule(
            {
                "annual fee": {"supports": assistant.citing("£48,000")},
                "terminate": {"refutes": assistant.citing("ninety (90)"), "correction": mended},
                "liability": {"supports": assistant.citing("£250,000")},
                "Disputes": {"explanation": "The contract does not speak of arbitration."},
            }
        )
    assert outcome(last) == ["verified", "contradicted", "verified", "unverifiable"]
    assert [claim["line"] for claim in last["claims"]] == [3, 5, 7, 9] and "ninety (90)" in assistant.text


async def test_a_memo_against_a_workbook(rig, folder):
    book = openpyxl.Workbook()
    book.active.title = "Orders"
    book.active.append(["Order", "Region", "Amount"])
    for number in range(120):
        book.active.append([f"A{number}", ("North", "South", "West")[number % 3], 100 + 50 * (number % 3)])
    book.active.append(["Total", None, 18_000])
    book.save(folder / "orders.xlsx")
    write_docx(
        folder / "memo.docx", "The North brought in 4,000 this year.", "Between them, the other regions took 15,000."
    )
    async with rig.client() as client:
        assistant = Assistant(client)
        await assistant.call(file="memo.docx", docs=["orders.xlsx"])
        [table] = assistant.tables
        total = f"SELECT sum(Amount) FROM {table['name']} WHERE Region"
        await assistant.rule(
            {"North": {"calculate": f"{total} = 'North'"}, "other": {"calculate": f"{total} != 'North'"}}
        )
        right, wrong = assistant.citing("Result: 4000"), assistant.citing("Result: 14,000")
        last = await assistant.rule({"North": {"supports": right}, "other": {"refutes": wrong}})
    assert outcome(last) == ["verified", "contradicted"] and table["rows"] == 120
    assert "Orders" in {item["sheet"] for item in last["claims"][0]["evidence"]}


async def test_a_literature_summary_against_five_pdfs(rig, folder):
    findings = {
        "Aldous": "Reed beds removed 62% of the nitrate from field drains.",
        "Brandt": "Otter numbers doubled within six years of the weir's removal.",
        "Cole": "We found no link between grazing and bank erosion.",
        "Dara": "The survey covered 140 ponds in two counties.",
        "Eze": "Willow shade lowered summer water temperature by 2 degrees.",
    }
    (folder / "papers").mkdir()
    for author, finding in findings.items():
        pages = f"A field study of rivers, by J. {author}, 2021.", "We sampled each site in spring and autumn.", finding
        (folder / f"papers/{author.lower()}.pdf").write_bytes(pdf(*pages))
    (folder / "review.md").write_text(
        "Reed beds took out 62% of nitrate (Aldous, 2021). Otters doubled after the weir went (Brandt, 2021). "
        "Grazing drives bank erosion (Cole, 2021). The largest survey covered 410 ponds (Dara, 2021). "
        "Willow shade cools the water and raises trout numbers (Eze, 2021)."
    )
    async with rig.client() as client:
        assistant = Assistant(client)
        await assistant.call(file="review.md", docs=["papers"])
        last = await assistant.rule(
            {
                "Reed": {"supports": assistant.citing("62%")},
                "Otters": {"supports": assistant.citing("doubled")},
                "Grazing": {"refutes": assistant.citing("no link")},
                "ponds": {"refutes": assistant.citing("140 ponds")},
                "Willow": {"supports": assistant.citing("Willow"), "partly": True},
            }
        )
    assert outcome(last) == ["verified", "verified", "contradicted", "contradicted", "unverifiable"]
    cited = [(claim["evidence"][0]["file"], claim["evidence"][0]["page"]) for claim in last["claims"]]
    assert cited == [(f"papers/{author.lower()}.pdf", 3) for author in findings]


async def test_a_data_question_over_a_csv(rig, folder):
    growth = {"Alder": 5, "Birch": 40, "Cedar": 12, "Dogwood": 33, "Elm": -4, "Fir": 21}
    rows = (
        f"{region},{year},{200 + 2 * rise * (year - 2023)}" for region, rise in growth.items() for year in (2023, 2024)
    )
    (folder / "sales.csv").write_text("\n".join(["Region,Year,Sales", *rows]))
    async with rig.client() as client:
        assistant = Assistant(client, "bounded_search")
        await assistant.call(question="Which three regions grew fastest?", docs=["sales.csv"])
        name = assistant.tables[0]["name"]
        query = (
            f"SELECT a.Region, 100.0 * (b.Sales - a.Sales) / a.Sales AS growth FROM {name} a JOIN {name} b "
            "ON a.Region = b.Region AND b.Year > a.Year ORDER BY growth DESC LIMIT 3"
        )
        await assistant.rule({"grew": {"calculate": query}})
        last = await assistant.rule(
            {"grew": {"supports": assistant.citing("Result"), "answer": "Birch, Dogwood and Fir"}}
        )
    assert last["status"] == "complete" and last["parts"][0]["answered"] and "Birch, Dogwood and Fir" in last["answer"]
