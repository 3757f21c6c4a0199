"""Rich Text, as paragraphs, tables and footnotes. Like Word's, its paragraphs and rows count as lines."""

import re
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from critic_mcp.documents.formats.boxes import Box, write_boxes
from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.typography import BOXES, Run, joined_runs, superscript
from critic_mcp.documents.formats.writing import Markdown

_TOKEN = re.compile(r"(?:\\\*(?=\\footnote))?\\([a-z]+)(-?\d+)? ?|\\.|[{}]", re.S)
_FONT = re.compile(r"\\f(\d+)\\[^;]{0,200}?[ }]((?:Symbol|Wingdings)[ \d]*)[;{]")
_FORM_FIELD = re.compile(r"\{\\field\b((?:(?!\\field\b).){0,2000}?\\fftype([12])(?:[^{}]|\{[^{}]*\})*)", re.S)
_HIDING = {"deleted", "v", "strike", "striked"}
_LOOKS = {*_HIDING, "super", "up", "sub", "footnote"}
_CELL, _LOOK = "\ue000", "\ue001"
_REPLACED = {"cell": rf"{{\uc0\u{ord(_CELL)} }}", "listtext": "", "pntext": "", "footnote": ""}
"""striprtf would pass over the numbers of a list, and footnotes."""


def read(data: bytes, with_links: bool) -> Document:
    looks: list[dict[str, str]] = [{}]
    marked = _with_look_marks(_FORM_FIELD.sub(_field_state, data.decode("latin-1")), looks)
    text = rtf_to_text(marked, errors="replace")  # type: ignore[no-untyped-call]
    body, notes = _without_notes(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), looks)
    out = Markdown()
    for in_table, found in groupby(enumerate(body.split("\n"), 1), lambda line: _CELL in line[1]):
        lines = dict(found)
        if in_table:
            write_boxes(out, [_row_boxes(line, number) for number, line in lines.items()], list(lines))
        else:
            for number, line in lines.items():
                out.paragraph(line, number)
    for words, number in notes:
        out.paragraph(words, number)
    return Document([out.part()])


def _row_boxes(line: str, number: int) -> list[Box]:
    return [Box.of(cell, number) for cell in line.split(_CELL)[:-1]]


def _field_state(field: re.Match[str]) -> str:
    """A form's check box or drop-down list, with what it shows put before it. 25 stands for its default."""
    states = dict(re.findall(r"\\ff(res|defres)(\d+)", field[1].replace("\\ffres25", "")))
    state = int(states.get("res", states.get("defres", 0)))
    choices = re.findall(r"\\ffl ([^{}]*)", field[1])
    shown = rf"\uc0\u{ord(BOXES[state == 1])}  " if field[2] == "1" else "".join(choices[state : state + 1])
    return f"{{{shown}}}{field[0]}"


def _with_look_marks(rtf: str, looks: list[dict[str, str]]) -> str:
    """The RTF with a numbered mark at each change of formatting, which striprtf ignores. Each is added to `looks`."""
    fonts = dict(_FONT.findall(rtf))
    groups: list[dict[str, str]] = [{}]

    def mark(token: re.Match[str]) -> str:
        before, written = groups[-1], _REPLACED.get(token[1], token[0])
        if token[0] == "{":
            groups.append(before)
        elif token[0] == "}":
            del groups[max(len(groups) - 1, 1) :]
        else:
            groups[-1] = _changed(before, token[1], token[2], fonts)
        if groups[-1] == before:
            return written
        looks.append(groups[-1])
        return rf"{written}{{\uc0\u{ord(_LOOK)} {len(looks) - 1};}}"

    return _TOKEN.sub(mark, rtf)


def _changed(look: dict[str, str], word: str, argument: str, fonts: dict[str, str]) -> dict[str, str]:
    """The formatting after a control word: the words that are on, and under "f" the name of a symbol font."""
    changes = {
        "f": {"f": fonts.get(argument, "")},
        "plain": dict.fromkeys(look.keys() - {"footnote"}, ""),
        "nosupersub": {"super": "", "sub": ""},
    }.get(word, {word: "on" * (argument != "0")} if word in _LOOKS else {})
    return {name: value for name, value in (look | changes).items() if value}


def _without_notes(text: str, looks: list[dict[str, str]]) -> tuple[str, list[tuple[str, int]]]:
    """The body's words with a mark for each footnote, and each footnote's words and line."""
    pieces = [piece.partition(";") for piece in f"0;{text}".split(_LOOK)]
    body, notes, line = "", list[tuple[str, int]](), 1
    for is_note, group in groupby(pieces, lambda piece: "footnote" in looks[int(piece[0])]):
        words = joined_runs(_styled_run(text, looks[int(look)]) for look, _, text in group)
        if is_note:
            notes.append((f"{superscript(str(len(notes) + 1))} {words}", line))
            words = superscript(str(len(notes)))
        body, line = body + words, line + words.count("\n")
    return body, notes


def _styled_run(text: str, look: dict[str, str]) -> Run:
    position = "superscript" if look.keys() & {"super", "up"} else "subscript" * ("sub" in look)
    return Run(text * _HIDING.isdisjoint(look), position, look.get("f"))
