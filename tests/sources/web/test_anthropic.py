"""Replies to Claude's search that hold no result."""

import pytest

from tests.standins.models import Raw
from tests.standins.scripts import scripted
from tests.world import claims, verdicts

HIT = {"type": "web_search_result", "url": "https://a.example/page"}


def results(content):
    return {"type": "web_search_tool_result", "tool_use_id": "t", "content": content}


def error(code):
    return results({"type": "web_search_tool_result_error", "error_code": code})


@pytest.mark.parametrize(
    "blocks",
    [
        [results([{"message": "blocked by policy"}])],
        [results([HIT]), {"type": "text", "text": "So.", "citations": [{"type": "web_search_result_location"}]}],
        [results([]), error("unavailable")],
        [{"type": "web_search_tool_result"}],
    ],
)
async def test_an_unexpected_reply_is_no_finding_and_is_not_kept(rig, blocks):
    rig.env["CRITIC_SEARCH"] = "anthropic"
    rig.models.script = scripted(web_search=lambda asked: Raw(None, "end_turn", blocks, searches=1))
    assert verdicts(await rig.call(claims=claims(1), max_steps=1)) == ["unchecked"]
    empty = [results([]), error("max_uses_exceeded")]
    rig.models.script = scripted(web_search=lambda asked: Raw("Nothing.", "end_turn", empty, searches=1))
    again = await rig.call(claims=claims(1), max_steps=1)
    assert verdicts(again) == ["unverifiable"] and again["usage"]["searches"] == 1
