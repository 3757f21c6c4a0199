"""Promise 7: the one test that a mended claim must pass, whichever judge or exact check proposed it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.records import key_words
from critic_mcp.evidence.derived import weekdays
from critic_mcp.evidence.edits.rewrites import Rewrite
from critic_mcp.evidence.edits.style import loses_a_part, written_number
from critic_mcp.evidence.matching import clauses, denies, is_part_of_a_name, owners
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import base, detect
from critic_mcp.languages.tokens import Change, stem, tokens
from critic_mcp.languages.words import mentions, name_spans, proper_names, terms
from critic_mcp.quantities.cells import read_header
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN, notation
from critic_mcp.results import Claim, Span

_MOST_CHANGES = 4
_MOST_WORDS = 6
"""In one change. Beyond that it is a new sentence, which is the author's to write."""
_MOST_WORDS_LOST = 2


@dataclass(frozen=True)
class Quotes:
    refuting: Sequence[tuple[str, str]]
    """The plain words of each quote that contradicts the claim, with their language."""
    every: Sequence[tuple[str, str]]
    """Those, the quotes of context and the sources' titles."""
    computed: bool
    """Whether one is a calculation or a line of code, which bears a claim out in none of the claim's words."""
    read_again: bool
    """Whether the judge has itself verified the mended claim by them. The local judge, which alone scores, has."""

    @classmethod
    def of(cls, claim: Claim, language: str) -> "Quotes":
        texts = [(read_inline(item.quote)[0], detect(item.quote, language)) for item in claim.evidence]
        refuting = [text for text, item in zip(texts, claim.evidence, strict=True) if item.stance != "context"]
        computed = any(item.kind == "calculation" or item.title.endswith((".py", ".pyi")) for item in claim.evidence)
        titles = [(item.title, language) for item in claim.evidence]
        return cls(refuting, texts + titles, computed, claim.score is not None)

    @cached_property
    def words(self) -> str:
        return ". ".join(f"{text}. {key_words(text)}" if _is_row(text) else text for text, _ in self.every)


def is_verified(rewrite: Rewrite, claim: Claim, quotes: Quotes) -> bool:
    """Whether the changes are small and like for like, and the claim's own quotes bear out all of the mended claim."""
    mended, language = rewrite.new.text, rewrite.new.language
    stated, offered = figures(rewrite.old.text, language), figures(mended, language)
    if len(stated) != len(offered) or not _has_fitting_words(rewrite, quotes):
        return False
    replaced = {new: old for old, new in zip(stated, offered, strict=True) if old.text != new.text}
    return _has_fitting_figures(mended, language, replaced, quotes) and (
        quotes.computed or _is_borne_out(mended, language, claim.subject or "", replaced, quotes)
    )


def _has_fitting_words(rewrite: Rewrite, quotes: Quotes) -> bool:
    return 0 < len(rewrite.changes) <= _MOST_CHANGES and all(
        _is_small(rewrite, change)
        and _name_has_its_role(rewrite, change, quotes)
        and _has_like_words(rewrite, change, quotes)
        for change in rewrite.changes
    )


def _has_fitting_figures(mended: str, language: str, replaced: dict[Figure, Figure], quotes: Quotes) -> bool:
    is_quoted = all(_sources_of(figure, quotes.every, language) for figure in stated_figures(mended, language))
    return is_quoted and all(_is_same_kind(old, new, quotes, language) for new, old in replaced.items())


def _is_borne_out(mended: str, language: str, subject: str, new: Collection[Figure], quotes: Quotes) -> bool:
    """Whether quotes in prose speak of what the mended claim speaks of, as far as their words can show it."""
    stated = new if quotes.read_again else stated_figures(mended, language)
    return (
        _has_the_same_frame(mended, language, quotes)
        and all(_is_about_the_same(mended, language, subject, figure, figure in new, quotes) for figure in stated)
        and (quotes.read_again or _is_all_in_quotes(mended, language, quotes))
    )


def _is_small(rewrite: Rewrite, change: Change) -> bool:
    language = rewrite.new.language
    removed, added = terms(rewrite.old.stretch(change.old), language), terms(rewrite.new.stretch(change.new), language)
    is_all = len(change.old) == len(rewrite.old.tokens) > 1
    return max(len(removed), len(added)) <= _MOST_WORDS and len(removed) - len(added) <= _MOST_WORDS_LOST and not is_all


def _has_like_words(rewrite: Rewrite, change: Change, quotes: Quotes) -> bool:
    """Whether the new words, figures apart, are in the quotes and of the sort that they replace."""
    language = rewrite.new.language
    removed, added = rewrite.old.words_at(change.old), rewrite.new.words_at(change.new)
    known = set(map(stem, tokens(quotes.words)))
    if denies(added, language) != denies(removed, language):
        return set(terms(cue("negation", language).sub(" ", added), language)) <= known | set(terms(removed, language))
    # Beside a new fact, a small word is grammar. Alone, as "after" for "before", it is the fact.
    needed = terms(added, language) or ([] if rewrite.new.figures_at(change.new) else map(stem, tokens(added)))
    return set(needed) <= known and (not change.old.start or sort_of(removed, language) == sort_of(added, language))


def _is_same_kind(old: Figure, new: Figure, quotes: Quotes, language: str) -> bool:
    """Whether `new` can stand for `old`: a date for a date, a length for a length, and not the same in thousands."""
    if old.bound != new.bound or not _sources_of(new, quotes.refuting, language):
        return False
    return _measure_alike(old, new) and not (_drops_a_part(old, new) or _mistakes_a_scale(old, new, quotes, language))


def _measure_alike(old: Figure, new: Figure) -> bool:
    bare = old.unit == new.unit == PLAIN and {old.kind, new.kind} <= {"amount", "year"}
    return rivals(new, old) or (bare and old.value != new.value) or old.kind == new.kind == "identifier"


def _drops_a_part(old: Figure, new: Figure) -> bool:
    """Whether a date would lose its year, month or day."""
    return bool(old.days) and loses_a_part(old.days[0], new.days[0] if new.days else Day(0, 0, 0))


def _mistakes_a_scale(old: Figure, new: Figure, quotes: Quotes, language: str) -> bool:
    if old.value and new.value / old.value in (10**3, 10**6) and not missing([old], quotes.refuting[:1]):
        return True
    return not quotes.computed and _drops_a_scale(old, new, quotes, language)


def _drops_a_scale(old: Figure, new: Figure, quotes: Quotes, language: str) -> bool:
    """Whether a cell is taken at face value, under a header like "(thousands)", for a whole amount of the claim."""
    cells = [cell for text, _ in quotes.every if "|" in text for cell in text.split("|")]
    scales = {read_header(cell, language).scale for cell in cells} - {1}
    values = {found.value for cell in cells for found in figures(cell, language)}
    return new.value in values and any(old.value >= scale for scale in scales)


def sort_of(words: str, language: str) -> tuple[bool, bool, bool]:
    """Whether the words are a weekday, whether a month, and whether a name."""
    return words.lower() in weekdays(language), words.lower() in notation(language).months, words != words.lower()


def _is_row(quote: str) -> bool:
    return "|" in quote or bool(re.match(r'"[^"]*": ', quote))


def _sources_of(figure: Figure, texts: Sequence[tuple[str, str]], language: str) -> list[tuple[str, str]]:
    """The texts that hold the figure. In a row, a bare number does: its unit and scale stand in a header or a key."""
    number = written_number(figure, language) if figure.kind == "amount" else None
    return [text for text in texts if not missing([figure], [text]) or _bare_numbers(*text) & {number, figure.value}]


def _bare_numbers(quote: str, language: str) -> set[Decimal]:
    return {found.value for found in figures(quote, language) if found.unit == PLAIN} if _is_row(quote) else set()


def _has_the_same_frame(mended: str, language: str, quotes: Quotes) -> bool:
    """False if only the claim reports what someone said, or only one side tells how things used to be."""
    reported = cue("reported_speech", language).search(mended)
    if reported and not any(cue("reported_speech", own).search(text) for text, own in quotes.every):
        return False
    former = any(cue("formerly", own).search(text) for text, own in quotes.refuting)
    return former == bool(cue("formerly", language).search(mended))


def _is_about_the_same(mended: str, language: str, subject: str, figure: Figure, is_new: bool, quotes: Quotes) -> bool:
    """Whether some quote gives a figure of the mended claim for the thing that the claim gives it for."""

    def fits(text: str, found: Figure) -> bool:
        mine, theirs = owners(mended, subject, figure, text, found, language)
        # What misleads the local judge is a sentence that names both.
        if are_two_things(mine, theirs, language) and (not quotes.read_again or mentions(text, mine)):
            return False
        return not is_new or _has_the_same_role(mended, figure, text, found, quotes, language)

    for text, own in _sources_of(figure, quotes.refuting if is_new else quotes.every, language):
        holding = [found for found in figures(text, own) if holds(found, figure)]
        if not holding or not _is_comparable(text, own, language) or any(fits(text, found) for found in holding):
            return True
    return False


def _has_the_same_role(mended: str, new: Figure, text: str, found: Figure, quotes: Quotes, language: str) -> bool:
    is_a_label = is_part_of_a_name(text, found, language) > is_part_of_a_name(mended, new, language)
    if is_a_label or found.unit.dimension != new.unit.dimension:
        return False
    mine, theirs = (new.start, new.end), (found.start, found.end)
    return quotes.read_again or _has_the_same_neighbours(mended, mine, text, theirs, quotes, language)


def are_two_things(mine: str, theirs: str, language: str) -> bool:
    """Whether each has a word that the other lacks, and they are both names, or are alike as two reservoirs are."""
    own, other = set(terms(mine, language)), set(terms(theirs, language))
    both_named = all(proper_names(f"of {owner}", language) for owner in (mine, theirs))
    return bool(own - other and other - own and (own & other or both_named))


def _has_the_same_neighbours(mended: str, new: Span, text: str, found: Span, quotes: Quotes, language: str) -> bool:
    """False if the quote has another word beside the new ones, as "long" for "deep", or only one of them says "not".

    That is let pass where the quotes have the claim's word too, unless it stands so beside another figure or name.
    """
    known, own = set(terms(quotes.words, language)), set(terms(mended, language))
    besides = zip(_beside(mended, new, language), _beside(text, found, language), strict=True)
    for side, (word, other) in enumerate(besides):
        is_unknown = word not in known and other not in own
        if word and other not in ("", word) and (is_unknown or word in _beside_others(text, found, side, language)):
            return False
    mine, theirs = clauses(mended[: new[0]], language)[-1], clauses(text[: found[0]], language)[-1]
    return denies(mine, language) == denies(theirs, language)


def _beside_others(text: str, own: Span, side: int, language: str) -> list[str]:
    """The terms on one side of the text's other names and figures."""
    spans = [*name_spans(text, language), *((other.start, other.end) for other in figures(text, language))]
    return [_beside(text, span, language)[side] for span in spans if span[1] <= own[0] or own[1] <= span[0]]


def _beside(text: str, span: Span, language: str) -> tuple[str, str]:
    """The nearest term before a span and the nearest after it, within its clause."""
    before, after = clauses(text[: span[0]], language)[-1], clauses(text[span[1] :], language)[0]
    return "".join(terms(before, language)[-1:]), "".join(terms(after, language)[:1])


def _name_has_its_role(rewrite: Rewrite, change: Change, quotes: Quotes) -> bool:
    """Whether a new name is one that the claim lacked, and stands in some quote as it does in the mended claim."""
    mended, language, name = rewrite.new.text, rewrite.new.language, rewrite.new.words_at(change.new)
    if name == name.lower() or not terms(name, language):
        return True
    if mended.count(name) > max(1, rewrite.old.text.count(name)):
        return False
    fits = [
        _has_the_same_neighbours(mended, rewrite.new.span(change.new), text, found.span(), quotes, language)
        for text in _prose_to_compare(quotes, language)
        for found in re.finditer(re.escape(name), text)
    ]
    return any(fits) or not fits


def _prose_to_compare(quotes: Quotes, language: str) -> list[str]:
    prose = [text for text, own in quotes.refuting if _is_comparable(text, own, language)]
    return [] if quotes.read_again or quotes.computed else prose


def _is_comparable(quote: str, own_language: str, language: str) -> bool:
    """The words of a row, or of another language, cannot be set beside the claim's."""
    return not _is_row(quote) and base(own_language) == base(language)


def _is_all_in_quotes(mended: str, language: str, quotes: Quotes) -> bool:
    """Whether the quotes have the mended claim's names, and some word of each of its clauses."""
    if any(base(own) != base(language) for _, own in quotes.refuting):
        return True
    known = set(terms(quotes.words, language))
    parts = filter(None, (terms(clause, language) for clause in clauses(mended, language)))
    named = (name for name in proper_names(mended, language) if name.lower() not in notation(language).months)
    return all(mentions(quotes.words, name) for name in named) and all(map(known.intersection, parts))
