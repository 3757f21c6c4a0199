"""All that is known of the code which a page describes. Each part is read when it is first needed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Certainty, Codebase, Owner
from critic_mcp.checks.code.commands import Commands
from critic_mcp.checks.code.defaults import Defaults
from critic_mcp.checks.code.problems import Problem
from critic_mcp.documents.model import Block
from critic_mcp.languages.cues import cue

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

    def wrong_defaults(
        self, block: Block, raw: str, start: int, owners: Sequence[Owner], item: str
    ) -> Iterator[Problem]:
        """The wrong defaults in a sentence or a table's row. `item` is the name that its item or row starts with."""
        values = [(clause[0], clause.start(), item) for clause in _clauses_with_a_default(block, raw)]
        if block.kind == "heading" and owners:  # A heading's `fetch(url, retries=3)` is a signature.
            values += [(found[2], found.start(2), found[1]) for found in _PARAMETER.finditer(raw)]
        for words, at, name in values:
            compared = self.defaults.compare(words, start + at, "en", owners, name)
            yield from [compared.problem] if compared and not compared.is_right else []

    @cached_property
    def _variables(self) -> dict[str, Owner]:
        """The ends of the source's environment variables, by their prefix: the project's name or its first word."""
        found, code = {}, self.code
        for name in sorted(name.upper().replace("-", "_") for name in self.commands.programs):
            for prefix in (f"{name}_", name.partition("_")[0] + "_"):
                ends = {word.removeprefix(prefix) for word in code.words if word.startswith(prefix)} - {""}
                if prefix == f"{name}_" or len(ends) > 2:
                    if re.search(rf"[\"']{prefix}?[\"'{{]|env_prefix", code.text):  # It is joined to a setting's name.
                        ends |= {word.upper() for word in code.words}
                    certainty = Certainty.POSSIBLE if _ANY_VARIABLE.search(code.text) else Certainty.CERTAIN
                    found[prefix] = Owner(name.lower(), ends, certainty)
        return found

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


def _clauses_with_a_default(block: Block, raw: str) -> Iterator[re.Match[str]]:
    """The clauses that speak of a default or a constant, and a row's cells in a column of defaults."""
    is_default = cue("exact_default", None).search
    if is_default(raw) or "` is" in raw:
        yield from (found for found in _CLAUSE.finditer(raw) if is_default(found[0]) or _CONSTANT.match(found[0]))
    if block.cell:
        cells = zip(block.cell.table.rows[0], re.finditer(r"(?:\\\||[^|])+", raw.rstrip()), strict=False)
        yield from (cell for label, cell in cells if is_default(label))
