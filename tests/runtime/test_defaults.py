"""Under default settings nothing leaks, and nothing vouches for itself."""

import json

import pytest

from tests.harness import ToolFailed
from tests.world import bridges, claims, evidence_in, opened, verdicts

SENTENCES = [
    "The Pellam ferry first sailed in 1931.",
    "The Pellam ferry carries 85 cars on each crossing.",
    "The Pellam ferry burns 400 litres of fuel in a day.",
    "The Pellam ferry employs 23 people through the summer.",
]
DRAFT = "# The ferry\n\n" + " ".join(SENTENCES)
REGISTER = "Entry 12 of the harbour register. By the log, the Pellam ferry first sailed in 1931."


@pytest.fixture
def folder(rig, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    rig.env["CRITIC_DOCS"] = str(folder)
    rig.web.serve(bridges())
    return folder


def stored(rig):
    return b"".join(path.read_bytes() for path in rig.home.iterdir() if path.is_file())


async def test_auto_keeps_to_the_documents_and_says_how_to_try_the_web(rig, folder):
    (folder / "a.md").write_text(opened("Velmora"))
    result = await rig.call(claims=claims(2))
    assert verdicts(result) == ["verified", "unverifiable"] and not rig.web.requests
    assert 'sources="both"' in result["summary"]
    assert 'sources="both"' not in (await rig.call(claims=claims(1)))["summary"]
    assert verdicts(await rig.call(claims=claims(2), sources="both")) == ["verified", "verified"]


async def test_naming_a_provider_asks_for_the_web(rig, folder):
    (folder / "a.md").write_text(opened("Velmora"))
    rig.env["CRITIC_SEARCH"] = "scavio"
    assert verdicts(await rig.call(claims=claims(2))) == ["verified", "verified"]


async def test_a_file_that_backs_a_list_of_claims_only_with_their_own_words_is_named(rig, folder):
    (folder / "ferry.md").write_text(DRAFT)
    [warning] = (await rig.call(claims=SENTENCES[1:]))["warnings"]
    assert warning.startswith("3 claims are backed only by their own words in docs/ferry.md") and "`file`" in warning
    reworded = await rig.call(claims=[sentence.replace("The Pellam", "Pellam") for sentence in SENTENCES])
    assert (verdicts(reworded), reworded["warnings"]) == (["verified"] * 4, [])


async def test_blank_documents_do_not_fall_back_to_the_web(rig):
    with pytest.raises(ToolFailed, match="`documents` has no text"):
        await rig.call(claims=claims(1), documents=[" \n"])
    assert not rig.web.requests


@pytest.mark.parametrize(
    "version",
    [
        DRAFT,
        "# Ferry, first go\n\n" + " ".join(SENTENCES[:3]) + "\n\nTODO: the crew.",
        DRAFT.replace("85 cars", "80 cars"),
        "<h1>The ferry</h1>" + "".join(f"<p>{sentence}</p>" for sentence in SENTENCES),
    ],
    ids=["itself", "shorter", "older figure", "as a page"],
)
@pytest.mark.parametrize("tool", ["verify_claims", "critic_answer"])
async def test_the_draft_and_its_versions_are_no_evidence(rig, folder, version, tool):
    name = "old.html" if "<p>" in version else "old.md"
    (folder / name).write_text(version), (folder / "register.md").write_text(REGISTER)
    given = (
        {"text": DRAFT} if tool == "verify_claims" else {"question": "Describe it", "draft": DRAFT, "max_iterations": 1}
    )
    result = await rig.call(tool, **given)
    assert verdicts(result) == ["verified", "unverifiable", "unverifiable", "unverifiable"]
    assert {item["file"] for item in evidence_in(result)} == {"docs/register.md"} and name in str(result["warnings"])


async def test_a_reworded_version_that_calls_itself_a_draft_is_no_evidence(rig, folder):
    (folder / "ferry-old.md").write_text(
        "In 1931 the Pellam ferry first sailed. Each crossing carries 85 cars. A day burns 400 litres of fuel."
    )
    result = await rig.call(text=DRAFT)
    assert verdicts(result) == ["unverifiable"] * 4 and "ferry-old.md" in result["warnings"][0]


async def test_the_draft_is_no_evidence_among_the_calls_documents(rig):
    result = await rig.call(text=DRAFT, documents=[DRAFT, REGISTER])
    assert verdicts(result) == ["verified", "unverifiable", "unverifiable", "unverifiable"]


async def test_a_document_picked_to_compare_with_is_evidence_where_it_differs(rig):
    result = await rig.call(text=DRAFT, documents=[DRAFT.replace("85 cars", "80 cars")])
    assert verdicts(result) == ["verified", "contradicted", "verified", "verified"]


@pytest.mark.parametrize("how", ["excerpt", "quotation"])
async def test_a_source_that_the_text_excerpts_or_quotes_is_evidence(rig, folder, how):
    (folder / "a.md").write_text(f"{DRAFT} Dogs travel free of charge." if how == "excerpt" else DRAFT)
    text = ("" if how == "excerpt" else "The guide has this to say:\n\n> ") + " ".join(SENTENCES)
    result = await rig.call(text=text)
    assert verdicts(result)[-4:] == ["verified"] * 4 and result["warnings"] == []


async def test_keys_are_left_out_with_a_warning_and_the_rest_of_a_file_still_counts(rig, folder):
    (folder / "id_ed25519").write_text("made up k9x2mq7vb4tz81hd")
    (folder / "credentials.yaml").write_text("vault: k9x2mq7vb4tz81hd")
    (folder / "notes.md").write_text(f"{opened('Velmora')} The Velmora gate password is Fig9-heron-Salt31.")
    result = await rig.call(claims=[opened("Velmora"), "The Velmora gate has a password."])
    assert verdicts(result)[0] == "verified" and len(result["warnings"]) == 3
    seen = json.dumps([result, [asked.data for asked in rig.models.asked]]).encode() + stored(rig)
    assert b"k9x2mq" not in seen and b"heron" not in seen


async def test_a_secret_in_the_calls_documents_is_never_quoted(rig):
    document = f"{opened('Velmora')} The Velmora gate password is Fig9-heron-Salt31. The Velmora gate is red."
    result = await rig.call(claims=[opened("Velmora"), "The Velmora gate is red."], documents=[document])
    assert verdicts(result) == ["verified"] * 2
    assert "heron" not in json.dumps([result, [asked.data for asked in rig.models.asked]])


@pytest.mark.parametrize("how", ["deleted", "rewritten"])
async def test_no_bytes_of_what_is_gone_stay_in_the_index(rig, folder, how):
    (folder / "a.md").write_text(opened("Velmora"))
    (folder / "gone.md").write_text("Quaxilor earns too much.\n\n" * 400)
    async with rig.client() as client:
        await client.call_tool("verify_claims", {"claims": claims(1)})
        assert b"Quaxilor" in b"".join(path.read_bytes() for path in rig.home.glob("index*"))
        (folder / "gone.md").unlink() if how == "deleted" else (folder / "gone.md").write_text("Nothing now.")
        await client.call_tool("verify_claims", {"claims": claims(1)})
        assert b"quaxil" not in b"".join(path.read_bytes() for path in rig.home.glob("index*")).lower()
