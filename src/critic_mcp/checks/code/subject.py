"""All that is known of the code which a page describes. Each part is read when it is first needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Certainty, Codebase, Owner
from critic_mcp.checks.code.commands import Commands
from critic_mcp.checks.code.context import names_a_default
from critic_mcp.checks.code.defaults import Defaults
from critic_mcp.checks.code.problems import Problem
from critic_mcp.documents.model import Block

PYTHON = (".py", ".pyi", ".pyx", ".so", ".pyd")
_VARIABLE = re.compile(r"(?<![\w./-])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?![\w*<{]|\.\w)")
_CLAUSE = re.compile(r"(?:`[^`]*`|(?!(?<=\band) default)[^;()|`,.]|[.,](?=\w)|,(?= `[^`]*`\W*$)|(?<=^By default),)+")
_CONSTANT = re.compile(r"`(?:\w+\.)*[A-Z_]+` is")
_PARAMETER = re.compile(r"(?<=[(, ])(\w+)(?:: [^=,]+)? ?= ?([^,()`]+)(?=[,)])")
_ANY_VARIABLE = re.compile(r"auto_envvar_prefix|for [\w, ]+ in (?:sorted\()?os\.environ")


class Subject:
    def __init__(
        self, code: Codebase, python: list[Path], others: Mapping[str, Certainty], scripts: Sequence[str] = ()
    ) -> None:
        """`python` are the packages' files, `others` the libraries known only by their words."""
        self.code, self.api, self.others = code, Api(code, python), others
        self._python, self._scripts = python, scripts

    @cached_property
    def commands(self) -> Commands:
        names = [*self._scripts, *self.api.packages, *(name.replace("_", "-") for name in self.api.packages)]
        return Commands(self.code, self._python, {**self.others, **dict.fromkeys(names, Certainty.CERTAIN)})

    @cached_property
    def defined(self) -> list[list[str]]:
        """The names that the code defines: first those that start in lower case, then the others."""
        names = self.api.named or self.code.defined
        return [[name for name in names if name[0].isupper() is case] for case in (False, True)]

    @cached_property
    def own_words(self) -> set[str]:
        """The names of the project's packages, classes and functions, in lower case."""
        return {name.lower() for name in (*self.api.packages, *self.others, *self.code.defined)}

    @cached_property
    def defaults(self) -> Defaults:
        return Defaults(self.api, self.commands)

    def wrong_defaults(self, block: Block, raw: str, start: int, owners: Sequence[Owner], item: str) -> list[Problem]:
        """The wrong defaults in a sentence or a table's row. `item` is the name that its item or row starts with."""
        values = [(found[0], found.start(), item) for found in (*_default_clauses(raw), *_default_cells(block, raw))]
        if block.kind == "heading" and owners:  # A heading's `fetch(url, retries=3)` is a signature.
            values += [(found[2], found.start(2), found[1]) for found in _PARAMETER.finditer(raw)]
        compared = (self.defaults.compare(words, start + at, "en", owners, name) for words, at, name in values)
        return [problem for problem, is_right in filter(None, compared) if not is_right]

    @cached_property
    def _variables(self) -> dict[str, Owner]:
        """The ends of the source's environment variables, by their prefix: the project's name or its first word."""
        found, certainty = {}, Certainty.POSSIBLE if _ANY_VARIABLE.search(self.code.text) else Certainty.CERTAIN
        for name in sorted(name.upper().replace("-", "_") for name in self.commands.programs):
            for prefix in (f"{name}_", name.partition("_")[0] + "_"):
                if prefix == f"{name}_" or len(self._ends_after(prefix)) > 2:
                    found[prefix] = Owner(name.lower(), self._ends_after(prefix) | self._joined_to(prefix), certainty)
        return found

    def _ends_after(self, prefix: str) -> set[str]:
        return {word.removeprefix(prefix) for word in self.code.words if word.startswith(prefix)} - {""}

    def _joined_to(self, prefix: str) -> set[str]:
        """Any word of the source, if that makes variables of the prefix and its settings' names."""
        is_joined = re.search(rf"[\"']{prefix}?[\"'{{]|env_prefix", self.code.text)
        return set(map(str.upper, self.code.words if is_joined else ()))

    def unknown_variables(self, text: str, start: int) -> Iterator[Problem]:
        """A problem for each environment variable that has the project's prefix and is not in its source."""
        for match in _VARIABLE.finditer(text):
            if f"{match[0]}=" in text and re.search(rf"\$\{{?{match[0]}", text):  # A script's own variable.
                continue
            prefix = max(filter(match[0].startswith, self._variables), key=len, default="")
            end, span = match[0].removeprefix(prefix), (start + match.start(), start + match.end())
            for found in self.code.doubt("unknown-variable", end, 0, self._variables[prefix]) if prefix else ():
                right = found.suggestion and prefix + found.suggestion
                yield Problem(span, found.rule, match[0], found.owner, right, self.code.where(right))


def _default_clauses(raw: str) -> list[re.Match[str]]:
    """The clauses that speak of a default or a constant."""
    clauses = _CLAUSE.finditer(raw) if names_a_default(raw) or "` is" in raw else ()
    return [found for found in clauses if names_a_default(found[0]) or _CONSTANT.match(found[0])]


def _default_cells(block: Block, raw: str) -> list[re.Match[str]]:
    """A row's cells in a column of defaults."""
    labels = block.cell.table.rows[0] if block.cell else ()
    cells = zip(labels, re.finditer(r"(?:\\\||[^|])+", raw.rstrip()), strict=False)
    return [cell for label, cell in cells if names_a_default(label)]
