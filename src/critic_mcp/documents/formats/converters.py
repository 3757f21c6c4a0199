"""HTML, DOCX and PDF as Markdown or text. Their parsers are imported at first use."""

import io
import logging
import re
import zipfile
from html.parser import HTMLParser

from critic_mcp.errors import UnreadableError

_MOST_UNPACKED = 200_000_000
_HIDDEN = {"script", "style", "head", "template", "noscript", "svg", "nav"}
_VOID = {"br", "hr", "img", "input", "meta", "link", "wbr", "col", "source", "area", "base", "embed", "track"}
_BLOCKS = {"p", "div", "section", "article", "blockquote", "ul", "ol", "dl", "dt", "dd", "figcaption", "caption", "hr"}
_BLOCKS |= {"header", "footer", "main", "aside", "details", "summary", "table", "body"}
_OPENERS = {"li": "- "} | {f"h{level}": "#" * level + " " for level in range(1, 7)}


class Lines:
    """Markdown under construction, with the place in the original of each of its lines."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.places: list[int] = []

    def add(self, line: str, place: int) -> None:
        self.lines.append(line)
        self.places.append(place)

    def block(self, line: str, place: int) -> None:
        self.add(line, place)
        self.add("", place)

    def table(self, rows: list[tuple[list[str], int]]) -> None:
        width = max((len(cells) for cells, _ in rows), default=0)
        for number, (cells, place) in enumerate(rows):
            cells = [" ".join(cell.split()).replace("|", "\\|") for cell in cells]
            if width < 2 or len(rows) < 2:  # A table used for layout.
                self.block(" ".join(cells), place)
                continue
            self.add(f"| {' | '.join(cells + [''] * (width - len(cells)))} |", place)
            if number == 0:
                self.add("|" + " --- |" * width, place)
        self.add("", rows[-1][1] if rows else 1)


class _Html(HTMLParser):
    def __init__(self, with_links: bool) -> None:
        super().__init__()
        self.out = Lines()
        self._with_links = with_links
        self._pieces: list[str] = []
        self._opener = self._href = ""
        self._line = 0
        self._hidden: list[str] = []
        self._rows: list[tuple[list[str], int]] | None = None
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "body":
            self._hidden.clear()
        if self._hidden:
            self._hidden += [tag] if tag == self._hidden[0] else []
        elif tag in _HIDDEN or (tag not in _VOID | {"p", "li", "td", "tr"} and "hidden" in given):
            self._hidden.append(tag)
        elif tag == "tr":
            self._flush()
            self._rows = self._rows or []
            self._rows.append(([], self.getpos()[0]))
        elif tag in ("td", "th") and self._rows:
            self._flush()
            self._rows[-1][0].append("")
        elif tag in _BLOCKS or tag in _OPENERS or tag in ("pre", "br"):
            self._flush()
            self._opener = _OPENERS.get(tag, self._opener)
            self._fence(tag, opening=True)
        elif tag == "code" and not self._preformatted:
            self._pieces.append("`")
        elif tag == "a" and self._with_links and (given.get("href") or "").startswith("http"):
            self._href = given["href"] or ""
            self._pieces.append("[")

    def handle_endtag(self, tag: str) -> None:
        if self._hidden:
            self._hidden = self._hidden[:-1] if tag == self._hidden[0] else self._hidden
        elif tag == "table":
            self.finish()
        elif tag in _BLOCKS or tag in _OPENERS or tag == "pre":
            self._flush()
            self._fence(tag, opening=False)
        elif tag == "code" and not self._preformatted:
            self._pieces.append("`")
        elif tag == "a" and self._href:
            self._pieces.append(f"]({self._href})")
            self._href = ""

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        if self._preformatted:
            for offset, line in enumerate(data.split("\n")):
                self.out.add(line, self.getpos()[0] + offset)
            return
        if not self._line and data.strip():
            self._line = self.getpos()[0] + data[: len(data) - len(data.lstrip())].count("\n")
        self._pieces.append(data)

    def finish(self) -> None:
        self._flush()
        rows, self._rows = self._rows, None
        if rows:
            self.out.table(rows)

    def _fence(self, tag: str, opening: bool) -> None:
        if tag == "pre" and self._rows is None and opening != self._preformatted:
            self.out.add("```", self.getpos()[0])
            self._preformatted = opening

    def _flush(self) -> None:
        words, self._pieces = " ".join("".join(self._pieces).split()), []
        if words and self._rows and self._rows[-1][0]:
            self._rows[-1][0][-1] += f" {words}"
        elif words:
            self.out.block(self._opener + words, self._line or self.getpos()[0])
        self._opener, self._line = "" if words else self._opener, 0


def from_html(html: str, with_links: bool) -> Lines:
    """The standard library's parser is used because it alone tells which line a tag is on."""
    parser = _Html(with_links)
    parser.feed(re.sub(r"\r\n?", "\n", html))
    parser.close()
    parser.finish()
    return parser.out


def from_docx(data: bytes, with_links: bool) -> Lines:
    """A DOCX has no fixed lines or pages, so its paragraphs and table rows are counted as lines."""
    import docx
    from docx.table import Table
    from docx.text.hyperlink import Hyperlink

    out, place = Lines(), 0
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(item.file_size for item in archive.infolist()) > _MOST_UNPACKED:
                raise UnreadableError("it is too large once unpacked; split it")
        for item in docx.Document(io.BytesIO(data)).iter_inner_content():
            if isinstance(item, Table):
                out.table([([cell.text for cell in row.cells], place + n) for n, row in enumerate(item.rows, 1)])
                place += len(item.rows)
                continue
            place += 1
            runs = (
                f"[{run.text}]({run.url})" if with_links and isinstance(run, Hyperlink) and run.url else run.text
                for run in item.iter_inner_content()
            )
            style = (item.style.name or "") if item.style else ""
            opener = "# " if style.startswith(("Heading", "Title")) else "- " if style.startswith("List") else ""
            if words := " ".join("".join(runs).split()):
                out.block(opener + words, place)
    except UnreadableError:
        raise
    except Exception:  # The parser raises many kinds of error for a damaged file.
        raise UnreadableError("it is damaged, protected by a password, or not a DOCX") from None
    return out


def from_pdf(data: bytes) -> list[str]:
    """The text of each page."""
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text() for page in PdfReader(io.BytesIO(data)).pages]
    except FileNotDecryptedError:
        raise UnreadableError("it is protected by a password; save a copy without one") from None
    except Exception:  # The parser raises many kinds of error for a damaged file.
        raise UnreadableError("it is damaged or not a PDF") from None
    if not any(page.strip() for page in pages):
        raise UnreadableError("it has no text, so it may be a scan; run OCR on it")
    return [page.encode(errors="replace").decode() for page in pages]
