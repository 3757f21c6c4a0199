"""Find the least change within a correction. A model often improves a sentence while it corrects it."""

from collections.abc import Sequence
from dataclasses import replace

from critic_mcp.evidence.edits.agreement import Quotes, denies, touches
from critic_mcp.evidence.edits.changes import Change, Rewrite, Token
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import terms
from critic_mcp.quantities.compare import holds, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures


def without_padding(rewrite: Rewrite, language: str) -> Rewrite:
    """Where something is replaced, words that are merely added, or put for an opening "it", are not the correction."""
    stated = figures(rewrite.mended, language)

    def pads(change: Change) -> bool:
        removed, added = rewrite.removed(change), rewrite.added(change)
        if denies(removed + " " + added, language) or any(touches(one, rewrite.after, change.new) for one in stated):
            return False
        return not change.old or (
            change.old == range(1) and bool(terms(added, language)) and not terms(removed, language)
        )

    kept = [change for change in rewrite.changes if not pads(change)]
    return replace(rewrite, changes=kept) if any(change.old for change in kept) else rewrite


def swaps_words(rewrite: Rewrite, language: str) -> bool:
    """Whether it disputes more than figures, as "fell 3%" for "rose 5%" does."""

    def has_words(text: str, tokens: Sequence[Token], places: range) -> bool:
        stated = figures(text, language)
        outside = (at for at in places if not any(touches(one, tokens, range(at, at + 1)) for one in stated))
        return any(terms(tokens[at].key, language) for at in outside)

    return any(
        has_words(rewrite.claim, rewrite.before, change.old) and has_words(rewrite.mended, rewrite.after, change.new)
        for change in rewrite.changes
    )


def only_denies(rewrite: Rewrite, language: str) -> bool:
    """Whether the two say the same but for a "not"."""
    texts = rewrite.claim, rewrite.mended
    mine, theirs = (set(terms(cue("negation", language).sub(" ", text), language)) for text in texts)
    return mine == theirs and denies(texts[0], language) != denies(texts[1], language)


def wrong_figure(claim: str, mended: str, quotes: Quotes, language: str) -> tuple[Figure, Figure] | None:
    """The one figure that a freely worded correction replaces, and its replacement, if nothing else is in dispute."""
    stated = stated_figures(claim, language)
    wrong = [figure for figure in stated if not quotes.hold(figure, language)]
    offered = [new for new in figures(mended, language) if not any(holds(new, old) for old in stated)]
    pairs = [(old, new) for old in wrong for new in offered if rivals(new, old)]
    if len(pairs) != 1 or denies(claim, language) or any(denies(text, own) for text, own in quotes.texts):
        return None
    old, _ = pairs[0]
    rest = terms(f"{claim[: old.start]} {claim[old.end :]}", language)
    return pairs[0] if set(rest) <= quotes.stems else None
