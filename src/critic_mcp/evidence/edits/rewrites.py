"""Find the least change within a correction. A model often improves a sentence while it corrects it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from critic_mcp.documents.model import Span
from critic_mcp.evidence.edits.style import in_authors_style, with_figure
from critic_mcp.evidence.matching import denies
from critic_mcp.languages.tokens import Change, Token, diff, tokenize
from critic_mcp.languages.words import terms
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures


@dataclass(frozen=True)
class Wording:
    """A claim, before or after its mending."""

    text: str
    language: str
    tokens: Sequence[Token]

    def span(self, places: range) -> Span:
        return (self.tokens[places[0]].start, self.tokens[places[-1]].end) if places else (0, 0)

    def stretch(self, places: range) -> str:
        return self.text[slice(*self.span(places))]

    def has_words(self, places: range) -> bool:
        return not all(self.tokens[at].is_punctuation for at in places)

    def figures_at(self, places: range) -> list[Figure]:
        """The figures that the tokens at `places` are part of."""
        start, end = self.span(places)
        return [figure for figure in figures(self.text, self.language) if figure.start < end and start < figure.end]

    def words_at(self, places: range) -> str:
        """The tokens at `places` that are part of no figure."""
        return " ".join(self.tokens[at].text for at in places if not self.figures_at(range(at, at + 1)))


@dataclass(frozen=True)
class Rewrite:
    old: Wording
    new: Wording
    changes: Sequence[Change]


def rewrite_of(claim: str, mended: str, language: str) -> Rewrite:
    """What differs between the two. A change of punctuation alone is a matter of taste, and is left out."""
    old, new = (Wording(text, language, tokenize(text.rstrip(" .!。"))) for text in (claim, mended))
    changes = diff(old.tokens, new.tokens)
    return Rewrite(old, new, [change for change in changes if old.has_words(change.old) or new.has_words(change.new)])


def least_rewrites(claim: str, mended: str, quotes: Sequence[tuple[str, str]], language: str) -> Iterator[str]:
    """Mended claims, the smallest first: with the one figure that the correction changes, then with all it changes."""
    whole = _without_padding(rewrite_of(claim, in_authors_style(claim, mended, language), language))
    pairs = _swapped_figures(stated_figures(claim, language), figures(mended, language), quotes)
    if len(pairs) == 1 and not _swaps_words(rewrite_of(claim, whole, language)):
        yield with_figure(claim, *pairs[0], language)
    yield whole


def _swapped_figures(
    stated: Sequence[Figure], offered: Sequence[Figure], quotes: Sequence[tuple[str, str]]
) -> list[tuple[Figure, Figure]]:
    added = [new for new in offered if not any(holds(new, old) for old in stated)]
    return [(old, new) for old in missing(stated, quotes) for new in added if rivals(new, old)]


def _without_padding(rewrite: Rewrite) -> str:
    """The mended claim without words that are merely added, or put for an opening "it", beside a real replacement."""
    old, new, language = rewrite.old, rewrite.new, rewrite.new.language

    def pads(change: Change) -> bool:
        removed, added = old.stretch(change.old), new.stretch(change.new)
        if denies(f"{removed} {added}", language) or new.figures_at(change.new):
            return False
        return not removed or (change.old == range(1) and bool(terms(added, language)) and not terms(removed, language))

    mended, padding = new.text, list(filter(pads, rewrite.changes))
    for change in padding[::-1] if any(change.old for change in rewrite.changes if change not in padding) else ():
        start, end = new.span(change.new)
        before, after = mended[:start], mended[end:]
        mended = before + old.stretch(change.old) + after if change.old else (before.rstrip() + after).lstrip()
    return mended


def _swaps_words(rewrite: Rewrite) -> bool:
    """Whether it disputes more than figures, as "fell 3%" for "rose 5%" does."""
    language = rewrite.new.language
    return any(
        terms(rewrite.old.words_at(change.old), language) and terms(rewrite.new.words_at(change.new), language)
        for change in rewrite.changes
    )
