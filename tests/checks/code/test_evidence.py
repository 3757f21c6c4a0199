"""`verify_claims` looks up names and defaults in the source and documentation that it is given."""

import pytest

from critic_mcp.checks.code.evidence import CodeEvidence
from critic_mcp.checks.model import Claim
from critic_mcp.evidence.passages import Source
from tests.checks.code.conftest import PACKAGE, block, write

GUIDE = {"Wren guide": "Make a `wren.Queue(name, retries=0)`. The `eager` keyword was removed in 2.0."}


def evidence(documents, text=""):
    code = CodeEvidence(text, "en")
    code.add(Source(kind="document", title=title, text=body, retrieved_at="") for title, body in documents.items())
    return code


def unknown_in(code, documents, language="python"):
    text = block(code, language)
    found = evidence(documents, text).in_code((0, len(text)))
    return {text[slice(*span)]: outcome.explanation for span, outcome in found if outcome}


def test_each_line_with_an_unknown_name_is_found():
    found = unknown_in("from tern import Cleint\n\nwith tern.Client(\n    timout=3,\n) as c:\n    c.close()", PACKAGE)
    assert found == {
        "from tern import Cleint": "The evidence on `tern` has no `Cleint`. Did you mean `Client`?",
        "timout=3,": "The evidence on `Client` has no `timout`. Did you mean `timeout`?",
    }
    assert "`--retries`" in unknown_in("$ tern get --retrys 2", PACKAGE, "sh")["$ tern get --retrys 2"]


def test_names_are_looked_up_in_documentation_too():
    assert "removed" in unknown_in("wren.Queue('a', eager=True)", GUIDE)["wren.Queue('a', eager=True)"]
    assert unknown_in("const q = new wren.Queu('a');", GUIDE, "js")
    outcome = evidence(GUIDE).check(Claim("Use wren.Queues to hold jobs."))
    assert (outcome.verdict, outcome.reason, outcome.disputed) == ("unverifiable", "unknown_name", ("Queues",))


def test_documentation_that_only_mentions_a_library_gives_only_near_misses():
    notes = {"Notes": "We start with `wren.Queue`."}
    assert list(unknown_in("wren.Stack()\nwren.Queeu()", notes)) == ["wren.Queeu()"]


@pytest.mark.parametrize(
    "claim",
    [
        "Use `wren.Queue`.",
        "There is no `wren.Stack`.",
        "Edit wren.toml, or see wren.io.",
        "Use `os.stat` or `read_csv()`.",
    ],
)
def test_right_denied_and_foreign_names_are_left_to_the_judge(claim):
    assert evidence(GUIDE).check(Claim(claim)) is None


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("The default `timeout` of `tern.Client` is 5 seconds.", "verified"),
        ("The default `timeout` of `Client.get` is 5 seconds.", "contradicted"),
        ("In `Client`, `hops` defaults to 20.", "verified"),
        ("`MAX_HOPS` is 30.", "contradicted"),
        ("`verify` defaults to `False`.", "contradicted"),
        ("`--retries` defaults to 3.", "verified"),
        ("`timeout` defaults to 5.", None),
        ("The default size is 5.", None),
        ("The default `timeout` of `Client` is 5 minutes.", None),
        ("`proxy` defaults to 8080.", None),
        ("`size` defaults to 512 on Windows.", None),
        ("`size` does not default to 512.", None),
    ],
)
def test_defaults_and_constants_are_read_from_source(claim, expected):
    outcome = evidence(PACKAGE).check(Claim(claim))
    assert (outcome and outcome.verdict) == expected


def test_a_wrong_default_is_mended_and_the_lines_that_give_it_are_quoted():
    outcome = evidence(PACKAGE).check(Claim("Por defecto, `hops` es 25.", "es"))
    assert outcome.mended == "Por defecto, `hops` es 20."
    assert [cited.source.text[slice(*cited.span)][:16] for cited in outcome.cited] == [
        "def __init__(sel",
        "MAX_HOPS = 4 * 5",
    ]


async def test_a_line_of_code_with_an_unknown_name_is_a_claim_and_the_rest_stays_skipped(rig, tmp_path):
    write(tmp_path, {"files/tern/__init__.py": "VERSION = 1\n\n\ndef connect(host, port=80):\n    pass\n"})
    rig.env |= {"CRITIC_REASONER": "assistant", "CRITIC_SEARCH": "none", "CRITIC_DOCS": str(tmp_path / "files")}
    text = "```python\nimport tern\ntern.conect('a')\ntern.connect('b', port=1)\n```\n\n`port` defaults to 81.\n"
    result = await rig.call(text=text)

    name, default = sorted(result["claims"], key=lambda claim: claim["span"])
    assert (name["text"], name["verdict"], name["reason"]) == ("tern.conect('a')", "unverifiable", "unknown_name")
    assert [text[slice(*span)] for span in name["disputed"]] == ["conect"]
    assert [(found["quote"], found["line"]) for found in name["evidence"]] == [("def connect(host, port=80):", 4)]
    assert [text[slice(*found["span"])] for found in result["skipped"]] == ["import tern", "tern.connect('b', port=1)"]
    assert default["verdict"] == "contradicted"
