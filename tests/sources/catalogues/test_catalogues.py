"""Looking references up, through the real clients and the stand-in catalogues."""

import asyncio
from contextlib import AsyncExitStack, aclosing

import pytest
from aiohttp import web

from critic_mcp.gather.references import looked_up
from critic_mcp.ports import Call
from critic_mcp.requests import Caps
from critic_mcp.settings import Settings
from critic_mcp.sources.catalogues import arxiv
from critic_mcp.sources.catalogues.client import CatalogueClient
from critic_mcp.sources.catalogues.registry import connect_all
from critic_mcp.spending.budget import Budget
from critic_mcp.store.sqlite import SqliteStore
from tests.harness import call
from tests.standins.base import RESET, Stall, Status
from tests.standins.catalogues import Catalogues, service, work

WORKS = [
    work("Hedges slow the wind on farms", "Ada Okonjo, Bo Lind", doi="10.1234/hedges"),
    work("Ponds double the number of frogs", "Ida Vale", 2019, doi="10.1234/ponds", pmid="19", retracted=True),
    work("A census of coastal owls", "Jon Marwick", venue="Zenodo", doi="10.5281/owls.1", agency="DataCite"),
    work("Moths of Karsk", "Jon Marwick", doi="10.9876/moths.1", agency="CNKI"),
    work("Counting sheep with lasers", "Cy Dorn", venue="arXiv", arxiv="2103.00710", first_title="Sheep, counted well"),
    work("Goats do not count at all", "Cy Dorn", venue="arXiv", arxiv="2104.00001", retracted=True),
    work("Learning to herd geese", "Cy Dorn", 2022, "Conference on Robot Learning", arxiv="2105.00002", posted=2021),
    work("Eels climb weirs at night", "Eva Roth", doi="10.1234/eels", pmid="23", concern=True),
    work("Newts hear through their feet", "Eva Roth", doi="10.1234/newts", concern=True, retracted=True),
    work("Salt marsh fever in children", "Eva Roth", venue="Coastal Medicine", pmid="31452104"),
]
HEDGES = "Okonjo, A., & Lind, B. (2021). Hedges slow the wind on farms. Field Ecology, 12, 45."
INVENTED = "Okarro, T., & Vale, I. (2021). Hedges speed the growth of barley. Field Ecology, 9, 1."


@pytest.fixture
def catalogues(monkeypatch):
    for client in (CatalogueClient, arxiv.Client):
        monkeypatch.setattr(client, "seconds", 0.01)
    with Catalogues() as stand_in:
        stand_in.serve(WORKS)
        yield stand_in


@pytest.fixture
def look_up(catalogues, tmp_path):
    async def of_entries(*entries, **settings):
        async with AsyncExitStack() as stack:
            store = await stack.enter_async_context(aclosing(SqliteStore(tmp_path)))
            clients = connect_all(Settings.from_environment(catalogues.settings | settings), store)
            for client in clients:
                stack.push_async_callback(client.aclose)
            return await looked_up("\n\n".join(entries), "en", clients, Call(Budget(Caps(max_seconds=40))))

    return of_entries


@pytest.mark.parametrize(
    ("text", "status", "problem"),
    [
        (HEDGES, "found", None),
        (f"{HEDGES} https://doi.org/10.1234/HEDGES", "found", None),
        (HEDGES.replace("2021", "2017"), "mismatch", "The catalogue gives “2021” instead."),
        (f"{HEDGES} doi:10.1234/hedges.2", "mismatch", "DOI 10.1234/hedges.2 does not exist."),
        (f"{HEDGES} doi:10.1234/ponds", "mismatch", "belongs to another work: “Ponds double the number of frogs”"),
        (f"{HEDGES} doi:10.1234/hedges PMID: 31452104", "mismatch", "PMID 31452104 belongs to another work"),
        (INVENTED, "not_found", "Crossref, arXiv, OpenAlex"),
        ("Vale, I. (2019). Ponds double the number of frogs. Field Ecology.", "retracted", "retraction"),
        ("Frogs doubled (PMID 19).", "retracted", "retraction"),
        ("Roth, E. (2021). Eels climb weirs at night. PMID: 23 doi:10.1234/eels", "found", "expression of concern"),
        ("Newts can hear (doi:10.1234/newts).", "retracted", "retraction"),
        ("Frogs doubled (PMID 99999999).", "mismatch", "does not exist"),
        ("Roth E. Salt marsh fever in children. Coast Med. 2021;3:4. PMID: 31452104", "found", None),
        ("Marwick, J. (2021). A census of coastal owls. Zenodo. doi:10.5281/owls.1", "found", None),
        ("Moths abound (doi:10.9876/moths.1).", "found", "no catalogue has a record"),
        ("Vale, I. (2021). Beetles of the north. doi:10.9876/moths.1", "unchecked", "no catalogue has a record"),
        ("Dorn, C. (2021). Sheep, counted well. arXiv preprint arXiv:2103.00710.", "found", None),
        ("Dorn, C. (2021). Counting sheep with lasers. https://doi.org/10.48550/arXiv.2103.00710", "found", None),
        ("Goats cannot count (arXiv:2104.00001).", "retracted", "withdrawal"),
        ("Dorn, C. (2022). Counting sheep with lasers. In CoRL.", "found", "Only a preprint"),
        ("Dorn, C. (2022). Learning to herd geese. In CoRL. arXiv:2105.00002", "found", None),
        ("Dorn, C. (2022). Learning to herd geese. In ICML.", "mismatch", "Conference on Robot Learning"),
    ],
)
async def test_each_kind_of_reference_gets_its_status(look_up, text, status, problem):
    [reference] = await look_up(text)
    assert reference.status == status
    assert problem in reference.problems[0] if problem else (reference.record and not reference.problems)


async def test_ids_go_in_one_batch_without_the_malformed_and_records_are_cached(look_up, catalogues):
    text = "See arXiv:2103.00710, arXiv:2199.12345 and arXiv:2105.00002; also PMID 31452104 and PMID 7."
    first = await look_up(text)
    assert [one.status for one in first] == ["found", "mismatch", "found", "found", "mismatch"]
    sent = len(catalogues.requests)
    assert catalogues.asked.count("arxiv") <= 2 and await look_up(text) == first and len(catalogues.requests) == sent


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("crossref", f"{HEDGES} doi:10.1234/hedges"),
        ("doi", f"{HEDGES} doi:10.1234/nothing"),
        ("arxiv", "See arXiv:2103.99999."),
        ("pubmed", "See PMID 99999999."),
        ("openalex", INVENTED),
        ("openalex", "Dorn, C. (2022). Learning to herd geese. In ICML."),
    ],
)
@pytest.mark.parametrize("fault", [Status(200, {"message": "blocked by policy"}), Status(403)])
async def test_a_service_that_fails_gives_unchecked_and_is_asked_again(look_up, catalogues, name, text, fault):
    catalogues.fault = lambda seen: fault if service(seen) == name else None
    [failed] = await look_up(text)
    catalogues.fault = lambda seen: None
    [again] = await look_up(text, CRITIC_CONTACT="ada@example.org")
    assert failed.status == "unchecked" != again.status and name in failed.problems[0].lower()


async def test_a_page_in_place_of_doi_orgs_answer_proves_nothing(look_up, catalogues):
    catalogues._answer_doi = lambda path, options: web.Response(status=404, text="<html>Not here</html>")
    assert (await look_up("See doi:10.1234/nothing.1."))[0].status == "unchecked"


async def test_a_service_that_is_down_is_left_alone_and_others_still_answer(look_up, catalogues):
    catalogues.fault = lambda seen: Status(403) if service(seen) == "crossref" else None
    found = await look_up(*(f"doi:10.1234/n.{number}" for number in range(9)), HEDGES)
    assert [one.status for one in found] == ["unchecked"] * 9 + ["found"] and catalogues.asked.count("crossref") == 3


async def test_two_calls_share_crossrefs_limit_and_obey_a_lower_one(look_up, catalogues):
    catalogues.latency = 0.02
    await asyncio.gather(*(look_up(f"doi:10.1234/hedges\n\ndoi:10.1234/ponds\n\n{HEDGES}") for _ in range(2)))
    assert catalogues.most_in_flight == 1 and set(catalogues.asked) == {"crossref"}
    catalogues.crossref_headers = {"x-rate-limit-limit": "1", "x-rate-limit-interval": "60s"}
    found = await look_up(*(INVENTED.replace("barley", crop) for crop in ("oats", "rye", "wheat")))
    assert "rate limit" in found[-1].problems[0] and found[-1].status == "unchecked"


async def test_no_secret_is_sent(look_up, catalogues):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    found = await look_up(f"{HEDGES} https://a.example/pdf?token={token}", f"{INVENTED} Password: Zx9$kq77w")
    sent = str([(seen.path, seen.body) for seen in catalogues.requests]).lower()
    assert [one.status for one in found] == ["found", "unchecked"]
    assert "hedges" in sent and token.lower()[4:] not in sent and "kq77w" not in sent


async def test_a_bibliography_gives_references_and_no_claims(rig, catalogues):
    rig.env |= catalogues.settings
    text = f"## References\n\n1. {HEDGES}\n2. {INVENTED}\n"
    result = await rig.call(text=text)
    assert (result["claims"], result["status"]) == ([], "complete")
    assert [(text[slice(*one["span"])], one["status"]) for one in result["references"]] == [
        (HEDGES, "found"),
        (INVENTED, "not_found"),
    ]
    assert result["references"][0]["record"]["url"] == "https://doi.org/10.1234/hedges"


async def test_with_documents_alone_nothing_is_sent_until_it_is_asked_for(rig, catalogues):
    rig.env |= catalogues.settings
    arguments = {"text": f"Hedges cut the wind by 30%.\n\n{HEDGES}", "documents": ["Hedges cut the wind by 30%."]}
    result = await rig.call(**arguments)
    [reference] = result["references"]
    assert (reference["status"], result["status"], catalogues.requests) == ("unchecked", "complete", [])
    assert "references: true" in reference["problems"][0]
    assert (await rig.call(**arguments, references=True))["references"][0]["status"] == "found"


async def test_the_deadline_keeps_finished_references_and_resume_repeats_none(rig, catalogues, deadline_when):
    rig.env |= catalogues.settings
    catalogues.fault = lambda seen: Stall() if service(seen) == "openalex" else None
    async with rig.client() as client:
        deadline_when(lambda progress: "openalex" in catalogues.asked)
        first = await call(client, text=f"doi:10.1234/hedges\n\n{INVENTED}")
        assert first["stop_reason"] == "max_seconds"
        assert [one["status"] for one in first["references"]] == ["found", "unchecked"]
        deadline_when(None)
        catalogues.fault = lambda seen: None
        last = await call(client, resume=first["run_id"])
    assert [one["status"] for one in last["references"]] == ["found", "not_found"]
    assert sum(name != "openalex" for name in catalogues.asked) == 3


async def test_a_failed_look_up_makes_the_result_partial(rig, catalogues):
    rig.env |= catalogues.settings
    catalogues.fault = lambda seen: RESET
    result = await rig.call(claims=["6 * 7 = 42", "doi:10.1234/hedges"])
    assert (result["stop_reason"], result["references"][0]["span"]) == ("provider_error", None)
    assert any("Crossref" in warning for warning in result["warnings"])
