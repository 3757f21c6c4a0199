"""A PDF page's words as lines, each parted at its wide gaps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from critic_mcp.documents.formats.writing import subscript, superscript

_WIDE_GAP = 0.95
"""In units of the font's size. A space is about a quarter of that, and under it even in justified text."""
_LEANS_RIGHT = re.compile(r"[$€£¥•◦▪■●‣\uf0b7\uf0a7\ufffd]")
_NUMBERS_AN_ITEM = re.compile(r"[-–o]|\\\*|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)]|\d{1,2}(?:\.\d{1,2})+\.")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float


@dataclass(eq=False)
class Line:
    stretches: list[Word]
    """Runs of words with no wide gap in them."""
    page: int

    @cached_property
    def box(self) -> Word:
        longest = max(self.stretches, key=lambda stretch: len(stretch.text))
        text = " ".join(stretch.text for stretch in self.stretches)
        return longest._replace(text=text, left=self.stretches[0].left, right=self.stretches[-1].right)


def lines_of(words: Sequence[Word], page: int) -> list[Line]:
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        if last is None or not on_one_line(last, word):
            lines.append([word])
        elif abs(word.left - lines[-1][-1].left) < 1 and word.text == last.text:
            continue  # Drawn twice, to look bold.
        else:
            lines[-1].append(word)
    kept = (_without_leaders(sorted(line, key=lambda word: word.left)) for line in lines)
    return [Line(_stretches(line), page) for line in kept if line]


def _without_leaders(words: list[Word]) -> list[Word]:
    """The dots that lead the eye from a label to its figure stand for a gap."""
    if sum(word.text.count(".") for word in words) < 5:
        return words
    kept = []
    for only_dots, found in groupby(words, lambda word: not word.text.strip(".")):
        run = list(found)
        if not only_dots or sum(len(word.text) for word in run) < 5:
            kept += run
    for place, word in enumerate(kept):
        if word.text.endswith("....."):
            text = word.text.rstrip(".")
            kept[place] = word._replace(text=text, right=word.right - (len(word.text) - len(text)) * word.size / 4)
    return kept


def on_one_line(one: Word, other: Word) -> bool:
    return min(one.bottom, other.bottom) - max(one.top, other.top) > 0.35 * min(one.size, other.size)


def _stretches(words: list[Word]) -> list[Word]:
    found = [words[0]]
    for word in words[1:]:
        last = found[-1]
        gap, text = (word.left - last.right) / max(last.size, word.size), word.text
        leans = _LEANS_RIGHT.fullmatch(last.text) or (
            len(found) == 1 and _NUMBERS_AN_ITEM.fullmatch(last.text) and gap < 3
        )
        if gap > _WIDE_GAP and not leans and text not in ("%", ")"):
            found.append(word)
            continue
        if word.size < 0.9 * last.size and word.bottom < last.bottom - 0.2 * last.size:
            text = superscript(text)
        elif word.size < 0.9 * last.size and word.bottom > last.bottom + 0.03 * last.size:
            text = subscript(text)
        elif last.size < 0.9 * word.size and last.bottom < word.bottom - 0.2 * word.size and len(last.text) < 4:
            last, gap = word._replace(text=superscript(last.text), left=last.left), 1  # A footnote's own mark.
        spaced = gap > (0.3 if text in ".,;" else 0.12)
        # A bullet or a word in another font is smaller than the text around it.
        frame = word if word.size > last.size else last
        found[-1] = frame._replace(text=last.text + " " * spaced + text, left=last.left, right=word.right)
    return found
