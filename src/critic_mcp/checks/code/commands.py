"""Check the shell lines that run a project's programs against the subcommands and flags that it declares."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.codebase import FLAG, Certainty, Codebase, Owner
from critic_mcp.checks.code.parsers import OPTION, Declared
from critic_mcp.checks.code.problems import Problem

_COMMAND = re.compile(
    r"(?:^|[|;&]|\$\()[ \t]*(?:\(\S+\) )?(?:\S*[$>%] +|[Uu]sage: +)?"
    r"(?:\w+=\S* +|(?:sudo|time|npx|uvx|(?:uv|poetry|pipx|pdm) run|py(?:thon[\d.]*)?(?: -m)?) +)*"
    r"(?:\./(?=\w+\.py))?(?P<program>[A-Za-z][\w-]*)(?:\.py|\.cli)?"
    r"(?P<rest>(?: (?:\\\r?\n|\"[^\"]*\"|'[^']*'|[^|;&#\"'\n)`])*)?)(?![^\s|;&#)])",
    re.M,
)
_SUBCOMMAND = re.compile(r"(?!(?:(?:sub)?command|cmd|options|help)$)[a-z][a-z\d_-]+")
_WORD = re.compile(r"(?:\"[^\"]*\"|'[^']*'|[^\s\\\[]|\[(?!-))+")


class Commands:
    def __init__(self, code: Codebase, files: list[Path], programs: Mapping[str, Certainty]) -> None:
        self._code, self.programs = code, programs
        self.declared = Declared({file: code.texts[file] for file in files})
        self._flags, self._certainty = self.declared.flags, Certainty.CERTAIN
        if not self.declared.has_parser:
            self._flags[""].update(FLAG.findall(code.text))
            self._certainty = Certainty.POSSIBLE if files else Certainty.LIKELY

    @cached_property
    def any_flag(self) -> Owner:
        return Owner("", set().union(*self._flags.values()), Certainty.POSSIBLE)

    def read(self, text: str, start: int) -> Iterator[tuple[Owner, list[Problem]]]:
        """Each use of one of the programs in shell text: the command that it runs, and what is wrong with it."""
        for match in _COMMAND.finditer(text):
            if (program := match["program"]) in self.programs:
                rest = re.split(r" --\s| [<>] ", match["rest"])[0]
                words = [(word[0], start + match.start("rest") + word.start()) for word in _WORD.finditer(rest)]
                owner = self._command(program, [word for word, _ in words if word in self._flags])
                yield owner, self._subcommand(program, words) or list(self._unknown_flags(words, owner))

    def _unknown_flags(self, words: list[tuple[str, int]], owner: Owner) -> Iterator[Problem]:
        for word, start in words:
            if flag := OPTION.match(word):
                yield from self.doubt(flag[0], start, owner)

    def _command(self, program: str, path: list[str]) -> Owner:
        """The command that these subcommands run, with every flag that it takes."""
        name, certainty = " ".join((program, *path[:2])), min(self._certainty, self.programs[program])
        if not path or self.declared.groups.get(path[-1]) is Certainty.POSSIBLE:
            return Owner(name, self.any_flag.names, Certainty.POSSIBLE if self.declared.open else certainty)
        flags = self._flags[""].union(*map(self._flags.__getitem__, path))
        return Owner(name, flags, Certainty.POSSIBLE if self.declared.open & {"", *path} else certainty, path[-1])

    def _subcommand(self, program: str, words: list[tuple[str, int]]) -> list[Problem]:
        """A problem if the word after the program or a group of its commands is no subcommand."""
        names, holder = self._flags.keys() - {""}, program
        certainty = Certainty.LIKELY if self.declared.computes_commands else self._certainty
        for word, start in words if len(names) > 1 else ():
            if word in self.declared.groups:
                holder, certainty = f"{holder} {word}", min(certainty, self.declared.groups[word])
            elif word not in self.declared.switches:
                owner = Owner(holder, names, certainty)
                return self._code.doubt("unknown-command", word, start, owner) if self._is_new_word(word) else []
        return []

    def _is_new_word(self, word: str) -> bool:
        """Whether a word is shaped like a subcommand, and is no string of the source."""
        return bool(_SUBCOMMAND.fullmatch(word)) and not re.search(rf"[\"']{word}[\"']", self._code.text)

    def doubt(self, flag: str, start: int, owner: Owner) -> list[Problem]:
        """A problem if the command lacks the flag in any form that a parser makes by itself."""
        plain = flag.replace("--no-", "--")
        # In another language, or with no parser that we know, `--dry-run` may be declared as `dry_run` or `dryRun`.
        spelt = not self.declared.has_parser and re.search(
            plain.strip("-").replace("-", "[-_]?"), self._code.text, re.I
        )
        return [] if plain in owner.names or spelt else self._code.doubt("unknown-flag", flag, start, owner)
