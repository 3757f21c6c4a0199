"""How the loop spends its searches, and what it does when it cannot look."""

import ast

import pytest
from mcp.shared.exceptions import MCPError

from critic_mcp.evidence.pool import Pool
from critic_mcp.gather import graph
from tests.article import ARTICLE, article_web
from tests.harness import ROOT, ToolFailed
from tests.standins.base import Stall, Status, Until
from tests.standins.scripts import scripted
from tests.world import PLACES, bridges, claims, opened, page, verdicts


def test_one_module_changes_a_tasks_state():
    setters = {
        path.name
        for package in ("gather", "runtime", "tools")
        for path in (ROOT / "src/critic_mcp" / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "state" and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) not in ("self", "scratch")  # A run's saved state, not a task's.
    }
    assert setters == {"transitions.py"}


async def test_an_article_of_forty_claims_is_finished_in_one_call_for_fifteen_credits(rig):
    rig.web.serve(article_web())
    result = await rig.call(text=ARTICLE, max_seconds=300)
    assert (result["status"], result["counts"]["verified"], result["counts"]["contradicted"]) == ("complete", 36, 4)
    assert (len(rig.web.queries), len(rig.web.reads)) == (10, 5)


async def test_searching_does_not_wait_for_extraction(rig, deadline_when, monkeypatch):
    rig.web.serve(bridges())
    rig.models.fault = lambda seen: Stall()
    pooled, add = [], Pool.add
    monkeypatch.setattr(Pool, "add", lambda pool, source: pooled.append(source) or add(pool, source))
    deadline_when(lambda progress: len({source.url for source in pooled}) == 3)
    result = await rig.call(text=" ".join(claims(3)), max_seconds=600)
    deadline_when(None)
    assert len(rig.web.queries) == result["counts"]["unchecked"] == 3
    rig.models.fault = lambda seen: None
    assert verdicts(await rig.call(resume=result["run_id"], max_seconds=60)) == ["verified"] * 3
    assert len(rig.web.queries) == 3


async def test_a_claim_looks_in_a_page_read_for_another_after_the_search_cap_has_fallen(any_rig):
    facts = ["The Senn ferry has 12 cabins.", "The Orla canal has 7 locks.", "The Tavy viaduct has 19 arches."]
    any_rig.web.serve(
        [page("a.example", "\n\n".join(facts), "Senn ferry", snippet="The Senn ferry and its cabins ...")]
    )
    result = await any_rig.call(claims=facts, max_searches=1)
    assert (verdicts(result), result["status"], len(any_rig.web.requests)) == (["verified"] * 3, "complete", 2)


async def test_a_text_too_long_to_have_in_hand_at_once_has_every_claim_of_its_sentences_judged(rig, monkeypatch):
    monkeypatch.setattr(graph, "_IN_HAND", 4)
    pairs = [(opened(place), f"The {place} ferry has 12 cabins.") for place in PLACES]
    sentences = {f"{first[:-1]}, and the {second[4:]}": (first, second) for first, second in pairs}

    def halves(asked):
        def listed(sentence):
            return [{"text": half, "words": half[4:-1], "query": ""} for half in sentences[sentence["text"]]]

        return {"sentences": [{"id": one["id"], "claims": listed(one)} for one in asked.data["sentences"]]}

    rig.models.script, facts = scripted(Extraction=halves), [half for pair in pairs for half in pair]
    result = await rig.call(text="\n\n".join(sentences), documents=facts, max_seconds=600)
    assert [(claim["text"], claim["verdict"]) for claim in result["claims"]] == [(fact, "verified") for fact in facts]


async def test_an_unreadable_page_leads_to_another(rig):
    snippet = "When the Velmora footbridge opened ..."
    rig.web.serve(
        [page(f"{name}.example", opened("Velmora"), "Velmora", snippet=f"{name}: {snippet}") for name in "ab"]
    )
    rig.web.fault = lambda seen: Status(404) if rig.web.reads and seen.body.get("url") == rig.web.reads[0] else None
    result = await rig.call(claims=claims(1))
    assert (verdicts(result), result["status"], len(set(rig.web.reads))) == (["verified"], "complete", 2)


async def test_a_lasting_failure_of_the_judge_stops_the_searching_and_names_its_cause(rig):
    rig.web.serve(bridges())
    rig.models.fault = lambda seen: Status(401)
    # Later searches are answered only once the model has refused, however long that takes.
    rig.web.fault = lambda seen: (
        Until(lambda: any(one.ended for one in rig.models.requests)) if seen.number > 1 else None
    )
    result = await rig.call(claims=["1 + 1 = 2", *claims(10)])
    assert len(rig.web.queries) < 10 and result["stop_reason"] == "provider_error"
    assert all("ANTHROPIC_API_KEY" in claim["explanation"] for claim in result["claims"][1:])


async def test_having_no_source_is_named_with_how_to_add_one(rig):
    rig.env["CRITIC_SEARCH"] = "none"
    result = await rig.call(claims=["1 + 1 = 2", opened("Velmora")])
    assert (result["stop_reason"], result["claims"][1]["reason"]) == ("no_source", "no_source")
    assert verdicts(result) == ["verified", "unchecked"]
    assert "CRITIC_DOCS" in result["summary"] and "resume" not in result["summary"] and not rig.models.requests


@pytest.mark.parametrize("documents", [[" "], ["---", {"text": "\n"}]])
async def test_blank_documents_are_not_a_finding(rig, documents):
    rig.env["SCAVIO_API_KEY"] = ""
    with pytest.raises(ToolFailed, match="`documents` has no text"):
        await rig.call(claims=claims(1), documents=documents)


async def test_an_empty_file_is_not_a_finding(rig, tmp_path):
    (tmp_path / "notes.md").write_text("")
    rig.env |= {"CRITIC_DOCS": str(tmp_path / "notes.md"), "CRITIC_SEARCH": "none"}
    with pytest.raises(ToolFailed, match=r"notes\.md"):
        await rig.call(claims=claims(1))


async def test_an_unknown_tool_is_a_protocol_error(rig):
    async with rig.client() as client:
        with pytest.raises(MCPError, match="The tools are: verify_claims"):
            await client.call_tool("verify", {})
