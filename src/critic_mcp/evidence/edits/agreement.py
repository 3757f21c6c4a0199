"""Check again, in code, that a rewrite is small and says only what its quotes say."""

from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.documents.inline import read_inline
from critic_mcp.evidence.edits.changes import Change, Rewrite, Token
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import detect
from critic_mcp.languages.words import content_words, stem, terms, tokens
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures, read_number
from critic_mcp.quantities.notation import PLAIN, notation
from critic_mcp.results import Evidence

_MOST_CHANGES = 4
_MOST_WORDS = 6
"""In one change. Beyond that it is a new sentence, which is the author's to write."""
_MOST_WORDS_LOST = 2


@dataclass(frozen=True)
class Quotes:
    texts: Sequence[tuple[str, str]]
    """The plain words of each quote, with their language."""
    figures: Sequence[Figure]
    in_rows: Sequence[Figure]
    """Bare numbers in table rows and records, whose unit and scale stand in a header or a key."""
    stems: frozenset[str]

    @classmethod
    def of(cls, evidence: Sequence[Evidence], language: str) -> "Quotes":
        texts = [(read_inline(item.quote)[0], detect(item.quote, language)) for item in evidence]
        found = [(figure, text) for text, own in texts for figure in figures(text, own)]
        words = " ".join([*(text for text, _ in texts), *(item.title for item in evidence)])
        in_rows = [figure for figure, text in found if figure.unit == PLAIN and ("|" in text or text[:1] == '"')]
        return cls(texts, [figure for figure, _ in found], in_rows, frozenset(map(stem, tokens(words))))

    def hold(self, figure: Figure, language: str) -> bool:
        if not missing([figure], self.texts):
            return True
        number = (
            figure.kind == "amount" and figure.digits and read_number(figure.digits, notation(language).decimal_mark)
        )
        return bool(number) and any(other.value in (number, figure.value) for other in self.in_rows)


def agrees(rewrite: Rewrite, quotes: Quotes, language: str) -> bool:
    changes = rewrite.changes
    if not 0 < len(changes) <= _MOST_CHANGES or not all(_is_small(rewrite, change, language) for change in changes):
        return False
    stated = figures(rewrite.mended, language)
    new = [figure for figure in stated if any(touches(figure, rewrite.after, change.new) for change in changes)]
    if len(stated_figures(rewrite.mended, language)) < len(stated_figures(rewrite.claim, language)) and not new:
        return False  # A wrong figure is replaced, not dropped.
    if not all(quotes.hold(figure, language) for figure in new) or _still_wrong(rewrite.mended, quotes, language):
        return False
    return all(_is_from_quotes(rewrite, change, new, quotes, language) for change in changes)


def _is_small(rewrite: Rewrite, change: Change, language: str) -> bool:
    removed, added = (len(content_words(words, language)) for words in (rewrite.removed(change), rewrite.added(change)))
    whole = len(change.old) == len(rewrite.before) > 1
    return max(removed, added) <= _MOST_WORDS and removed - added <= _MOST_WORDS_LOST and not whole


def touches(figure: Figure, words: Sequence[Token], places: range) -> bool:
    return any(figure.start < words[place].end and words[place].start < figure.end for place in places)


def _still_wrong(mended: str, quotes: Quotes, language: str) -> bool:
    """Whether a figure that was left alone is at odds with one of the quotes' that nothing else accounts for."""
    stated = stated_figures(mended, language)
    spare = [found for found in quotes.figures if not any(holds(found, figure) for figure in stated)]
    unheld = [figure for figure in stated if not quotes.hold(figure, language)]
    return any(rivals(found, figure) for figure in unheld for found in spare)


def _is_from_quotes(rewrite: Rewrite, change: Change, held: list[Figure], quotes: Quotes, language: str) -> bool:
    """A new word is part of a figure that the quotes hold, or is in the quotes, or only turns a denial around."""
    places = [at for at in change.new if not any(touches(figure, rewrite.after, range(at, at + 1)) for figure in held)]
    words = " ".join(rewrite.mended[rewrite.after[at].start : rewrite.after[at].end] for at in places)
    if denies(words, language) != denies(rewrite.removed(change), language):
        words = cue("negation", language).sub(" ", words)
        return set(terms(words, language)) <= quotes.stems | set(terms(rewrite.removed(change), language))
    # Beside a new fact, a small word is grammar. Alone, as "after" for "before", it is the fact.
    needed = terms(words, language) or ([] if len(places) < len(change.new) else [*map(stem, tokens(words))])
    return set(needed) <= quotes.stems


def denies(text: str, language: str) -> bool:
    return bool(cue("negation", language).search(text))
