"""A sheet is read as its author sees it, however it was saved."""

import re
from datetime import date

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from critic_mcp.documents.formats.document import Place
from critic_mcp.quantities.figures import figures
from tests.documents.formats.reading import lines, place, read
from tests.samples import changed, open_sheet, saved, workbook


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
        ("Town;People\nKarsk;1.234.567\n", ["Town|People", "Karsk|1234567"]),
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


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (420_000, "#,##0,", "420"),
        (-1_250_000, "#,##0.0,,;(#,##0.0,,)", "-1.25"),
        (1_250_000, '$0.0,,"M"', "$1.25 million"),
        (1500, '0.0,"k"', "1.5 thousand"),
        (500, '[>=1000000]0.0,,"M";0', "500"),
        (1.2, '"$"0.0" bn"', "$1.2 bn"),
        (1200, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1200"),
        (1200, '"CHF "#,##0', "CHF 1200"),
        (12.5, '0.0 "kg"', "12.5 kg"),
        (2024, '0" days"', "2024 days"),
        (1.5, "[h]:mm", "36:00:00"),
        (0.5, "h:mm AM/PM", "12:00:00"),
        (45_323.25, "d mmm yyyy hh:mm", "2024-02-01 06:00:00"),
        (0.00002, "0.00E+00", "0.00002"),
        (True, "General", "true"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(value, number_format, expected):
    assert (
        lines(saved(workbook([["Site", "Value"], ["Karsk", value]], {"B2": number_format})))[1] == f"Karsk|{expected}"
    )


@pytest.mark.parametrize(
    ("formula", "is_a_total"),
    [
        *((total, True) for total in ("SUM(B2:B3)", "B2+B3", "SUBTOTAL(9,$B$2:$B$3)", "ROUND(AVERAGE(B2:B3),0)")),
        ("SUBTOTAL(109,Sites[Staff])", True),
        *((other, False) for other in ("B3*2", "B3+C4", "B3-B2", "SUM(C2:C3)", "SUM(Old!B2:B3)", "SUM(AB2:AB3)")),
    ],
)
def test_a_row_whose_formula_sums_up_its_column_is_marked(formula, is_a_total):
    book = saved(workbook([["Site", "Staff"], ["Karsk", 4], ["Odrin", 5], ["Both", f"={formula}"]]))
    assert lines(changed(book, ("</f><v ?(/>|></v>)", "</f><v>9</v>")))[-1] == "Both" + " ∑" * is_a_total + "|9"


def test_hidden_rows_and_columns_are_left_out_and_named():
    cells = [["Site", "Old", "Staff"], ["Karsk", 1, 4], ["Odrin", 2, 5], ["Ylmar", 3, 6]]
    book, old = workbook(cells), xlwt.Workbook()
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    sheet = old.add_sheet("Sheet1")
    for row, values in enumerate(cells):
        for column, value in enumerate(values):
            sheet.write(row, column, value)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    for data in (saved(book), saved(old)):
        assert lines(data, ".xls") == ["Site||Staff", "Karsk||4", "Ylmar||6"]
        assert [warning.partition(" went")[0] for warning in read(data, ".xls").warnings] == [
            *('the hidden row 3 of sheet "Sheet1"', 'the hidden column B of sheet "Sheet1"')
        ]


def test_a_raised_mark_does_not_run_into_its_figure():
    marked = CellRichText(
        "1,274", TextBlock(InlineFont(vertAlign="superscript"), "1"), TextBlock(InlineFont(strike=True), "9")
    )
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sheet1")
    sheet.write_rich_text(0, 0, ["74", ("1", xlwt.easyfont("escapement superscript"))])
    assert lines(saved(workbook([["Site", "Staff"], ["Karsk", marked], ["Odrin", "3.5"]])))[1] == "Karsk|1274¹"
    assert lines(saved(old), ".xls")[-1] == "74¹"


def test_an_open_spreadsheet_has_scales_totals_marks_and_hidden_rows():
    def row(label, cell, more=""):
        first = f"<table:table-cell><text:p>{label}</text:p></table:table-cell>"
        return f"<table:table-row {more}>{first}{cell}</table:table-row>"

    def number(value, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'

    styles = """<number:number-style style:name="n"><number:number number:display-factor="1000"/></number:number-style>
        <style:style style:name="k" style:data-style-name="n"/>
        <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>"""
    table = '<table:table-column/><table:table-column table:default-cell-style-name="k"/>'
    table += row("Site", "<table:table-cell><text:p>Visits (thousands)</text:p></table:table-cell>")
    table += row('Karsk<text:span text:style-name="up">1</text:span>', number(4000))
    table += row("Odrin", number(5000), 'table:visibility="filter"')
    data = open_sheet(table + row("", number(9000, 'table:formula="of:=SUM([.B2:.B3])"')), styles)
    assert lines(data)[1:] == ["Site|Visits (thousands)", "Karsk¹|4", "∑|9"]
    assert read(data).warnings[0].startswith("the hidden row 3")


@pytest.mark.parametrize(
    ("below", "expected"),
    [
        ("Sales in 2024,\nArea,Sales\nEU,3\n", ["## Sales in 2024", "Area|Sales", "EU|3"]),
        ("Sales in 2024,\nEU,3\nUS,4\n", ["## Sales in 2024", "Area|Sales", "EU|3", "US|4"]),
        ("Staff,\nOffice,People\nRiga,3\n", ["## Staff", "Office|People", "Riga|3"]),
        ("Area,Costs\nEU,3\n", ["Area|Costs", "EU|3"]),
        ("Area,Sales\nAsia,3\n", ["Asia|3"]),
        ("Sales in 2023,\nArea,Sales\nAsia,3\n", ["Asia|3"]),
        ("Abroad,\nAsia,2000\nPeru,4\n", ["Abroad|", "Asia|2000", "Peru|4"]),
        ("Abroad,\nAsia,?\nPeru,4\n", ["Abroad|", "Asia|?", "Peru|4"]),
        ("---,---\nAsia,3\n", ["Asia|3"]),
    ],
)
def test_stacked_tables_are_read_apart_and_sections_together(below, expected):
    found = lines(f"Sales in 2023,\nArea,Sales\nEU,1\nUS,2\n{below}", ".csv")
    assert found == ["## Sales in 2023", "Area|Sales", "EU|1", "US|2", *expected]


def test_a_two_digit_year_is_not_put_in_the_future_without_cause():
    def days(*years):
        document = read("Name,Day\n" + "".join(f"Ann,3/14/{year:02}\n" for year in years), ".csv")
        return re.findall(r"Ann \| (\S+)", document.text), document.warnings

    soon = date.today().year % 100 + 1
    assert days(49, 62) == (["1949-03-14", "1962-03-14"], [])
    assert days(21, soon) == (["2021-03-14", f"20{soon}-03-14"], [])
    found, [warning] = days(49, 1)
    assert found == ["3/14/49", "2001-03-14"] and "as 1949-03-14 or 2049-03-14" in warning


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("($1,200.50)", "-$1200.50"),
        ("$(1,200)", "-$1200"),
        ("(4.5%)", "-4.5%"),
        ("2,000-", "-2000"),
        ("1,200 crates", "1200 crates"),
        ("1,200*", r"1200\*"),
        ("１２．５", "12.5"),
        (".5", "0.5"),
        ("12E3", "12E3"),
        ("1,200 m2", "1,200 m2"),
        ("3/14/2021 0:00", "2021-03-14"),
        ("3/14/2021 9:30", "2021-03-14 9:30"),
        ("10-20", "10-20"),
    ],
)
def test_a_typed_value_is_made_plain(typed, plain):
    assert lines(f'Site,Value\nKarsk,"{typed}"\n', ".csv")[1] == f"Karsk|{plain}"


def test_a_strict_workbook_with_dates_from_1904_is_read():
    book = workbook([["Site", "Opened"], ["Karsk", date(2024, 2, 1)]])
    book.epoch = openpyxl.utils.datetime.MAC_EPOCH
    data = changed(saved(book), ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"))
    assert lines(data) == ["Site|Opened", "Karsk|2024-02-01"]


def test_a_last_row_without_values_is_a_row_and_a_note_is_not():
    assert lines("Site,Staff\nKarsk,4\nNorth Odrin,\nSource: payroll,\n", ".csv")[2:] == [
        "North Odrin|",
        "Source: payroll",
    ]


def test_a_total_marks_only_its_own_table():
    cells = [["Site", "Staff", None, "Plan", "Fee"], ["A", 4, None, "X", 1], ["B", 5, None, "Y", 2]]
    book = saved(workbook([*cells, [None, "=SUM(B2:B3)", None, "Z", 7]]))
    assert lines(changed(book, ("</f><v ?(/>|></v>)", "</f><v>9</v>")))[3::4] == ["∑|9", "Z|7"]


def test_a_word_in_place_of_a_figure_starts_no_new_table():
    found = lines("Site,Staff\nArden,1\nBrill,2\nCorran,\nDale,unknown\nElvet,4\n", ".csv")
    assert found == ["Site|Staff", "Arden|1", "Brill|2", "Corran|", "Dale|unknown", "Elvet|4"]


@pytest.mark.parametrize("text", ["☐,It has a lift.\n☒,It has a yard.\n", "It has a lift.,☐\nIt has a yard.,☒\n"])
def test_a_checklist_laid_out_as_a_table_keeps_each_box_with_its_statement(text):
    assert lines(text, ".csv") == ["☐ It has a lift.", "☒ It has a yard."]


def test_an_open_spreadsheet_repeats_and_merges_cells():
    def cell(text, more=""):
        return f"<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("Town") + cell("Pier") + cell("Berth"),
        cell("Karsk", 'table:number-rows-spanned="2"') + cell("East", 'table:number-columns-repeated="2"'),
        "<table:covered-table-cell/>" + cell("West") + '<table:table-cell office:value-type="error"/>',
    ]
    data = open_sheet("".join(f"<table:table-row>{row}</table:table-row>" for row in rows))
    assert lines(data)[1:] == ["Town|Pier|Berth", "Karsk|East|East", "Karsk|West|"]
    assert "Q1!C3" in read(data).warnings[0]
