"""Read JSON as fields, each under its keys, with offsets into the text as it was written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from critic_mcp.documents.model import Ancestor, Block
from critic_mcp.documents.sentences import sentence_spans
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:{}\[\]"]++|[{}\[\]]')
"""Matches each string, bare value and bracket of valid JSON."""
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_WORD_BREAK = re.compile(r"[_\s]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_PROSE = 120
"""A string longer than this is read sentence by sentence."""
_DEEPEST = 6
"""Only this many of a value's keys are kept, the nearest ones."""


@dataclass
class _Level:
    """An object or a list that is being read."""

    start: int
    ancestry: tuple[Ancestor, ...]
    is_object: bool
    key: Ancestor | None = None
    """The key that waits for its value; in a list, the list's own key."""
    in_list: bool = False
    fields: int = 0
    named: bool = False

    def child(self, bracket: re.Match[str], key: Ancestor | None) -> "_Level":
        """The list or object that a bracket opens inside this one."""
        if bracket[0] == "[":
            return _Level(bracket.start(), self.ancestry, is_object=False, key=key)
        ancestry = (*self.ancestry, *filter(None, [key]))[-_DEEPEST:]
        return _Level(bracket.start(), ancestry, is_object=True, in_list=not self.is_object)


def is_json(text: str) -> bool:
    """Whether a text is one object or list, or has one on each line."""
    body = text.lstrip("\ufeff \t\r\n")
    if not body.startswith(("{", "[")):
        return False
    return _parses(body) or all(_parses(line) for line in body.split("\n") if line.strip())


def _parses(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False, parse_int=str), dict | list)
    except (ValueError, RecursionError):
        return False


def read_json(text: str, language: str) -> list[Block]:
    found: list[Block] = []
    levels: list[_Level] = []
    for token in JSON_TOKEN.finditer(text, int(text.startswith("\ufeff"))):
        level = levels[-1] if levels else _Level(0, (), is_object=False)
        if token[0] in "}]":
            levels.pop()
        elif level.is_object and not level.key:
            level.key = Ancestor("key", *token.span(), _unescaped(token[0][1:-1]))
        else:
            key, level.key = level.key, None if level.is_object else level.key
            if token[0] in "{[":
                levels.append(level.child(token, key))
            else:
                found += _values(token, key, level, language)
    return found


def key_words(key: str) -> str:
    """A key as words: "outdoor seating" for both `OutdoorSeating` and `outdoor_seating`."""
    words = _WORD_BREAK.split(key.strip("_"))
    return " ".join(word.lower() if word.istitle() and len(words) > 1 else word for word in words)


def _values(token: re.Match[str], key: Ancestor | None, level: _Level, language: str) -> Iterator[Block]:
    raw, ancestry = token[0], (*level.ancestry, *filter(None, [key]))
    level.fields += 1
    if raw[0] == '"' and len(raw) > _PROSE:
        yield from _sentences(token, ancestry, language)
        return
    value = _unescaped(raw[1:-1]) if raw[0] == '"' else raw
    value = say(language, f"field_{raw}") if raw in ("true", "false", "null") else value
    if not value:
        return
    start = key.start if key and level.is_object else token.start()
    words = f"{key_words(key.text)}: {value}" if key else value
    yield Block("field", start, token.end(), words if words[-1] in ".!?" else f"{words}.", level.start, ancestry)
    if key and raw[0] == '"' and _names_its_record(key.text, value, level):
        level.ancestry, level.named = (*level.ancestry, Ancestor("heading", start, token.end(), value)), True


def _sentences(string: re.Match[str], ancestry: tuple[Ancestor, ...], language: str) -> Iterator[Block]:
    raw, first = string[0][1:-1], string.start() + 1
    masked = _ESCAPE.sub(lambda escape: (" " if escape[0] in (r"\n", r"\r") else "x") * len(escape[0]), raw)
    for start, end in sentence_spans(masked, language):
        yield Block("sentence", first + start, first + end, _unescaped(raw[start:end]), string.start(), ancestry)


def _names_its_record(key: str, value: str, level: _Level) -> bool:
    """Whether a text value tells whose the other values are: it is the record's name, or the text that opens it."""
    opens_an_entry = level.fields == 1 and level.in_list and re.search(r"[^\W\d]{2}", value)
    is_name = bool(opens_an_entry or cue("name_key", None).search(key_words(key)))
    is_comment = key.startswith("# ")  # That is how one in YAML or TOML comes.
    return is_name and level.is_object and not (is_comment or level.named)


def _unescaped(raw: str) -> str:
    try:
        raw = json.loads(f'"{raw}"', strict=False)
    except ValueError:  # A long sentence was cut inside an escape.
        raw = _ESCAPE.sub(" ", raw)
    return " ".join(raw.encode(errors="replace").decode().split())
