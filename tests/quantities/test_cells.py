"""Reading a table's cells and headers."""

from datetime import date
from decimal import Decimal

import pytest

from critic_mcp.quantities.cells import decimal_marks, read_cell, read_header
from critic_mcp.quantities.dates import date_readings
from critic_mcp.quantities.notation import unit_of


@pytest.mark.parametrize(
    ("text", "mark", "value", "unit"),
    [
        ("1.234,5", None, "1234.5", ""),
        ("1,200", None, "1200", ""),
        ("1,200", ",", "1.2", ""),
        ("($3.2m)", None, "-3200000", "$"),
        ("$(1,200)", None, "-1200", "$"),
        ("2,000-", None, "-2000", ""),
        ("(12.5)%", None, "-12.5", "%"),
        ("12.5¹", None, "12.5", ""),
        ("4.5 kg*", None, "4.5", "kg"),
        ("12 m²", None, "12", "m²"),
        ("20 µm", None, "20", "µm"),
        ("2E+03", None, "2000", ""),
        ("1,2E+03", ",", "1200", ""),
        ("12.5¹˒²", None, "12.5", ""),
        ("1998", None, "1998", ""),
    ],
)
def test_a_cell_that_is_an_amount(text, mark, value, unit):
    found = read_cell(text, mark)
    assert (found.value, found.unit) == (Decimal(value), unit_of(unit, "en"))


@pytest.mark.parametrize("text", ["", "7-Eleven", "1.2.3", "5 seats", "1990s", "3rd", "10⁶", "500+"])
def test_a_cell_that_is_no_amount(text):
    assert read_cell(text) is None


@pytest.mark.parametrize(
    ("text", "marks"),
    [("1,5", ","), ("1.234.567", ","), ("1,234.5", "."), ("0.123", "."), ("$1,234", "."), ("1.234", ""), ("1.2.3", "")],
)
def test_which_decimal_mark_a_cell_proves(text, marks):
    assert decimal_marks([text]) == set(marks)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("03/04/2021", {"day": date(2021, 4, 3), "month": date(2021, 3, 4)}),
        ("3/14/21", {"month": date(2021, 3, 14)}),
        ("01.02.24", {"day": date(2024, 2, 1)}),
        ("2-Nov-72", {"day": date(1972, 11, 2)}),
        ("2024-02-01 10:00", {"year": date(2024, 2, 1)}),
        ("1.2.24", {}),
    ],
)
def test_a_date_has_each_reading_that_is_possible(text, readings):
    assert date_readings(text) == readings


@pytest.mark.parametrize(
    ("header", "unit", "scale"),
    [
        ("Revenue ($m)", "$", 10**6),
        ("in thousands of euros", "€", 1000),
        ("mass_g", "g", 1),
        ("Pore size (µm)", "µm", 1),
        ("Share, %", "%", 1),
        ("Cases per million", "", 1),
        ("Price per kg", "", 1),
        ("Fiscal year", "", 1),
    ],
)
def test_a_header_gives_a_unit_and_a_scale(header, unit, scale):
    assert read_header(header)[:2] == (unit_of(unit, "en"), scale)
