"""What the index hands to judges and to the exact checks."""

import asyncio
import json
import os
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from critic_mcp.documents.reading import blocks
from critic_mcp.errors import SetupError, UnreadableError
from critic_mcp.ports import Call
from critic_mcp.sources.library import entries, index, storage
from critic_mcp.sources.library.documents import Documents
from critic_mcp.sources.library.index import Index
from critic_mcp.sources.library.worker import Worker
from tests.samples import at, pdf, rows

FILLER = "\n\n".join(f"It rained on day {day} of that long and dreary year." for day in range(150))


@pytest.fixture
async def library(tmp_path):
    (tmp_path / "docs").mkdir()
    opened = Documents(kept := Index(tmp_path / "home"), [tmp_path / "docs"])

    async def holding(files):
        for name, content in files.items():
            (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "docs" / name).write_bytes(content.encode() if isinstance(content, str) else content)
        await opened.refresh(call := Call(None), only_source=True)
        holding.warnings = list(call.warnings)
        return opened

    holding.index = kept
    yield holding
    await kept.aclose()


async def best(library, query):
    return (await library.lookup(query, "en"))[0]


def block_with(source, words):
    return next(block for block in blocks(source.text) if words in source.text[block.start : block.end])


def line_of(source, words):
    return source.text[: source.text.index(words)].count("\n")


async def test_a_piece_of_a_long_table_keeps_its_title_units_and_header(library):
    body = "".join(f"Shop{number},{number + 7}\n" for number in range(3000))
    found = await library({"sales.csv": f"Caldra sales\n(in millions)\n\nShop,Revenue\n{body}"})
    piece = await best(found, "Shop2000")
    assert len(piece.text) < 2000
    above = " ".join(line.text for line in block_with(piece, "2007").ancestry)
    assert all(words in above for words in ("Caldra sales", "(in millions)", "Revenue"))
    row, header = line_of(piece, "Shop2000"), line_of(piece, "Revenue")
    assert (piece.lines[row], piece.cells[row], piece.lines[header]) == (2005, "A2005:B2005", 4)
    [table] = await found.tables("total revenue", "en")
    assert table.text.count("| Shop") == 3001 and "(in millions)" in table.text
    assert len(table.lines) == len(table.cells) == table.text.count("\n") + 1
    assert (await found.tables("revenue", "en"))[0] is table


async def test_a_piece_of_a_long_table_starts_with_the_section_that_its_rows_are_in(library):
    sections = (f"| {name} | |\n" + f"| {name}ly shop | 7 |\n" * 500 for name in ("North", "South"))
    found = await library({"sales.md": "| Shop | Sales |\n|---|---|\n| Head office | 1 |\n" + "".join(sections)})
    *_, last = await found.pieces("docs/sales.md")
    assert last.text.split("\n")[2:4] == ["| South | |", "| Southly shop | 7 |"]


async def test_the_last_rows_of_a_very_long_table_are_found_by_label_and_by_amount(library, monkeypatch):
    monkeypatch.setattr(entries, "_IN_FULL", 2)
    body = "".join(f"Shop{number},{700_000 + number},{number}.25\n" for number in range(1000))
    found = await library({"sales.csv": f"Shop,Code,Revenue\n{body}"})
    for query in ("Shop999", "code 700999"):
        assert any("| Shop999 |" in piece.text for piece in await found.lookup(query, "en"))
    [piece] = await found.find("999.25", "en")
    assert "| Shop999 |" in piece.text


async def test_a_piece_of_prose_keeps_its_headings_lead_in_and_footnote(library):
    items = "".join(f"- Crate number {number} of dried fish\n" for number in range(200))
    text = f"Karsk\n=====\n\n{FILLER}\n\n## Bans\n\nThese are not allowed:\n\n"
    text += f"{items}- Lanterns[^1]\n\n{FILLER}\n\n[^1]: Since 1990."
    piece = await best(await library({"rules.md": text}), "lanterns")
    assert [line.text for line in block_with(piece, "Lanterns").ancestry] == ["Karsk", "Bans", "These are not allowed:"]
    assert "Since 1990" in piece.text
    for number, line in zip(piece.lines, piece.text.split("\n"), strict=True):
        assert not line or line == text.split("\n")[number - 1]


async def test_a_piece_of_json_is_json_with_its_keys_and_its_record_s_name(library):
    notes = {f"note{number}": "It rained." for number in range(400)}
    text = json.dumps({"firms": [{"name": "Tolmar", **notes, "margin": 0.314}]}, indent=1)
    found = await library({"firms.json": text})
    piece = await best(found, "margin")
    [firm] = json.loads(piece.text)["firms"]
    assert (firm["name"], firm["margin"]) == ("Tolmar", 0.314) and len(firm) < 100
    assert "margin" in text.split("\n")[piece.lines[line_of(piece, "margin")] - 1]
    assert (await found.tables("margin", "en"))[0].text == text


async def test_source_code_comes_in_pieces_under_its_class_and_whole_by_name(library, tmp_path):
    methods = "".join(f"    def step{number}(self):\n        return {number}\n\n" for number in range(300))
    code = f"class Queue:\n{methods}    def drain(self, retries=3):\n        pass\n"
    found = await library({"brindle/queue.py": code, "brindle/__init__.py": "", "node_modules/a.js": "brindle"})
    piece = await best(found, "drain retries")
    assert piece.text.startswith("```\nclass Queue:\n") and piece.lines[line_of(piece, "drain")] == 902
    whole = await found.files("brindle")
    assert [(file.file, file.text) for file in whole] == [
        ("docs/brindle/__init__.py", ""),
        ("docs/brindle/queue.py", code),
    ]
    checking = Documents(library.index, [tmp_path / "docs"], tmp_path / "docs/brindle/queue.py")
    assert await checking.files("drain") == [] and library.warnings == []


async def test_a_small_file_comes_whole_and_a_table_over_pages_is_one(library):
    pages = (
        rows(100, "Area|Staff", "North|400", "South|250"),
        [*rows(100, "West|520", "East|7"), at(72, 300, "Audited.")],
    )
    found = await library({"staff.pdf": pdf(*pages), "long.md": FILLER + " Audited." * 2})
    first, second = [source for source in await found.lookup("audited", "en") if source.title == "staff.pdf"]
    assert (first.page, second.page) == (1, 2) and second.text.startswith("| Area | Staff |")
    [table] = await found.tables("staff", "en")
    assert "North" in table.text and "East" in table.text and table.page == 1


async def test_what_was_not_read_is_named_at_every_call(library):
    with pytest.raises(SetupError, match=r"docs/blank.md: it is empty"):
        await library({"blank.md": " \n"})
    for files in ({"a.csv": "Town;Sales\nKarsk;1.234\n", "b.epub": "x"}, {}):
        await library(files)
        assert library.warnings[0].startswith('In docs/a.csv, "1.234" (line 2)')
        assert library.warnings[1:] == [
            "Could not read docs/b.epub: this format is not supported (an e-book); save it as PDF or HTML."
        ]


async def test_an_index_of_the_first_release_opens_and_its_files_are_read_again(library, tmp_path, monkeypatch):
    root, file = tmp_path / "docs", tmp_path / "docs/mill.html"
    file.write_text("<p>The mill employs 40<sup>2</sup> people.")
    status = file.stat()
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/index.sqlite3")) as db, db:
        db.executescript(";".join([*storage.SCHEMA, "PRAGMA user_version = 1"]))
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        db.execute("INSERT INTO files VALUES (1, ?, ?, ?, NULL)", (os.fsencode(root), os.fsencode(file), stamp))
        db.execute("INSERT INTO pieces VALUES (1, 1, ?)", (json.dumps({"text": "The mill employs 402 people."}),))
        db.execute("INSERT INTO piece_terms (rowid, terms) VALUES (1, 'mill')")
    found = await library({})
    assert [source.text for source in await found.lookup("mill", "en")] == ["The mill employs 40² people."]
    [before] = await found.files("mill")
    monkeypatch.setattr(index, "reader_version", lambda: "better")
    [after] = await (await library({})).files("mill")
    assert after is not before


def never_ends(path, name=""):
    time.sleep(3600)


def crashes(path):
    os._exit(9)


def readers():
    return [child for child in psutil.Process().children() if "library.worker" in " ".join(child.cmdline())]


def test_a_reader_that_hangs_or_crashes_costs_only_its_file(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf("Text"))
    with closing(Worker()) as worker:
        with pytest.raises(UnreadableError, match="crashed"):
            worker.run(crashes, tmp_path / "a.pdf", 120)
        assert worker.run(os.path.basename, tmp_path / "a.pdf", 120) == "a.pdf"
        with pytest.raises(UnreadableError, match=r"not read within 0.1 seconds"):
            worker.run(never_ends, tmp_path / "a.pdf", 0.1)
        assert not readers()


async def test_closing_ends_a_parse_and_blames_no_file(library, tmp_path, monkeypatch):
    (tmp_path / "docs/a.pdf").write_bytes(pdf("Text"))
    first = Documents(kept := Index(tmp_path / "home"), [tmp_path / "docs"])
    monkeypatch.setattr(index, "entry_of", never_ends)
    waiting = asyncio.create_task(first.refresh(Call(None), only_source=True))
    while not readers():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    waiting.cancel()
    await kept.aclose()
    assert not readers()
    monkeypatch.undo()
    assert (await best(await library({}), "text")).text == "Text"
