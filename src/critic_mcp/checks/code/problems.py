"""What the code checks report."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from critic_mcp.documents.model import Span
from critic_mcp.languages.phrases import say

CODE_RULES = {
    "unknown-name": "The code has no such module, class, function or attribute.",
    "unknown-keyword": "The function takes no such argument.",
    "wrong-default": "The code gives another default or value.",
    "unknown-flag": "The command has no such flag.",
    "unknown-command": "The program has no such subcommand.",
    "unknown-variable": "The code never reads this environment variable.",
    "broken-link": "The link's file or heading does not exist.",
    "missing-path": "The repository has no such file or folder.",
}
_MESSAGES = {
    "unknown-keyword": "`{owner}` takes no argument `{name}`.",
    "wrong-default": "The code gives `{owner}` the value `{value}`, not `{name}`.",
    "unknown-flag": "`{owner}` has no flag `{name}`.",
    "unknown-command": "`{owner}` has no command `{name}`.",
    "unknown-variable": "`{owner}` reads no variable `{name}`.",
    "broken-link": "The link to `{name}` leads nowhere.",
}
_NO_OWNER = "The project has no `{name}`."


class Line(NamedTuple):
    """A line of source code. `span` is its place in the file."""

    file: Path
    number: int
    text: str
    span: Span


@dataclass(frozen=True, order=True)
class Problem:
    """One place where a page does not match the code."""

    span: Span
    rule: str
    name: str
    """The wrong name or value, as the page has it."""
    owner: str = ""
    """What lacks the name, or has another value."""
    suggestion: str = ""
    """The nearest right name, or the right value."""
    cited: tuple[Line, ...] = ()

    @property
    def message(self) -> str:
        """In English, like all that `critic-mcp check` prints."""
        template = _MESSAGES.get(self.rule, "`{owner}` has no `{name}`.") if self.owner else _NO_OWNER
        said = template.format(name=self.name, owner=self.owner, value=self.suggestion)
        return said if self.rule == "wrong-default" else self.with_guess(said, "en")

    def with_guess(self, said: str, language: str) -> str:
        return f"{said} {say(language, 'exact_did_you_mean', name=self.suggestion)}" if self.suggestion else said
