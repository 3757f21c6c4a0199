"""All that is known of the code which a page describes. Each part is read when it is first needed."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Certainty, Codebase, Owner
from critic_mcp.checks.code.commands import Commands
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.values import Defaults

PYTHON = (".py", ".pyi", ".pyx", ".so", ".pyd")
_VARIABLE = re.compile(r"(?<![\w./-])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?![\w*<{]|\.\w)")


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
    def defaults(self) -> Defaults:
        return Defaults(self.api, self.commands)

    @cached_property
    def _variables(self) -> dict[str, Owner]:
        """The environment variables that the source has, by their prefix: the project's name or its first word."""
        found = {}
        for name in {name.upper().replace("-", "_") for name in self.commands.programs}:
            for prefix in (name, name.partition("_")[0]):
                names = {word for word in self.code.words if word.startswith(f"{prefix}_") and word[-1] != "_"}
                built = re.search(rf"[\"']{prefix}_?[\"'{{]", self.code.text, 0) or "env_prefix" in self.code.words
                if built:  # The source joins the prefix to the names of its settings.
                    names |= {f"{prefix}_{word.lstrip('-').upper().replace('-', '_')}" for word in self.code.words}
                if prefix == name or len(names) > 2:
                    found[f"{prefix}_"] = Owner(name.lower(), names, Certainty.LIKELY)
        return found

    def unknown_variables(self, text: str, start: int) -> list[Problem]:
        return [
            problem
            for match in _VARIABLE.finditer(text)
            for prefix in [prefix for prefix in sorted(self._variables) if match[0].startswith(prefix)][-1:]
            for problem in self.code.doubt("unknown-variable", match[0], start + match.start(), self._variables[prefix])
        ]
