"""Read a page from top to bottom, and check its code and its sentences against the code that it describes."""

import builtins
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from critic_mcp.checks.code.codebase import FLAG, Certainty, Owner, spaced_out
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.subject import Subject
from critic_mcp.checks.code.usage import DOTTED, NOT_CODE, Usage, Value
from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import Ancestor, Block
from critic_mcp.languages.cues import cue

_SPAN = re.compile(r"(`+) ?([^`]{1,300}?) ?\1(?!`)")
_NOT_PROSE = re.compile(rf"{_SPAN.pattern}|\]\([^()]*\)|<[^<>]*>")
_OWN = re.compile(r"\b(?:def|class|function|func|fn) (\w+)|\.(\w+) ?=(?!=)|(?:attr|decorate\w*)\([^\"'\n]*[\"'](\w+)")
_SESSION = re.compile(r"^[ \t]*(?:>>>|In \[\d+\]:) ", re.M)
_NOT_TYPED = re.compile(r"^(?:[ \t]*(?:>>>|\.\.\.|In \[\d+\]:)(?: |\r?$)|.*)", re.M)
_SHOWS_A_MISTAKE = re.compile(r"^[ #]*(?:Attribute|Import|Type)Error\b|[Nn]o such (?:option|command)", re.M)
_PYTHON = re.compile(r"|py\w*|ipython\d?|doctest")
_SHELL = re.compile(r"|(?:ba|z|fi)?sh|shell[\w-]*|console|terminal|powershell|cmd|text|none")
_SCRIPT = re.compile(r"m?[jt]sx?|javascript|typescript|node|go|ruby|java|kotlin|swift|csharp|rust")
_BARE = re.compile(r"(?P<def>(?:async )?def )?(?P<dot>\.)?(?P<name>[A-Za-z_]\w*)(?:\((?P<arguments>.*)\))?")
_STATEMENT = re.compile(rf"{DOTTED.pattern}|[A-Z]\w*\(|(?:from|import|await) |\w+ = ")
_COMPOUND = re.compile(r"[A-Z]?[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+")
_KEYWORD = re.compile(r"(_?[a-z]\w*)(=[^=]*)?")
_ITEM = re.compile(r"\s*(?:[-*+] |\|)?[ *_]*`((?:--)?[A-Za-z_][\w-]*)[^`]*`[*_]*\s*(?:[|:(–—-]|$)")


class Reading:
    def __init__(self, subject: Subject, text: str, blocks: Sequence[Block], language: str | None = None) -> None:
        self._subject, self._text, self._blocks, self._language = subject, text, blocks, language
        self._fences = fences(text)
        code = "\n".join(block.text for block in blocks if block.kind == "code")
        self._shown = set(re.findall(r"\w+", code))
        self._adds_commands, self._about_plugins = bool(re.search(r"\.(?:command|group|add_parser)\(", code)), False
        self._usage = Usage(subject.api, subject.others, set(map("".join, _OWN.findall(code))))
        self._found, self._section = self._usage.problems, self._usage.called
        """The problems so far, and the functions and commands that were named since the last heading."""
        self._named: dict[int, list[Owner]] = {}
        """The functions and commands that each sentence names, by its start."""
        self._classes: dict[int, Value] = {}
        """The class that each heading is about, by its start."""
        self._lists: dict[tuple[Ancestor, ...], list[tuple[str, int, list[Owner]]]] = defaultdict(list)
        self._previous: tuple[list[Owner], int] = [], 0
        """What the sentence before names, and how many code spans other than keywords it has."""
        self.shell: list[tuple[str, int]] = []
        """The shell blocks and the code spans that may be commands or paths, each with its start."""

    def problems(self) -> list[Problem]:
        is_past = False
        for (is_code, _), group in groupby(self._blocks, lambda block: (block.kind == "code", block.group)):
            blocks = _rejoined(group)
            for block in blocks[:1] if is_code or blocks[0].cell else blocks:
                start, end = block.cell.table.row_spans[block.cell.row] if block.cell else (block.start, block.end)
                # Code is of the past if the sentence that introduces it is.
                is_past = is_past if is_code else _is_past("sentence", self._text[start:end], self._language)
                if is_past or any(_is_past(line.kind, line.text, self._language) for line in block.ancestry):
                    continue
                self._piece(blocks) if is_code else self._prose(block, self._text[start:end], start)
        for items in self._lists.values():
            self._listed_arguments(items)
        return sorted({problem.span: problem for problem in reversed(self._found)}.values())

    def _doubt(self, rule: str, name: str, start: int, owner: Owner) -> None:
        self._found += self._subject.code.doubt(rule, name, start, owner)

    def _piece(self, lines: list[Block]) -> None:
        start, end, language = self._text.rfind("\n", 0, lines[0].start) + 1, lines[-1].end, ""
        place = bisect_right(self._fences, lines[0].start, key=lambda fence: fence.start)
        if place and lines[0].start < self._fences[place - 1].end:
            _, _, (start, end), language = self._fences[place - 1]
        source = self._text[start:end]
        if _SHOWS_A_MISTAKE.search(source):
            return
        if _SESSION.search(source):
            self._usage.read(spaced_out(_NOT_TYPED, source), start)
        elif _PYTHON.fullmatch(language) or (_SCRIPT.fullmatch(language) and self._subject.others):
            self._usage.read_imports(source, start)
            self._usage.read(spaced_out(re.compile(r"^[ >]*>", re.M), source), start)
        if _SHELL.fullmatch(language):
            # Where commands have a prompt, the other lines are output.
            for line in [*re.finditer(r"^ *[$%] (?:.*\\\r?\n)*.*", source, re.M)] or re.finditer(r"(?s).+", source):
                self._command(line[0], start + line.start())
        if not _PYTHON.fullmatch(language or "-"):
            self._found += self._subject.unknown_variables(source, start)
        self._usage.end_piece()

    def _command(self, text: str, start: int) -> None:
        self.shell.append((text, start))
        for owner, problems in self._subject.commands.read(text, start):
            self._section.append(owner)
            # The reader's code or a plugin may add commands, with flags of their own.
            extended = self._adds_commands or self._about_plugins
            self._found += [found for found in problems if not extended or (owner.key and found.rule == "unknown-flag")]

    def _prose(self, block: Block, raw: str, start: int) -> None:
        """A sentence, a heading or a table's row."""
        if block.kind == "heading":
            self._section[:], self._about_plugins = self._named_above(block, "heading"), False
            self._usage.end_piece(section=True)
            if (value := self._usage.unbound(block.text) if block.text[:1].isupper() else None) and value.thing:
                self._classes[block.start] = value
        self._about_plugins |= bool(cue("code_plugin", self._language).search(f"{block.nearest('heading')} {raw}"))
        before = len(self._section)
        for match in DOTTED.finditer(spaced_out(_NOT_PROSE, raw)):
            if match[0].partition(".")[0] in (*self._subject.api.packages, *self._subject.others):
                self._usage.read(match[0], start + match.start())
        spans = list(_SPAN.finditer(raw))
        for span in spans:
            self._span(span[2].replace("\n", " "), start + span.start(2), block)
        named = self._named[block.start] = self._section[before:]
        self._flags(spans, start, named or self._named_above(block, "lead", "caption"))
        self._keywords(spans, start, named)
        # An item's first name is the subject of its later sentences too.
        line = self._text.rfind("\n", max(0, start - 500), start) + 1
        item = _ITEM.match(self._text, line, start + len(raw))
        if item and item.start(1) >= start:
            self._lists[block.ancestry].append((item[1], item.start(1), self._section[-4:]))
        self._found += self._subject.wrong_defaults(block, raw, start, self._section, item[1] if item else "")

    def _named_above(self, block: Block, *kinds: str) -> list[Owner]:
        return [owner for line in block.ancestry if line.kind in kinds for owner in self._named.get(line.start, ())]

    def _span(self, code: str, start: int, block: Block) -> None:
        self._found += self._subject.unknown_variables(code, start)
        if re.search("[ /]", code):
            self._command(code, start)
        bare = _BARE.fullmatch(code)
        value = self._usage.unbound(bare["name"]) if bare and code[0].isupper() else None
        if bare and not value:
            self._bare(bare, start, block)
        elif _STATEMENT.match(code) and not NOT_CODE.fullmatch(code.rpartition(".")[2]):
            value = self._usage.read(code, start)
        if value and value.thing and not (value.is_instance or value.thing.is_module):
            self._section.append(self._usage.signature(value))
            if value.thing.is_class and block.kind == "heading" and block.text == f"`{code}`":
                self._classes[block.start] = value

    def _bare(self, bare: re.Match[str], start: int, block: Block) -> None:
        """A name without its owner: `fetch()`, or `.close()` in a list under a class's heading."""
        name, at, api = bare["name"], start + bare.start("name"), self._subject.api
        holder = next(filter(None, (self._classes.get(line.start) for line in reversed(block.ancestry))), None)
        if holder and bare.start("name") and block.text.startswith(f"`{bare[0]}"):
            value = self._usage.member(holder, name, at)
            things = [value.thing] if value and value.thing else []
        else:
            things = api.named.get(name, []) if bare["arguments"] is not None or _COMPOUND.fullmatch(name) else []
            self._anyones(bare, at)
        owners = [api.parameters(thing) for thing in things if thing.is_function]
        self._section += owners
        if owners and bare["arguments"]:
            self._arguments(bare, start + bare.start("arguments"), _either(owners))

    def _anyones(self, bare: re.Match[str], start: int) -> None:
        """A name that may be another library's or the reader's. Only a call of several words needs no near miss."""
        name, is_called = bare["name"], bare["arguments"] is not None
        is_compound = _COMPOUND.fullmatch(name) and (is_called or name not in self._subject.code.text)
        if (is_called or is_compound) and not (
            name in self._shown or hasattr(builtins, name) or re.match("(?i)my|your", name)
        ):
            certainty = Certainty.LIKELY if is_called and is_compound else Certainty.POSSIBLE
            self._doubt("unknown-name", name, start, Owner("", self._subject.defined[name[0].isupper()], certainty))

    def _arguments(self, bare: re.Match[str], start: int, owner: Owner) -> None:
        """The keywords of a call, or all the parameters of a signature, which names none that `**kwargs` takes."""
        pattern = r"(?:^|[,\[]) *(?!self|cls)(\w+)" if bare["def"] else r"(?:^|,) *(\w+)=(?!=)"
        owner = replace(owner, certainty=max(owner.certainty, Certainty.LIKELY)) if bare["def"] else owner
        for argument in re.finditer(pattern, re.sub(r"[({:\"'].*", "", bare["arguments"])):
            self._doubt("unknown-keyword", argument[1], start + argument.start(1), owner)

    def _flags(self, spans: list[re.Match[str]], start: int, near: list[Owner]) -> None:
        """Flags that stand alone. They are taken for those of the command that the sentence or its lead names."""
        for span in (span for span in spans if span[2].startswith("-")):
            commands = self._subject.commands
            owner = next((owner for owner in reversed(near) if owner.is_command), commands.any_flag)
            for flag in FLAG.finditer(span[2].partition(" '")[0]):
                if not any(flag[0] in other.names for other in self._section if other.key):
                    self._found += commands.doubt(flag[0], start + span.start(2) + flag.start(), owner)

    def _keywords(self, spans: list[re.Match[str]], start: int, named: list[Owner]) -> None:
        """Arguments that stand alone, as in "`timeout=5`" or "the `timeout` argument"."""
        says_so = cue("code_argument", self._language).match
        keywords = {
            start + span.start(2): found[1]
            for span in spans
            if (found := _KEYWORD.fullmatch(span[2])) and (found[2] or says_so(span.string, span.end() + 1))
        }
        others = len(spans) - len(keywords)
        (owners, count), self._previous = (named, others) if others else self._previous, (named, others)
        if keywords and self._section and not any(owner.is_command for owner in self._section):
            # Only if this sentence, or else the one before, has one other name is it plain whose they are.
            owner = _either([*self._section, *owners])
            certainty = owners[0].certainty if owners and count == 1 else Certainty.POSSIBLE
            for at, name in keywords.items():
                self._doubt("unknown-keyword", name, at, replace(owner, certainty=certainty))

    def _listed_arguments(self, items: list[tuple[str, int, list[Owner]]]) -> None:
        """A list or table in which most items start with one function's arguments holds no others."""
        names = {name for name, _, _ in items}
        owner = max(items[0][2], key=lambda owner: len(names.intersection(owner.names)), default=None)
        if owner and 2 * len(names.intersection(owner.names)) >= len(names) and not owner.is_command:
            for name, start, _ in items:
                self._doubt("unknown-keyword", name, start, owner.at_most(Certainty.LIKELY))


def _rejoined(blocks: Iterable[Block]) -> list[Block]:
    """The sentences, with those made one again that were cut in a name such as `tern.Client`."""
    found: list[Block] = []
    for block in blocks:
        found.append(replace(found.pop(), end=block.end) if found and found[-1].end == block.start else block)
    return found


def _either(owners: list[Owner]) -> Owner:
    """The last of the owners, with the names of all, and known no better than any."""
    names = set[str]().union(*(owner.names for owner in owners))
    return replace(owners[-1], names=names, certainty=min(owner.certainty for owner in owners))


@lru_cache(maxsize=64)
def _is_past(kind: str, text: str, language: str | None) -> bool:
    """Whether a sentence, or a line above it, tells of the past, the future or another library."""
    return bool(cue("code_history" if kind == "heading" else "code_past", language).search(_SPAN.sub("", text)))
