"""The command line and the Python API."""

import json

import pytest

import critic_mcp
from critic_mcp import Critic, InputError
from tests.world import bridges, claims, opened, page


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([opened("Velmora"), "--strict"], 0),
        ([opened("Velmora", 1990)], 0),
        ([opened("Velmora", 1990), "--strict"], 1),
        (["--text", "I think it is lovely.", "--strict"], 1),
        ([*claims(2), "--max-searches", "1", "--strict"], 2),
    ],
)
def test_exit_codes(rig, arguments, expected):
    rig.web.serve(bridges())
    code, output, _ = rig.cli("verify", "--json", *arguments)
    assert code == expected and json.loads(output)["caps"]["max_seconds"] is None


def test_the_report_leads_with_problems_and_keeps_page_text_as_text(rig):
    rig.web.serve(
        [*bridges(1), page("k.example", opened("Karsk")[:-1] + " \x1b[2J[bold]truly[/bold].", "\x1b]0;x\x07")]
    )
    _, output, _ = rig.cli("verify", opened("Velmora"), opened("Karsk", 1990))
    assert output.index("2. CONTRADICTED") < output.index("1. VERIFIED")
    assert "\x1b" not in output and "[bold]truly[/bold]" in output and "https://k.example/page" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to check"),
        (["--file", "missing.md"], "no such file"),
        (["a", "--max-reads", "-1"], "`max_reads` should be"),
    ],
)
def test_errors_are_one_line(rig, arguments, message):
    code, output, error = rig.cli("verify", *arguments)
    assert (code, output, error.count("\n")) == (2, "", 1) and message in error


async def test_the_python_api_is_typed_and_never_pages(rig):
    async with Critic(rig.env) as critic:
        result = await critic.verify_claims([f"{n} + 1 = {n + 1}" for n in range(300)])
        with pytest.raises(InputError, match="not both"):
            await critic.verify_claims(["a"], text="b")
    assert (result.counts.verified, len(result.claims), result.next_cursor) == (300, 300, None)


def test_the_public_surface_is_pinned():
    assert critic_mcp.__all__ == [
        "AnswerResult",
        "BusyError",
        "Claim",
        "Critic",
        "CriticError",
        "Evidence",
        "InputError",
        "SearchResult",
        "SetupError",
        "VerifyResult",
    ]
    assert [name for name in vars(Critic) if name[0] != "_"] == [
        "aclose",
        "verify_claims",
        "bounded_search",
        "critic_answer",
    ]
