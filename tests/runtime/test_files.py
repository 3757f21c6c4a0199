"""A call may name files, but only within the allowed folders."""

import pytest

from critic_mcp import Critic
from tests.harness import ToolFailed, call
from tests.samples import pdf
from tests.world import opened, verdicts


@pytest.fixture
def root(rig, tmp_path):
    (root := tmp_path / "work").mkdir()
    (root / "sources").mkdir()
    (root / "sources/log.md").write_text(f"By the log, {opened('Velmora')}")
    (root / "draft.md").write_text(f"# Bridges\n\n{opened('Velmora')}\n")
    rig.env["CRITIC_ROOTS"] = str(root)
    return root


@pytest.mark.parametrize("name", ["draft.md", "./draft.md", "work/draft.md", "{root}/draft.md"])
async def test_a_file_is_checked_against_a_folder_and_its_claims_have_their_lines(rig, root, name):
    result = await rig.call(file=name.format(root=root), docs=["sources"])
    [claim] = result["claims"]
    assert (claim["verdict"], claim["line"], claim["evidence"][0]["file"]) == ("verified", 3, "sources/log.md")
    assert not rig.web.requests and verdicts(await rig.call(resume=result["run_id"])) == ["verified"]


async def test_a_claim_of_a_pdf_has_its_page_and_the_file_is_no_evidence_for_itself(rig, root):
    (root / "draft.md").unlink()
    (root / "report.pdf").write_bytes(pdf(opened("Velmora"), opened("Karsk")))
    result = await rig.call(file="report.pdf", docs=["."])
    assert [(claim["page"], claim["verdict"]) for claim in result["claims"]] == [(1, "verified"), (2, "unverifiable")]


async def test_every_refusal_reads_the_same_and_names_the_setting(rig, root, tmp_path):
    for path in (tmp_path / "outside.md", tmp_path / "work2.md", root / "secrets.yaml", root / ".env"):
        path.write_text(opened("Velmora"))
    (root / "link.md").symlink_to(tmp_path / "outside.md")
    (root / "up").symlink_to(tmp_path)
    (root / "alias.md").symlink_to(root / "secrets.yaml")
    names = [
        "../outside.md",
        "../absent.md",
        "outside.md",
        str(tmp_path / "work2.md"),
        "link.md",
        "up/outside.md",
        "..",
    ]
    said = set()
    async with rig.client() as client:
        for name in [*names, "secrets.yaml", ".env", "alias.md", "absent.md", "a\0b"]:
            for tool, arguments in (
                ("verify_claims", {"file": name}),
                ("bounded_search", {"question": "When?", "docs": [name]}),
                ("read_sources", {"docs": [name]}),
            ):
                with pytest.raises(ToolFailed, match="CRITIC_ROOTS") as refusal:
                    await call(client, tool, **arguments)
                said.add(str(refusal.value).replace(repr(name), ""))
    assert len(said) == 1 and str(tmp_path) not in said.pop()


async def test_the_projects_folder_counts_over_stdio_and_not_over_http(rig, root):
    rig.env |= {"CRITIC_ROOTS": "", "CLAUDE_PROJECT_DIR": str(root)}
    assert verdicts(await rig.call(file="draft.md", docs=["sources"])) == ["verified"]
    async with rig.client("http") as client:
        with pytest.raises(ToolFailed, match="CRITIC_ROOTS"):
            await call(client, file="draft.md", docs=["sources"])


async def test_python_may_name_any_path(rig, root):
    async with Critic(rig.env | {"CRITIC_ROOTS": ""}) as critic:
        result = await critic.verify_claims(file=root / "draft.md", docs=root / "sources")
        listed = await critic.read_sources(docs=[root / "sources"])
    assert (result.counts.verified, result.claims[0].line, listed.sources[0].title) == (1, 3, "sources/log.md")


async def test_a_password_in_the_checked_file_is_not_returned(rig, root):
    (root / "draft.md").write_text(f"{opened('Velmora')} The gate password is Fig9-heron-Salt31.")
    result = await rig.call(file="draft.md", docs=["sources"])
    assert verdicts(result)[0] == "verified" and "heron" not in str(result) and result["corrected_text"] is None


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ("", {"file": "bad.md"}, "bad.md is empty"),
        ("x " * 100_001, {"file": "bad.md"}, "the limit is 200,000"),
        ("x", {"file": "bad.md", "text": "It opened."}, "not both"),
        ("x", {"file": "sources"}, "is a folder"),
        ("x", {"text": "drafts/plan.md"}, "is a file's path. Give it as `file`"),
        ("x", {"text": "C:\\Users\\ada\\Q3 board report.docx"}, "is a file's path"),
        ("x", {"claims": ["It opened."], "documents": ["~/sources/"]}, "is a file's path. Give it as `docs`"),
        ("x", {"claims": ["It opened."], "documents": ["Annual report.pdf"]}, "is a file's path"),
    ],
    ids=range(8),
)
async def test_a_file_that_cannot_be_checked_and_a_path_given_as_text_are_named(rig, root, content, arguments, cause):
    (root / "bad.md").write_text(content)
    with pytest.raises(ToolFailed, match=cause):
        await rig.call(**arguments)


async def test_a_sentence_about_a_file_is_no_path(rig):
    said = ["The entry point is main.py", "/etc/hosts lists three names."]
    assert len((await rig.call(claims=said, documents=said))["claims"]) == 2
