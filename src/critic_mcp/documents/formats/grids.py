"""The tables of pages, documents and slides: merged cells filled in, and one header row."""

from collections.abc import Sequence
from dataclasses import dataclass

from critic_mcp.documents.formats.values import is_data, joined_header
from critic_mcp.documents.formats.writing import Markdown, Row
from critic_mcp.errors import UnreadableError

_MOST_CELLS = 2_000_000
_DEEPEST_HEADER = 3


@dataclass(eq=False)
class Box:
    """A cell as it was drawn, which may cover several rows and columns."""

    content: Markdown
    across: int = 1
    down: int = 1
    is_header: bool = False


def box_of(words: str, number: int, across: int = 1, down: int = 1) -> Box:
    content = Markdown()
    content.wrapped(" ".join(words.split()), number)
    return Box(content, across, down)


def write_table(out: Markdown, drawn: Sequence[Sequence[Box]], numbers: Sequence[int]) -> None:
    """`drawn` has each box once, in the row where it starts. `numbers` has each row's place in the file."""
    boxes = [box for row in drawn for box in row]
    words = {box: box.content.words for box in boxes}
    rows = [(row, number) for row, number in zip(_spread(drawn), numbers, strict=True) if any(map(words.get, row))]
    frames_tables = any(box.content.has_table and not words[box] for box in boxes)
    wide = [place for place, (row, _) in enumerate(rows) if not _is_banner(row)]
    if len(rows) == 1 and not frames_tables and all(len(box.content) <= 1 for box in boxes):
        out.paragraph(" – ".join(filter(None, words.values())), rows[0][1])
        return
    if len(wide) < 2 and not (wide and rows[wide[0]][0][0].is_header and not rows[wide[0]][0][-1].is_header):
        for box in boxes:  # The table only lays out the page.
            out.extend(box.content)
        return

    def texts(row: Sequence[Box]) -> list[str]:
        return [words.get(box, "") for box in row]

    def write_banners(banners: Sequence[tuple[list[Box], int]]) -> None:
        for row, number in banners:
            out.paragraph(words.get(row[0], ""), number)

    write_banners(rows[: wide[0]])
    inner = rows[wide[0] : wide[-1] + 1]
    depth = _header_depth([row for row, _ in inner], [texts(row) for row, _ in inner[:2]])
    width = len(inner[0][0])
    header = Row(joined_header([texts(row) for row, _ in inner[:depth]], width), inner[0][1])
    body: list[Row] = []
    for row, number in inner[depth:]:
        if not _is_banner(row):
            if not depth or texts(row) != texts(inner[0][0]):
                body.append(Row(texts(row), number))
        elif depth:
            body.append(Row([words[row[0]]] + [""] * (width - 1), number))
        else:  # A section of an infobox: its "Total" is not the next section's.
            if body:
                out.table(header._replace(number=body[0].number), body)
            write_banners([(row, number)])
            body = []
    out.table(header if depth else header._replace(number=body[0].number), body)
    write_banners(rows[wide[-1] + 1 :])
    for box in boxes:
        out.extend(box.content, only_tables=True)


def _spread(drawn: Sequence[Sequence[Box]]) -> list[list[Box]]:
    """Each box in every position that it covers."""
    grid: list[dict[int, Box]] = [{} for _ in drawn]
    size = width = 0
    for top, row in enumerate(drawn):
        column = 0
        for box in row:
            while column in grid[top]:
                column += 1
            covered = grid[top : top + box.down]
            width = max(width, column + 1)  # A span that reaches past the last cell adds no column.
            size += len(covered) * box.across
            if max(size, width * len(grid)) > _MOST_CELLS:
                raise UnreadableError(f"it has a table of over {_MOST_CELLS:,} cells; save the table as CSV")
            for positions in covered:
                positions.update(dict.fromkeys(range(column, column + box.across), box))
            column += box.across
    empty = Box(Markdown(), is_header=True)
    return [[positions.get(column, empty) for column in range(width)] for positions in grid]


def _is_banner(row: Sequence[Box]) -> bool:
    return all(box is row[0] for box in row)


def _header_depth(rows: Sequence[Sequence[Box]], first_texts: Sequence[Sequence[str]]) -> int:
    """How many rows name the columns. None do in a list of labels and values."""

    def is_marked(row: Sequence[Box]) -> bool:
        return all(box.is_header or not box.content for box in row) and any(box.is_header for box in row[1:])

    if len(rows) < 2:
        return 0
    if not is_marked(rows[0]):
        labelled = len(rows[0]) == 2 and (rows[0][0].is_header or first_texts[0][0].endswith(":"))
        if labelled or is_data(first_texts[0], first_texts[1]):
            return 0
    depth = 1
    while depth < min(_DEEPEST_HEADER, len(rows) - 1) and not _is_banner(rows[depth]):
        groups_columns = any(box.across > 1 and box.content for box in rows[depth - 1])
        if not (is_marked(rows[depth]) or groups_columns) or is_data(
            [box.content.words for box in rows[depth]], [box.content.words for box in rows[depth + 1]]
        ):
            break
        depth += 1
    return depth
