"""A table made ready for look-ups. Each column is read once, and only when a claim needs it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from critic_mcp.checks.amounts import Amount
from critic_mcp.checks.model import Cited
from critic_mcp.checks.tables.cells import BLANK, Number, decimal_mark, read_cell
from critic_mcp.checks.tables.labels import Label, read_label
from critic_mcp.checks.wording import said, senses, words_of
from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import detect
from critic_mcp.quantities.notation import PERCENT, PLAIN, notation
from critic_mcp.tables.periods import ALWAYS, Period, as_period, of_day, periods_in

Place = tuple[int, int]
"""A row, counted from the first below the header, and a column."""
Key = tuple[str, ...]
LONGEST_LABEL = 10
_SAMPLE = 200
_MOST_QUOTED = 12
_ASIDE = re.compile(r"\s?[(\[][^()\[\]]*[)\]]")


class Grid:
    def __init__(
        self,
        source: Source,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        span_of: Callable[[int, int], Span],
        above: Sequence[tuple[Span | None, str]],
        language: str,
        *,
        is_record: bool = False,
    ) -> None:
        """`span_of` gives the text to quote for a cell; row -1 is the header. `above` are headings and notes."""
        self.source, self.rows, self.span_of, self.language = source, rows, span_of, language
        self._is_record = is_record
        self.header = [read_label(text, language) for text in header]
        self._above = [(span, read_label(text, language)) for span, text in above]
        title = PurePosixPath(source.title).stem if source.file else source.title
        parts = (title, source.sheet, source.heading, *(text for _, text in above))
        self.setting = ". ".join(dict.fromkeys(filter(None, parts))).replace("_", " ")
        self.continues = False
        """Another table has the same header and setting, so this one may not hold every row."""
        self._numbers: dict[int, list[Number | None]] = {}
        self._by_period: dict[Period, dict[Period, list[int]]] = {}
        self._amounts: dict[tuple[int, str], Amount | None] = {}
        self._fractions: dict[int, bool] = {}

    @cached_property
    def setting_senses(self) -> frozenset[str]:
        return frozenset(sense for word in words_of(self.setting) for sense in senses(word.key, self.language))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The senses of the words in the header and the setting, and the keys of those in the labels."""
        named = (word.key for label in self.header for word in words_of(label.text))
        own = {sense for key in named for sense in senses(key, self.language)}
        return frozenset(
            {*own, *self.setting_senses, *self.short_labels, *(key for keys in self.labels for key in keys)}
        )

    @cached_property
    def period(self) -> Period:
        """The period of the whole table, from the nearest line above it that gives one."""
        for part in reversed(self.setting.split(". ")):
            if dated := {found.period for found in periods_in(part, self.language)}:
                return dated.pop() if len(dated) == 1 else ALWAYS
        return ALWAYS

    @cached_property
    def kinds(self) -> list[str]:
        """For each column: `number`, `time`, `label`, or `other` for a date that is not the row's period."""
        return [self._kind(column) for column in range(len(self.header))]

    def columns(self, kind: str) -> list[int]:
        return [column for column, found in enumerate(self.kinds) if found == kind]

    def _sample(self, column: int) -> list[str]:
        cells = (row[column] for row in self.rows[:: max(1, len(self.rows) // _SAMPLE)])
        return [cell for cell in cells if not BLANK.fullmatch(cell) and not _is_summary(cell)]

    def _kind(self, column: int) -> str:
        cells, name = self._sample(column), " ".join(word.text for word in words_of(self.header[column].text))
        timely = not name or bool(said("time", None).search(name))
        dated = sum(bool(self._period_of(column, cell)) for cell in cells)
        if cells and dated == len(cells) and (timely or not all(map(str.isdigit, cells))):
            return "time" if timely or column == 0 else "other"
        read = [number for cell in cells if (number := read_cell(cell, ".", self.language))]
        # Names and addresses may open with a number too, but then their words differ from row to row.
        numbers = 0 if len({number.note for number in read}) > max(4, len(read) // 2) else len(read)
        if said("identifier", None).search(name) or (
            column == 0 and len(self.header) > 1 and numbers * 2 <= len(cells)
        ):
            return "label"
        return "number" if numbers and (numbers * 3 >= len(cells) or len(self.header) == 2) else "label"

    def _period_of(self, column: int, cell: str) -> Period | None:
        if cell.isdecimal() and len(cell) <= 2:
            name, number = self.header[column].text, int(cell)
            if said("quarter", None).fullmatch(name) and 1 <= number <= 4:
                return Period(quarter=number)
            return of_day(0, number, 0) if said("month", None).fullmatch(name) and 1 <= number <= 12 else None
        return as_period(cell, self.language)

    @cached_property
    def summaries(self) -> dict[int, bool]:
        """The rows that sum up others, and for each whether it is a plain total."""
        found: dict[int, bool] = {}
        for column in {0, *self.columns("label"), *self.columns("time")}:
            named = {cell for cell in {row[column] for row in self.rows} if _is_summary(cell)}
            for place, row in enumerate(self.rows if named else ()):
                if row[column] in named:
                    found[place] = bool(said("total_row", None).fullmatch(row[column].rstrip(":")))
        return found

    @cached_property
    def body(self) -> list[int]:
        return [place for place in range(len(self.rows)) if place not in self.summaries]

    @cached_property
    def labels(self) -> dict[Key, dict[int, list[int]]]:
        """For each label's words, its rows in each column that has it."""
        index: dict[Key, dict[int, list[int]]] = {}
        for column in self.columns("label"):
            rows: dict[str, list[int]] = defaultdict(list)
            for place, row in enumerate(self.rows):
                if not self.summaries.get(place):
                    rows[row[column]].append(place)
            for text, places in rows.items():
                for form in {text, _ASIDE.sub("", text)} if len(text) <= 100 else ():
                    if 0 < len(key := tuple(word.key for word in words_of(form))) <= LONGEST_LABEL:
                        known = index.setdefault(key, {}).setdefault(column, places)
                        if known is not places:
                            index[key][column] = sorted({*known, *places})
        return index

    @cached_property
    def short_labels(self) -> dict[str, list[Key]]:
        """The labels of one word, under each group of synonyms that they belong to."""
        found: dict[str, list[Key]] = defaultdict(list)
        for key in self.labels if len(self.labels) <= 2000 else ():
            for sense in senses(key[0], self.language) if len(key) == 1 else ():
                if sense[0] == "=":
                    found[sense].append(key)
        return dict(found)

    def answers(self, column: int) -> dict[bool, list[int]]:
        """The rows that say yes and those that say no, if the column holds nothing else."""
        sides = {True: cue("cell_yes", None), False: cue("cell_no", None)}
        if not all(any(side.fullmatch(cell) for side in sides.values()) for cell in self._sample(column) or [""]):
            return {}
        return {
            yes: [row for row in self.body if side.fullmatch(self.rows[row][column])] for yes, side in sides.items()
        }

    @cached_property
    def periods(self) -> list[Period]:
        """Each row's period."""
        found = [ALWAYS] * len(self.rows)
        for column in self.columns("time"):
            read = {cell: self._period_of(column, cell) or ALWAYS for cell in {row[column] for row in self.rows}}
            # A sheet writes a year as its first of January, and a month as its first day.
            for shape in (Period(1), Period(1, 1, 1)):
                firsts = {period.without(shape) for period in read.values()} - {ALWAYS}
                if len(read) > 2 and firsts == {Period(0, 1, 1, 1).without(shape)}:
                    read = {cell: period.cut_to(shape) for cell, period in read.items()}
            found = [
                read[row[column]] if known == ALWAYS else known.filled(read[row[column]])
                for known, row in zip(found, self.rows, strict=True)
            ]
        if len(self.header) == 2 and self.columns("number") == [1] and not self.columns("time"):
            return [number.period if number else ALWAYS for number in self.numbers(1)]
        return found

    def rows_by(self, shape: Period) -> dict[Period, list[int]]:
        """The rows of each period that has the same parts as `shape`."""
        shape = Period(*map(bool, shape))
        if shape not in self._by_period:
            keys = {period: period.filled(self.period).cut_to(shape) for period in set(self.periods)}
            index = self._by_period[shape] = {}
            for place, period in enumerate(self.periods):
                index.setdefault(keys[period], []).append(place)
        return self._by_period[shape]

    @cached_property
    def years(self) -> frozenset[int]:
        return frozenset(period.year for period in (self.period, *self.periods, *(h.period for h in self.header)))

    @cached_property
    def _mark(self) -> str:
        if self._is_record:
            return "."
        shown = decimal_mark(cell for row in self.rows[:_SAMPLE] for cell in row if len(cell) < 20)
        return shown or notation(detect(self.source.text, self.language)).decimal_mark

    def numbers(self, column: int) -> list[Number | None]:
        if column not in self._numbers:
            cells = {row[column] for row in self.rows}
            mark = decimal_mark(cells) or self._mark
            read = {cell: read_cell(cell, mark, self.language) for cell in cells}
            self._numbers[column] = [read[row[column]] for row in self.rows]
        return self._numbers[column]

    def name_of(self, row: int) -> str:
        named = self.columns("label")[:2] or self.columns("time")
        return ", ".join(filter(None, (self.rows[row][column][:60] for column in named)))

    def row_label(self, row: int) -> Label:
        """In a table of line items, the row's own label names the measure, and may give its unit."""
        first = self.rows[row][0] if self.kinds[0] == "label" and len(self.rows) <= _SAMPLE else ""
        return read_label(first if "(" in first or "%" in first or self.lists_items else "", self.language)

    @cached_property
    def lists_items(self) -> bool:
        """Whether the rows are different measures, which cannot be added up."""
        if self.kinds[0] != "label" or len(self.rows) > _SAMPLE:
            return False
        measures = sum(bool(said("line_item", None).search(row[0])) for row in self.rows)
        unnamed = all(not self.header[column].name for column in self.columns("number"))
        return bool(said("item_header", None).fullmatch(self.header[0].text)) or (unnamed and measures > 1)

    def amount(self, row: int, column: int) -> Amount | None:
        """A cell's number, with the unit and scale that its labels and the table's note give it."""
        if len(self.rows) <= _SAMPLE:
            return self._amount(row, column)
        # A long table's rows carry no units of their own, so equal cells are read once.
        key = column, self.rows[row][column]
        if key not in self._amounts:
            self._amounts[key] = self._amount(row, column)
        return self._amounts[key]

    def _amount(self, row: int, column: int) -> Amount | None:
        number = self.numbers(column)[row]
        if number is None:
            return None
        labels = self.header[column], self.row_label(row)
        unit = number.unit if number.unit != PLAIN else labels[0].unit if labels[0].unit != PLAIN else labels[1].unit
        scale = labels[0].scale or labels[1].scale
        note = self._note
        if note and unit != PERCENT and not any(_escapes_notes(label.text) for label in labels):
            if unit == PLAIN or (unit.dimension.isupper() and not labels[0].unit.dimension.islower()):
                scale = scale or note.scale
            unit = note.unit if unit == PLAIN else unit
        scale = Decimal(1) if number.scaled or unit == PERCENT else scale or Decimal(1)
        step = number.step * scale
        error = step / 2 if number.scaled or scale > 1 or (step < 1 and not unit.dimension.isupper()) else Decimal(0)
        return Amount(number.value * scale, unit, error, self._as_percent(number, labels, column) * (unit == PLAIN))

    def _as_percent(self, number: Number, labels: Iterable[Label], column: int) -> int:
        if column not in self._fractions:
            self._fractions[column] = all(abs(found.value) <= 1 for found in self.numbers(column) if found)
        is_ratio = any(_names_a_ratio(label.text) for label in labels) or _names_a_ratio(self.setting)
        if self._fractions[column] or (is_ratio and self.lists_items and abs(number.value) < 1):
            return 100
        return int(is_ratio)

    @cached_property
    def _note(self) -> Label | None:
        notes = [label for _, label in reversed(self._above)] + [read_label(self.source.heading, self.language)]
        return next((note for note in notes if note.scale or (note.unit != PLAIN and "(" in note.text)), None)

    def cite(self, places: Sequence[Place]) -> list[Cited]:
        """The rows of these cells, then the header and the note on units. Of many rows, only the first few."""
        rows = dict.fromkeys(self.span_of(*place) for place in places[: _MOST_QUOTED * len(self.header)])
        context = [self.span_of(row, column) for row, _ in places[:1] for column in self.columns("label")[:2]]
        context += [self.span_of(-1, column) for _, column in places[:1]]
        context += [span for span, label in self._above if span and label is self._note]
        quoted = list(rows)[: _MOST_QUOTED if len(rows) <= _MOST_QUOTED else 3]
        return [Cited(self.source, span) for span in quoted] + [
            Cited(self.source, span, is_context=True)
            for span in dict.fromkeys(context)
            if span not in rows and self.source.text[slice(*span)].strip("| ")
        ]


def _is_summary(label: str) -> bool:
    return len(label) <= 40 and bool(said("summary_row", None).fullmatch(label.rstrip(":")))


@lru_cache(maxsize=4096)
def _names_a_ratio(label: str) -> bool:
    return bool(said("ratio", None).search(" ".join(word.text for word in words_of(label))))


@lru_cache(maxsize=4096)
def _escapes_notes(label: str) -> bool:
    """A note such as "in millions" does not cover earnings per share, a margin or a head count."""
    return _names_a_ratio(label) or bool(said("unscaled", None).search(label.replace("_", " ")))
