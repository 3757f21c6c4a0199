"""Cut a text into the stretches that may each be one reference, however its lines are wrapped or run together."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from critic_mcp.languages.cues import cue, wording
from critic_mcp.references.identifiers import identifiers_in
from critic_mcp.references.outline import (
    AND,
    CAPITAL,
    DATE,
    ET_AL,
    INITIALS,
    OPENING,
    SAME_AUTHORS,
    SURNAME,
    VANCOUVER,
    WORD,
    YEAR,
)

LONGEST = 6000
_FULL_LINE = 40
_NEXT_ENTRY = (
    rf"\[\d+\] |\d{{1,3}}\. (?:{VANCOUVER}[,.]|{WORD}, {INITIALS})"
    rf"|{SURNAME}, {INITIALS}[^()\r\n]{{0,300}}\({YEAR}"
)
_LINE = re.compile(
    rf"[^\r\n]{{0,600}}?\.(?= (?:See|Cf\.) {CAPITAL})|"
    rf"(?>[^\r\n]*?{YEAR})[^\r\n]*?(?:;(?= {CAPITAL})|(?<=\w\w\.|\W\d\.|\d\d\d)(?= (?:{_NEXT_ENTRY})))|[^\r\n]+"
)
"""A line, or its part up to where a second reference may start."""
_FIRST_AUTHORS = re.compile(
    rf"{VANCOUVER}(?:, {VANCOUVER}|,? {ET_AL}|\. {CAPITAL})|{SURNAME}, (?!D\.C\.){INITIALS}"
    rf"|{INITIALS} {SURNAME}(?:,? (?:{AND} )?{INITIALS}|, [“\"]|,? {ET_AL})|{SAME_AUTHORS}[.,] "
    rf"|{WORD}, (?:(?:{INITIALS}|{WORD}) ?){{1,3}}(?:, (?:{AND} )?(?:(?:{INITIALS}|{WORD}) ){{1,3}}{WORD}){{2}}"
)
_MARKER = re.compile(
    rf"[\s>\ufeff]*(?:[-*+•]\s+)?(?:(?:\\?\[|\\bibitem\{{)(?P<name>\^?[\w:+-]{{1,30}})\\?[\]}}]:?(?:\s+|(?={CAPITAL}))"
    rf"|\(?(?P<number>\d{{1,3}})(?:[.)]\s+|\s+(?={WORD},? {CAPITAL}))|[¹²³⁰-⁹]+ ?"
    rf"|\**(?i:{wording('bibliography', None)})\**:\** +(?=\S))?"
)
_AROUND_A_HEADING = re.compile(r"</?\w+>|\\\w+|^\W*[IVX]+\.|^[\W\d_]+|[\W\d_]+$")
_UNFINISHED = re.compile(rf"(?:[,&:]| {AND}|\b[Ii]n|(?:\b[Ii]n|[,&]|\bby| {AND}) {INITIALS})$")


@dataclass
class Item:
    """A paragraph, a list item, a footnote, or a line that starts a reference."""

    start: int
    end: int
    label: str
    marked: bool
    """Whether it has a bullet, a number or a footnote's name."""
    listed: bool
    """Whether it stands under a heading such as "References"."""


def items_in(text: str) -> list[Item]:
    """The lines, with each that only goes on from the one above joined to it."""
    items: list[Item] = []
    for line in _lines_of_items(text):
        follows = items and not line.marked and re.fullmatch(r"[ \t]*\r?\n?[ \t>]*", text[items[-1].end : line.start])
        above = text[max(items[-1].start, line.start - LONGEST) : items[-1].end] if follows else ""
        if above and _continues_item(above, line, text):
            items[-1].end = line.end
        else:
            items.append(line)
    return items


def _lines_of_items(text: str) -> Iterator[Item]:
    """Each line without its marker. Headings are left out."""
    depth = 0  # Of the bibliography's heading, while we are under it. One with no "#" has no subheadings.
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        assert marker
        start, words = line.start() + marker.end(), line[0][marker.end() :].rstrip()
        level = len(words) - len(words.lstrip("#"))
        if cue("bibliography", None).fullmatch(_AROUND_A_HEADING.sub("", words[:60]).strip("{ ")):
            depth = level or 6
        elif level:
            depth = depth if level > depth > 1 else 0
        elif words:
            label, marked = marker["name"] or marker["number"] or "", bool(marker[0].strip(" \t>\ufeff"))
            yield Item(start, start + len(words), label, marked, listed=bool(depth))


def _continues_item(above: str, line: Item, text: str) -> bool:
    """Whether the line is the rest of what is `above`. After a hanging indent, one at the margin is not."""
    ends_an_indent = text[line.start - 1] == "\n" and above.rpartition("\n")[2].startswith((" ", "\t"))
    return not (ends_an_indent or _starts_another(_plain_line(above), _plain_line(text[line.start : line.end])))


def _plain_line(text: str) -> str:
    return " ".join(text[:LONGEST].replace("*", "").split())


def _starts_another(above: str, line: str) -> bool:
    """Whether `line` is not the rest of a wrapped reference `above`. A reference has one date, and names first."""
    names, plainly = OPENING.match(f"{line.rstrip(',')} A"), _FIRST_AUTHORS.match(line)
    if not (names or plainly) or line.startswith("In "):
        return _is_prose_after(above, line)
    if not (DATE.search(above) or any(identifiers_in(above))):
        return _ends_a_sentence(above) and bool(plainly or DATE.search(line))
    return not _UNFINISHED.search(above[-30:]) and bool(plainly or (names and _are_authors(names, above, line)))


def _ends_a_sentence(above: str) -> bool:
    """Whether it is finished prose, and not the names or the title of a reference."""
    return above.endswith((".", ":")) and not OPENING.match(f"{above} A")


def _are_authors(names: re.Match[str], above: str, line: str) -> bool:
    """Whether names with no initials open an entry, and are not the venue or the publisher of the one `above`."""
    if " " not in names["authors"]:
        return bool(names["year"] and "(" in names["year"])
    is_full = len(line) > _FULL_LINE and not re.search(r"\d", line)
    is_likely = "," in names["authors"] or line[names.end() :].startswith(("“", '"')) or re.search(r"\d[.)]*$", above)
    return bool(DATE.search(line) or (is_full and is_likely))


def _is_prose_after(above: str, line: str) -> bool:
    """Whether a plain sentence follows a whole reference. A venue's name is told by its early "of", "in" or "on"."""
    is_whole = above.endswith(".") and re.search(YEAR, above[:-20]) and OPENING.match(above)
    return bool(is_whole and re.match(rf"(?!In ){CAPITAL}\w*(?: (?!of |[io]n |and )[a-z]+){{3}}", line))
