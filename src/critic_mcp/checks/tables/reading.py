"""Read a claim against one table: the rows that it names, its periods, its measure and its figures."""

from itertools import product

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.catalogue import Sourced
from critic_mcp.checks.model import Claim, require, rule_out
from critic_mcp.checks.tables.vocabulary import Header, Vocabulary
from critic_mcp.checks.wording import GAP, Wording, said, senses, spaced, split_words
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import Token, singular, stem
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.periods import Dated, periods_in
from critic_mcp.tables.model import Column


class TableReading(Wording):
    """Making one abstains if the claim's words fit the table in more than one way."""

    def __init__(self, claim: Claim, found: Sourced, index: Vocabulary) -> None:
        self.claim, self.found, self.table, self.index = claim, found, found.table, index
        self.names = list(index.names_in(claim.text))
        super().__init__(claim.text, claim.language, [Token(name.cell, name.start, name.end) for name in self.names])
        require(len({name.start for name in self.names}) == len(self.names))
        self.sure = True
        """False if this reading may verify the claim, but is too loose to contradict it."""
        self.periods = list(filter(self._is_period, periods_in(self.rest, self.language)))
        self.remove(self.periods)
        self.stated = self._take_figures()
        self.measure = self._take_measure()
        """The column that the claim is about, or one for each period."""
        self.is_named = any(header.words for header in self.measure)
        self.how = next(filter(self.says, ("average", "median", "sum")), "")
        """The way that the claim says to combine rows; empty if it does not say."""
        self.nouns = self._row_words()
        """Where each word for the rows starts, with the column that it heads; None if it is from the title."""
        self._take_setting()

    def is_explained(self, *cues: str) -> bool:
        """Whether every word that is left is one of these cues, or a word for the table's rows."""
        return all(word.start in self.nouns for word in self.left(*cues))

    def _is_period(self, dated: Dated) -> bool:
        """A number such as 1900 is a year if the table has that year, or after a word like "in"."""
        is_bare = self.text[dated.start : dated.end].isdigit() and not self.follows(dated.start, "during")
        return not is_bare or dated.period.year in {own.year for own in self.index.periods}

    def _take_figures(self) -> list[Figure]:
        # The 510 of "added up to 510" is no upper limit.
        text = said(self.language, "before_up_to").sub(lambda words: " " * len(words[0]), self.text)
        amounts = amounts_in(text, self.language, with_years=True)
        stated = [own for own in amounts if GAP not in self.rest[own.start : own.end] and not own.per_year]
        self.remove(stated)
        starts = {figure.start for figure in stated}  # "Only 5" is 5, but "only Oak" is about all the rows.
        require(*(word.end() + 1 in starts for word in said(self.language, "only").finditer(self.rest)))
        return stated

    def _take_measure(self) -> list[Header]:
        """The columns with the longest header that the claim has all the words of, though perhaps as synonyms."""
        meant = senses(self.rest, self.language)
        fitting = [own for own in self.index.headers if all(senses(word, self.language) & meant for word in own.words)]
        fits = {own: (len(own.words), len(meant.intersection(map(stem, own.words)))) for own in fitting}
        measure = [header for header in fits if fits[header] == max(fits.values())]
        require(len({header.words for header in measure}) <= 1)
        if measure and measure[0].words:
            self.remove(word for word in split_words(self.rest) if self._only_names(word, measure[0].column))
        return measure

    def _only_names(self, word: Token, column: Column) -> bool:
        """Whether a word names this measure and does no more. "Heaviest" is also the cue for a rank."""
        shared = senses(word.text, self.language) & senses(spaced(column.header), self.language)
        is_cue = said(self.language, "most", "least", "more", "less").fullmatch(word.text)
        return bool(shared & {stem(singular(word.text)), "=maximum", "=minimum"} if is_cue else shared)

    def _row_words(self) -> dict[int, Column | None]:
        heads: dict[Column | None, str] = {own: spaced(own.header) for own in self.table.labels + self.table.times}
        heads[None] = " ".join((self.index.title, *said(self.language, "row").findall(self.rest)))
        pairs = product(split_words(self.rest), reversed(heads.items()))
        return {w.start: own for w, (own, text) in pairs if senses(w.text, self.language) & senses(text, self.language)}

    def _take_setting(self) -> None:
        """Let a heading or a pronoun's subject supply the row and the period."""
        claim, named = self.claim, {name.column for name in self.names}
        names = {n._replace(start=0, end=0) for n in self.index.names_in(claim.setting) if n.column not in named}
        periods = {Dated(0, 0, own.period) for own in periods_in(claim.setting, self.language) * (not self.periods)}
        is_stranger = not (names or (named and self.is_named) or self._is_in_title(claim.subject))
        has_pronoun = bool(cue("pronoun", self.language).match(claim.text))
        rule_out(len(names) > 1, len(periods) > 1, has_pronoun and (is_stranger or not claim.subject))
        self.sure &= has_pronoun or not (is_stranger or names)
        self.names += names
        self.periods += periods

    def _is_in_title(self, subject: str) -> bool:
        title = senses(self.index.title, self.language)
        return all(senses(word.text, self.language) & title for word in Wording(subject, self.language).left())
