"""Source code as text, and the one rule for when a name that it lacks is worth reporting."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.problems import Line, Problem

NAME = re.compile(r"[A-Za-z_]\w*")
FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*")
SOURCE = re.compile(
    r"\.(?:py[ix]?|so|pyd|[cm]?[jt]sx?|vue|go|rs|rb|java|kt|cs|php|swift|c|cc|cpp|h|hpp|sh|toml|cfg|ini|ya?ml|j2|jinja)$"
    r"|^(?:Makefile|Dockerfile)$"
)
_DEFINED = re.compile(r"\b(?:def|class|function|func|fn|const|let|var|type|struct|interface) (?:\([^()]*\) )?(\w+)")
_SUGGESTED, _MISSPELT = 0.6, 0.82


class Certainty(IntEnum):
    """How sure we are that we know all the names of a thing. It decides which other names are reported."""

    POSSIBLE = 0
    """Only one that is nowhere in the source, and is nearly a known name."""
    LIKELY = 1
    """One that is nowhere in the source."""
    CERTAIN = 2
    """Any."""


@dataclass(frozen=True)
class Owner:
    """A module or class with its members, or a function or command with its options."""

    name: str
    names: Collection[str]
    certainty: Certainty
    key: str = ""
    """The dotted path, or the command's name, under which its defaults are listed."""
    place: tuple[Path, int] | None = None

    @property
    def is_command(self) -> bool:
        return "--help" in self.names

    @staticmethod
    def either(owners: list["Owner"]) -> "Owner":
        """The last of the owners, with the names of all, and known no better than any."""
        names = set[str]().union(*(owner.names for owner in owners))
        return replace(owners[-1], names=names, certainty=min(owner.certainty for owner in owners))

    def at_most(self, certainty: Certainty) -> "Owner":
        return replace(self, certainty=min(self.certainty, certainty))


class Codebase:
    def __init__(self, texts: Mapping[Path, str], gone: Collection[str] = ()) -> None:
        """`gone` are names that an earlier version defined, which need no near miss to be reported."""
        self.texts, self.gone = texts, gone

    @cached_property
    def text(self) -> str:
        return "\n".join(self.texts.values())

    @cached_property
    def words(self) -> frozenset[str]:
        """Every name and flag that the source has anywhere."""
        return frozenset((*NAME.findall(self.text), *FLAG.findall(self.text)))

    @cached_property
    def defined(self) -> frozenset[str]:
        return frozenset(_DEFINED.findall(self.text))

    def doubt(self, rule: str, name: str, start: int, owner: Owner) -> list[Problem]:
        """A problem at `start` if the owner lacks the name and is known well enough to say so; else nothing."""
        if name in owner.names or (owner.certainty < Certainty.CERTAIN and name in self.words):
            return []
        lenient = owner.certainty is Certainty.POSSIBLE and name not in self.gone
        suggestion = nearest(name, owner.names, misspelt=lenient)
        if lenient and not suggestion:
            return []
        cited = self.where(suggestion or owner.name.rpartition(".")[2], owner.place)
        return [Problem((start, start + len(name)), rule, name, owner.name, suggestion, cited)]

    def where(self, name: str, place: tuple[Path, int] | None = None, *, defining: bool = True) -> tuple[Line, ...]:
        """The line that defines a name, or else the first that has it. The search starts at `place`."""
        word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        starts = self._starts(name, place)
        for pattern in (rf"(?:def|class) {word}", word)[not defining :] if name else ():
            for file, start in starts:
                if match := re.compile(pattern).search(self.texts[file], start):
                    return (self.line(file, self.texts[file].count("\n", 0, match.start()) + 1),)
        return ()

    def _starts(self, name: str, place: tuple[Path, int] | None) -> list[tuple[Path, int]]:
        """The files that have the name, each with an offset to search from: at `place`, in its package, elsewhere."""
        starts = [(file, 0) for file, text in self.texts.items() if name in text]
        if not place:
            return starts
        starts.sort(key=lambda start: not start[0].is_relative_to(place[0].parent))
        return [(place[0], self.line(*place).span[0]), *starts]

    def line(self, file: Path, number: int) -> Line:
        text = self.texts[file]
        rest = text.split("\n", number - 1)[-1]
        written = rest.lstrip(" \t").partition("\n")[0][:300].rstrip()
        start = len(text) - len(rest.lstrip(" \t"))
        return Line(file, number, written, (start, start + len(written)))


def nearest(name: str, names: Collection[str], *, misspelt: bool = False) -> str:
    """The most alike of `names`, if any is alike. With `misspelt`, it must be only a slip of the finger away."""
    if misspelt and len(name) <= 3:
        return ""
    public = {other.lower(): other for other in sorted(names) if other[:1] != "_" or name[:1] == "_"}
    close = [*filter(public.__contains__, _swaps(name.lower()))]
    close += get_close_matches(name.lower(), public, 1, _MISSPELT if misspelt else _SUGGESTED)
    return public[close[0]] if close else ""


def _swaps(word: str) -> Iterator[str]:
    """The word with each two neighbouring letters swapped, which makes a short one look very different to difflib."""
    return (f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}" for at in range(len(word) - 1))


def spaced_out(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of what the pattern matches, so that offsets stay as they were."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def parse_python(source: str) -> ast.Module | None:
    """The tree of Python source, or None if it has none. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
