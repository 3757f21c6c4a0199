"""Read a claim against one table: the rows that it names, its periods, its measure and its figures."""

from dataclasses import replace

from critic_mcp.checks.amounts import as_amount
from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.model import Claim, require, rule_out, sole
from critic_mcp.checks.tables.index import Header, Vocabulary
from critic_mcp.checks.wording import Wording, follows, said, senses, senses_in, spaced, words_of
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import Token, singular, stem
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.tables.model import Column
from critic_mcp.tables.periods import Dated, periods_in


class TableReading:
    """Making one abstains if the claim's words fit the table in more than one way."""

    def __init__(self, claim: Claim, found: Sourced, index: Vocabulary) -> None:
        self.claim, self.language, self.found, self.table, self.index = claim, claim.language, found, found.table, index
        self.wording = Wording(claim.text, claim.language)
        self.sure = True
        """False if this reading may verify the claim, but is too loose to contradict it."""
        self.names = list(index.names_in(claim.text))
        require(len({name.start for name in self.names}) == len(self.names))
        self.wording.remove_all(self.names)
        self.periods, self.stated = self._take_periods(), self._take_figures()
        starts = {figure.start for figure in self.stated}  # "Only 5" is 5, but "only Oak" is about all the rows.
        require(*(word.end() + 1 in starts for word in said("only", self.language).finditer(self.wording.rest)))
        self.measure = self._take_measure()
        """The column that the claim is about, or one for each period."""
        self.is_named = any(header.words for header in self.measure)
        self.nouns = self._nouns()
        """Where each word for the rows starts, with the column that it heads; None if it is from the title."""
        self._take_setting()

    def says(self, *cues: str) -> bool:
        """Whether one of these cues is among the words that are left."""
        return any(said(name, self.language).search(self.wording.rest) for name in cues)

    def follows(self, place: int, *cues: str) -> bool:
        return any(follows(name, self.claim.text, place, self.language) for name in cues)

    def is_explained(self, *cues: str) -> bool:
        """Whether every word that is left is one of these cues, or a word for the table's rows."""
        rest = Wording(self.wording.rest, self.language)
        rest.take(*cues)
        return all(word.start in self.nouns for word in rest.left())

    def _take_periods(self) -> list[Dated]:
        years = {self.index.period.year, *(header.period.year for header in self.index.headers)}
        years.update(*(column.years for column in self.table.times))

        def is_period(dated: Dated) -> bool:
            """A number such as 1900 is a year if the table has that year, or after a word like "in"."""
            is_bare = self.claim.text[dated.start : dated.end].isdigit()
            return not is_bare or dated.period.year in years or self.follows(dated.start, "during")

        return self.wording.take_free(filter(is_period, periods_in(self.claim.text, self.language)))

    def _take_figures(self) -> list[Figure]:
        amounts = (as_amount(figure, self.language) for figure in stated_figures(self.claim.text, self.language))
        return self.wording.take_free(self._unbounded(figure) for figure in amounts if figure and not figure.per_year)

    def _unbounded(self, figure: Figure) -> Figure:
        """The 510 of "added up to 510" is no upper limit."""
        bare = figure.text.split(maxsplit=2)[-1]
        plain = replace(figure, bound="exact", reached=False, start=figure.end - len(bare), text=bare)
        return plain if figure.reached and self.follows(figure.start, "before_up_to") else figure

    def _take_measure(self) -> list[Header]:
        """The columns whose header the claim has most of; failing that, those that name no measure."""
        words = words_of(self.wording.rest)
        fits = {header: self._fit(header, words) for header in self.index.headers}
        best = max(fits.values(), default=(False, 0, 0))
        if not best[1]:
            return [header for header in fits if not header.words]
        measure, self.sure = [header for header in fits if fits[header] == best], best[0]
        sole({header.words for header in measure})
        self.wording.remove_all(word for word in words if self._only_names(word, measure[0].column))
        return measure

    def _fit(self, header: Header, words: list[Token]) -> tuple[bool, int, int]:
        """Whether the claim has all of a header's words, how many it has, and how many not as synonyms."""
        meant = {sense for word in words for sense in senses(word.text, self.language)}
        lacking = [word for word in header.words if not senses(word, self.language) & meant]
        if not header.words or said("qualifier", self.language).search(" ".join(lacking)):
            return False, 0, 0
        return not lacking, len(header.words) - len(lacking), sum(stem(word) in meant for word in header.words)

    def _only_names(self, word: Token, column: Column) -> bool:
        """Whether a word names this measure and does no more. "Heaviest" is also the cue for a rank."""
        shared = senses(word.text, self.language) & senses_in(spaced(column.header), self.language)
        is_cue = any(said(name, self.language).fullmatch(word.text) for name in ("most", "least", "more", "less"))
        return bool(shared & {stem(singular(word.text)), "=maximum", "=minimum"} if is_cue else shared)

    def _nouns(self) -> dict[int, Column | None]:
        heads = {
            column: senses_in(spaced(column.header), self.language) for column in self.table.labels + self.table.times
        }
        found = {}
        for word in words_of(self.wording.rest):
            own = senses(word.text, self.language)
            column = next((column for column in heads if own & heads[column]), None)
            if column or own & self.index.about or said("row", self.language).fullmatch(word.text):
                found[word.start] = column
        return found

    def _take_setting(self) -> None:
        """Let a heading or a pronoun's subject supply the row and the period."""
        claim, named = self.claim, {name.column for name in self.names}
        names = {name.cell: name for name in self.index.names_in(claim.setting) if name.column not in named}
        periods = {} if self.periods else {dated.period: dated for dated in periods_in(claim.setting, self.language)}
        is_stranger = not (names or (named and self.is_named) or self._knows(claim.subject))
        has_pronoun = bool(cue("pronoun", self.language).match(claim.text))
        rule_out(len(names) > 1, len(periods) > 1, has_pronoun and (is_stranger or not claim.subject))
        self.sure &= has_pronoun or not (is_stranger or names)
        self.names += [name._replace(start=0, end=0) for name in names.values()]
        self.periods += [dated._replace(start=0, end=0) for dated in periods.values()]

    def _knows(self, subject: str) -> bool:
        return all(
            senses(word.text, self.language) & self.index.about for word in Wording(subject, self.language).left()
        )
