"""Work out what a judge asks for: arithmetic, or one SELECT over the tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, product
from typing import NamedTuple

from critic_mcp.checks.amounts import as_amount
from critic_mcp.checks.catalogue import Sourced, as_data, remarks
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.errors import InputError
from critic_mcp.quantities.calculator import calculate, format_number
from critic_mcp.quantities.cells import Measure, read_header
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PERCENT, Unit
from critic_mcp.tables.model import Column, Value, unit_name
from critic_mcp.tables.sql import TOTALS, Selected, Use, run_select
from critic_mcp.tables.statement import CONSTANTS

Texts = Sequence[tuple[str, str]]
"""Each with its language."""
_LONGEST_RESULT = 3000
_FEW = 6


class Working(NamedTuple):
    text: str
    answer: str = ""
    cited: Sequence[Cited] = ()
    proven: str | None = None
    """The figures that may count as evidence, if not all those in `text`."""


def is_query(request: str) -> bool:
    """Whether a request has words, and so is not arithmetic."""
    return bool(re.search(r"[^\W\d]{2}", request))


def operands_are_known(expression: str, known: Texts) -> bool:
    """Whether arithmetic uses only figures from these texts. One from a judge's memory must not become evidence."""
    try:
        return not _unknown_operands(expression, known)
    except InputError:
        return False


def _unknown_operands(expression: str, known: Texts) -> set[float]:
    """Those that no text gives. A usual constant may multiply or divide; if there is nothing else, all are unknown."""
    operands, found = {float(operand) for operand in calculate(expression).operands}, _figures_in(known)
    factors = re.findall(r"(?<=[*/^])\s*([\d.]+)|([\d.]+)\s*(?=\*)", expression)
    usual = {1, 100} | CONSTANTS & {float("".join(digits)) for digits in factors} - {0}
    return operands - found - usual or (set() if operands & found else operands)


def work_out(request: str, tables: Mapping[str, Sourced], known: Texts | None, claim: tuple[str, str]) -> Working:
    """Raises `InputError`, with a message that says how to ask instead."""
    if not is_query(request):
        return _arithmetic(re.sub(r"([\d.]+) ?%", r"(\1 / 100)", request), known)
    result = run_select(request, {name: found.table for name, found in tables.items()}, _figures_in(known or ()))
    sources = {found.table: found for found in tables.values()}
    cited = [
        cite for use in result.uses for cite in sources[use.table].cite(use.rows, use.columns, _named(use, result))
    ]
    answer = _result_text(result)
    over = " and ".join(map(_described, result.uses)) or "no table"
    lines = [f"Calculated over {over}: {' '.join(request.split()).rstrip(';')}", f"Result: {answer}"]
    lines += [remark for use in result.uses for remark in _cautions(use)]
    if len(result.computed) < sum(map(len, result.rows)):
        lines.append("A figure that the query itself supplies proves nothing")
    proven = "; ".join(dict.fromkeys([*_proven(result), *_limits(request, claim)])) if result.computed else ""
    return Working(". ".join(lines) + ".", answer, cited, proven)


def _arithmetic(expression: str, known: Texts | None) -> Working:
    calculation = calculate(expression)
    if unknown := _unknown_operands(expression, known) if known is not None else ():
        listed = ", ".join(map(_cell_text, sorted(unknown)))
        raise InputError(f"No passage gives {listed}, so {expression} proves nothing. Use the passages' figures.")
    answer = format_number(calculation.value)
    text = "; ".join(calculation.steps) or answer
    text += f" ({Decimal(answer):.2%})" if "/" in expression and abs(calculation.value) < 1 else ""
    used = [(figure, own) for own in known or () for figure in figures(*own) if figure.value in calculation.operands]
    forms = (form for figure, own in used for form in _scaled_forms(Decimal(answer), figure.unit, read_header(*own)))
    return Working(text, answer, proven="; ".join(dict.fromkeys((text, *_forms(Decimal(answer), ()), *forms))))


def _scaled_forms(number: Decimal, unit: Unit, header: Measure) -> list[str]:
    """In an operand's unit, and in the unit and scale that its passage gives, as "Sales (£k) is 1380" does."""
    return [*_forms(number, [unit]), *_forms(number * header.scale, [unit, header.unit])]


def _forms(number: Decimal, units: Iterable[Unit | None]) -> Iterator[str]:
    """Each way in which a claim may state a result: in one of these units, without its sign, or as a percentage."""
    names = sorted({"", "%", *map(unit_name, units)})
    yield from (f"{size:,.12f} {name}" for size, name in product((number, abs(number)), names))
    yield f"{abs(number):.6%}" if abs(number) < 10 and not float(number).is_integer() else ""


def proven_by(outcome: Outcome, claim: Claim) -> str | None:
    """The figures that a check's working establishes: its own, and those of the claim if they were found right."""
    stated = figures(claim.text, claim.language) if outcome.verdict == "verified" else ()
    in_english = (f"{figure.value:,.12f} {unit_name(figure.unit)}" for figure in stated)
    return "; ".join((outcome.working, *(figure.text for figure in stated), *in_english)) if stated else None


def _figures_in(texts: Texts) -> set[float]:
    """The texts' numbers and years. A percentage such as 20% also gives 0.2, 1.2 and 0.8."""
    found = [as_amount(figure, language) or figure for text, language in texts for figure in figures(text, language)]
    values = [value for f in found for value in (f.value, f.upper, *(Decimal(day.year) for day in f.days))]
    rates = [figure.value / 100 for figure in found if figure.unit == PERCENT]
    return {abs(float(value)) for value in chain(values, *((rate, 1 + rate, 1 - rate) for rate in rates))}


def _described(use: Use) -> str:
    size = len(use.table.totals if use.name.endswith(TOTALS) else use.table.body)
    share = f"{len(use.rows):,} of the {size:,}" if len(use.rows) < size else f"{size:,}"
    return f"{share} row{'s' * (size != 1)} of the table {use.name}"


def _cautions(use: Use) -> Iterator[str]:
    for column in (column for column in use.columns if column.kind == "number"):
        if missing := sum(column.values[row] is None for row in use.rows):
            yield f"{column.name} has no value in {missing:,} of these rows"
        if column.unit is None:
            yield f"The values of {column.name} differ in unit"
    yield from () if use.name.endswith(TOTALS) else remarks(use.table, use.name)


def _named(use: Use, result: Selected) -> list[int]:
    """The rows that the result names by a label, if it names so few."""
    labels = {value for row in result.rows for value in row if isinstance(value, str)}
    named = [row for row in use.rows if labels and any(column.values[row] in labels for column in use.columns)]
    return named if len(named) <= 2 * _FEW else []


def _cell_text(value: Value) -> str:
    if value is None or isinstance(value, str):
        return as_data(value) if value else "no value"
    number = Decimal(f"{value:.{10 if abs(value) < 1e6 else 15}g}")
    return f"{number:{',' * (abs(value) >= 10_000)}f}"


def _result_text(result: Selected) -> str:
    if len(result.rows) == 1 == len(result.header):
        return _cell_text(result.rows[0][0])
    rows = (zip(result.header, row, strict=True) for row in result.rows)
    text = "; ".join(", ".join(f"{name.replace('`', '')} = {_cell_text(value)}" for name, value in row) for row in rows)
    is_cut = result.is_cut or len(text) > _LONGEST_RESULT
    return f"{text[:_LONGEST_RESULT].rpartition('; ')[0]}; and more rows, left out" if is_cut else text or "no rows"


def _proven(result: Selected) -> Iterator[str]:
    """The computed values in each way that a claim may state them, and what the rows used are about."""
    units = {column.unit for use in result.uses for column in use.columns}
    for value in result.computed:
        yield from _forms(Decimal(str(value)), units) if isinstance(value, int | float) else [_cell_text(value)]
    for use in result.uses:
        yield from (use.table.title, f"{len(use.rows):,}", *chain(*(_about(c, use.rows) for c in use.columns)))


def _about(column: Column, rows: list[int]) -> list[str]:
    """A column's header, and its years or its few values in these rows."""
    cells = sorted({column.cells[row] for row in rows})
    years = {str(column.periods[cell].year) for cell in cells if cell in column.periods}
    return [column.header, *cells * (len(cells) <= _FEW), *sorted(years)]


def _limits(request: str, claim: tuple[str, str]) -> list[str]:
    """The claim's conditions, such as "over $500", by which the query picks its rows."""
    compared = {float(digits) for digits in re.findall(r"[<>]=?\s*(-?\d+\.?\d*)", request)}
    stated = figures(*claim)
    return [
        f.text for f in stated if len(stated) > 1 and f.bound not in ("exact", "about") and float(f.value) in compared
    ]
