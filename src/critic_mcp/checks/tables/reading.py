"""Read a claim against one table: which rows, columns and periods it names, and which figures it states."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from critic_mcp.checks.amounts import as_amount
from critic_mcp.checks.model import Claim
from critic_mcp.checks.tables.cells import end_of_number
from critic_mcp.checks.tables.grid import LONGEST_LABEL, Grid, Key
from critic_mcp.checks.tables.labels import Label
from critic_mcp.checks.wording import Word, Wording, follows, key_of, said, said_at_end, senses, words_of
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN
from critic_mcp.tables.periods import Dated, Period, periods_in

HEADER = -1
_OPERATIONS = ("sum", "average", "median", "most", "least", "rise", "fall", "share", "gap", "count", "rank", "per")


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    axis: int
    """The column that holds this label, or `HEADER` for a column's name."""
    members: Sequence[int]
    """Its rows, or for a column's name the columns that have it, one for each period."""


class Condition(NamedTuple):
    column: Mention
    figure: Figure


@dataclass
class Reading:
    claim: Claim
    grid: Grid
    wording: Wording
    labels: list[Mention] = field(default_factory=list)
    measures: list[Mention] = field(default_factory=list)
    groups: list[Mention] = field(default_factory=list)
    """Columns of labels or periods that the claim names: "region"."""
    periods: list[Dated] = field(default_factory=list)
    stated: list[Figure] = field(default_factory=list)
    ordinals: list[Figure] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    """As in "across the three regions"."""
    sure: bool = True

    def inheriting(self, other: "Reading") -> "Reading":
        """With what an earlier clause or a heading names, where this claim is silent."""
        axes = {label.axis for label in self.labels}
        taken = [label._replace(start=0, end=0) for label in other.labels if label.axis not in axes]
        earlier = [dated._replace(start=0, end=0) for dated in other.periods]
        periods = self.periods or earlier
        if len(earlier) == 1:
            periods = [dated._replace(period=dated.period.filled(Period(earlier[0].period.year))) for dated in periods]
        measures = self.measures or [measure._replace(start=0, end=0) for measure in other.measures]
        return replace(self, labels=self.labels + taken, periods=periods, measures=measures)


def read(claim: Claim, grid: Grid) -> Reading | None:
    """None if the claim's words could mean two different rows or columns."""
    reading = Reading(claim, grid, Wording(claim.text, claim.language))
    # In most languages "one" is also the article.
    every = figures(claim.text, claim.language)
    found = [f for f in every if f.kind != "identifier" and not said("filler", claim.language).fullmatch(f.text)]
    reading.wording.take("idiom")
    if not _find_labels(reading, found):
        return None
    _find_periods(reading)
    words = [word for word in words_of(reading.wording.rest) if not _in_digits(word, found)]
    if not _find_columns(reading, words):
        return None
    _find_figures(reading, found)
    _find_conditions(reading)
    known = reading.wording.known
    known.update(word.start for word in words if senses(word.key, claim.language) & grid.setting_senses)
    return reading


def _in_digits(word: Word, found: list[Figure]) -> bool:
    return word.text.isdigit() and any(figure.start <= word.start < figure.end for figure in found)


def _find_labels(reading: Reading, found: list[Figure]) -> bool:
    text, words, place = reading.claim.text, words_of(reading.claim.text), 0
    while place < len(words):
        size, columns = _longest_label(reading, words, place)
        start, end = words[place].start, words[place + size - 1].end
        cuts_a_figure = any(f.start < end and start < f.end and (f.start < start or end < f.end) for f in found)
        if not columns or cuts_a_figure or not _stands_as_a_label(reading, words, place, size, columns):
            place += 1
            continue
        if len(columns) > 1 and len({tuple(rows) for rows in columns.values()}) > 1:
            keys = {word.key for word in words}
            columns = {c: rows for c, rows in columns.items() if keys.issuperset(reading.grid.header[c].name or ("",))}
            if len(columns) != 1:
                return False
        axis, rows = next(iter(columns.items()))
        if not any(label.members is rows for label in reading.labels):
            reading.labels.append(Mention(start, end, text[start:end], axis, rows))
        reading.wording.remove(start, end)
        place += size
    return True


def _longest_label(reading: Reading, words: list[Word], place: int) -> tuple[int, dict[int, list[int]]]:
    grid = reading.grid
    keys: Key = tuple(word.key for word in words[place : place + LONGEST_LABEL])
    for size in range(len(keys), 0, -1):
        if columns := grid.labels.get(keys[:size]):
            return size, columns
    alike = {key for sense in senses(keys[0], grid.language) for key in grid.short_labels.get(sense, ())}
    if (
        ending := said_at_end("origin_ending", grid.language).search(words[place].text)
        if words[place].text.istitle()
        else None
    ):
        root = key_of(words[place].text[: ending.start()])
        alike |= {
            key for last in ("", "a", "e", "o", "y", "ia") if (key := (root + last,)) in grid.labels and len(root) > 3
        }
    names_a_column = any(keys[0] in label.name for label in grid.header)
    return 1, grid.labels[alike.pop()] if len(alike) == 1 and not names_a_column else {}


def _stands_as_a_label(
    reading: Reading, words: list[Word], place: int, size: int, columns: dict[int, list[int]]
) -> bool:
    """A label such as "A", "No" or "12" is one only after its column's name, or in capitals within the sentence."""
    word, language = words[place], reading.claim.language
    if size == 1 and _is_no_label(reading, word, words, columns):
        return False
    numeric = all(other.text.isdigit() for other in words[place : place + size])
    common = size == 1 and any(said(name, language).fullmatch(word.text) for name in ("filler", "answer"))
    if not (numeric or common):
        return True
    headers = (reading.grid.header[column] for column in columns)
    named = place and any(words[place - 1].key in header.name + header.spare for header in headers)
    return bool(named) or (word.text.isupper() and (place > 0 or len(word.text) > 1))


def _is_no_label(reading: Reading, word: Word, words: list[Word], columns: dict[int, list[int]]) -> bool:
    """ "per" is not the code "PER". And a word that is both a label and the only measure named is the measure."""
    grid = reading.grid
    if word.text.islower() and all(grid.rows[rows[0]][column].isupper() for column, rows in columns.items()):
        return True
    measures = {grid.header[column].name for column in grid.columns("number")}
    if (word.key,) not in measures:
        return False
    keys = {other.key for other in words}
    others = (
        name for name in (*measures, *(grid.header[column].name for column in columns)) if name not in grid.labels
    )
    return not any(name and keys.issuperset(name) for name in others)


def _find_periods(reading: Reading) -> None:
    text, language = reading.claim.text, reading.claim.language
    for dated in periods_in(text, language):
        bare = text[dated.start : dated.end].isdigit()
        if not reading.wording.is_free(dated.start, dated.end):
            continue
        if not bare or dated.period.year in reading.grid.years or _reads_as_a_year(reading, dated):
            reading.periods.append(dated)
            reading.wording.remove(dated.start, dated.end)


def _reads_as_a_year(reading: Reading, dated: Dated) -> bool:
    """ "1270" may be a year or an amount. A claim that leaves this open is never contradicted."""
    if follows("during", reading.claim.text, dated.start, reading.claim.language):
        return True
    reading.sure = reading.sure and not 1900 <= dated.period.year <= 2100
    return False


def _find_columns(reading: Reading, words: list[Word]) -> bool:
    """A column is named when all of its name's words are there. The longer of two such names wins."""
    grid, language = reading.grid, reading.claim.language
    named: dict[tuple[bool, frozenset[Word]], list[int]] = {}
    for column, label in enumerate(grid.header):
        if naming := _words_naming(label, words, language):
            named.setdefault((grid.kinds[column] == "number", frozenset(naming)), []).append(column)
    for (is_number, used), columns in sorted(named.items(), key=lambda entry: min(entry[0][1])):
        if any(used < other for _, other in named):
            continue
        # "Sold 40 units" is about the units, though "sold" may stand for revenue too.
        if is_number and all(said("implied", language).fullmatch(word.text) for word in used):
            if sum(kind for kind, _ in named) > 1:
                reading.wording.known.update(word.start for word in used)
                continue
            rivals = {grid.header[column].name for column in grid.columns("number")}
            reading.sure = reading.sure and len(rivals) == 1
        columns = _closest(grid, columns, words)
        if is_number and len({grid.header[column].period for column in columns}) < len(columns):
            return False
        label = grid.header[columns[0]]
        mention = Mention(min(used).start, max(used).end, label.text, HEADER, columns)
        if not is_number and not _choose_by_answer(reading, mention):
            reading.groups.append(mention)
        reading.measures += [mention] * is_number
        for word in (*used, *(word for word in words if word.key in label.spare)):
            reading.wording.known.add(word.start)
            if word in used and said("per", language).fullmatch(word.text):
                reading.wording.remove(word.start, word.end)
        own = " ".join(label.name + label.spare)
        for name in _OPERATIONS if is_number else ():
            # In "average price" as a column's name, "average" asks for no calculation.
            if said(name, language).search(own):
                inside = (m for m in said(name, language).finditer(reading.wording.rest) if _is_in(m, label, language))
                if match := min(inside, key=lambda match: abs(match.start() - mention.start), default=None):
                    reading.wording.remove(*match.span())
    return True


def _choose_by_answer(reading: Reading, column: Mention) -> bool:
    """To name a column of yes and no is to pick its rows: "smokers", "non-smokers"."""
    axis, text, language = column.members[0], reading.claim.text, reading.claim.language
    answers = reading.grid.answers(axis)
    if not answers or any(label.axis == axis for label in reading.labels):
        return False
    non = next(said("non", language).finditer(text, max(0, column.start - 6), column.start), None)
    start = non.start() if non else column.start
    reading.labels.append(Mention(start, column.end, text[start : column.end], axis, answers[not non]))
    reading.wording.remove(start, column.end)
    return True


def _is_in(match: re.Match[str], label: Label, language: str) -> bool:
    own = {sense for key in label.name + label.spare for sense in senses(key, language)}
    return all(senses(word.key, language) & own for word in words_of(match[0]))


def _words_naming(label: Label, words: list[Word], language: str) -> list[Word]:
    used: list[Word] = []
    if not label.name:
        return [word for word in words if word.key in label.spare and said("generic", language).fullmatch(word.text)][
            :1
        ]
    initials = "".join(key[0] for key in label.name)
    if len(initials) > 2 and (short := [word for word in words if word.key == initials]):
        return short
    for key in label.name:
        own = senses(key, language)
        found = [word for word in words if word.key == key]
        found = found or [word for word in words if senses(word.key, language) & own]
        joined = [pair for pair in pairwise(words) if _spells(key, *pair)] if not found else []
        if not (found or joined or said("implied", language).fullmatch(key)):
            return []
        used += joined[0] if joined else found[:1]
    also = [word for word in words for key in label.name if senses(word.key, language) & senses(key, language)]
    return used + also if used else []


def _spells(key: str, first: Word, second: Word) -> bool:
    """Whether a header runs two words together, perhaps cut short: "percap" for "per capita"."""
    return len(key) >= len(first.key) + 3 and (first.key + second.key).startswith(key)


def _closest(grid: Grid, columns: list[int], words: list[Word]) -> list[int]:
    """Of columns that the same words name, those that use the claim's own words and the fewest others."""
    keys = {word.key for word in words}

    def distance(column: int) -> tuple[int, int]:
        label = grid.header[column]
        return len(set(label.name) - keys), len(set(label.spare) - keys) - len(set(label.spare) & keys)

    if len({grid.header[column].period for column in columns}) == len(columns):
        return columns
    least = min(map(distance, columns))
    return [column for column in columns if distance(column) == least]


def _find_figures(reading: Reading, found: list[Figure]) -> None:
    wording, language = reading.wording, reading.claim.language
    for figure in found:
        figure = _without_false_bound(figure, reading.claim.text, language)
        amount = as_amount(figure, language)
        if not wording.is_free(figure.start, figure.start + 1) or not (amount or figure.kind == "ordinal"):
            continue
        end = figure.start + end_of_number(figure.text, figure.per_year)
        if amount and any(figure.start < m.start < end for m in reading.measures + reading.groups):
            # The unit's word names the column, as in "31 miles per gallon" or "23 days".
            amount = replace(amount, unit=PLAIN) if not amount.unit.dimension.isupper() else amount
        wording.remove(figure.start, end)
        if amount:
            reading.stated.append(amount)
        else:
            reading.ordinals.append(figure)
    for figure in list(reading.stated):
        counts = figure.unit.dimension in ("", "duration") and figure.bound == "exact" and figure.step == 1
        if counts and follows("before_a_size", reading.claim.text, figure.start, language):
            reading.stated.remove(figure)
            reading.sizes.append(int(figure.value))
            if noun := re.compile(r"[ -]([^\W\d]+)").match(wording.rest, figure.end):
                wording.known.update([noun.start(1)] if said("time", language).fullmatch(noun[1]) else [])


def _without_false_bound(figure: Figure, text: str, language: str) -> Figure:
    """In "added up to 90", the words "up to" set no limit."""
    if figure.bound == "at_most" and follows("before_up_to", text, figure.start, language):
        start = text.rfind(" ", figure.start, text.index(figure.digits, figure.start)) + 1
        return replace(figure, start=start, text=text[start : figure.end], bound="exact") if start else figure
    return figure


def _find_conditions(reading: Reading) -> None:
    """A figure beside a column's name picks rows, if the claim has something else to say about them."""
    text, language = reading.claim.text, reading.claim.language
    ranks = any(said(name, language).search(reading.wording.rest) for name in ("most", "least"))
    if len(reading.stated) + ranks < 2 or said("from_to", language).search(reading.wording.rest):
        return
    beside = {f: column for f in reading.stated if (column := _column_beside(reading, f))}
    for figure, column in beside.items():
        introduced = said("having", language).search(text, max(0, min(figure.start, column.start) - 12), figure.start)
        tight = text[figure.end : column.start] == "-" or (text[column.end : figure.start] == " " and not ranks)
        counted = len(beside) < len(reading.stated) and len(reading.measures) == len(beside)
        if counted or ((introduced or tight) and len(reading.measures) > 1):
            reading.conditions.append(Condition(column, figure))
    for column, figure in reading.conditions:
        reading.stated.remove(figure)
        reading.measures.remove(column) if column in reading.measures else None


def _column_beside(reading: Reading, figure: Figure) -> Mention | None:
    text, language = reading.claim.text, reading.claim.language
    for measure in reading.measures:
        if figure.start < measure.start and re.fullmatch(r"[ -]?(?:(?:of|de|in) )?", text[figure.end : measure.start]):
            return measure
    for measure in reading.measures:
        between = text[measure.end : figure.start].strip()
        if measure.end <= figure.start and (not between or said("linking", language).fullmatch(between)):
            return measure
    return None
