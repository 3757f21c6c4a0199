"""The words that a reader sees on a PDF page: not those that are covered, invisible, struck out or drawn twice."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import filterfalse, groupby, islice
from typing import Any

import numpy as np
from pdfminer.layout import LTContainer
from pdfminer.pdftypes import resolve1
from pdfplumber.utils.text import LIGATURES, extract_words

from critic_mcp.documents.formats.pdf_lines import Word, on_one_line
from critic_mcp.documents.formats.typography import BOXES, as_drawn
from critic_mcp.documents.formats.writing import escape

_PIXELS = 1400
"""Along the longer side of the picture that is taken of a page."""
_LEAST_CONTRAST = 10
"""Out of 255."""
_MOST_SHAPES = 300


def seen_words(page: Any, viewer: Any) -> list[Word]:
    """The words in the order of drawing, which keeps columns apart. `viewer` is the document as PDFium opened it."""
    picture = _Picture(page, viewer)
    strokes = sorted((each["top"], each["x0"], each["x1"]) for each in page.lines + page.rects if each["height"] < 2)
    words = [word for word in _uncovered_words(page, picture) if word.text and not _is_struck(word, strokes)]
    return _with_boxes(words, [*_drawn_boxes(page, picture, words), *_field_boxes(page)])


def _uncovered_words(page: Any, picture: "_Picture") -> list[Word]:
    words, covers = list[Word](), list[tuple[Word, int]]()
    for is_text, run in groupby(filter(_is_text_or_cover, _drawn_objects(page)), lambda each: "text" in each):
        if is_text:
            words += map(_word, filter(picture.shows, _as_words(_once(run))))
        else:
            covers += ((_frame(shape), len(words)) for shape in run)
    for cover, count in reversed(covers[-_MOST_SHAPES:]):
        words = _without_replaced(words, cover, count)
    return words


def form_fields(page: Any) -> Iterator[tuple[Word, dict[str, Any]]]:
    """The frame of each field of a form, and its entries, which it may inherit from a parent."""
    for widget in filter(None, map(resolve1, resolve1(page.page_obj.annots) or ())):
        entries = (resolve1(widget.get("Parent")) or {}) | widget
        if "FT" in entries and "Rect" in entries:
            left, low, right, high = map(resolve1, resolve1(entries["Rect"]))
            frame = Word("", left, right, page.height - max(low, high), page.height - min(low, high), abs(high - low))
            yield frame, {name: resolve1(entries.get(name)) for name in ("FT", "Ff", "T", "TU", "V", "AS")}


def _drawn_objects(page: Any) -> Iterator[Any]:
    """The page's characters, shapes and pictures in the order of drawing, which pdfplumber keeps only by kind."""
    objects = {kind: iter(found) for kind, found in page.objects.items()}
    return (next(objects[type(leaf).__name__.removeprefix("LT").lower()]) for leaf in _leaves(page.layout))


def _is_text_or_cover(drawn: Any) -> bool:
    return "text" in drawn or (drawn.get("fill", True) and min(drawn["width"], drawn["height"]) > 3)


def _leaves(container: Any) -> Iterator[Any]:
    for each in container:
        yield from _leaves(each) if isinstance(each, LTContainer) else (each,)


def _once(characters: Iterable[Any]) -> list[Any]:
    """The characters without those that are drawn again in almost the same place, to look bold or to cast a shadow."""
    kept: list[Any] = []
    earlier: dict[tuple[str, int], list[Any]] = {}
    for own in characters:
        band = int(own["top"] // 4)
        alike = (other for near in (band - 1, band, band + 1) for other in earlier.get((own["text"], near), ()))
        if not any(
            abs(own["x0"] - other["x0"]) < 0.45 * own["width"] and abs(own["top"] - other["top"]) < 0.2 * own["height"]
            for other in alike
        ):
            kept.append(own)
            earlier.setdefault((own["text"], band), []).append(own)
    return kept


def _as_words(letters: list[Any]) -> list[Any]:
    return extract_words(letters, use_text_flow=True, extra_attrs=["size"], x_tolerance_ratio=0.15, return_chars=True)


def _frame(raw: Any) -> Word:
    return Word("", raw["x0"], raw["x1"], raw["top"], raw["bottom"], max(raw["height"], 1))


def _word(raw: Any) -> Word:
    letters = (
        "\ufffd" if each["text"].startswith("(cid:") else as_drawn(each["text"], each["fontname"].rpartition("+")[2])
        for each in raw["chars"]
    )
    text = escape("".join(LIGATURES.get(letter, letter) for letter in letters).replace("\xad", "-"))
    if raw["upright"]:
        # pdfminer gives no width to the letters of the standard Symbol font.
        return _frame(raw)._replace(text=text, right=raw["x0"] + (raw["x1"] - raw["x0"] or 0.55 * raw["height"]))
    return Word(text, -raw["bottom"], -raw["top"], raw["x0"], raw["x1"], max(raw["width"], 1))  # As on a turned sheet.


class _Picture:
    """The page as a viewer draws it, which settles what colours, transparency, clipping and layers leave to be seen."""

    def __init__(self, page: Any, viewer: Any) -> None:
        self._page, self._viewer, self._scale = page, viewer, _PIXELS / max(page.width, page.height)

    @cached_property
    def _pixels(self) -> Any:
        with closing(self._viewer[self._page.page_number - 1]) as drawn:
            drawn.set_cropbox(*self._page.page_obj.mediabox)  # pdfplumber measures from the uncropped page.
            return drawn.render(self._scale, grayscale=True).to_numpy().copy()

    def shows(self, raw: Any) -> bool:
        """Whether there is ink across a word. True also if its frame is unsure, or the viewer may lack its font."""
        font = raw["chars"][0]["fontname"]
        may_be_missing = "+" not in font and re.search(r"[^\0-\u024f\u2010-\u20ac]", raw["text"])
        if font == "unknown" or may_be_missing or not raw["upright"] or raw["x1"] - raw["x0"] < 1:
            return True
        margin = raw["height"] / 4 * bool(re.search(r"[^\W_\u02b0-\u02ff]", raw["text"]))
        band = self.within(_frame(raw), 0, margin)
        return bool(band.size and np.ptp(band, axis=1).max() >= _LEAST_CONTRAST)

    def within(self, frame: Word, across: float, down: float) -> Any:
        """The grey levels in a frame, without margins of these widths."""
        left, top = self._page.bbox[:2]
        rows = frame.top + down - top, frame.bottom - down - top
        edges = *rows, frame.left + across - left, frame.right - across - left
        first, last, start, end = (max(round(edge * self._scale), 0) for edge in edges)
        return self._pixels[first : last + 1, start : end + 1]


def _without_replaced(words: list[Word], cover: Word, count: int) -> list[Word]:
    """The words, with those typed onto a shape in place of those under it. `count` words were drawn before it."""
    under = _touching(words[:count], cover)
    over = _touching(words[count:], cover) if under else []
    replaced = [old for new in over for old in _touching(under, new) if new.size < 2 * old.size]
    if not replaced:
        return words
    place = min(map(words.index, replaced))
    return [*words[:place], *over, *filterfalse({*replaced, *over}.__contains__, words[place:])]


def _touching(words: Sequence[Word], frame: Word) -> list[Word]:
    left, right = frame.left + 1, frame.right - 1
    return [word for word in words if word.left < right and left < word.right and on_one_line(word, frame)]


def _is_struck(word: Word, strokes: Sequence[tuple[float, float, float]]) -> bool:
    """`strokes` has the height and the ends of each thin line on the page, sorted."""
    first, last = (bisect_left(strokes, (word.top + share * word.size,)) for share in (0.35, 0.65))
    struck = [min(right, word.right) - max(left, word.left) for _, left, right in strokes[first:last]]
    return max(struck, default=0) > 0.6 * (word.right - word.left)


def _drawn_boxes(page: Any, picture: _Picture, words: Sequence[Word]) -> Iterator[Word]:
    """The small squares just before a word, as a printed form has them: blank inside, or else with a tick."""
    for square in map(_frame, islice(filter(_is_a_small_square, page.rects + page.curves), _MOST_SHAPES)):
        if not _touching(words, square) and _touching(words, square._replace(right=square.right + 2 * square.size)):
            inside = picture.within(square, square.size / 4, square.size / 4)
            if inside.size and inside.max() > 200:
                yield square._replace(text=BOXES[bool(np.ptp(inside) > 60)])


def _is_a_small_square(shape: Any) -> bool:
    return bool(7 < shape["height"] < 17 and abs(shape["width"] - shape["height"]) < 1)


def _field_boxes(page: Any) -> Iterator[Word]:
    """The check boxes and radio buttons of a form that can be filled in."""
    for frame, field in form_fields(page):
        if getattr(field["FT"], "name", "") == "Btn" and not (field["Ff"] or 0) & 1 << 16:  # No push button.
            yield frame._replace(text=BOXES[getattr(field["AS"] or field["V"], "name", "Off") != "Off"])


def _with_boxes(words: list[Word], boxes: Sequence[Word]) -> list[Word]:
    """The words, with each box beside the nearest one on its line. Of two boxes in one place, the later counts."""
    beside: dict[Word, Word] = {}
    for box in boxes:
        if line := [word for word in words if on_one_line(word, box)]:
            nearest = min(line, key=lambda word: abs(word.left - box.right))
            beside[nearest] = nearest._replace(text=box.text, left=box.left, right=box.right - 2)
    return [each for word in words for each in (beside.get(word), word) if each]
