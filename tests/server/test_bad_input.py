"""Bad input gets a message with its cause and its fix."""

import json
import sqlite3
from contextlib import closing

import pytest

from critic_mcp import Critic, SetupError
from critic_mcp.settings import Settings
from tests.harness import ToolFailed
from tests.world import claims, opened, verdicts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to check"),
        ({"claims": []}, "nothing to check"),
        ({"text": " \n"}, "`text` is empty"),
        ({"claims": ["a", " "]}, r"`claims\[1\]` is empty"),
        ({"claims": ["a"], "text": "b"}, "not both"),
        ({"claims": "The sky is blue."}, "must be a list"),
        ({"claims": [{"text": "a", "query": "b"}]}, r"claims\[0\].query"),
        ({"claims": ["a"], "max_searches": -1}, "`max_searches` should be greater than or equal to 0"),
        ({"claims": ["a"], "max_seconds": 0}, "`max_seconds` should be greater than 0"),
        ({"claims": ["a"], "max_reads": True}, "must be a number"),
        ({"claims": ["a"], "max_serches": 1}, "Did you mean `max_searches`"),
        ({"claims": ["a"] * 501}, "501 items and the limit is 500"),
        ({"text": "a" * 200_001}, "200,001 characters and the limit is 200,000"),
        ({"claims": ["a"], "documents": ["a" * 1_000_001] * 2}, "the limit is 2,000,000"),
        ({"claims": ["a"], "allowed_domains": ["not a domain"]}, "is not a domain"),
        ({"claims": ["a"], "language": "Spanish please"}, "not a language code"),
        ({"claims": ["a"], "sources": "none"}, "no source"),
        ({"claims": ["a"], "sources": "documents"}, "no source"),
        ({"resume": "0123"}, "kept for 24 hours"),
        ({"cursor": "0123.2"}, "cursor is unknown"),
    ],
)
async def test_bad_arguments(rig, arguments, message):
    with pytest.raises(ToolFailed, match=message):
        await rig.call(**arguments)
    assert not rig.web.requests and not rig.models.requests


async def test_a_list_sent_as_json_text_and_null_arguments_are_accepted(rig):
    result = await rig.call(
        claims=json.dumps(claims(1)), documents=json.dumps([opened("Velmora")]), text=None, resume=""
    )
    assert verdicts(result) == ["verified"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"CRITIC_SEARCH": "none"}, "SCAVIO_API_KEY for web search"),
        ({"SCAVIO_API_KEY": "", "CRITIC_SEARCH": "scavio"}, "SCAVIO_API_KEY is not set"),
        ({"ANTHROPIC_API_KEY": "", "CRITIC_REASONER": "claude"}, "ANTHROPIC_API_KEY is not set"),
        ({"CRITIC_REASONER": "gpt"}, "Set it to one of"),
        ({"SCAVIO_API_KEY": "sk_live_ñ"}, "Copy the key again"),
        ({"SCAVIO_BASE_URL": "scavio"}, "not an http or https address"),
        ({"CRITIC_MAX_COST_USD": "-1"}, "0 or more"),
        ({"CRITIC_DOCS": "no-such-folder"}, "does not exist"),
    ],
)
async def test_bad_settings(rig, settings, message):
    with pytest.raises(SetupError, match=message):
        async with Critic(rig.env | settings) as critic:
            await critic.verify_claims(claims(1))


def test_settings_never_show_a_secret():
    names = ("SCAVIO_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CRITIC_TOKEN", "CRITIC_REDIS_URL")
    shown = repr(Settings.from_environment(dict.fromkeys(names, "sesame") | {"CRITIC_MODEL": "small"}))
    assert "small" in shown and "sesame" not in shown


async def test_an_unwritable_home(rig):
    rig.home.write_text("a file where the folder should be")
    with pytest.raises(ToolFailed, match="Set CRITIC_HOME to a folder you can write to"):
        await rig.call(claims=claims(1))
    assert not rig.web.requests


async def test_a_damaged_store_is_named_and_left_alone(rig):
    rig.home.mkdir()
    (rig.home / "store.sqlite3").write_bytes(b"damaged" * 1000)
    with pytest.raises(ToolFailed, match=r"store\.sqlite3 is damaged .* Delete it"):
        await rig.call(claims=claims(1))
    assert (rig.home / "store.sqlite3").read_bytes() == b"damaged" * 1000


async def test_a_store_from_a_newer_release_is_not_touched(rig):
    rig.home.mkdir()
    with closing(sqlite3.connect(rig.home / "store.sqlite3")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ToolFailed, match="newer critic-mcp"):
        await rig.call(claims=claims(1))
