"""The order in which a slide's shapes are read, and the headings of its columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from critic_mcp.documents.formats.archives import value_at
from critic_mcp.documents.formats.values import kind_of

_LONGEST_HEADING = 80


class Shape(NamedTuple):
    xml: Element
    top: int
    left: int
    height: int
    width: int


def reading_order(shapes: Sequence[Shape]) -> Iterator[tuple[list[Shape], set[Element]]]:
    """From the top down: each column's shapes with the paragraphs that head them, and the other shapes with none."""
    bands: list[list[Shape]] = []
    for row in _parted(shapes, sideways=False):
        if bands and len(_peer_columns(bands[-1] + row)) == len(_peer_columns(bands[-1])) > 0:
            bands[-1] += row
        else:
            bands.append(row)
    for band in bands:
        columns = _peer_columns(band)
        for stack in columns or _parted(band, sideways=True):
            yield stack, _headings(stack) if columns else set()


def shape_text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("t")).strip()


def _parted(shapes: Sequence[Shape], sideways: bool) -> list[list[Shape]]:
    """The shapes in rows, or in columns, with a clear gap between each and the next. Frames may overlap a little."""
    groups, reach = list[list[Shape]](), float("-inf")
    for shape in sorted(shapes, key=lambda shape: shape.left if sideways else shape.top):
        start, size = (shape.left, shape.width) if sideways else (shape.top, shape.height)
        if start + size / 10 >= reach:
            groups.append([])
        groups[-1].append(shape)
        reach = max(reach, start + size * 0.9)
    return [sorted(group, key=lambda shape: (shape.top, shape.left)) for group in groups]


def _peer_columns(shapes: Sequence[Shape]) -> list[list[Shape]]:
    """The shapes in columns that open alike and are of about one width. Labels and their values make none."""
    columns = _parted(shapes, sideways=True)
    widths = [max(shape.width for shape in column) for column in columns]
    openings = {(kind_of(text) == "text", text.endswith(":")) for text in (shape_text(each[0].xml) for each in columns)}
    return columns if len(columns) > 1 and min(widths) > 0.7 * max(widths) and len(openings) == 1 else []


def _headings(column: Sequence[Shape]) -> set[Element]:
    """A column's first paragraph if it stands out from the second, with the later ones that look like it."""
    looks = dict(_looks(column))
    if len(looks) < 2:
        return set()
    first, second, *_ = looks.values()
    alike = [paragraph for paragraph, look in looks.items() if look == first]
    has_its_own_box = bool(first[0])
    chosen = alike if first != second else alike[:has_its_own_box]
    return {paragraph for paragraph in chosen if len(shape_text(paragraph)) < _LONGEST_HEADING}


def _looks(column: Sequence[Shape]) -> Iterator[tuple[Element, tuple[object, ...]]]:
    """Each paragraph, with whether it has a text box to itself, its size, its weight and its lack of a bullet."""
    for box in (box for shape in column for box in shape.xml.iter("txBody")):
        paragraphs = list(filter(shape_text, box.iter("p")))
        for each in paragraphs:
            size, weight = value_at(each, "r/rPr[@sz]", "sz"), value_at(each, "r/rPr[@b='1']", "b")
            yield each, (len(paragraphs) == 1, size, weight, value_at(each, "pPr/buNone"))
