"""Every table, whatever its form, is read as typed columns with its total rows kept apart."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.quantities.notation import unit_name
from critic_mcp.tables.query import aggregate
from critic_mcp.tables.reading import tables_in


def read(*lines, above=""):
    header, *body = (f"| {line.replace(';', ' | ')} |" for line in lines)
    [table] = tables_in("\n".join([above, "", header, "|---" * (lines[0].count(";") + 1) + "|", *body]), "", "en")
    return table


def test_columns_have_a_name_a_kind_a_unit_and_values_at_full_size():
    table = read(
        "Hut;Year;Opened;Takings (£000);Length (km);Share;Zip code",
        "Ida;2030;3 May 2019;1,200.5;4;12%;00123",
        "Jon;2031;2020-01-09;(40);N/A;7.5%;90210",
    )
    assert [(c.name, c.kind, unit_name(c.unit), c.values) for c in table.columns] == [
        ("Hut", "text", "", ["Ida", "Jon"]),
        ("Year", "year", "", ["2030", "2031"]),
        ("Opened", "date", "", ["2019-05-03", "2020-01-09"]),
        ("Takings", "number", "GBP", [1_200_500, -40_000]),
        ("Length", "number", "km", [4, None]),
        ("Share", "number", "%", [12, 7.5]),
        ("Zip_code", "text", "", ["00123", "90210"]),
    ]


@pytest.mark.parametrize(("corner", "above"), [("€ millions", ""), ("Item", "Figures in millions of euros (audited)")])
def test_a_scale_for_the_whole_table_spares_rates_head_counts_and_cells_with_their_own(corner, above):
    table = read(f"{corner};2031", "Turnover;46¹", "Debt;2 billion", "Margin;8%", "Employees;310", above=above)
    assert table.columns[1].values == [46e6, 2e9, 8, 310]


@pytest.mark.parametrize("exception", ["unless shown in full", "unless otherwise stated"])
def test_a_scale_spares_a_cell_that_its_note_says_is_written_in_full(exception):
    table = read("Job;Grant", "Spire;£380,000", "Bell;9", "Roof;120", above=f"Amounts in thousands {exception}")
    assert table.columns[1].values == [380_000, 9000, 120_000]


def test_a_decimal_comma_in_one_cell_decides_the_others():
    assert read("Werk;Menge", "Aue;1.400", "Lahn;250,5").columns[1].values == [1400, 250.5]


@pytest.mark.parametrize(
    "text",
    [
        "hut,beds\nIda,12\nJon,30\n",
        "Huts, by size\n\nhut;beds\r\nIda;12\r\nJon;30",
        'hut\tbeds\n"Ida"\t12\nJon\t30',
        '{"huts": [{"hut": "Ida", "beds": 12}, {"hut": "Jon", "beds": 30}]}',
    ],
)
def test_pasted_csv_and_records_are_tables_whose_cells_keep_their_place(text):
    [table] = tables_in(text, "", "en")
    assert table.columns[1].values == [12, 30]
    assert "30" in text[slice(*table.span_of(1, 1))] and "12" not in text[slice(*table.span_of(1, 1))]


def test_prose_with_commas_is_no_table():
    assert tables_in("Ida came, and left.\nJon came, and stayed.\nBo came, too.", "", "en") == []


@pytest.mark.parametrize(
    ("rows", "totals", "doubtful", "adds_up"),
    [
        ("Aue;40|Lahn;9|Total;49", {2}, set(), True),
        ("All depots;90|Aue;40|Lahn;20|Ems;30", {0}, set(), True),
        ("Aue;40|Lahn;9|;49", {2}, set(), True),
        ("Aue;40|Lahn;9|Both ∑;49", {2}, set(), True),
        ("England;5,641|Britain;6,502|Scotland;548|Wales;313", {1}, set(), True),
        ("Coast;70|Aue;40|Ems;30|Hills;25|Lahn;20|Ruhr;5", {0, 3}, set(), True),
        ("World;900|Aue;40|Lahn;9", {0}, set(), False),
        ("Aue;40|Lahn;20|Average;30", {2}, set(), True),
        ("All Souls;82|Aue;61|Lahn;45", set(), {0}, True),
        ("load;41|total;95|save;22", set(), {1}, True),
        ("Firm;95|Aue;50|Lahn;45", set(), {0}, True),
        ("Aue;50|Lahn;30|Ems;20", set(), set(), True),
        ("Europe;74|Asia;470|Africa;140", set(), set(), True),
    ],
)
def test_total_rows_are_found_by_formula_label_and_numbers(rows, totals, doubtful, adds_up):
    table = read("Name;Count", *rows.split("|"))
    assert (table.totals, table.doubtful, table.adds_up) == (totals, doubtful, adds_up)


def test_a_total_is_found_in_each_year_of_a_long_table():
    rows = [f"{name};{year};{n + year}" for year in (2030, 2031) for name, n in (("Aue", 7), ("Ems", 11), ("Lahn", 3))]
    assert read("Depot;Year;Count", *rows, "Union;2030;6111", "Union;2031;6114").totals == {6, 7}


ODD = [
    "",
    "Total",
    "all",
    "∑",
    "N/A",
    "2031",
    "2031-02",
    "Q1",
    "May",
    "0",
    "-3",
    "(4)",
    "1e99",
    "1,5",
    "7%",
    "$2m",
    ".5",
]
ODD += ["9" * 30, "1.2.3", "`", "rowid", "Year", "ID", "(km)", "thousands", '"', "½", "٣", "²", "2031-13-45", "x'y"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.sampled_from(ODD), min_size=3, max_size=3), min_size=2, max_size=8))
def test_any_cells_give_a_table_that_can_be_queried(rows):
    table = read(*map(";".join, rows))
    for column in table.columns:
        assert aggregate(table, "count", column, [])[1] == (table.body or sorted(table.totals))
