"""Work out what a language model asks for, such as `sum(Sales; Region = North) / sum(Sales) * 100`."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from critic_mcp.checks.model import Cited
from critic_mcp.checks.tables.cells import BLANK, read_cell
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.checks.tables.selection import combine
from critic_mcp.checks.wording import words_of
from critic_mcp.errors import InputError
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.calculator import MAX_LENGTH, calculate, show
from critic_mcp.quantities.figures import figures
from critic_mcp.tables.periods import as_period

CALL = re.compile(r"\b(sum|average|avg|mean|median|min|max|count)\(((?:[^()]|\([^()]*\))*)\)", re.I)
_CONSTANTS = {Fraction(number) for number in (1, 2, 7, 12, 24, 52, 60, 100, 365, 1000)}
_HOW = {"avg": "average", "mean": "average", "min": "least", "max": "most"}
_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.+)")
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True)
class Answer:
    value: Fraction
    steps: list[str]
    cited: list[Cited]


def work_out(request: str, grids: Sequence[Grid]) -> Answer:
    """Raises `InputError`, with a message that says how to ask instead."""
    if len(request) > MAX_LENGTH:
        raise InputError(f"The request is over {MAX_LENGTH} characters long. Split it into smaller steps.")
    steps: list[str] = []
    cited: list[Cited] = []

    def over_rows(call: re.Match[str]) -> str:
        answer = _over_rows(call, grids)
        steps.extend(answer.steps)
        cited.extend(answer.cited)
        return f"({show(answer.value)})"

    calculation = calculate(CALL.sub(over_rows, request))
    return Answer(calculation.value, [*steps, *calculation.steps], cited)


def _over_rows(call: re.Match[str], grids: Sequence[Grid]) -> Answer:
    parts = [part.strip() for part in call[2].split(";") if part.strip(" *")]
    conditions = [match for part in parts if (match := _CONDITION.fullmatch(part))]
    measured = [part for part in parts if not _CONDITION.fullmatch(part)]
    how = _HOW.get(call[1].lower(), call[1].lower())
    if len(measured) > 1 or not (measured or how == "count"):
        raise InputError(f"Name one column in {call[1]}(), then any conditions: sum(Sales; Region = North).")
    wanted = [*measured, *(condition[1] for condition in conditions)]
    answers = []
    for grid in grids:
        columns = [_column(grid, name) for name in wanted]
        if None not in columns and not grid.continues:
            found = [column for column in columns if column is not None]
            answers.append(
                _in_grid(
                    call[0],
                    grid,
                    how,
                    found[: len(measured)],
                    list(zip(found[len(measured) :], conditions, strict=True)),
                )
            )
    if not answers:
        raise InputError(f"No whole table has the columns of {call[0]}. Write each header as the table does.")
    if len({answer.value for answer in answers}) > 1:
        raise InputError(f"Several tables fit {call[0]}, and they differ. Add a column that only one of them has.")
    return answers[0]


def _keys(text: str) -> list[str]:
    return [word.key for word in words_of(text)]


def _column(grid: Grid, name: str) -> int | None:
    found = [column for column, label in enumerate(grid.header) if _keys(label.text) == _keys(name)]
    found = found or [column for column, label in enumerate(grid.header) if list(label.name) == _keys(name)]
    return found[0] if len(found) == 1 else None


def _in_grid(
    call: str, grid: Grid, how: str, measured: list[int], conditions: list[tuple[int, re.Match[str]]]
) -> Answer:
    rows = grid.body
    for column, condition in conditions:
        passes = _test(grid, column, condition[2], condition[3].strip("\"'"))
        rows = [row for row in rows if passes(row)]
    column = measured[0] if measured else 0
    places = [(row, column) for row in rows if not (measured and BLANK.fullmatch(grid.rows[row][column]))]
    asked = call.replace(";", ",")
    if not places:
        raise InputError(f"No row meets the conditions of {call}. Write each value as the table does.")
    if how == "count":
        return Answer(Fraction(len(places)), [f"{asked} = {len(places)}"], grid.cite(places))
    worked = combine(grid, places, how)
    if not worked:
        raise InputError(f"The cells of {call} are not all numbers in one unit.")
    value = Fraction(worked.amount.value)
    working = worked.working or f"{say(grid.language, 'exact_rows', count=1)} = {show(value)}"
    return Answer(value, [f"{asked}: {working}"], grid.cite(worked.places))


def _test(grid: Grid, column: int, sign: str, value: str) -> Callable[[int], bool]:
    test, kind = _TESTS[sign], grid.kinds[column]
    if kind in ("time", "other") and (period := as_period(value, grid.language)):
        known = {cell: as_period(cell, grid.language) for cell in {row[column] for row in grid.rows}}
        return lambda row: bool((own := known[grid.rows[row][column]]) and test(own.cut_to(period), period))
    if (number := read_cell(value, ".", grid.language)) and kind != "label":
        limit: Decimal = number.value
        return lambda row: bool((own := grid.numbers(column)[row]) and test(own.value, limit))
    if sign not in ("=", "==", "!="):
        raise InputError(f"The column {grid.header[column].text} cannot be compared with {sign} {value}. Use = or !=.")
    return lambda row: test(grid.rows[row][column].casefold(), value.casefold())


def operands_are_known(request: str, texts: list[tuple[str, str]]) -> bool:
    """A model must not pass a figure from its memory, or from the claim, through the calculator as evidence."""
    try:
        operands = set(calculate(CALL.sub("1", request)).operands)
    except InputError:
        return False
    found = {
        Fraction(value)
        for text, language in texts
        for figure in figures(text, language)
        for value in (figure.value, figure.upper, *(Decimal(day.year) for day in figure.days))
    }
    return bool(operands & found or CALL.search(request)) and operands <= found | _CONSTANTS
