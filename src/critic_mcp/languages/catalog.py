"""The languages that have a data file, and reading those files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGES = ("en", "es", "de", "fr")
"""To add a language, write its `<code>.toml` beside this file and name it here."""


def read_language_file(name: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def data(code: str) -> dict[str, dict[str, Any]]:
    """A language's file, section by section. Any other language has no entries."""
    return read_language_file(code) if code in LANGUAGES else {}


def sections(name: str, language: str | None) -> list[dict[str, Any]]:
    """The section of each file that applies to a text: its language's, then English, which others borrow from.

    Every file applies when the language is not given or has no file.
    """
    own = base(language or "")
    return [data(code).get(name, {}) for code in (dict.fromkeys((own, "en")) if own in LANGUAGES else LANGUAGES)]


def joined_entry(name: str, entry: str, language: str | None) -> dict[str, Any]:
    """One entry that is a table, from all of the `sections` that have it."""
    return {key: value for section in sections(name, language) for key, value in section.get(entry, {}).items()}


def written_in(language: str) -> str:
    """The language of our own words for a text in `language`."""
    return base(language) if base(language) in LANGUAGES else "en"


def base(tag: str) -> str:
    """A tag's language alone: `pt` for `pt-br`."""
    return tag.partition("-")[0]
