"""Each format is read as a person sees it, with the place of every line, and says what it left out."""

import json
import re
from datetime import date

import pptx
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from critic_mcp.documents.formats.document import Place
from critic_mcp.documents.formats.html import html_to_markdown
from critic_mcp.documents.formats.registry import FORMATS, read_bytes
from critic_mcp.documents.formats.writing import Markdown, escape
from critic_mcp.errors import UnreadableError
from critic_mcp.quantities.figures import figures
from tests.samples import PICTURE, archive, at, open_sheet, pdf, rows, rule, saved, word, workbook


def read(data, suffix=""):
    return read_bytes(data.encode() if isinstance(data, str) else data, suffix, with_links=True)


def lines(data, suffix=""):
    """Without blank lines and tables' rules, and with each row as "a|b"."""
    found = [line for line in read(data, suffix).text.split("\n") if line and not line.startswith("| ---")]
    return [line[2:-2].replace(" | ", "|") if line[0] == "|" else line for line in found]


def place(document, words):
    return document.place(document.text.index(words))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Most w Łodzi ma długość 412 metrów.", "cp1250"),
        ("Köprü 412 metre uzunluğundadır.", "cp1254"),
        ("Мост в Москве имеет длину 412 метров.", "cp1251"),
        ("Le pont de Sèvres a coûté 4 € – “très tôt”.", "cp1252"),
        ("The bridge is 412 metres long.\r\n", "utf-16-le"),
        ("Café\r\n", "utf-8-sig"),
        ("The \x1b[32mpier\x1b[0m opened.", "utf-8"),
    ],
)
def test_text_is_read_in_its_own_encoding(text, encoding):
    document = read(text.encode(encoding), ".txt")
    assert document.text == text and text.encode(document.encoding) == text.encode(encoding)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"*_`~#>|-+=[]()<&\\!:. a1", "~~", "<b>", "&amp;", "](x)", "```", "12. "]), max_size=8)
)
def test_text_in_a_file_never_becomes_markup(pieces):
    text = " ".join(f"{''.join(pieces)}z".split())
    out = Markdown()
    out.wrapped(escape(text), 1)
    out.heading(1, escape(text), 2)
    out.item(escape(text), 3)
    out.table([[escape(text)] * 2], [4])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(out.part().text)
    inline = [(child.type, child.content) for token in tokens for child in token.children or ()]
    assert inline == [("text", text)] * 5


def test_a_page_is_read_as_a_browser_shows_it():
    page = """<!doctype html><meta charset=windows-1250><title>No</title><style>.old { display: none }
        @media print { p { display: none } }</style>
        <p>Łódź employs 40<sup>2</sup> people since the 1<sup>st</sup>. The fee is <del>$30</del><ins>$20</ins>.
        <p style="display:none">No<p class=old>No<p hidden>No<p><s>No</s>
        <ul><li>Call <code>a_b(*c)</code><ul><li><a href="https://a.example/x">now</a></ul></ul>
        <p>1987. A *good* year<pre class="language-python">\nx = 1</pre>"""
    document = read(page.encode("cp1250"), ".html")
    assert lines(page.encode("cp1250"), ".html") == [
        "Łódź employs 40² people since the 1st. The fee is $20.",
        "- Call `a_b(*c)`",
        "  - [now](https://a.example/x)",
        r"1987\. A \*good\* year",
        "```python",
        "x = 1",
        "```",
    ]
    assert [place(document, words).line for words in ("Łódź", "now", "x = 1")] == [3, 5, 7]
    assert html_to_markdown("<font>" * 3000 + "Deep<i class=note>1</i>", without=".note") == "Deep"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            "<tr><th>Plan<th>Area<th>Fee<tr><td rowspan=2>Basic<td>EU<td>$10<tr><td>US<td>$12",
            ["Plan|Area|Fee", "Basic|EU|$10", "Basic|US|$12"],
        ),
        (
            "<caption>Sales</caption><tr><th rowspan=2>Area<th colspan=2>2025<tr><th>H1<th>H2<tr><td>EU<td>1<td>2",
            ["Sales", "Area|2025 H1|2025 H2", "EU|1|2"],
        ),
        (
            "<tr><th colspan=2>Karsk<tr><th>Founded<td>1820<tr><th colspan=2>Area<tr><th>Total<td>40<br>15 built on",
            ["Karsk", "|", "Founded|1820", "Area", "|", "Total|40; 15 built on"],
        ),
        ("<tr><td><h1>Title</h1><p>Text.<tr><td>More.", ["# Title", "Text.", "More."]),
    ],
)
def test_every_value_of_a_table_stays_under_its_header(table, expected):
    assert lines(f"<table>{table}</table>", ".html") == expected


def test_a_word_document_is_read_with_its_changes_accepted():
    body = """<p>{The mill was }<ins>{not }</ins>{sold in }
        <del><r><delText>1907</delText></r></del><ins>{1975}</ins>{.}</p>
        <p><moveFrom>{Gone. }</moveFrom><moveTo>{It cost $40}</moveTo>
        <r><rPr><vertAlign val="superscript"/></rPr><t>2</t></r>
        <r><rPr><strike/></rPr><t>9</t></r><r><rPr><vanish/></rPr><t>9</t></r></p>
        <sdt><sdtContent><p>{The fee is }<fldSimple>{$5}</fldSimple></p></sdtContent></sdt>
        <p><r><pict><txbxContent><p>{Boxed.}</p></txbxContent></pict></r></p>
        <tbl><tr><tc><tbl><tr><tc><p>{Town}</p></tc><tc><p>{Pier}</p></tc></tr>
        <tr><tc><tcPr><vMerge val="restart"/></tcPr><p>{Karsk}</p></tc><tc><p>{East}</p></tc></tr>
        <tr><trPr><del/></trPr><tc><p>{Gone}</p></tc><tc><p>{North}</p></tc></tr>
        <tr><tc><tcPr><vMerge/></tcPr><p/></tc><tc><p>{West}</p></tc></tr></tbl></tc></tr></tbl>
        <p><r><object><OLEObject/></object></r></p>"""
    assert lines(word(body)) == [
        "The mill was not sold in 1975.",
        "It cost $40²",
        "The fee is $5",
        "Boxed.",
        "Town|Pier",
        "Karsk|East",
        "Karsk|West",
    ]
    document = read(word(body))
    assert place(document, "West").line == 7 and document.warnings[0].startswith("1 embedded object went unread")


def test_a_pdf_gives_whole_sentences_without_running_heads():
    def page(number, *content):
        return [at(72, 40, "Annual Report"), *content, at(72, 760, f"Page {number} of 3")]

    first = page(1, at(72, 90, "Bridges", 18), *rows(120, "The Velmora foot-", "bridge employs about"))
    price = [at(72, 200, "The fee is $30 $20 for 40"), at(205, 195, "2", 8), rule(128, 196, 149, 196)]
    data = pdf(first, page(2, at(72, 120, "300 people. It closed in 1990."), *price), [PICTURE])
    assert lines(data) == [
        "# Bridges",
        "The Velmora footbridge employs about 300 people.",
        "It closed in 1990.",
        "The fee is $20 for 40²",
    ]
    document = read(data)
    assert [place(document, words) for words in ("Velmora", "closed")] == [Place(page=1), Place(page=2)]
    assert document.warnings == ["page 3 went unread, being scanned or drawn; run OCR on the file"]


def test_a_pdf_table_keeps_its_header_and_columns_over_pages():
    first = rows(100, "Area|2024|2025", "North Karsk|400|460", "South||300")
    assert lines(pdf(first, rows(100, "West|520|510", "Total|920|1,270"))) == [
        "Area|2024|2025",
        "North Karsk|400|460",
        "South||300",
        "West|520|510",
        "Total|920|1,270",
    ]
    grid = [rule(66, down, 310, down) for down in (86, 104, 140)] + [rule(x, 86, x, 140) for x in (66, 214, 310)]
    assert lines(pdf(grid + rows(100, "Plan|Seats", "Basic|3", "Plus"))) == ["Plan|Seats", "Basic Plus|3"]


@pytest.mark.parametrize(
    "text",
    [
        "Town,Opened,Sales,Share\nKarsk,2021-03-14,1234.5,31.4%\nOdrin,2022-11-02,-2000,5%\n",
        'Town,Opened,Sales,Share\r\nKarsk,3/14/2021,"1,234.5",31.4%\r\n\r\nOdrin,11/2/2022,"(2,000)",5%\r\n,,,\r\n',
        "sep=;\nTown;Opened;Sales;Share\nKarsk;14.03.2021;1.234,5;31,4 %\nOdrin;02.11.2022;-2.000;5 %",
        "Town\tOpened\tSales\tShare\nKarsk\t14/03/21\t1 234,5\t31,4%\nOdrin\t2-Nov-22\t−2 000\t5%\n",
        "```csv\nTown, Opened, Sales, Share\nKarsk, 2021/03/14, 1234.5, 31.4%\nOdrin, 2022/11/02, -2E+03, 5%\n```",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(text):
    assert lines(text, ".csv") == [
        "Town|Opened|Sales|Share",
        "Karsk|2021-03-14|1234.5|31.4%",
        "Odrin|2022-11-02|-2000|5%",
    ]
    assert read(text, ".csv").warnings == []


@pytest.mark.parametrize("language", ["en", "es", "de", "fr"])
def test_a_sheet_value_means_the_same_in_every_language(language):
    values = [row.split("|")[1] for row in lines("a;b\nx;1,234\ny;12,5\nz;1.234.567\n", ".csv")[1:]]
    assert [float(figures(value, language)[0].value) for value in values] == [1.234, 12.5, 1234567]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Town;Sales\nKarsk;1.234\n", '"1.234" (line 2) can be read two ways'),
        ("Town,Opened\nKarsk,01/02/2024\n", '"01/02/2024" (line 2) can be read two ways'),
        ("Town,Sales\nKarsk,5\nOdrin,1,200\nYlmar,7\n", "line 3 went unread, having more values than columns"),
    ],
)
def test_what_is_ambiguous_in_a_sheet_is_named_and_not_guessed(text, warning):
    assert read(text, ".csv").warnings[0].startswith(warning)
    assert not {"1234", "1.2340", "2024-01-02", "2024-02-01", "1"} & set(re.split(r"[| \n]", read(text, ".csv").text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Sales,,\n(in millions),,\n,,\nArea,2024,2025\nEU,1,2\n,,\nUS,3,4\nTotal,4,6\n,,\nSource: ledger,,\n",
            ["## Sales", "(in millions)", "Area|2024|2025", "EU|1|2", "US|3|4", "Total|4|6", "Source: ledger"],
        ),
        ("Area,Staff\nEU,1\n\nPlan,Fee\nPro,2\n", ["Area|Staff", "EU|1", "Plan|Fee", "Pro|2"]),
        ("Area,Staff,,Plan,Fee\nEU,1,,Pro,2\n", ["Area|Staff", "EU|1", "Plan|Fee", "Pro|2"]),
        (",2024,,2025,\nArea,H1,H2,H1,H2\nEU,1,5,3,4\n", ["Area|2024 H1|2024 H2|2025 H1|2025 H2", "EU|1|5|3|4"]),
        ("Crate,Mass\n,kg\nA,12\n", ["Crate|Mass (kg)", "A|12"]),
        ("Score\n1,5\n2\n", ["Score", "1.5", "2"]),
        ("Fact,Value\nStaff,40\n\nCity,Karsk\nHead,Ann\n", ["Fact|Value", "Staff|40", "City|Karsk", "Head|Ann"]),
        ("Staff,40\nOffices,3\n", ["|", "Staff|40", "Offices|3"]),
        ("Host,Version,Code\na|b,3.10.2,007\n", ["Host|Version|Code", r"a\|b|3.10.2|007"]),
    ],
)
def test_the_tables_of_a_sheet_are_found(text, expected):
    assert lines(text, ".csv") == expected


def test_a_workbook_gives_what_its_cells_show_and_where_they_are():
    cells = [
        ["Results"],
        [],
        ["Area", "Day", "Margin", "Fee"],
        ["EU", date(2024, 2, 1), 0.314, 1200],
        [None, None, 0.07, "=1+1"],
    ]
    book = workbook(cells, {"C4": "0.0%", "C5": "0%", "D4": "#,##0 [$€-407]"}, ["A1:D1", "A4:A5"], "Q1")
    book.create_sheet("Old").sheet_state = "hidden"
    book.create_sheet("Staff").append(["Karsk has 40 staff."])
    assert lines(saved(book)) == [
        *("# Q1", "## Results", "Area|Day|Margin|Fee", "EU|2024-02-01|31.4%|€1200", "EU||7%|"),
        *("# Staff", "Karsk has 40 staff."),
    ]
    document = read(saved(book))
    assert place(document, "31.4%") == Place(sheet="Q1", cell="A4:D4")
    assert place(document, "Karsk") == Place(sheet="Staff", cell="A1")
    assert "Q1!D5" in document.warnings[0] and 'hidden sheet "Old"' in document.warnings[1]


def test_older_and_open_workbooks_read_the_same():
    old = xlwt.Workbook()
    sheet = old.add_sheet("Q1")
    for column, (name, value, look) in enumerate([("Day", date(2024, 2, 1), "DD/MM/YY"), ("Margin", 0.314, "0.0%")]):
        sheet.write(0, column, name)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=look))
    table = """<table:table-row><table:table-cell><text:p>Day</text:p></table:table-cell>
        <table:table-cell><text:p>Margin</text:p></table:table-cell></table:table-row><table:table-row>
        <table:table-cell office:value-type="date" office:date-value="2024-02-01"/>
        <table:table-cell office:value-type="percentage" office:value="0.314"/>
        <table:table-cell table:number-columns-repeated="16000"/></table:table-row>
        <table:table-row table:number-rows-repeated="1000000"><table:table-cell/></table:table-row>"""
    assert lines(saved(old), ".xls") == lines(open_sheet(table)) == ["# Q1", "Day|Margin", "2024-02-01|31.4%"]
    assert lines("Day\tMargin\n2024-02-01\t31.4%", ".xls") == ["Day|Margin", "2024-02-01|31.4%"]


def test_a_deck_gives_text_charts_and_notes_by_slide():
    deck = pptx.Presentation()
    first, second, hidden = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 5, 5))
    first.shapes.title.text, first.placeholders[1].text = "Results", "# of mills: 4"
    first.notes_slide.notes_text_frame.text = "Karsk has 40 staff."
    chart = CategoryChartData(number_format="0%")
    chart.categories = ["EU"]
    chart.add_series("Margin", [0.31])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9999, 9999, chart)
    hidden.element.set("show", "0")
    assert lines(saved(deck)) == ["# Results", r"- \# of mills: 4", "Karsk has 40 staff.", "|Margin", "EU|31%"]
    document = read(saved(deck))
    assert place(document, "31%") == Place(slide=2) and "hidden slide 3" in document.warnings[0]


@pytest.mark.parametrize(
    ("suffix", "text", "line"),
    [
        (".json", '{"name": "Karsk", // in use\n"plans": [\n{"version": 3.10, "seats": 12},\n]}', 3),
        (".yaml", "base: &base\n  version: 3.10\nname: Karsk\nplans:\n  - seats: 12\n    <<: *base\n", 5),
        (".toml", 'name = """Karsk"""\n\n[[plans]]\n# seats = 9\nseats = 12\nversion = 3.10\n', 5),
    ],
)
def test_records_become_json_that_knows_its_lines(suffix, text, line):
    document = read(text, suffix)
    record = json.loads(document.text, parse_float=str)
    assert (record["name"], record["plans"]) == ("Karsk", [{"version": "3.10", "seats": 12}])
    assert place(document, '"seats"').line == line


def test_a_comment_stays_with_its_key():
    for text, suffix in (("timeout: 30  # in seconds\n", ".yml"), ("# in seconds\ntimeout = 30\n", ".toml")):
        assert json.loads(read(text, suffix).text) == {"timeout": 30, "# timeout": "in seconds"}


def test_sphinx_markup_is_read_and_nothing_is_included(tmp_path):
    (tmp_path / "other.txt").write_text("Not this.")
    text = (
        "Queue\n=====\n\nUse :class:`~brindle.Queue`\nor ``open``.\n\n.. py:function:: open(name)\n\n   Opens one.\n\n"
    )
    text += f".. code-block:: python\n   :linenos:\n\n   open('a')\n\n.. include:: {tmp_path}/other.txt\n"
    assert lines(text, ".rst") == [
        *("# Queue", "Use `brindle.Queue`", "or `open`.", "###### `open(name)`", "Opens one."),
        *("```python", "open('a')", "```"),
    ]
    document = read(text, ".rst")
    assert [place(document, words).line for words in ("or `", "Opens", "open('a')")] == [5, 9, 14]
    assert "line 16 went unread" in document.warnings[0]


def test_rich_text_gives_its_words_and_tables():
    text = r"{\rtf1\ansi{\fonttbl\f0 Arial;}Caf\'e9 {\strike $30}$20, 40{\super 2}\par "
    text += r"Plan\cell Seats\cell\row Pro\cell 3\cell\row}"
    assert lines(text) == ["Café $20, 40²", "Plan|Seats", "Pro|3"]


OLD_OFFICE = b"\xd0\xcf\x11\xe0"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
REFUSED = {
    "not supported (Word 97-2003); save it as DOCX": (OLD_OFFICE + "WordDocument".encode("utf-16-le"), ".docx"),
    "protected by a password": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), ".xlsx"),
    "not supported (OpenDocument)": (archive({"mimetype": "application/vnd.oasis.opendocument.text"}), ""),
    "not supported (an archive)": (archive({"a.txt": "a"}), ""),
    "not supported (an image)": (b"\x89PNG\r\n", ".pdf"),
    "too large once unpacked (over 20 MB)": (archive({"word/document.xml": " " * 21_000_000}), ".docx"),
    "spans over 10,000,000 cells": (saved(workbook([{"A": 1, "XFD": 2}] + [[]] * 700 + [[3]])), ".xlsx"),
    "its aliases make it over": (ALIASES, ".yaml"),
    "nested too deeply": ("[" * 100_000, ".json"),
    "not valid JSON at line 2": ('{"a":\n}', ".json"),
    "line 2 opens a quotation mark": ('a,b\n"x,1\ny,2\n', ".csv"),
    "it may be a scan": (pdf([PICTURE]), ".pdf"),
    "not text": (bytes(range(256)), ".txt"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(UnreadableError, match=re.escape(cause)):
        read(*REFUSED[cause])


def test_no_suffix_belongs_to_two_formats():
    suffixes = [suffix for each in FORMATS for suffix in each.suffixes.split()]
    assert len(suffixes) == len(set(suffixes))
