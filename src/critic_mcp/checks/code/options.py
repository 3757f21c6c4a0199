"""Flags and keyword arguments that stand alone in prose or in a list, and whose they are taken to be."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from critic_mcp.checks.code.codebase import FLAG, Certainty, Owner
from critic_mcp.checks.code.context import names_a_default
from critic_mcp.checks.code.items import Item
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.subject import Subject
from critic_mcp.documents.model import Ancestor, Block
from critic_mcp.languages.cues import cue

_NAMES_A_TOOL = re.compile(r"\b(?:of|in|with) (?!the |an? )\w", re.I)
_KEYWORD = re.compile(r"(_?[a-z]\w*)(=[^=]*)?")
_Spans = list[re.Match[str]]
"""The code spans of one sentence."""


class LoneOptions:
    def __init__(self, subject: Subject, section: list[Owner], language: str | None) -> None:
        """The caller keeps in `section` the functions and commands that were named since the last heading."""
        self._subject, self._section, self._language = subject, section, language
        self._lists: dict[tuple[Ancestor, ...], list[tuple[Item, list[Owner]]]] = defaultdict(list)
        self._previous: tuple[list[Owner], int] = [], 0
        """What the sentence before names, and how many code spans other than keywords it has."""

    def flags(self, spans: _Spans, start: int, near: list[Owner], about_others: bool) -> Iterator[Problem]:
        """Flags are taken for those of the command among the `near` ones, which the sentence or its lead names."""
        command = next((owner for owner in reversed(near) if owner.is_command), None)
        for span in spans:
            if span[2].startswith("-") and (owner := command or self._any_command(span, spans, about_others)):
                yield from self._unknown_flags(span[2].partition(" '")[0], start + span.start(2), owner)

    def _unknown_flags(self, code: str, start: int, owner: Owner) -> Iterator[Problem]:
        for flag in FLAG.finditer(code):
            if not any(flag[0] in other.names for other in self._section if other.key):
                yield from self._subject.commands.doubt(flag[0], start + flag.start(), owner)

    def _any_command(self, flag: re.Match[str], spans: _Spans, about_others: bool) -> Owner | None:
        """All our flags, for one whose sentence names none of our commands. None if it names another program's."""
        if any(re.match(r"[a-z][\w-]+ [a-z-]", span[2]) for span in spans):
            return None
        owner, last = self._subject.commands.any_flag, self._section[-1:]
        if last and last[0].is_command and not about_others and self._is_plainly_an_option(flag):
            return replace(owner, certainty=min(last[0].certainty, Certainty.LIKELY))
        return owner

    def _is_plainly_an_option(self, flag: re.Match[str]) -> bool:
        """True of "the `--quiet` flag", which just after one of our commands is that command's."""
        is_option = self._is_followed_by("code_option", flag) or flag.string[: flag.start()].count(" ") < 2
        return is_option and not _NAMES_A_TOOL.search(flag.string)

    def _is_followed_by(self, name: str, span: re.Match[str]) -> bool:
        """Whether the word after a code span is a wording of the cue."""
        return bool(cue(name, self._language).match(span.string, span.end() + 1))

    def keywords(self, spans: _Spans, start: int, named: list[Owner]) -> Iterator[Problem]:
        """Check "`timeout=5`" and "the `timeout` argument". `named` are the functions that the sentence names."""
        keywords = list(filter(self._is_keyword, spans))
        others = len(spans) - len(keywords)
        (owners, count), self._previous = (named, others) if others else self._previous, (named, others)
        for span in keywords:
            # Only if this sentence, or else the one before, has one other name is it plain whose they are.
            if owner := self._taker(owners, is_plain=count == 1):
                name = span[2].partition("=")[0]
                yield from self._subject.code.doubt("unknown-keyword", name, start + span.start(2), owner)

    def _is_keyword(self, span: re.Match[str]) -> bool:
        found = _KEYWORD.fullmatch(span[2])
        return bool(found and (found[2] or self._is_followed_by("code_argument", span)))

    def _taker(self, owners: list[Owner], is_plain: bool) -> Owner | None:
        """What takes a lone keyword: any function of the section. None in a section on a command."""
        if not self._section or any(owner.is_command for owner in self._section):
            return None
        certainty = owners[0].certainty if owners and is_plain else Certainty.POSSIBLE
        return replace(Owner.either([*self._section, *owners]), certainty=certainty)

    def add_item(self, block: Block, item: Item) -> None:
        """Remember the name that a list's item or a table's row starts with, for `in_lists`."""
        has_defaults = block.cell and any(names_a_default(label, self._language) for label in block.cell.table.rows[0])
        owners = self._section[-4:] or ([self._subject.defaults.any_option] if has_defaults else [])
        self._lists[block.ancestry].append((item, owners))

    def in_lists(self) -> Iterator[Problem]:
        """Check each list or table in which most items start with one function's arguments, or with our flags."""
        for listed in self._lists.values():
            items = [item for item, _ in listed]
            are_flags = all(item.name.startswith("--") for item in items)
            yield from self._listed_flags(items) if are_flags else self._listed_keywords(items, listed[0][1])

    def _listed_flags(self, items: list[Item]) -> Iterator[Problem]:
        owner = _owner_of_most(items, [self._subject.commands.any_flag])
        for name, start in items:
            if owner:
                yield from self._subject.commands.doubt(name, start, replace(owner, certainty=Certainty.LIKELY))

    def _listed_keywords(self, items: list[Item], owners: list[Owner]) -> Iterator[Problem]:
        owner = _owner_of_most(items, owners)
        for name, start in items:
            if owner and name.isidentifier() and not (owner.is_command or name.isupper()):
                yield from self._subject.code.doubt("unknown-keyword", name, start, owner.at_most(Certainty.LIKELY))


def _owner_of_most(items: list[Item], owners: list[Owner]) -> Owner | None:
    """The owner that has most of the names. Half is enough if the page names it."""
    names = {item.name for item in items}
    owner = max(owners, key=lambda owner: len(names.intersection(owner.names)), default=None)
    return owner if owner and 2 * len(names.intersection(owner.names)) >= len(names) + (not owner.name) else None
