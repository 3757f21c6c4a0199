"""Read a claim against one table: the rows that it names, its periods, its measure and its figures."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from critic_mcp.checks.amounts import as_amount
from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.model import Claim
from critic_mcp.checks.wording import Wording, follows, said, senses, senses_in, spaced, words_of
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import Token, singular, stem
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.tables.model import Column, Table
from critic_mcp.tables.periods import ALWAYS, Dated, Period, periods_in

_LONGEST_LABEL = 10
_ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]")


class Name(NamedTuple):
    """Words of the claim that are a label in a column."""

    start: int
    end: int
    column: Column
    cell: str


class Header(NamedTuple):
    column: Column
    words: list[str]
    """Those that name the measure: not its period, its unit, or words such as "number of"."""
    period: Period


class Index:
    """The words by which a claim can refer to the parts of a table."""

    def __init__(self, table: Table, language: str) -> None:
        self.headers = [_header(column, language) for column in table.measures]
        self.times = [
            c for c in table.columns if c.periods and (c.is_timely or c.kind == "text" or c is table.columns[0])
        ]
        self.labels: dict[str, list[tuple[Column, str]]] = defaultdict(list)
        for column in (
            column for column in table.labels if not column.periods and len({*column.cells}) >= min(2, table.size)
        ):
            for cell in dict.fromkeys(cell for cell in column.cells if len(cell) <= 100):
                for key in {_key(cell), _key(_ASIDE.sub("", cell))} if "(" in cell else (_key(cell),):
                    self.labels[key].append((column, cell))
        for header in self.headers:
            self.labels.pop(_key(" ".join(header.words)), None)
        constants = (column.cells[0] for column in table.labels if len(set(column.cells)) == 1 < table.size)
        self.title = spaced(". ".join((table.title, *constants)))
        """With any label that all rows share, such as the name of an indicator."""
        self.about = senses_in(self.title, language)
        dated = {found.period for found in periods_in(spaced(table.title), language)}
        self.period = dated.pop() if len(dated) == 1 else ALWAYS


@dataclass
class Reading:
    claim: Claim
    found: Sourced
    index: Index
    wording: Wording
    names: list[Name] = field(default_factory=list)
    periods: list[Dated] = field(default_factory=list)
    stated: list[Figure] = field(default_factory=list)
    measure: list[Header] = field(default_factory=list)
    """The column that the claim is about, or one for each period."""
    is_named: bool = False
    """Whether the claim has words of the measure's header."""
    nouns: dict[int, Column | None] = field(default_factory=dict)
    """Where a word for the rows starts, with the column that it heads, if it is not from the title."""
    sure: bool = True
    """False if this reading may verify the claim, but is too loose to contradict it."""

    @property
    def table(self) -> Table:
        return self.found.table

    def says(self, name: str) -> bool:
        """Whether a cue is among the words that are left."""
        return bool(said(name, self.claim.language).search(self.wording.rest))

    def is_explained(self, *cues: str) -> bool:
        """Whether every word that is left is one of these cues, or a word for the table's rows."""
        rest = Wording(self.wording.rest, self.claim.language)
        rest.take(*cues)
        return all(word.start in self.nouns for word in rest.left())


def read(claim: Claim, found: Sourced, index: Index) -> Reading | None:
    """None if the claim's words fit the table in more than one way."""
    text, language = claim.text, claim.language
    reading = Reading(claim, found, index, Wording(text, language), list(names_in(text, index, language)))
    reading.wording.remove_all(reading.names)
    _take_figures(reading)
    is_one = _take_measure(reading)
    for word in words_of(reading.wording.rest):
        own = senses(word.text, language)
        heads = [c for c in (*found.table.labels, *index.times) if own & senses_in(spaced(c.header), language)]
        if heads or own & index.about or said("row", language).fullmatch(word.text):
            reading.nouns[word.start] = heads[0] if heads else None
    is_twice = len({name.start for name in reading.names}) < len(reading.names)
    return reading if is_one and not is_twice and _take_setting(reading) else None


def names_in(text: str, index: Index, language: str) -> Iterator[Name]:
    """The labels in a text, longest first. Words that are a label twice over give a name for each."""
    words, place = words_of(text), 0
    while place < len(words):
        ends = range(min(len(words), place + _LONGEST_LABEL), place, -1)
        names = next(filter(None, (_names_at(text, words[place:end], index, language) for end in ends)), [])
        yield from names
        place += max(1, sum(word.end <= names[0].end for word in words[place:]) if names else 1)


def _names_at(text: str, words: list[Token], index: Index, language: str) -> list[Name]:
    start, end = words[0].start, words[-1].end
    found = index.labels.get(" ".join(singular(word.text) for word in words), [])
    written = text[start:end]
    if found and not any(map(str.isalpha, written)) and len(words) == 1:  # A bare number is a label in "order 104".
        before = senses_in(" ".join(text[:start].split()[-2:]), language)
        found = [(column, cell) for column, cell in found if before & senses_in(spaced(column.header), language)]
    elif found and (len(written) <= 3 or not Wording(written, language).left()):  # "In" is not Indiana.
        found = [
            (column, cell) for column, cell in found if cell == written and (start or cell.isupper() or len(cell) > 2)
        ]
    exact = [(column, cell) for column, cell in found if cell.lower() == written.lower()]
    is_cue = said("not_a_label", language).fullmatch(written) if found else True
    return [] if is_cue else [Name(start, end, column, cell) for column, cell in exact or found]


def _key(label: str) -> str:
    return " ".join(singular(word.text) for word in words_of(label))


def _header(column: Column, language: str) -> Header:
    text = spaced(column.header)
    dated = periods_in(text, language)
    wording = Wording(text, language)
    wording.remove_all(dated)
    wording.rest = _ASIDE.sub("", read_header(wording.rest.replace("\0", " "), language).name)
    wording.take("filler", "spare", "implied")
    return Header(
        column, [word.text for word in words_of(wording.rest)], dated[0].period if len(dated) == 1 else ALWAYS
    )


def _take_figures(reading: Reading) -> None:
    """A number such as 1900 is a year if the table has that year, or if it follows a word like "in"."""
    text, language, wording, index = reading.claim.text, reading.claim.language, reading.wording, reading.index
    years = {index.period.year, *(h.period.year for h in index.headers), *(y for c in index.times for y in c.years)}
    for dated in (dated for dated in periods_in(text, language) if wording.is_free(dated.start, dated.end)):
        is_bare = text[dated.start : dated.end].isdigit()
        if not is_bare or dated.period.year in years or follows("during", text, dated.start, language):
            reading.periods.append(dated)
    wording.remove_all(reading.periods)
    for figure in stated_figures(text, language):
        if figure.reached and follows("before_up_to", text, figure.start, language):  # "Added up to 510"
            bare = figure.text.split(maxsplit=2)[-1]
            figure = replace(figure, bound="exact", reached=False, start=figure.end - len(bare), text=bare)
        amount = as_amount(figure, language)
        if amount and not amount.per_year and wording.is_free(figure.start, figure.end):
            reading.stated.append(amount)
    wording.remove_all(reading.stated)


def _take_measure(reading: Reading) -> bool:
    """Find the column whose header the claim has most of. False if it names two measures."""
    language, words = reading.claim.language, words_of(reading.wording.rest)
    scored = [(header, _matched(header, words, language)) for header in reading.index.headers]
    named = [(header, found) for header, found in scored if found]
    if not named:
        reading.measure = [header for header, _ in scored if not header.words]
        return True

    def rank(header: Header, found: set[Token]) -> tuple[bool, int, int]:
        own = {stem(singular(word)) for word in header.words}
        return len(found) >= len(header.words), len(found), sum(stem(singular(w.text)) in own for w in found)

    best = max(named, key=lambda pair: rank(*pair))
    reading.measure = [header for header, found in named if rank(header, found) == rank(*best)]
    reading.is_named, reading.sure = True, rank(*best)[0]
    written = senses_in(spaced(best[0].column.header), language)
    # "Heaviest" names a measure, and is still the cue for a rank.
    reading.wording.remove_all(
        word for word in words if senses(word.text, language) & written and not _ranks(word, written, language)
    )
    return len({_key(" ".join(header.words)) for header in reading.measure}) == 1


def _ranks(word: Token, written: set[str], language: str) -> bool:
    is_cue = any(said(name, language).fullmatch(word.text) for name in ("most", "least", "more", "less"))
    return (
        is_cue
        and stem(singular(word.text)) not in written
        and not senses(word.text, language) & {"=maximum", "=minimum"}
    )


def _matched(header: Header, words: list[Token], language: str) -> set[Token]:
    """A word of the claim for each of the header's that it has. None, if it lacks one such as "per" or "budget"."""
    found = {own: next((w for w in words if _is_same(w.text, own, language)), None) for own in header.words}
    lacking = " ".join(own for own, word in found.items() if not word)
    is_other = said("qualifier", language).search(lacking) or said("hypothetical", language).search(lacking)
    return set() if is_other else set(filter(None, found.values()))


def _is_same(word: str, own: str, language: str) -> bool:
    return bool(senses(word, language) & senses(own, language))


def _take_setting(reading: Reading) -> bool:
    """Let a heading or a pronoun's subject supply the row and the period. False if that leaves either in doubt."""
    claim, language = reading.claim, reading.claim.language
    named = {name.column for name in reading.names}
    names = {name.cell: name for name in names_in(claim.setting, reading.index, language) if name.column not in named}
    periods = {} if reading.periods else {dated.period: dated for dated in periods_in(claim.setting, language)}
    has_pronoun = bool(cue("pronoun", language).match(claim.text) or said("pronoun", language).match(claim.text))
    is_stranger = not (names or (named and reading.is_named)) and any(
        not senses(word.text, language) & reading.index.about for word in Wording(claim.subject, language).left()
    )
    reading.sure &= not is_stranger and (has_pronoun or not names)
    reading.names += [name._replace(start=-1, end=-1) for name in names.values()]
    reading.periods += [dated._replace(start=-1, end=-1) for dated in periods.values()]
    is_unknown = has_pronoun and (is_stranger or not claim.subject)
    return len(names) <= 1 and len(periods) <= 1 and not is_unknown
