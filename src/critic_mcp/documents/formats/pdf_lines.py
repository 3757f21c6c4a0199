"""A PDF page's words as lines, each parted at its wide gaps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from critic_mcp.documents.formats.grids import runs_of
from critic_mcp.documents.formats.typography import subscript, superscript
from critic_mcp.documents.formats.values import Kind, kind_of
from critic_mcp.documents.formats.writing import BULLET
from critic_mcp.quantities.notation import CURRENCY

_WIDE_GAP = 0.95
"""In units of the font's size. A space is about a quarter of that, and under it even in justified text."""
_LEANS_RIGHT = re.compile(rf"(?!\w{{3}})(?:{CURRENCY})|{BULLET}|\ufffd")
_NUMBERS_AN_ITEM = re.compile(r"[-–o☐☑☒]|\\\*|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\d{1,2}(?:\.\d{1,2})+\.")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float

    @property
    def extent(self) -> tuple[float, float]:
        return self.left, self.right


@dataclass(eq=False)
class Line:
    stretches: list[Word]
    """Runs of words with no wide gap in them."""
    page: int

    @property
    def is_parted(self) -> bool:
        return len(self.stretches) > 1

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_of(stretch.text) for stretch in self.stretches]

    @cached_property
    def box(self) -> Word:
        longest = max(self.stretches, key=lambda stretch: len(stretch.text))
        text = " ".join(stretch.text for stretch in self.stretches)
        return longest._replace(text=text, left=self.stretches[0].left, right=self.stretches[-1].right)


def lines_of(words: Sequence[Word], page: int) -> list[Line]:
    kept = (list(_without_leaders(sorted(line, key=lambda word: word.left))) for line in runs_of(words, on_one_line))
    return [Line(_stretches(line), page) for line in kept if line]


def _without_leaders(words: list[Word]) -> Iterator[Word]:
    """The words without the dots that lead the eye from a label to its figure, so that a gap is left."""
    for only_dots, found in groupby(words, lambda word: not word.text.strip(".")):
        run = list(found)
        for word in run if not only_dots or sum(len(word.text) for word in run) < 5 else ():
            text = re.sub(r"\.{5,}$", "", word.text)
            yield word._replace(text=text, right=word.right - (len(word.text) - len(text)) * word.size / 4)


def on_one_line(one: Word, other: Word) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) > 0.35 * min(one.size, other.size)


def _stretches(words: list[Word]) -> list[Word]:
    found = [words[0]]
    for word in words[1:]:
        last = found[-1]
        gap = (word.left - last.right) / max(last.size, word.size)
        numbers_an_item = len(found) == 1 and gap < 3 and _NUMBERS_AN_ITEM.fullmatch(last.text)
        if gap <= _WIDE_GAP or numbers_an_item or _LEANS_RIGHT.fullmatch(last.text) or word.text in ("%", ")"):
            # A bullet or a word in another font is smaller than the text around it.
            frame = word if word.size > last.size else last
            found[-1] = frame._replace(text=_followed(last, word, gap), left=last.left, right=word.right)
        else:
            found.append(word)
    return found


def _followed(last: Word, word: Word, gap: float) -> str:
    """The text of two neighbours, of which either may be raised."""
    text = word.text
    if _is_raised(last, word) and len(last.text) < 4:  # A footnote's own mark.
        return f"{superscript(last.text)} {text}"
    if _is_raised(word, last):
        text = superscript(text)
    elif word.size < 0.9 * last.size and word.bottom > last.bottom + 0.03 * last.size:
        text = subscript(text)
    return last.text + " " * (gap > (0.3 if text in ".,;" else 0.12)) + text


def _is_raised(word: Word, beside: Word) -> bool:
    return word.size < 0.9 * beside.size and word.bottom < beside.bottom - 0.2 * beside.size
