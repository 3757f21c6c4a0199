"""A PDF gives the sentences and tables that its pages show."""

import pytest

from critic_mcp.documents.formats.document import Place
from tests.documents.formats.reading import lines, place, read
from tests.samples import PICTURE, at, box, pdf, rows, rule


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


@pytest.mark.parametrize(
    ("first", "rest", "word"),
    [("thirty", "six", "thirty-six"), ("six", "teen", "sixteen"), ("salt", "marsh", "salt-marsh")],
)
def test_a_hyphen_at_the_end_of_a_line_stays_in_a_number_and_between_known_words(first, rest, word):
    data = pdf(rows(120, f"By the marsh, salt feeds {first}-", f"{rest} sheep."))
    assert lines(data) == [f"By the marsh, salt feeds {word} sheep."]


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


def test_text_drawn_twice_counts_once_and_double_letters_stay():
    bold = [at(72, 100, "All 1100 balloons"), at(72.4, 100.3, "All 1100 balloons")]
    letters = ["BT /F1 12 Tf 72 660 Td [(f)253(f)25(e)531(e)25(e)531(e)] TJ ET"]
    assert lines(pdf([*bold, at(72, 160, "Rest.")], letters)) == ["All 1100 balloons", "Rest.", "fee"]


@pytest.mark.parametrize(
    ("drawing", "is_seen"),
    [
        (["1 g", at(72, 200, "It is free.")], False),
        (["3 Tr", at(72, 200, "It is free.")], False),
        ([box(60, 185, 200, 20, "0 0 0.5 rg"), "0 0 0.5 rg", at(72, 200, "It is free.")], False),
        ([at(72, 200, "It is free."), box(60, 185, 200, 20)], False),
        ([at(72, 200, "It is free."), box(60, 185, 200, 20, "0 g")], False),
        ([at(700, 200, "It is free.")], False),
        ([box(60, 185, 200, 20, "0 0 0.5 rg"), "1 g", at(72, 200, "It is free.")], True),
        ([at(72, 200, "It is free."), box(60, 185, 200, 20, "/Faint gs 1 1 0 rg")], True),
        (["0.8 g", at(72, 200, "It is free.", 6)], True),
        ([*(rule(x, 185, x, 205) for x in range(72, 130, 3)), "3 Tr", at(72, 200, "It is free.")], True),
    ],
)
def test_only_text_that_can_be_seen_is_read(drawing, is_seen):
    assert (
        lines(pdf([at(72, 100, "It holds 2 litres."), *drawing])) == ["It holds 2 litres."] + ["It is free."] * is_seen
    )


def test_a_figure_typed_over_another_takes_its_place():
    page = [at(72, 100, "The fee is"), at(130, 100, "900"), at(156, 100, "euros."), at(72, 140, "Pay in May.")]
    assert lines(pdf([*page, box(128, 88, 25, 16), at(131, 101, "750")])) == ["The fee is 750 euros.", "Pay in May."]


def test_symbols_and_the_boxes_of_a_form_are_read():
    dose = [at(72, 60, "Take 50"), "BT /F2 12 Tf 120 732 Td (m) Tj ET", at(127, 60, "g.")]
    statements = [at(90, down, f"It has a {thing}.") for down, thing in ((100, "lift"), (120, "yard"), (140, "loft"))]
    printed = [box(72, 90, 10, 10, paint="S"), box(72, 110, 10, 10, paint="S"), rule(72, 110, 82, 120)]
    fields = "/Annots[<</Subtype/Widget/FT/Btn/AS/Off/Rect[72 652 82 662]>><</FT/Tx/T(Town)/V(Riga)/Rect[0 0 9 9]>>]"
    assert lines(pdf(dose + printed + statements, more=fields)) == [
        *("Take 50 µg.", "☐ It has a lift.", "☒ It has a yard.", "☐ It has a loft.", "Town: Riga")
    ]


@pytest.mark.parametrize("size", [12, 18])
def test_a_sentence_in_a_narrow_column_stays_whole_under_a_wide_line(size):
    wide = at(72, 60, "News and notices from the harbour, the market and the town.", size)
    column = ["The board has chosen Lindqvist", "Marine Works, which will dig the", "channel before the winter."]
    assert lines(pdf([wide, *rows(120, *column)]))[1:] == [" ".join(column)]


def test_a_footnote_does_not_cut_the_sentence_that_runs_over_it():
    first = [at(72, 100, "The ferry that left the north quay was sold to a"), at(72, 700, "1 Built in 1950.", 8)]
    assert lines(pdf(first, [at(72, 100, "firm in Riga.")])) == [
        *("The ferry that left the north quay was sold to a firm in Riga.", "1 Built in 1950.")
    ]


FIRST_PAGE = rows(100, "Site|Vans|Trips", "Arden|3|100", "Brill|4|110")


@pytest.mark.parametrize(
    ("below", "next_page", "kept"),
    [
        ([at(72, 200, "(continued overleaf)")], rows(100, "Corran|5|120", "Dale|6|130"), []),
        ([], [at(72, 60, "Table 2 (cont.)"), *rows(100, "Site|Vans|Trips", "Corran|5|120", "Dale|6|130")], []),
        (
            [at(72, 200, "Source: the depot.")],
            rows(100, "Site|Vans|Trips", "Corran|5|120", "Dale|6|130"),
            ["Source: the depot."],
        ),
        (rows(154, "Carried forward|7|210"), rows(100, "Brought forward|7|210", "Corran|5|120", "Dale|6|130"), []),
        (rows(154, "Corran|5|120"), rows(100, "Dale|6|130"), []),
    ],
)
def test_a_table_that_runs_over_pages_is_one_table(below, next_page, kept):
    expected = ["Site|Vans|Trips", "Arden|3|100", "Brill|4|110", "Corran|5|120", "Dale|6|130"]
    assert lines(pdf(FIRST_PAGE + below, next_page)) == expected + kept


def test_a_table_with_its_own_title_on_the_next_page_stays_apart():
    second = [at(72, 60, "Trips in 2024"), *rows(100, "Site|Vans|Trips", "Arden|5|120")]
    assert lines(pdf(FIRST_PAGE, second))[3:] == ["Trips in 2024", "Site|Vans|Trips", "Arden|5|120"]


def test_wrapped_cells_grouped_columns_and_leaders_are_read():
    lefts = (72, 220, 280, 340, 400)
    table = rows(100, "|2024||2025", "Area|H1|H2|H1|H2", "Sales of", "spare parts.......|1|5|3|4", lefts=lefts)
    assert lines(pdf(table)) == ["Area|2024 H1|2024 H2|2025 H1|2025 H2", "Sales of spare parts|1|5|3|4"]


@pytest.mark.parametrize(
    ("more", "turn"),
    [
        ("/CropBox[60 500 400 760]", ""),
        ("/MediaBox[-100 300 500 792]", ""),
        ("/MediaBox[-100 300 500 792]/CropBox[60 500 400 760]", ""),
        ("/Rotate 90", "0 1 -1 0 792 0 cm"),
        ("/Rotate 90/CropBox[40 50 400 400]", "0 1 -1 0 792 0 cm"),
        ("/Rotate 180/CropBox[300 20 600 400]", "-1 0 0 -1 612 792 cm"),
        ("/Rotate 270/CropBox[300 400 600 780]", "0 -1 1 0 -180 792 cm"),
    ],
)
def test_a_cropped_or_turned_page_loses_no_words(more, turn):
    page = [turn, at(72, 100, "It holds 2 litres."), "1 g", at(72, 200, "It is free.")]
    assert lines(pdf(page, more=more)) == ["It holds 2 litres."]


def test_a_ruled_cell_that_spans_rows_or_columns_holds_for_each():
    across = [rule(66, 86, 460, 86), rule(66, 104, 460, 104), rule(214, 122, 460, 122), rule(66, 140, 460, 140)]
    down = [rule(x, 86, x, 140) for x in (66, 214, 460)] + [rule(330, 86, 330, 122)]
    table = rows(100, "Town|Pier|Berth", "Karsk|East|Deep", "|West", lefts=(72, 220, 340))
    assert lines(pdf(across + down + table)) == ["Town|Pier|Berth", "Karsk|East|Deep", "Karsk|West|West"]
