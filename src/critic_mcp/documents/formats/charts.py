"""The figures behind a chart, as a table. A chart keeps a copy of the cells that it was drawn from."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from critic_mcp.documents.formats.archives import is_on, value_at
from critic_mcp.documents.formats.stored import as_formatted
from critic_mcp.documents.formats.writing import Markdown, escape


def write_chart(out: Markdown, chart: Element, number: int) -> bool:
    """Returns whether all of it could be written. A plot without categories, such as a scatter plot, cannot."""
    for title in chart.iter("title"):  # The axes' titles too, since they give the units.
        out.paragraph(escape("".join(text.text or "" for text in title.iter() if text.tag in ("t", "v"))), number)
    from_1904 = is_on(value_at(chart, "date1904"))
    plots = [_plot_rows(plot.findall("ser"), from_1904) for plot in chart.iterfind("chart/plotArea/*[ser]")]
    for rows in filter(None, plots):
        out.table(rows, [number] * len(rows))
    return bool(plots) and all(plots)


def _plot_rows(series: list[Element], from_1904: bool) -> list[list[str]]:
    """A header of the series' names and a row for each category; empty if there are no categories."""
    levels = [_points(level, from_1904) for level in series[0].findall("cat//lvl") or series[0].findall("cat")]
    if not any(levels):
        return []
    columns = [_points(next(each.iterfind("val"), Element("val")), from_1904) for each in series]
    header = ["", *(escape(each.findtext("tx//v", "")) for each in series)]
    return [header, *_category_rows(levels, columns)]


def _category_rows(levels: list[dict[int, str]], columns: list[dict[int, str]]) -> Iterator[list[str]]:
    """The innermost level of labels comes first. An outer label, such as a year, holds until the next one."""
    inner, *outer = levels
    groups = [""] * len(outer)
    for place in sorted(set(inner).union(*columns)):
        groups = [level.get(place, group) for level, group in zip(outer, groups, strict=True)]
        yield [" ".join([*groups[::-1], inner.get(place, "")]), *(column.get(place, "") for column in columns)]


def _points(cells: Element, from_1904: bool) -> dict[int, str]:
    """The text of each filled cell, by its place."""
    is_numeric = any(each.tag in ("numCache", "numLit") for each in cells.iter())
    found = {}
    for point in cells.iter("pt"):
        text, number_format = point.findtext("v", ""), point.get("formatCode", cells.findtext(".//formatCode", ""))
        place, is_number = int(point.get("idx", 0)), is_numeric and text[-1:].isdigit()
        found[place] = as_formatted(float(text), number_format, from_1904) if is_number else escape(text)
    return found
