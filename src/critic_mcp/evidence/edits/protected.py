"""What is never edited: someone else's words, and a record of what was true at some time."""

import re

from markdown_it import MarkdownIt

from critic_mcp.documents.model import Block, Span
from critic_mcp.evidence.edits.placing import without_code
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.quantities.figures import figures

_QUOTATION = re.compile(
    r"""(?<!\w)"(?=\S)[^"]*"?|“(?=\S)[^”"]*.?|„[^“”"]*.?|«[^»]*|(?<!\S)»(?=\w)[^«]*.?|「[^」]*|^— ?.*"""
    r"""|(?<![^\s(*_])['‘](?=[^\W\d])(?:[^'’]|['’](?=\w))*(?=['’])|<q\b.*?</q>""",
    re.S,
)
"""Within a paragraph. One that is not closed runs on to the paragraph's end, as a speech of several paragraphs does."""
_RELEASE = r"(?:(?:\S+ )?\[?\d+\.\d+\.\d+\S*|\[?\d+\.\d+\]?|(?:\S+ )?(?:v|<version_word> )\d\S*)(?::|$| [-–—(])"
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")


def is_history(name: str) -> bool:
    """Whether a file's name or relative path is that of a changelog, release notes, minutes or a like record."""
    parts = (re.sub(r"[\W\d_]+", " ", part).strip() for part in re.split(r"[/\\]", re.sub(r"\.\w+$", "", name)))
    return any(cue("history_file", None).fullmatch(part) or cue("history_title", None).search(part) for part in parts)


def in_history(block: Block, language: str) -> bool:
    """Whether the block is an entry of such a record, by its headings or by the release or day that it opens with."""
    titles = [line.text for line in block.ancestry if line.kind in ("heading", "lead")]
    row = block.cell.table.rows[block.cell.row][0] if block.cell else ""
    label = re.split(r": | [-–—] ", block.text, maxsplit=1)[:-1]
    is_titled = any(map(cue("history_title", language).search, titles))
    return is_titled or any(_names_an_entry(line, language) for line in (*titles, *label, row))


def _names_an_entry(line: str, language: str) -> bool:
    """True of "v2.1", "Plover 1.0.0 (2021-03-04)" and "4 March 2021", but not of "2.1 Storage"."""
    dated = any(not f.start and any(all(day) for day in f.days) for f in figures(line, language))
    return dated or bool(compiled(_RELEASE, language).match(line))


def quotations(text: str) -> list[Span]:
    """The spans of block quotes, of indented paragraphs, and of words in quotation marks."""
    starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text)), len(text)]
    prose = without_code(text)
    found = [match.span() for match in re.finditer(r"<blockquote\b.*?(?:</blockquote>|\Z)", prose, re.S | re.I)]
    for token in _BLOCKS.parse(text.replace("\ufeff", "")):
        start, end = (starts[line] for line in token.map or (0, 0))
        if token.type in ("blockquote_open", "code_block"):
            found.append((start, end))
        elif token.type == "inline":
            found += [(start + match.start(), start + match.end()) for match in _QUOTATION.finditer(prose[start:end])]
    return found
