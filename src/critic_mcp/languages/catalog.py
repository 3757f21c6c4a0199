"""The languages that have a data file, and reading those files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGES = ("en", "es", "de", "fr")
"""To add a language, write its `<code>.toml` beside this file and name it here."""


@cache
def data(code: str) -> dict[str, dict[str, Any]]:
    """A language's file, section by section. Any other language has no entries."""
    sections: dict[str, dict[str, Any]] = {}
    folder = files(__package__)
    for file in (folder / f"{code}.toml", *(part / f"{code}.toml" for part in folder.iterdir() if part.is_dir())):
        if code in LANGUAGES and file.is_file():
            for name, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
                sections.setdefault(name, {}).update(entries)
    return sections
