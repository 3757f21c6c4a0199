"""Keep the words around an edit in agreement with it: no "an 12-metre crane", and no "3 lift"."""

import re
from collections.abc import Sequence

from critic_mcp.evidence.edits.rewrites import Rewrite
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import base, capitalises_nouns
from critic_mcp.languages.tokens import Change, singular, tokenize, tokens
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN

_TAKES_AN = re.compile(r"\W?(?:8|1[18](?:\d\d|(?:,\d{3})*)(?!,?\d)|[AEIOaeio])")
_SOUND_UNKNOWN = re.compile(r"[UuHh]|[Ee][uw]|[Oo]n[ce]|[A-Z][A-Z\d.-]|`")


def grammatical(rewrite: Rewrite, quotes: Sequence[tuple[str, str]]) -> str | None:
    """The mended claim with its articles and plurals made to fit; None if code cannot be sure that they do."""
    old, new, mended = rewrite.old, rewrite.new, rewrite.new.text
    for change in reversed([change for change in rewrite.changes if change.new]):
        counts = [*old.figures_at(change.old)[-1:], *new.figures_at(change.new)[-1:]]
        if sum(count.kind == "amount" and count.value == 1 for count in counts) == 1:
            if (counted := _counted_as_quoted(mended, new.language, counts[-1], quotes)) is None:
                return None
            mended = counted
        if (opening := _opening(rewrite, change, mended, quotes)) is None:
            return None
        mended = opening + mended[new.tokens[change.new.start].start :]
    return mended


def _counted_as_quoted(mended: str, language: str, count: Figure, quotes: Sequence[tuple[str, str]]) -> str | None:
    """The claim with the quote's form of the noun after a count that becomes 1, or ceases to be."""
    noun = re.compile(r"(?:\D*[\d.,]+|\w+) ([^\W\d]+)").match(mended, count.start)
    if not noun or not count.text[0].isalnum() or (noun[1].istitle() and not capitalises_nouns(language)):
        return mended
    opening, ending = mended[: noun.start(1)], mended[noun.end() :]
    # Verbs agree with a plain count too, so a quote must have the words around it as well.
    before, after = (tokens(opening)[-3:], tokens(ending)) if count.unit == PLAIN else (tokens(opening)[-1:], [])
    fitting = (form for form in _forms_of(noun[1], quotes) if _is_quoted([*before, *tokens(form), *after], quotes))
    return opening + form + ending if (form := next(fitting, "")) else None


def _forms_of(noun: str, quotes: Sequence[tuple[str, str]]) -> list[str]:
    return [word.text for text, _ in quotes for word in tokenize(text) if singular(word.text) == singular(noun)]


def _opening(rewrite: Rewrite, change: Change, mended: str, quotes: Sequence[tuple[str, str]]) -> str | None:
    """The words before a change. The last may take its form from the next one's sound or gender."""
    language, first = rewrite.new.language, rewrite.new.tokens[change.new.start]
    opening, rest = mended[: first.start], mended[first.start :]
    last = re.search(r"(\w+)['’]?[ $£€]*$", opening)
    agrees = last and cue("agrees_with_next", language).fullmatch(last[1])
    if not (last and agrees) or _is_quoted(tokens(f"{last[1]} {first.text}"), quotes):
        return opening
    if base(language) != "en":
        return opening if rewrite.new.figures_at(change.new) else None
    article = last[1][0] + "n" * bool(_TAKES_AN.match(rest))
    return None if _SOUND_UNKNOWN.match(rest) else opening[: last.start()] + article + opening[last.end(1) :]


def _is_quoted(words: list[str], quotes: Sequence[tuple[str, str]]) -> bool:
    return any(f" {' '.join(words)} " in f" {' '.join(tokens(text))} " for text, _ in quotes)
