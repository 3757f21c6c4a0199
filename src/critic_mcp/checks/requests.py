"""Work out what a judge asks for: arithmetic, or one SELECT over the tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, product, starmap
from typing import NamedTuple

from critic_mcp.checks.amounts import as_amount
from critic_mcp.checks.catalogue import MOST_QUOTED, Sourced, as_data, remarks
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.errors import InputError
from critic_mcp.quantities.calculator import calculate, format_number
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PERCENT, Unit, unit_name
from critic_mcp.quantities.periods import as_period
from critic_mcp.tables.model import Value
from critic_mcp.tables.sql import TOTALS, Selected, Use, run_select
from critic_mcp.tables.statement import CONSTANTS

Texts = Sequence[tuple[str, str]]
"""Each with its language."""
_LONGEST_RESULT = 3000
_FEW = 6


class Working(NamedTuple):
    text: str
    answer: str
    proven: str
    """The figures that may count as evidence. The text may also show some that the request only repeats."""
    cited: Sequence[Cited] = ()


def is_query(request: str) -> bool:
    """Whether a request has words, and so is not arithmetic."""
    return bool(re.search(r"[^\W\d]{2}", request))


def work_out(request: str, tables: Mapping[str, Sourced], known: Texts | None, claim: tuple[str, str]) -> Working:
    """The working of a request that uses only `known` figures; None allows any. A bad one raises `InputError`."""
    if not is_query(request):
        return _by_calculator(re.sub(r"([\d.]+) ?%", r"(\1 / 100)", request), known)
    result = run_select(request, {name: found.table for name, found in tables.items()}, _known_numbers(known or ()))
    answer, over = _result_text(result), " and ".join(map(_rows_used, result.uses)) or "no table"
    lines = [f"Calculated over {over}: {' '.join(request.split()).rstrip(';')}", f"Result: {answer}"]
    lines += chain(*map(_cautions, result.uses))
    if len(result.computed) < sum(map(len, result.rows)):
        lines.append("A figure that the query itself supplies proves nothing")
    proven = "; ".join(dict.fromkeys(_proven(result, request, claim))) if result.computed else ""
    sources = {found.table: found for found in tables.values()}
    cited = chain(*(sources[use.table].cite(_rows_to_quote(use, result), use.columns) for use in result.uses))
    return Working(". ".join(lines) + ".", answer, proven, list(cited))


def operands_are_known(expression: str, known: Texts) -> bool:
    """Whether an expression can be worked out, and uses only figures from these texts."""
    with suppress(InputError):
        return bool(_by_calculator(expression, known))
    return False


def _by_calculator(expression: str, known: Texts | None) -> Working:
    calculation = calculate(expression)
    if known is not None:
        _require_known(expression, set(map(float, calculation.operands)), _known_numbers(known))
    answer = format_number(calculation.value)
    text, number = "; ".join(calculation.steps) or answer, Decimal(answer)
    text += f" ({number:.2%})" if "/" in expression and abs(number) < 1 else ""
    proven = [text, *_spellings(number, ())]
    for passage in known or ():  # "Sales (£k) is 1380" gives the result its unit and scale.
        if units := [figure.unit for figure in figures(*passage) if figure.value in calculation.operands]:
            unit, scale, _ = read_header(*passage)
            proven += [*_spellings(number, units), *_spellings(number * scale, [*units, unit])]
    return Working(text, answer, "; ".join(dict.fromkeys(proven)))


def _require_known(expression: str, operands: set[float], known: set[float]) -> None:
    """A figure from a judge's memory must not become evidence. A usual constant may multiply or divide a known one."""
    factors = map("".join, re.findall(r"(?<=[*/^])\s*([\d.]+)|([\d.]+)\s*(?=\*)", expression))
    usual = {1, 100} | CONSTANTS & set(map(float, factors)) - {0}
    if unknown := operands - known - usual or (set() if operands & known else operands):
        listed = ", ".join(map(_as_text, sorted(unknown)))
        raise InputError(f"No passage gives {listed}, so {expression} proves nothing. Use the passages' figures.")


def _known_numbers(texts: Texts) -> set[float]:
    """The texts' numbers and years. A percentage such as 20% also gives 0.2, 1.2 and 0.8."""
    values: list[Decimal | int] = []
    for figure in map(as_amount, chain(*starmap(figures, texts))):
        rates = [figure.value / 100 + whole for whole in (0, 1, -1) if figure.unit == PERCENT]
        values += (figure.value, figure.upper, *rates, *(day.year for day in figure.days))
    return {abs(float(value)) for value in values}


def _spellings(number: Decimal, units: Iterable[Unit | None]) -> Iterator[str]:
    """Each way in which a claim may state a result: in one of these units, without its sign, or as a percentage."""
    yield from starmap("{:,.12f} {}".format, product((number, abs(number)), sorted({"", "%", *map(unit_name, units)})))
    yield f"{abs(number):.6%}" if abs(number) < 10 and number % 1 else ""


def proven_by(outcome: Outcome, claim: Claim) -> str | None:
    """The figures that a check's working establishes: its own, and those of the claim if they were found right."""
    stated = [f"{own.text}; {own.value:,.12f} {unit_name(own.unit)}" for own in figures(claim.text, claim.language)]
    return "; ".join((outcome.working, *stated)) if outcome.verdict == "verified" else None


def _proven(result: Selected, request: str, claim: tuple[str, str]) -> Iterator[str]:
    """The computed values in each way that a claim may state them, and what the rows used are about."""
    units = {column.unit for use in result.uses for column in use.columns}
    for value in result.computed:
        yield from _spellings(Decimal(str(value)), units) if isinstance(value, int | float) else [_as_text(value)]
    yield from chain(*map(_subject_matter, result.uses))
    # So are the claim's conditions, such as "over $500", by which the query picks its rows.
    compared, stated = set(map(Decimal, re.findall(r"[<>]=?\s*(-?\d+\.?\d*)", request))), figures(*claim)
    if len(stated) > 1:
        yield from (own.text for own in stated if own.bound not in ("exact", "about") and own.value in compared)


def _subject_matter(use: Use) -> Iterator[str]:
    """The title, the number of rows, and each column's header with its years or its few values in these rows."""
    yield from (use.table.title, f"{len(use.rows):,}")
    for column in use.columns:
        cells = list(dict.fromkeys(map(column.cells.__getitem__, use.rows)))
        is_dated = column.kind != "number" and any(column.shape)
        years = {as_period(cell, column.language).year for cell in cells if is_dated}
        yield from (column.header, *cells * (len(cells) <= _FEW), *map(str, sorted(years - {0})))


def _rows_used(use: Use) -> str:
    size = len(use.table.totals if use.name.endswith(TOTALS) else use.table.body)
    share = f"{len(use.rows):,} of the " * (len(use.rows) < size)
    return f"{share}{size:,} row{'s' * (size != 1)} of the table {use.name}"


def _cautions(use: Use) -> Iterator[str]:
    for column in (column for column in use.columns if column.kind == "number"):
        if missing := list(map(column.values.__getitem__, use.rows)).count(None):
            yield f"{column.name} has no value in {missing:,} of these rows"
        if column.unit is None:
            yield f"The values of {column.name} differ in unit"
    yield from () if use.name.endswith(TOTALS) else remarks(use.table, use.name)


def _rows_to_quote(use: Use, result: Selected) -> list[int]:
    """Of many rows, those that the result names by a label, if it names so few."""
    labels = {value for value in chain(*result.rows) if isinstance(value, str)}
    named = sorted({row for column in use.columns for row in use.rows if column.values[row] in labels})
    return named if 0 < len(named) <= MOST_QUOTED < len(use.rows) else use.rows


def _as_text(value: Value) -> str:
    if value is None or isinstance(value, str):
        return as_data(value or "no value")
    return f"{Decimal(f'{value:.{10 if abs(value) < 1e6 else 15}g}'):{',' * (abs(value) >= 10_000)}f}"


def _result_text(result: Selected) -> str:
    if len(result.rows) == 1 == len(result.header):
        return _as_text(result.rows[0][0])
    text = "; ".join(", ".join(map("{} = {}".format, result.header, map(_as_text, row))) for row in result.rows)
    is_cut = result.is_cut or len(text) > _LONGEST_RESULT
    return f"{text[:_LONGEST_RESULT].rpartition('; ')[0]}; and more rows, left out" if is_cut else text or "no rows"
