"""read_sources."""

import asyncio
import json

import pytest

from tests.harness import ToolFailed, call, pages
from tests.world import verdicts

FILLER = "\n\n".join(f"Clause {n} binds both parties to keep record number {n} in good order." for n in range(900))
LEASE = f"# Lease\n\n## Rent\n\nThe rent is £900.\n\n### Rises\n\nIt rises each May.\n\n## Records\n\n{FILLER}\n\n"
LEASE += "## Ending\n\nEither side may walk away after ninety days' warning.\n"


@pytest.fixture
async def client(rig, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "lease.md").write_text(LEASE)
    (folder / "rents.csv").write_text("Flat,Rent\nA,900\nB,750\n")
    (folder / "secrets.json").write_text('{"rent": "k9x2mq7vb4tz81hd"}')
    rig.env |= {"CRITIC_DOCS": str(folder), "CRITIC_REASONER": "assistant"}
    async with rig.client() as client:
        yield client
    assert not rig.web.requests


def texts(result):
    return [passage["text"] for passage in result["passages"]]


async def test_sources_are_listed_with_their_sections_and_tables_in_both_forms(client):
    reply = await client.call_tool("read_sources", {})
    lease, rents = reply.structured_content["sources"]
    assert (lease["title"], rents["title"]) == ("docs/lease.md", "docs/rents.csv")
    assert [section["heading"] for section in lease["sections"]] == ["Lease", "Rent", "Rises", "Records", "Ending"]
    [table] = reply.structured_content["tables"]
    assert (table["rows"], [column["name"] for column in table["columns"]]) == (2, ["Flat", "Rent"])
    assert all(words in reply.content[0].text for words in ("s1.5 Ending", f"Table {table['name']}", '"Rent"'))


@pytest.mark.parametrize("named", [{"section": "s1.2"}, {"source": "lease.md", "section": "rent"}])
async def test_a_section_is_read_with_its_subsections(client, named):
    assert texts(await call(client, "read_sources", **named)) == ["The rent is £900.", "It rises each May."]


async def test_a_long_source_is_read_page_by_page_with_nothing_lost_or_repeated(client):
    read = await pages(client, await call(client, "read_sources", source="s1"), "read_sources")
    assert [text for page in read for text in texts(page)][2:-1] == FILLER.split("\n\n")
    assert len(read) > 1 and max(len(json.dumps(page)) for page in read) < 45_000


async def test_a_phrase_is_found_and_a_missing_one_is_said_to_be_missing(client):
    assert texts(await call(client, "read_sources", find="Record number 417")) == [FILLER.split("\n\n")[417]]
    near = await call(client, "read_sources", find="ninety days' notice", source="s1")
    assert near["summary"].startswith("No passage") and "walk away" in texts(near)[0]
    assert texts(await call(client, "read_sources", find="k9x2mq7vb4tz81hd")) == []


async def test_what_is_read_for_a_run_can_be_cited_in_it(client):
    first = await call(client, claims=["Termination needs 60 days' notice of record order."])
    run = {"resume": first["run_id"]}
    found, _ = await asyncio.gather(
        *(call(client, "read_sources", **run, find=words) for words in ("walk away", "rent"))
    )
    [passage], [item] = found["passages"], first["pending"]
    last = await call(client, **run, rulings=[{"id": item["id"], "refutes": [passage["id"]]}])
    assert verdicts(last) == ["contradicted"] and last["claims"][0]["evidence"][0]["line"] == LEASE.count("\n")


async def test_a_runs_own_documents_are_its_sources(client):
    first = await call(
        client, claims=["The mill is old."], documents=[{"title": "Mill", "text": "It dates from 1820."}]
    )
    result = await call(client, "read_sources", resume=first["run_id"], source="Mill")
    assert result["passages"] == first["passages"] != []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"source": "s9"}, "does not name one source"), ({"section": "s1.9"}, "no section"), ({"resume": "x"}, "No run")],
)
async def test_an_unknown_name_is_an_error(client, arguments, cause):
    with pytest.raises(ToolFailed, match=cause):
        await call(client, "read_sources", **arguments)


async def test_with_no_sources_it_says_how_to_name_some(rig):
    with pytest.raises(ToolFailed, match="Give `docs`"):
        await rig.call("read_sources")
