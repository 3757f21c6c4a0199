"""An OpenAI-compatible model, and Claude's own web search."""

import pytest

from tests.harness import ToolFailed
from tests.standins.base import Status
from tests.standins.models import Raw, anthropic_error
from tests.standins.scripts import scripted
from tests.world import bridges, claims, evidence_in, opened, verdicts

OPENAI = {"CRITIC_REASONER": "openai", "CRITIC_MODEL": "small-model"}


async def test_an_openai_compatible_model_runs_the_critic_at_its_configured_price(rig):
    rig.web.serve(bridges())
    rig.env |= OPENAI | {"CRITIC_PRICE_INPUT": "2", "CRITIC_PRICE_OUTPUT": "10", "CRITIC_SEARCH_PRICE": "0"}
    result = await rig.call("critic_answer", question="When did the Velmora footbridge open?", criteria=["Is clear"])
    assert (result["accepted"], result["reasoner"], result["warnings"]) == (True, "openai:small-model", [])
    assert result["usage"]["cost_usd"] == pytest.approx(float(rig.models.usd)) and not rig.models.rejected


async def test_the_token_limit_is_renamed_for_a_server_that_asks(rig):
    rig.env |= OPENAI
    refusal = Status(400, {"error": {"message": "Use 'max_completion_tokens' instead."}})
    rig.models.fault = lambda seen: refusal if "max_tokens" in seen.body else None
    assert verdicts(await rig.call(claims=claims(1), documents=claims(1))) == ["verified"]


@pytest.mark.parametrize("setting", ["CRITIC_MODEL", "OPENAI_API_KEY"])
async def test_a_missing_openai_setting_is_named(rig, setting):
    rig.env |= OPENAI | {setting: ""}
    with pytest.raises(ToolFailed, match=setting):
        await rig.call(claims=claims(1), documents=claims(1))


def searched(asked, uses=1, content=None, stop_reason="end_turn"):
    hit = {"url": "https://a.example/page", "title": "Bridge"}
    result = [hit | {"type": "web_search_result", "page_age": "April 30, 2026", "encrypted_content": "x"}]
    citation = hit | {
        "type": "web_search_result_location",
        "cited_text": f"{asked.data['query']}.",
        "encrypted_index": "x",
    }
    blocks = [
        *[{"type": "server_tool_use", "id": "t", "name": "web_search", "input": {"query": asked.data["query"]}}] * uses,
        {"type": "web_search_tool_result", "tool_use_id": "t", "content": content or result},
        {"type": "text", "text": "Claude's own words.", "citations": None if content else [citation]},
    ]
    return Raw(None, stop_reason, blocks, searches=0 if content else uses)


async def test_claudes_search_is_capped_by_max_uses_and_quotes_cited_text(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    rig.models.script = scripted(web_search=lambda asked: searched(asked, asked.data["max_uses"]))
    result = await rig.call(
        claims=claims(2), max_searches=4, allowed_domains=["a.example"], blocked_domains=["b.example"]
    )
    assert [asked.data["max_uses"] for asked in rig.models.tasks("web_search")] == [2, 2]
    assert verdicts(result) == ["verified"] * 2 and result["usage"]["searches"] == 4 and not rig.web.requests
    assert (evidence_in(result)[0]["quote"], evidence_in(result)[0]["published"]) == (opened("Velmora"), "2026-04-30")
    assert "max_cost_usd is an estimate" in result["warnings"][0]


async def test_a_paused_search_is_continued(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    reasons = iter(["pause_turn", "end_turn"])
    rig.models.script = scripted(web_search=lambda asked: searched(asked, stop_reason=next(reasons)))
    assert verdicts(await rig.call(claims=claims(1))) == ["verified"]
    assert rig.models.requests[1].body["messages"][-1]["role"] == "assistant"


async def test_a_search_error_inside_a_200_is_not_a_finding(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    error = {"type": "web_search_tool_result_error", "error_code": "unavailable"}
    rig.models.script = scripted(web_search=lambda asked: searched(asked, content=error))
    result = await rig.call(claims=claims(1))
    assert verdicts(result) == ["unchecked"] and "unavailable" in result["claims"][0]["explanation"]


async def test_claudes_quotes_are_text_and_not_html(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"

    def escaped(asked):
        reply = searched(asked)
        reply.blocks[-1]["citations"][0]["cited_text"] = "Velmora&#x27;s B&amp;B footbridge opened in 2019."
        return reply

    rig.models.script = scripted(web_search=escaped)
    claim = "Velmora's B&B footbridge opened in 2019."
    assert evidence_in(await rig.call(claims=[claim], country="uk"))[0]["quote"] == claim


@pytest.mark.parametrize(("cap", "uses"), [(0.5, 3), (0.14, 2)])
async def test_claude_searches_no_more_often_than_the_dollars_allow_for_rereading_the_results(rig, cap, uses):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    rig.models.script = scripted(web_search=searched)
    assert verdicts(await rig.call(claims=claims(1), max_cost_usd=cap)) == ["verified"]
    assert rig.models.tasks("web_search")[0].data["max_uses"] == uses


async def test_an_answer_from_claudes_memory_is_asked_again_and_then_named(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    rig.models.script = scripted(web_search=lambda asked: Raw(opened("Velmora")))
    result = await rig.call(claims=claims(1))
    assert verdicts(result) == ["unchecked"] and "from memory" in result["warnings"][-1]
    assert len(rig.models.requests) == 2


async def test_web_search_that_an_admin_turned_off_is_named(rig):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    rig.models.fault = lambda seen: anthropic_error(400, "invalid_request_error", "Web search is not enabled.")
    with pytest.raises(ToolFailed, match="Web search is not enabled"):
        await rig.call(claims=claims(2))
