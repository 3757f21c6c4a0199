"""Anyone checks a summary against their own files, saved as people save them."""

import json
import os

import docx
import pytest

from critic_mcp import Critic
from critic_mcp.sources.library import entries as documents
from tests.harness import ToolFailed
from tests.samples import pdf
from tests.world import PLACES, claims, opened, verdicts


@pytest.fixture
def folder(rig, tmp_path):
    (tmp_path / "docs").mkdir()
    rig.env |= {"CRITIC_DOCS": str(tmp_path / "docs"), "SCAVIO_API_KEY": ""}
    return tmp_path / "docs"


def test_evidence_points_to_file_and_line_or_page_in_every_format(any_rig, folder):
    (folder / "Notes (final) é.TXT").write_bytes(f"Notes\r\n\r\n{opened('Velmora')}\r\n".encode("utf-16"))
    (folder / "a.md").write_bytes(
        f"# Café\n\n{'It rained all that week. ' * 90}\n\n- {opened('Karsk')}".encode("utf-8-sig")
    )
    (folder / "old.txt").write_bytes(f"Résumé.\r{opened('Odrin')[:-1]} – “café society”.".encode("cp1252"))
    script = f"<script>'{opened('Tessaly', 1)}'</script>"
    (folder / "web.HTM").write_text(f"<html><head>{script}</head>\n<body>\n<p>\n{opened('<b>Tessaly</b>')}</p>")
    (folder / "scan.Pdf").write_bytes(pdf("Contents", opened("Brannock")))
    word = docx.Document()
    word.add_heading("Bridges")
    word.add_paragraph(opened("Ylmar"))
    word.save(folder / "report.docx")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 truncated")
    summary = folder / "summary.md"
    summary.write_text(" ".join(claims(7)), encoding="utf-16")
    result = json.loads(any_rig.cli("verify", "--file", summary, "--docs", folder, "--json", CRITIC_DOCS="")[1])
    assert verdicts(result) == ["verified"] * 6 + ["unverifiable"]  # The file being checked does not vouch for itself.
    found = [claim["evidence"][0] for claim in result["claims"][:6]]
    assert [(evidence["file"], evidence["line"], evidence["page"]) for evidence in found] == [
        ("docs/Notes (final) é.TXT", 3, None),
        ("docs/a.md", 5, None),
        ("docs/old.txt", 2, None),
        ("docs/web.HTM", 4, None),
        ("docs/scan.Pdf", None, 2),
        ("docs/report.docx", 2, None),
    ]
    assert found[2]["quote"].endswith("– “café society”.")
    assert result["warnings"] == ["Could not read docs/broken.pdf: it is damaged or not a PDF."]


def test_tables_and_links_survive_conversion(rig, folder, tmp_path):
    word = docx.Document()
    for row, values in zip(word.add_table(2, 2).rows, (("Firm", "Staff"), ("Acme", "40")), strict=True):
        row.cells[0].text, row.cells[1].text = values
    word.save(folder / "staff.docx")
    page = tmp_path / "draft.html"
    page.write_text('<table><tr><th>Firm<th>Staff<tr><td><a href="https://a.example/x">Acme</a><td><p>41</table>')
    [claim] = json.loads(rig.cli("verify", "--file", page, "--json")[1])["claims"]
    assert (
        claim["correction"].startswith("Stated 41; found 40.") and claim["citations"][0]["url"] == "https://a.example/x"
    )


async def test_hidden_ignored_and_linked_files_are_left_out(rig, folder, tmp_path):
    (folder / "sub").mkdir()
    (folder / ".hidden").mkdir()
    (tmp_path / "outside").mkdir()
    (folder / ".gitignore").write_text("*.txt\n")
    (folder / "sub/.gitignore").write_text("!kept.txt\n")
    places = [
        folder / "sub/kept.txt",
        folder / "sub/ignored.txt",
        folder / ".hidden/a.md",
        folder / ".b.md",
        tmp_path / "outside/c.md",
    ]
    for path, place in zip(places, PLACES, strict=False):
        path.write_text(opened(place))
    (folder / "link.md").symlink_to(tmp_path / "outside/c.md")
    (folder / "linked").symlink_to(tmp_path / "outside")
    os.mkfifo(folder / "pipe.md")
    assert verdicts(await rig.call(claims=claims(5))) == ["verified"] + ["unverifiable"] * 4


async def test_the_index_updates_only_what_changed(rig, folder, monkeypatch):
    for place in PLACES[:3]:
        (folder / f"{place}.md").write_text(opened(place))
    async with Critic(rig.env) as critic:
        assert (await critic.verify_claims(claims(3))).counts.verified == 3
    read, read_file = [], documents.read_file
    monkeypatch.setattr(documents, "read_file", lambda path: read.append(path.name) or read_file(path))
    (folder / "Karsk.md").write_text(opened("Karsk", 1990))
    (folder / "Odrin.md").unlink()
    assert verdicts(await rig.call(claims=claims(3))) == ["verified", "contradicted", "unverifiable"]
    assert read == ["Karsk.md"]


async def test_documents_given_in_a_call_stand_alone_under_auto(rig, folder):
    (folder / "a.md").write_text(opened("Velmora"))
    assert verdicts(await rig.call(claims=claims(2), documents=[opened("Karsk")])) == ["unverifiable", "verified"]
    assert (
        verdicts(await rig.call(claims=claims(2), documents=[opened("Karsk")], sources="documents")) == ["verified"] * 2
    )


async def test_a_folder_with_nothing_readable_is_an_error_not_a_finding(rig, folder):
    (folder / "old.doc").write_bytes(b"x")
    with pytest.raises(ToolFailed, match=r"No readable document .* docs/old.doc: this format is not supported"):
        await rig.call(claims=claims(1))
