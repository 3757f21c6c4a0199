"""The words that a reader sees on a PDF page: not those that are covered, invisible, struck out or drawn twice."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from pdfminer.layout import LTChar, LTContainer
from pdfminer.pdftypes import resolve1
from pdfplumber.utils.text import extract_words

from critic_mcp.documents.formats.pdf_lines import Word, on_one_line
from critic_mcp.documents.formats.typography import BOXES, as_drawn
from critic_mcp.documents.formats.writing import escape

_PIXELS = 1400
"""Along the longer side of the picture that is taken of a page."""
_LEAST_CONTRAST = 10
"""Out of 255."""
_MOST_SHAPES = 300


def seen_words(page: Any) -> list[Word]:
    """In the order in which they were drawn, which keeps columns of text apart."""
    words: list[Word] = []
    covers: list[tuple[Word, int]] = []
    picture = _Picture(page)
    for characters, shapes in _layers(page):
        covers += ((_frame(shape), len(words)) for shape in shapes if min(shape["width"], shape["height"]) > 3)
        found = extract_words(
            _once(characters), use_text_flow=True, extra_attrs=["size"], x_tolerance_ratio=0.15, return_chars=True
        )
        words += (_word(raw) for raw in found if picture.shows(raw))
    for cover, count in reversed(covers[-_MOST_SHAPES:]):
        words = _without_replaced(words, cover, count)
    strokes = sorted((each["top"], each["x0"], each["x1"]) for each in (*page.lines, *page.rects) if each["height"] < 2)
    words = [word for word in words if word.text and not _is_struck(word, strokes)]
    return _with_boxes(words, [*picture.drawn_boxes(page.rects + page.curves, words), *_field_boxes(page)])


def form_fields(page: Any) -> Iterator[tuple[Word, dict[str, Any]]]:
    """The frame of each field of a form, and its entries, which it may inherit from a parent."""
    for widget in filter(None, map(resolve1, resolve1(page.page_obj.annots) or ())):
        entries = (resolve1(widget.get("Parent")) or {}) | widget
        if "FT" in entries and "Rect" in entries:
            left, low, right, high = map(resolve1, resolve1(entries["Rect"]))
            frame = Word("", left, right, page.height - max(low, high), page.height - min(low, high), abs(high - low))
            yield frame, {name: resolve1(entries.get(name)) for name in ("FT", "Ff", "T", "TU", "V", "AS")}


def _layers(page: Any) -> Iterator[tuple[list[Any], list[Any]]]:
    """Each run of characters, with the filled shapes and pictures that were drawn just before it."""
    objects = {kind: iter(found) for kind, found in page.objects.items()}
    shapes: list[Any] = []
    for is_text, run in groupby(_leaves(page.layout), lambda leaf: isinstance(leaf, LTChar)):
        drawn = [next(objects[type(leaf).__name__.removeprefix("LT").lower()]) for leaf in run]
        if is_text:
            yield drawn, [shape for shape in shapes if shape.get("fill", True)]
        shapes = drawn


def _leaves(container: Any) -> Iterator[Any]:
    for each in container:
        yield from _leaves(each) if isinstance(each, LTContainer) else (each,)


def _once(characters: Sequence[Any]) -> list[Any]:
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


def _frame(raw: Any) -> Word:
    return Word("", raw["x0"], raw["x1"], raw["top"], raw["bottom"], max(raw["height"], 1))


def _word(raw: Any) -> Word:
    drawn = "".join(as_drawn(each["text"], each["fontname"].rpartition("+")[2]) for each in raw["chars"])
    text = (
        drawn if drawn != "".join(each["text"] for each in raw["chars"]) and "(cid:" not in raw["text"] else raw["text"]
    )
    text = escape(re.sub(r"\(cid:\d+\)", "\ufffd", text).replace("\xad", "-"))
    if raw["upright"]:
        # pdfminer gives no width to the letters of the standard Symbol font.
        return _frame(raw)._replace(text=text, right=raw["x0"] + (raw["x1"] - raw["x0"] or 0.55 * raw["height"]))
    return Word(text, -raw["bottom"], -raw["top"], raw["x0"], raw["x1"], max(raw["width"], 1))  # As on a turned sheet.


class _Picture:
    """The page as a viewer draws it, which settles what colours, transparency, clipping and layers leave to be seen."""

    def __init__(self, page: Any) -> None:
        self._image = page.to_image(resolution=72 * _PIXELS / max(page.width, page.height), antialias=True)
        self._pixels = np.asarray(self._image.original.convert("L"))

    def shows(self, raw: Any) -> bool:
        """Whether there is ink across the middle of a word, or that cannot be told."""
        font = raw["chars"][0]["fontname"]
        may_be_missing = "+" not in font and re.search(r"[^\0-\u024f\u2010-\u20ac]", raw["text"])
        if font == "unknown" or may_be_missing or not raw["upright"] or raw["x1"] - raw["x0"] < 1:  # Sizes unknown.
            return True
        margin = raw["height"] / 4 * bool(re.search(r"[^\W_\u02b0-\u02ff]", raw["text"]))
        band = self._within(_frame(raw), 0, margin)
        return bool(band.size and np.ptp(band, axis=1).max() >= _LEAST_CONTRAST)

    def drawn_boxes(self, shapes: Sequence[Any], words: Sequence[Word]) -> Iterator[Word]:
        """The small squares just before a word, as a printed form has them: blank inside, or else with a tick."""
        for square in [
            _frame(each) for each in shapes if 7 < each["height"] < 17 and abs(each["width"] - each["height"]) < 1
        ][:_MOST_SHAPES]:
            gaps = [
                word.left - square.right for word in words if word.right > square.left and on_one_line(word, square)
            ]
            inside = self._within(square, square.size / 4, square.size / 4)
            if 0 <= min(gaps, default=-1) < 2 * square.size and inside.size and inside.max() > 200:
                yield square._replace(text=BOXES[bool(np.ptp(inside) > 60)])

    def _within(self, frame: Word, across: float, down: float) -> Any:
        """The grey levels in a frame, without margins of these widths."""
        left, top = self._image.bbox[:2]
        edges = (
            frame.top + down - top,
            frame.bottom - down - top,
            frame.left + across - left,
            frame.right - across - left,
        )
        first, last, start, end = (max(round(edge * self._image.scale), 0) for edge in edges)
        return self._pixels[first : last + 1, start : end + 1]


def _without_replaced(words: list[Word], cover: Word, count: int) -> list[Word]:
    """The words, with those typed onto a shape in place of those under it. `count` words were drawn before it."""
    under = [word for word in words[:count] if _touches(word, cover)]
    over = [word for word in words[count:] if _touches(word, cover)] if under else []
    replaced = {old for old in under if any(_touches(old, new) and new.size < 2 * old.size for new in over)}
    if not replaced:
        return words
    place = min(map(words.index, replaced))
    kept = [word for word in words[place:count] if word not in replaced]
    return words[:place] + over + kept + [word for word in words[count:] if word not in over]


def _touches(word: Word, other: Word) -> bool:
    return min(word.right, other.right) - max(word.left, other.left) > 1 and on_one_line(word, other)


def _is_struck(word: Word, strokes: list[tuple[float, float, float]]) -> bool:
    first = bisect_left(strokes, (word.top + 0.35 * word.size,))
    last = bisect_right(strokes, (word.top + 0.65 * word.size,))
    return any(
        min(right, word.right) - max(left, word.left) > 0.6 * (word.right - word.left)
        for _, left, right in strokes[first:last]
    )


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
