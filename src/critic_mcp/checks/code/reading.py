"""Read a page from top to bottom, and check its code and its sentences against the code that it describes."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from griffe import Object

from critic_mcp.checks.code.codebase import Certainty, Owner, spaced_out
from critic_mcp.checks.code.context import SPAN, before_contrast, is_about_others, is_past, is_well_known, says
from critic_mcp.checks.code.items import item_of
from critic_mcp.checks.code.options import LoneOptions
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.subject import Subject
from critic_mcp.checks.code.usage import DOTTED, NOT_CODE, Usage, Value
from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import Block
from critic_mcp.languages.cues import cue
from critic_mcp.languages.detection import FUNCTION_WORDS

_NOT_PROSE = re.compile(rf"{SPAN.pattern}|\]\([^()]*\)|<[^<>]*>")
_OWN = re.compile(r"\b(?:def|class|function|func|fn) (\w+)|\.(\w+) ?=(?!=)|(?:attr|decorate\w*)\([^\"'\n]*[\"'](\w+)")
_SESSION = re.compile(r"^[ \t]*(?:>>>|In \[\d+\]:) ", re.M)
_NOT_TYPED = re.compile(r"^(?:[ \t]*(?:>>>|\.\.\.|In \[\d+\]:)(?: |\r?$)|.*)", re.M)
_SHOWS_A_MISTAKE = re.compile(
    r"(?:^ *|#.*|except \(?|raises\()(?:Attribute|Import|Type)Error\b|[Nn]o such (?:option|command)"
    r"|(?:#|//) *(?i:old|before|wrong|bad|deprecated|removed)(?: way| style| API)? *(?:[:(]|\r?$)",
    re.M,
)
_SMALL_WORDS = "|".join(sorted(FUNCTION_WORDS["en"] - {"a", "all"}))
_PRINTED = re.compile(rf"^\w+(?: \w+){{0,12}}? (?:{_SMALL_WORDS}|version v?\d\S*)(?: [\w ]*)?[.!:]*\r?$", re.M)
"""A line that reads as a program's output: "tern is ready"."""
_SETS_A_VARIABLE = re.compile(r"environ\[[\"'](\w+)[\"']\] *=")
_PYTHON = re.compile(r"|py\w*|ipython\d?|doctest")
_SHELL = re.compile(r"|(?:ba|z|fi)?sh|shell[\w-]*|console|terminal|powershell|cmd|text|none")
_SCRIPT = re.compile(r"m?[jt]sx?|javascript|typescript|node|go|ruby|java|kotlin|swift|csharp|rust")
_BARE = re.compile(r"(?P<def>(?:async )?def )?(?P<dot>\.)?(?P<name>[A-Za-z_]\w*)(?:\((?P<arguments>.*)\))?")
_STATEMENT = re.compile(rf"{DOTTED.pattern}|[A-Z]\w*\(|(?:from|import|await) |\w+ = ")
_COMPOUND = re.compile(r"[A-Z]?[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+")
_MEMBER = r"`\.?(?P<name>[a-z]\w*)(?:\(\))?` (?:method|attribute|property)"
_MEMBER_OF_A_CLASS = (
    re.compile(rf"{_MEMBER} o[fn] (?:the |an? )?`(?P<holder>[A-Z]\w+)`"),
    re.compile(rf"`(?P<holder>[A-Z]\w+)`(?:['’]s|(?: class| objects?)? (?:has|have|provides?) an?) {_MEMBER}"),
)


class Reading:
    """One pass over a page. It remembers what each section names, since a later sentence may leave that out."""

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
        self._options = LoneOptions(subject, self._section, language)
        self._sentence = ""
        """The sentence being read. Empty in a block of code."""
        self.shell: list[tuple[str, int, str]] = []
        """The shell blocks and the code spans that may be commands or paths, each with its start and its sentence."""

    def problems(self) -> list[Problem]:
        """What is wrong with the page, in order."""
        is_skipped = False
        for (is_code, _), group in groupby(self._blocks, lambda block: (block.kind == "code", block.group)):
            blocks = _rejoined(group)
            if not is_code:
                is_skipped = [self._prose(block) for block in blocks[: 1 if blocks[0].cell else None]][-1]
            elif not (is_skipped or is_past(blocks[0], "", self._language)):  # Code goes with the sentence before it.
                self._piece(blocks)
        self._found += self._options.in_lists()
        return sorted({problem.span: problem for problem in reversed(self._found)}.values())

    def _doubt(self, rule: str, name: str, start: int, owner: Owner) -> None:
        self._found += self._subject.code.doubt(rule, name, start, owner)

    def _piece(self, lines: list[Block]) -> None:
        """Check a block of code as each kind of code that its language may be."""
        start, end, language = self._text.rfind("\n", 0, lines[0].start) + 1, lines[-1].end, ""
        place = bisect_right(self._fences, lines[0].start, key=lambda fence: fence.start)
        if place and lines[0].start < self._fences[place - 1].end:
            opening, _, (start, end), language = self._fences[place - 1]
            if language in ("code", "code-block"):  # MyST names the language after the directive.
                language = self._text[opening:start].partition("}")[2].strip()
        source, self._sentence = self._text[start:end], ""
        if not _SHOWS_A_MISTAKE.search(source):
            self._program(source, start, language)
            self._shell(source, start, language)
            self._usage.end_piece()

    def _program(self, source: str, start: int, language: str) -> None:
        if _SESSION.search(source):
            self._usage.read(spaced_out(_NOT_TYPED, source), start)
        elif _PYTHON.fullmatch(language) or (_SCRIPT.fullmatch(language) and self._subject.others):
            self._usage.read(self._usage.read_imports(spaced_out(re.compile(r"^[ >]*>", re.M), source), start), start)
        is_python = _PYTHON.fullmatch(language or "-")
        for found in (_SETS_A_VARIABLE if is_python else re.compile(r"(?s)(.+)")).finditer(source):
            self._found += self._subject.unknown_variables(found[1], start + found.start(1))

    def _shell(self, source: str, start: int, language: str) -> None:
        if not _SHELL.fullmatch(language):
            return
        source = spaced_out(_PRINTED, source) if language in ("", "text", "none", "console") else source
        # Where commands have a prompt, the other lines are output.
        for line in [*re.finditer(r"^ *[$%] (?:.*\\\r?\n)*.*", source, re.M)] or re.finditer(r"(?s).+", source):
            self._command(line[0], start + line.start())

    def _command(self, text: str, start: int) -> None:
        """Check the uses of our programs in shell text."""
        self.shell.append((text, start, self._sentence))
        for owner, problems in self._subject.commands.read(text, start):
            self._section.append(owner)
            # The reader's code or a plugin may add commands, with flags of their own.
            extended = self._adds_commands or self._about_plugins
            self._found += [found for found in problems if not extended or (owner.key and found.rule == "unknown-flag")]

    def _prose(self, block: Block) -> bool:
        """Check a sentence, a heading or a table's row. Returns whether it was left alone, as telling of the past."""
        start, end = block.cell.table.row_spans[block.cell.row] if block.cell else (block.start, block.end)
        if is_past(block, self._text[start:end], self._language):
            return True
        raw = self._sentence = before_contrast(self._text[start:end], self._language)
        if block.kind == "heading":
            self._heading(block)
        self._about_plugins |= bool(cue("code_plugin", self._language).search(f"{block.nearest('heading')} {raw}"))
        before, spans = len(self._section), list(SPAN.finditer(raw))
        self._plain_words(spaced_out(_NOT_PROSE, raw), start, block)
        for span in spans:
            self._span(span[2].replace("\n", " "), start + span.start(2), block)
        self._named[block.start] = self._section[before:]
        self._members(raw, start)
        self._options_and_defaults(block, spans, start, end)
        return len(raw) < end - start and not spans

    def _options_and_defaults(self, block: Block, spans: list[re.Match[str]], start: int, end: int) -> None:
        named, item = self._named[block.start], item_of(block, self._text, start, end)
        if "--" in self._sentence:
            near = named or self._named_above(block, "lead", "caption")
            self._found += self._options.flags(spans, start, near, self._about_plugins or self._is_about_others())
        self._found += self._options.keywords(spans, start, named)
        if item.start >= start:
            self._options.add_item(block, item)
        self._found += self._subject.wrong_defaults(block, self._sentence, start, self._section, item.name)

    def _heading(self, block: Block) -> None:
        """Start a new section."""
        self._section[:], self._about_plugins = self._named_above(block, "heading"), False
        self._usage.end_piece(section=True)
        if (value := self._usage.unbound(block.text) if block.text[:1].isupper() else None) and value.thing:
            self._classes[block.start] = value

    def _plain_words(self, words: str, start: int, block: Block) -> None:
        """Check the names that are not written as code: `tern.Client`, a variable, or a call that is a heading."""
        self._found += self._subject.unknown_variables(words, start) if "environment" in words else ()
        for match in DOTTED.finditer(words):
            is_signature = block.kind == "heading" and match[0].endswith(")")
            if is_signature or match[0].partition(".")[0] in (*self._subject.api.packages, *self._subject.others):
                self._usage.read(match[0], start + match.start())

    def _is_about_others(self) -> bool:
        return is_about_others(self._sentence, self._subject.own_words, self._language)

    def _named_above(self, block: Block, *kinds: str) -> list[Owner]:
        """The functions and commands that the lines of these kinds above a block name."""
        return [owner for line in block.ancestry if line.kind in kinds for owner in self._named.get(line.start, ())]

    def _span(self, code: str, start: int, block: Block) -> None:
        """Check a code span as a variable, a command, a lone name or a piece of Python."""
        self._found += self._subject.unknown_variables(code, start)
        if re.search("[ /]", code):
            self._command(code, start)
        value = self._value_of(code, start, block)
        if value and value.thing and not (value.is_instance or value.thing.is_module):
            self._section.append(self._usage.signature(value))
            if value.thing.is_class and (block.kind, block.text) == ("heading", f"`{code}`"):
                self._classes[block.start] = value

    def _value_of(self, code: str, start: int, block: Block) -> Value | None:
        """What a code span names, if that can be told. Its names are checked on the way."""
        bare = _BARE.fullmatch(code)
        value = self._usage.unbound(bare["name"]) if bare and code[0].isupper() else None
        if bare and not value:
            self._bare(bare, start, block)
            return None
        return self._usage.read(code, start) if self._is_statement(code) else value

    def _is_statement(self, code: str) -> bool:
        """Whether a code span is Python, and not the name of a file, a logger or an entry point."""
        is_label = re.fullmatch(r"[a-z_.]+", code) and says("code_label", self._sentence, self._language)
        return bool(_STATEMENT.match(code)) and not (is_label or NOT_CODE.fullmatch(code.rpartition(".")[2]))

    def _bare(self, bare: re.Match[str], start: int, block: Block) -> None:
        """A name without its owner: `fetch()`, or `.close()` in a list under a class's heading."""
        things = self._things_named(bare, start + bare.start("name"), block)
        owners = [self._subject.api.parameters(thing) for thing in things if thing.is_function]
        self._section += owners
        if owners and bare["arguments"]:
            self._arguments(bare, start + bare.start("arguments"), Owner.either(owners))

    def _things_named(self, bare: re.Match[str], start: int, block: Block) -> list[Object]:
        if bare.start("name") and block.text.startswith(f"`{bare[0]}") and (holder := self._class_above(block)):
            value = self._usage.member(holder, bare["name"], start)
            return [value.thing] if value and value.thing else []
        name, is_called = bare["name"], bare["arguments"] is not None
        self._anyones(name, start, is_called)
        return self._subject.api.named.get(name, []) if is_called or _COMPOUND.fullmatch(name) else []

    def _class_above(self, block: Block) -> Value | None:
        return next(filter(None, (self._classes.get(line.start) for line in reversed(block.ancestry))), None)

    def _anyones(self, name: str, start: int, is_called: bool) -> None:
        """A name that may be another library's or the reader's. Only a call of several words needs no near miss."""
        if name not in self._shown and (name in self._subject.code.gone or self._looks_like_code(name, is_called)):
            is_ours = is_called and _COMPOUND.fullmatch(name) and not self._is_about_others()
            certainty = Certainty.LIKELY if is_ours else Certainty.POSSIBLE
            self._doubt("unknown-name", name, start, Owner("", self._subject.defined[name[0].isupper()], certainty))

    def _looks_like_code(self, name: str, is_called: bool) -> bool:
        is_compound = bool(_COMPOUND.fullmatch(name))
        return not is_well_known(name) and (is_called or (is_compound and name not in self._subject.code.text))

    def _members(self, sentence: str, start: int) -> None:
        """Check "the `close` method of `Client`" and "`Client` has a `close` method"."""
        for found in (found for pattern in _MEMBER_OF_A_CLASS for found in pattern.finditer(sentence)):
            self._usage.member(self._usage.unbound(found["holder"]), found["name"], start + found.start("name"))

    def _arguments(self, bare: re.Match[str], start: int, owner: Owner) -> None:
        """The keywords of a call, or all the parameters of a signature, which names none that `**kwargs` takes."""
        pattern = r"(?:^|[,\[]) *(?!self|cls)(\w+)" if bare["def"] else r"(?:^|,) *(\w+)=(?!=)"
        owner = replace(owner, certainty=max(owner.certainty, Certainty.LIKELY)) if bare["def"] else owner
        for argument in re.finditer(pattern, re.sub(r"[({:\"'].*", "", bare["arguments"])):
            self._doubt("unknown-keyword", argument[1], start + argument.start(1), owner)


def _rejoined(blocks: Iterable[Block]) -> list[Block]:
    """The sentences, with those made one again that were cut in a name such as `tern.Client`."""
    found: list[Block] = []
    for block in blocks:
        found.append(replace(found.pop(), end=block.end) if found and found[-1].end == block.start else block)
    return found
