"""Carry a change to a claim over to the author's raw text, around its markup and line ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from critic_mcp.documents.inline import URL
from critic_mcp.documents.model import overwritten
from critic_mcp.evidence.edits.rewrites import Rewrite, Wording
from critic_mcp.languages.catalog import sections
from critic_mcp.languages.tokens import Change, Token, tokenize
from critic_mcp.results import Span

Replacement = tuple[Span, str]

_NOT_WORDS = re.compile(
    r"!\[[^\]]{0,500}\]|(?<=\])\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)|(?<=\])\[[^\]\n]{0,100}\]"
    r"|\[\^[\w-]{1,30}\]|\[\d{1,3}\](?![(\[])|<!--.{0,2000}?-->|</?[A-Za-z][^<>]{0,2000}>|&#?\w{2,10};"
    rf"|(?<=[\r\n])[ \t>]+|{URL.pattern}",
    re.I | re.S,
)
"""Images, link targets, footnote marks, comments, tags, entities, the marks of a block quote, and addresses."""
CODE = re.compile(r"`[^`]{1,200}`")
_SPACE = re.compile(r"[^\S\r\n]*(?:[\r\n]+[ \t>]*)?")
_MARKS = (("✓", "✗"), ("✔", "✘"), ("✅", "❌"), ("✔\ufe0f", "❌"))
_WIDENINGS = ((0, 0), (1, 0), (0, 1), (1, 1))


def visible(text: str, span: Span) -> list[Token]:
    """The tokens that a reader of `span` sees."""
    raw = text[slice(*span)]
    hidden = (match.span() for match in _NOT_WORDS.finditer(without_code(raw)))
    return tokenize(overwritten(raw, hidden), span[0])


def without_code(text: str) -> str:
    """The text with letters in the place of its code spans, whose signs are no markup."""
    return CODE.sub(lambda code: "x" * len(code[0]), text)


def place(text: str, span: Span, rewrite: Rewrite) -> list[Replacement] | None:
    """The replacements for all of a rewrite's changes; None if any of them has no sure place."""
    written = visible(text, span)
    found: list[Replacement] = []
    for change in rewrite.changes:
        options = (_replacements(text, written, rewrite, wider) for wider in _with_neighbours(rewrite, change))
        chosen = next(filter(None, options), None) or _without_emphasised(text, written, rewrite, change)
        if not chosen:
            return None
        found += chosen
    found.sort()
    return None if any(left[0][1] > right[0][0] for left, right in pairwise(found)) else found


def opposite_cell(text: str, span: Span, language: str) -> Replacement | None:
    """A table cell that is a yes or a no, turned into the other in the same style."""
    raw = text[slice(*span)]
    written = raw.strip("*_")
    cues = sections("cues", language)
    pairs = [*_MARKS, *(pair for own in cues for pair in zip(own["cell_yes"], own["cell_no"], strict=False))]
    for mine, other in (*pairs, *(pair[::-1] for pair in pairs)):
        if written.lower() == mine:
            start = span[0] + raw.index(written)
            styled = other.upper() if written.isupper() else other.capitalize() if written[0].isupper() else other
            return (start, start + len(written)), styled
    return None


def locate(claim: Sequence[Token], places: range, written: Sequence[Token]) -> range | None:
    """Where the claim's tokens at `places` stand in the author's words, if each is plainly the other's best match."""
    wanted = claim[places.start : places.stop]

    def likeness(mine: range, theirs: range) -> int:
        before = _shared(claim[: mine.start][::-1], written[: theirs.start][::-1])
        return before + _shared(claim[mine.stop :], written[theirs.stop :])

    ranked = sorted(occurrences(wanted, written), key=lambda theirs: -likeness(places, theirs))
    if not ranked or (ranked[1:] and likeness(places, ranked[0]) == likeness(places, ranked[1])):
        return None
    # A claim may add words from elsewhere, such as a cell's labels. They come before the words it was taken from.
    twin = max(reversed(occurrences(wanted, claim)), key=lambda mine: likeness(mine, ranked[0]))
    return ranked[0] if twin == places else None


def occurrences(wanted: Sequence[Token], among: Sequence[Token]) -> list[range]:
    size = len(wanted)
    return [range(at, at + size) for at in range(len(among)) if _shared(wanted, among[at : at + size]) == size]


def _shared(left: Sequence[Token], right: Sequence[Token]) -> int:
    """How many tokens the two have alike at their start."""
    return len(list(takewhile(lambda pair: pair[0].key == pair[1].key, zip(left, right, strict=False))))


def _with_neighbours(rewrite: Rewrite, change: Change) -> Iterator[Change]:
    """The change, then the change with a neighbour: an insertion needs one to hold on to, as a line end may."""
    for left, right in _WIDENINGS:
        old, new = (range(side.start - left, side.stop + right) for side in change)
        if _is_inside(rewrite.old, old) and _is_inside(rewrite.new, new):
            # "5%" cannot become "5 points" by a change to its last token alone.
            edges = zip(_spacing(rewrite.old, old), _spacing(rewrite.new, new), strict=True)
            if {(True, False), (False, True)}.isdisjoint(edges):
                yield Change(old, new)


def _is_inside(wording: Wording, places: range) -> bool:
    return 0 <= places.start < places.stop <= len(wording.tokens)


def _spacing(wording: Wording, places: range) -> list[bool | None]:
    """Whether a space stands before these tokens, and after them; None at an end of the text."""
    text, tokens = wording.text, wording.tokens
    return [
        " " in text[tokens[edge - 1].end : tokens[edge].start] if 0 < edge < len(tokens) else None
        for edge in (places.start, places.stop)
    ]


def _replacements(text: str, written: list[Token], rewrite: Rewrite, change: Change) -> list[Replacement] | None:
    places = locate(rewrite.old.tokens, change.old, written)
    if places is None:
        return None
    old, new = written[places.start : places.stop], rewrite.new.tokens[change.new.start : change.new.stop]
    gaps = [text[left.end : right.start] for left, right in pairwise(old)]
    if all(map(_SPACE.fullmatch, gaps)):
        words = _with_line_ends(rewrite.new.stretch(change.new).split(" "), list(filter(None, gaps)))
        return [((old[0].start, old[-1].end), words)] if words else None
    return _one_by_one(old, gaps, new)


def _one_by_one(old: Sequence[Token], gaps: list[str], new: Sequence[Token]) -> list[Replacement] | None:
    """Where markup stands between the old words, each is replaced alone. The spaces must then fall alike."""
    if [bool(gap.strip("*_`~[]")) for gap in gaps] != [left.end < right.start for left, right in pairwise(new)]:
        return None
    return [((was.start, was.end), now.text) for was, now in zip(old, new, strict=True) if was.key != now.key]


def _with_line_ends(words: list[str], spaces: list[str]) -> str | None:
    """The new words, joined by the old spaces and line ends; None if a line end would be lost."""
    while len(spaces) >= len(words) and " " in spaces:
        spaces.remove(" ")
    spaces += [" "] * (len(words) - 1 - len(spaces))
    return "".join(map(str.__add__, words, [*spaces, ""])) if len(spaces) < len(words) else None


def _without_emphasised(text: str, written: list[Token], rewrite: Rewrite, change: Change) -> list[Replacement] | None:
    """A word that is taken out takes its own emphasis along, as in "is **not** open"."""
    places = locate(rewrite.old.tokens, change.old, written) if len(change.old) == 1 and not change.new else None
    if places is None:
        return None
    start, end = written[places.start].start, written[places.start].end
    opening = re.search(r" ([*_]{1,3})\Z", text[max(0, start - 4) : start])
    if opening and text.startswith(opening[1][::-1], end):
        return [((start - len(opening[0]), end + len(opening[1])), "")]
    return None
