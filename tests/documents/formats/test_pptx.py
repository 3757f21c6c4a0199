"""A deck is read as its slides show it."""

from datetime import date

import pptx
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from critic_mcp.documents.formats.document import Place
from tests.documents.formats.reading import lines, place, read
from tests.samples import changed, saved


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


def slide_with(*boxes):
    """A deck of one slide, with a text box for each (left, top, width, text), measured in half inches."""
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for left, top, width, text in boxes:
        slide.shapes.add_textbox(*(457_200 * size for size in (left, top, width, 1))).text = text
    return deck


def charted(categories, number_format=None):
    deck, chart = slide_with(), CategoryChartData()
    chart.categories = categories
    chart.categories.number_format = number_format
    chart.add_series("Staff", [4, 5])
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9999, 9999, chart)
    return saved(deck)


def test_the_points_of_a_column_stand_under_its_heading():
    columns = [(1, 3, 8, "Lite"), (10, 3, 8, "Pro"), (1, 4, 8, "Costs $12\nEmail"), (10, 4, 8, "Costs $45")]
    deck = slide_with((1, 1, 17, "We sell two plans."), *columns, (1, 9, 17, "Tax is extra."))
    expected = ["- Lite", "  - Costs $12", "  - Email", "- Pro", "  - Costs $45"]
    assert lines(saved(deck)) == ["We sell two plans.", *expected, "Tax is extra."]
    compared = pptx.Presentation()
    slide = compared.slides.add_slide(compared.slide_layouts[4])
    for index, text in enumerate(("Lite", "Costs $12\nEmail", "Pro", "Costs $45"), 1):
        slide.placeholders[index].text = text
    assert lines(saved(compared)) == expected


def test_a_label_stays_with_the_text_beside_it():
    deck = slide_with((1, 1, 2, "2019"), (1, 3, 2, "2021"), (4, 1, 12, "It opened."), (4, 3, 12, "It grew."))
    shapes = deck.slides[0].shapes
    assert lines(saved(deck)) == ["2019", "It opened.", "2021", "It grew."]
    shapes.add_group_shape(list(shapes))
    assert lines(saved(deck)) == ["2019", "It opened.", "2021", "It grew."]


def test_numbers_symbols_and_marks_are_read_as_shown_in_a_strict_deck():
    runs = '<a:r><a:rPr><a:latin typeface="Symbol"/></a:rPr><a:t>m</a:t></a:r><a:r><a:t>g for $40</a:t></a:r>'
    runs += '<a:r><a:rPr baseline="30%"/><a:t>2</a:t></a:r><a:r><a:rPr strike="sngStrike"/><a:t>No</a:t></a:r>'
    data = changed(
        saved(slide_with((1, 1, 9, "Take 5 \nRest"))),
        ("(Take 5 </a:t></a:r>)", rf"\1{runs}"),
        (
            "<a:p><a:r><a:t>(Take|Rest)",
            r'<a:p><a:pPr><a:buAutoNum type="alphaLcParenBoth" startAt="2"/></a:pPr><a:r><a:t>\1',
        ),
        ("<a:r><a:t>Rest", '<a:r><a:rPr><a:sym typeface="Wingdings"/></a:rPr><a:t>\uf0a8 Rest'),
        ("schemas.openxmlformats.org/(presentationml|drawingml|officeDocument)/2006", r"purl.oclc.org/ooxml/\1"),
    )
    assert lines(data) == ["- (b) Take 5 µg for $40²", "- (c) ☐ Rest"]


def test_a_table_on_a_slide_keeps_its_merged_cells():
    deck = slide_with()
    table = deck.slides[0].shapes.add_table(3, 2, 0, 0, 9999, 9999).table
    for cell, text in zip(table.iter_cells(), ("Town", "Pier", "Karsk", "East", "", "West"), strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert lines(saved(deck)) == ["Town|Pier", "Karsk|East", "Karsk|West"]


def test_a_charts_categories_are_dates_only_where_they_are_shown_as_dates():
    days = charted([date(2024, 1, 1), date(2024, 2, 1)])
    assert lines(charted([2023, 2024], '"FY"0'))[1:] == ["FY2023|4", "FY2024|5"]
    assert lines(days)[1:] == ["2024-01-01|4", "2024-02-01|5"]
    from_1904 = changed(days, ('date1904 val="0"', 'date1904 val="1"'), ("45292", str(45292 - 1462)))
    assert lines(from_1904)[1] == "2024-01-01|4"
    assert lines(changed(days, (r"45292\.0", "")))[1:] == ["|4", "2024-02-01|5"]


def test_a_chart_without_categories_is_named_as_unread():
    deck, chart = slide_with((1, 1, 9, "Staff rose.")), XyChartData()
    chart.add_series("Staff").add_data_point(1, 2)
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 0, 9999, 9999, chart)
    assert "on slide 1 went unread" in read(saved(deck)).warnings[0]


def test_each_card_of_a_grid_keeps_its_own_points():
    cards = [(1, 1, "Lite", 12), (10, 1, "Pro", 45), (1, 6, "Team", 90), (10, 6, "Site", 200)]
    heads = [(left, top, 8, name) for left, top, name, _ in cards]
    deck = slide_with(*heads, *((left, top + 1, 8, f"Costs ${fee}\nEmail") for left, top, _, fee in cards))
    assert [line for line in lines(saved(deck)) if "Email" not in line] == [
        *("- Lite", "  - Costs $12", "- Team", "  - Costs $90", "- Pro", "  - Costs $45", "- Site", "  - Costs $200")
    ]


def test_a_bold_first_line_heads_the_column_that_is_one_box():
    deck = slide_with((1, 1, 8, "Lite\nCosts $12"), (10, 1, 8, "Pro\nCosts $45"))
    assert lines(saved(deck)) == ["Lite", "Costs $12", "Pro", "Costs $45"]
    for shape in deck.slides[0].shapes:
        shape.text_frame.paragraphs[0].runs[0].font.bold = True
    assert lines(saved(deck)) == ["- Lite", "  - Costs $12", "- Pro", "  - Costs $45"]


def test_labels_and_figures_of_one_width_are_read_across():
    deck = slide_with((1, 1, 8, "Founded"), (10, 1, 8, "1998"), (1, 3, 8, "Staff"), (10, 3, 8, "40"))
    assert lines(saved(deck)) == ["Founded", "1998", "Staff", "40"]
