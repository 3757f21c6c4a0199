"""Read JSON as fields, each under its keys, with offsets into the text as it was written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from critic_mcp.documents.model import Ancestor, Block
from critic_mcp.documents.sentences import sentence_spans
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

_LITERALS = {"true": "answer_yes", "false": "answer_no", "null": "field_null"}
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:{}\[\]"]++|[{}\[\]]')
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
    key: Ancestor | None = None
    """For a list, its own key, which its items share."""
    awaits_a_label: bool = False
    """Set for an object in a list until its first value, which may say what the object is."""
    named: bool = False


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


def json_values(text: str) -> Iterator[tuple[int, re.Match[str] | None, re.Match[str]]]:
    """Each value of valid JSON as its depth, its key if it has one, and its scalar or opening bracket."""
    brackets, key = list[str](), None
    for token in _TOKEN.finditer(text, int(text.startswith("\ufeff"))):
        if token[0] in "}]":
            brackets.pop()
        elif brackets[-1:] == ["{"] and not key:
            key = token
        else:
            yield len(brackets), key, token
            brackets += [token[0]] * (token[0] in "{[")
            key = None


def read_json(text: str, language: str) -> list[Block]:
    found, levels = list[Block](), [_Level(0, ())]
    for depth, own_key, token in json_values(text):
        del levels[depth + 1 :]
        level = levels[-1]
        key = Ancestor("key", *own_key.span(), _unescaped(own_key[0][1:-1])) if own_key else level.key
        ancestry = (*level.ancestry, *filter(None, [key]))
        if token[0] == "[":
            levels.append(_Level(token.start(), level.ancestry, key))
        elif token[0] == "{":
            levels.append(_Level(token.start(), ancestry[-_DEEPEST:], awaits_a_label=not own_key))
        elif token[0][0] == '"' and len(token[0]) > _PROSE:
            found += _string_sentences(token, ancestry, language)
        else:
            found += _field(token, key, level, language)
        level.awaits_a_label &= token[0] in "{["
    return found


def key_words(key: str) -> str:
    """A key as words: "outdoor seating" for both `OutdoorSeating` and `outdoor_seating`."""
    words = _WORD_BREAK.split(key.strip("_"))
    return " ".join(word.lower() if word.istitle() and len(words) > 1 else word for word in words)


def _field(token: re.Match[str], key: Ancestor | None, level: _Level, language: str) -> Iterator[Block]:
    """A short value with its key, unless it is empty. One that names its record becomes a heading of the rest."""
    raw, own_key = token[0], key if key is not level.key else None
    value = _unescaped(raw[1:-1]) if raw[0] == '"' else raw
    value = say(language, _LITERALS[raw]).lower() if raw in _LITERALS else value
    if not value:
        return
    span = own_key.start if own_key else token.start(), token.end()
    words = f"{key_words(key.text)}: {value}" if key else value
    yield Block(
        "field", *span, words + "." * (words[-1] not in ".!?"), level.start, (*level.ancestry, *filter(None, [key]))
    )
    if own_key and raw[0] == '"' and _names_its_record(own_key.text, value, level):
        level.ancestry, level.named = (*level.ancestry, Ancestor("heading", *span, value)), True


def _string_sentences(string: re.Match[str], ancestry: tuple[Ancestor, ...], language: str) -> Iterator[Block]:
    raw, first = string[0][1:-1], string.start() + 1
    masked = _ESCAPE.sub(lambda escape: (" " if escape[0] in (r"\n", r"\r") else "x") * len(escape[0]), raw)
    for start, end in sentence_spans(masked, language):
        yield Block("sentence", first + start, first + end, _unescaped(raw[start:end]), string.start(), ancestry)


def _names_its_record(key: str, value: str, level: _Level) -> bool:
    """Whether a text value tells whose the other values are: it is the record's name, or the text that opens it."""
    opens_an_entry = level.awaits_a_label and re.search(r"[^\W\d]{2}", value)
    is_name = bool(opens_an_entry or cue("name_key", None).search(key_words(key)))
    is_comment = key.startswith("# ")  # That is how one in YAML or TOML comes.
    return is_name and not (is_comment or level.named)


def _unescaped(raw: str) -> str:
    try:
        raw = json.loads(f'"{raw}"', strict=False)
    except ValueError:  # A long sentence was cut inside an escape.
        raw = _ESCAPE.sub(" ", raw)
    return " ".join(raw.encode(errors="replace").decode().split())
