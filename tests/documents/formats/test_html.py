"""A web page is read as a browser shows it."""

import pytest

from critic_mcp.documents.formats.html import html_to_markdown
from tests.documents.formats.reading import lines, place, read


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


def test_a_form_shows_its_state_and_a_list_its_numbers():
    page = """<p><input type=checkbox checked>Has a lift.<p><label><input type=radio>Has a yard.</label>
        <p>Based in <select><option>Cork<option selected>Riga</select>.<input value=No>
        <ol start=3><li>Rent<ol type=i><li>Monthly<li value=9><p>In advance<p>By bank</ol><li>Keys</ol>"""
    assert lines(page, ".html") == [
        *("☒ Has a lift.", "☐ Has a yard.", "Based in Riga."),
        *("3. Rent", "   - i. Monthly", "   - ix. In advance", "   - By bank", "4. Keys"),
    ]


def test_symbols_captions_and_white_text_are_read_as_shown():
    page = """<p>Take 5 <span style='font-family:"Symbol"'>m</span>g at 20 <font face=Symbol>W</font>.
        <p style="color: #FFF">It is free.<figure><figcaption>Figure 1. Sales rose 4%.</figcaption></figure>"""
    assert lines(page, ".html") == ["Take 5 µg at 20 Ω.", "Figure 1. Sales rose 4%."]
    assert "It is free." in lines(f'<body style="background: navy">{page}', ".html")


def test_tables_stacked_in_one_frame_are_read_apart():
    table = """<table><tr><th colspan=2>Fees in 2023<tr><th>Plan<th>Fee<tr><td>Pro<td>10
        <tr><th colspan=2>Fees in 2024<tr><th>Plan<th>Fee<tr><td>Pro<td>12"""
    assert lines(table, ".html") == ["Fees in 2023", "Plan|Fee", "Pro|10", "Fees in 2024", "Plan|Fee", "Pro|12"]


def test_a_section_does_not_end_a_table_of_mixed_values():
    table = """<table><tr><th>Feature<th>Lite<th>Pro<tr><td>Seats<td>3<td>10
        <tr><td colspan=3>Support<tr><td>Email<td>Yes<td>Yes<tr><td>Phone<td>No<td>Yes"""
    assert lines(table, ".html") == ["Feature|Lite|Pro", "Seats|3|10", "Support||", "Email|Yes|Yes", "Phone|No|Yes"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('<a href="https://a.example">H<sub>2</sub>O <code>x</code></a>.', ["[H₂O `x`](https://a.example)."]),
        ('It cost $40<sup><a href="#n">1</a><b>2</b></sup>', ["It cost $40¹²"]),
        ("Page<button><b>1</b></button><button>2</button>3", ["Page 1 2 3"]),
        ("<h2>The<br>mill</h2>It shut.<br>It sank.", ["## The mill", "It shut.", "It sank."]),
        ("In <select><option hidden selected>none yet<option>Cork</select>", ["In none yet"]),
        ("<table><tr><th>Plan<th>Fee<tr hidden><td>Old<td>5<tr><td>Pro<td>9", ["Plan|Fee", "Pro|9"]),
    ],
)
def test_inline_elements_keep_their_words_together_or_apart(page, expected):
    assert lines(page, ".html") == expected
