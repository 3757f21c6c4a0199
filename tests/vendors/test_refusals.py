"""A model vendor's refusals, prices and malformed replies."""

from decimal import Decimal

import pytest

from critic_mcp.spending.prices import price_of
from tests.harness import ToolFailed
from tests.standins.base import Until
from tests.standins.models import KEY, anthropic_error, openai_error
from tests.world import bridges, claims, verdicts

OPENAI = {"CRITIC_REASONER": "openai", "CRITIC_MODEL": "gpt-4o-mini"}
VENDORS = pytest.mark.parametrize("vendor", [{}, OPENAI], ids=["anthropic", "openai"])
INVALID = "invalid_request_error"
LASTING = [
    ({}, anthropic_error(429, "rate_limit_error", "No.", "enforced_spend_limit_reached"), "spend limit"),
    ({}, anthropic_error(429, "rate_limit_error", "No.", "contract_spend_limit_reached"), "spend limit"),
    ({}, anthropic_error(400, INVALID, "You have reached your specified API usage limits."), "reached a spend limit"),
    ({}, anthropic_error(400, INVALID, "No.", "organization_on_hold"), "on hold"),
    ({}, anthropic_error(400, INVALID, "This model needs 30-day retention."), "needs 30-day retention"),
    ({}, anthropic_error(402, "billing_error", "No."), "out of credit"),
    ({}, anthropic_error(403, "permission_error", f"{KEY} may not use this workspace."), "may not use this workspace"),
    (OPENAI, openai_error(429, "requests", "No.", "credit_balance_exhausted"), "out of credit"),
    (OPENAI, openai_error(429, "insufficient_quota", "No.", "a_code_of_next_year"), "out of credit"),
    (OPENAI, openai_error(429, "insufficient_quota", "No.", "project_spend_limit_exceeded"), "spend limit"),
]


@pytest.mark.parametrize(("vendor", "refusal", "cause"), LASTING)
async def test_a_lasting_refusal_is_named_and_stops_the_searching(rig, vendor, refusal, cause):
    rig.env |= vendor
    rig.web.serve(bridges())
    rig.web.latency, rig.models.fault = 0.1, lambda seen: refusal
    with pytest.raises(ToolFailed, match=cause) as failure:
        await rig.call(claims=claims(12))
    assert not any(words in str(failure.value) for words in ("Retry in", "_API_KEY", KEY))
    assert len(rig.web.requests) < 12
    assert len({str(seen.body) for seen in rig.models.requests}) == len(rig.models.requests)


@pytest.mark.parametrize(
    ("vendor", "refusal"),
    [
        ({}, anthropic_error(400, INVALID, "prompt is too long: 250000 tokens")),
        (OPENAI, openai_error(400, INVALID, "No.", "content_filter")),
    ],
)
async def test_a_refusal_of_one_text_leaves_the_others_to_be_judged(rig, vendor, refusal):
    rig.env |= vendor
    rig.web.serve(bridges())
    rig.web.fault = lambda seen: None if seen.number == 1 else Until(lambda: bool(rig.models.requests))
    rig.models.fault = lambda seen: refusal if seen.number == 1 else None
    assert verdicts(await rig.call(claims=claims(2))) == ["unchecked", "verified"]


def tamper(rig, change):
    answer = rig.models.answer
    rig.models.answer = lambda seen: change(answer(seen))


@VENDORS
@pytest.mark.parametrize("count", [-9_000_000, 10**15, "many", True])
async def test_token_counts_that_cannot_be_true_are_charged_at_the_worst_case(rig, vendor, count):
    rig.env |= vendor | {"CRITIC_PRICE_INPUT": "2", "CRITIC_PRICE_OUTPUT": "10"}
    tamper(rig, lambda reply: reply | {"usage": reply["usage"] | {"input_tokens": count, "prompt_tokens": count}})
    result = await rig.call(claims=claims(1), documents=claims(1))
    assert verdicts(result) == ["verified"] and rig.models.usd < result["usage"]["cost_usd"] < 0.1


@VENDORS
@pytest.mark.parametrize("content", [7, {"text": "{}"}, ["text"], [{"type": "text", "text": 7}]])
async def test_content_of_the_wrong_type_is_a_failure_of_the_model(rig, vendor, content):
    rig.env |= vendor
    tamper(rig, lambda reply: reply | {"content": content, "choices": [{"message": {"content": content}}]})
    try:
        result = await rig.call(claims=claims(1), documents=claims(1))
        [said] = result["warnings"]
        assert verdicts(result) == ["unchecked"]
    except ToolFailed as error:
        said = str(error)
    assert "The reply of the model" in said and len(rig.models.requests) == 2


async def test_a_server_that_silently_cuts_the_prompt_gives_no_verdict(rig):
    rig.env |= OPENAI
    tamper(rig, lambda reply: reply | {"usage": {"prompt_tokens": 2048, "completion_tokens": 50}})
    assert verdicts(await rig.call(claims=claims(1), documents=claims(1))) == ["verified"]
    long = [f"{claim[:-1]}{' and was busy' * 100}." for claim in claims(4)]
    with pytest.raises(ToolFailed, match="OLLAMA_CONTEXT_LENGTH"):
        await rig.call(claims=long, documents=claims(4))


@pytest.mark.parametrize(
    ("model", "address", "tokens", "dollars"),
    [
        ("claude-sonnet-5-6-20261221", "https://api.anthropic.com", 1000, "0.012"),
        ("claude-fable-5-2", "https://api.anthropic.com", 1000, "0.048"),
        ("claude-opus-4-7", "https://proxy.example", 1000, "0.03"),
        ("claude-sonnet-4-6", "https://api.anthropic.com", 1000, "0.018"),
        ("claude-haiku-5-5", "https://api.anthropic.com", 1000, "0.0006"),
        ("claude-haiku-5-5", "https://api.anthropic.com", 200_000, "0.1025"),
        ("gpt-4o-mini", "https://api.openai.com/v1", 1000, "0.00075"),
        ("mistral:7b", "http://127.0.0.1:11434/v1", 1000, None),
        ("claude-unpriced-9", "https://api.anthropic.com", 1000, None),
    ],
)
def test_listed_models_have_their_vendors_price(model, address, tokens, dollars):
    price = price_of(model, address, None)
    assert (price and price(tokens, 1000)) == (dollars and Decimal(dollars))


async def test_another_vendors_model_is_under_the_dollar_cap(rig):
    rig.env |= OPENAI
    result = await rig.call(claims=claims(1), documents=claims(1), max_cost_usd=0.0001)
    assert (result["stop_reason"], rig.models.requests) == ("max_cost", [])
