"""Read a page from top to bottom, and check its code and its sentences against the code that it describes."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from critic_mcp.checks.code.codebase import FLAG, Certainty, Owner
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.snippets import DOTTED, NOT_CODE, Usage, Value
from critic_mcp.checks.code.subject import Subject
from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import Block
from critic_mcp.languages.cues import cue

SPAN = re.compile(r"(`+) ?([^`]{1,300}?) ?\1(?!`)")
_DEFINED = re.compile(r"\b(?:def|class|function|func|fn) (\w+)|\.(\w+) ?=(?!=)")
_PROMPT = re.compile(r"[\s>]*?(?:>>>|\.\.\.|In \[\d+\]:)(?: |\r?$)")
_PYTHON = re.compile(r"|py\w*|ipython\d?|doctest")
_SHELL = re.compile(r"|(?:ba|z|fi)?sh|shell[\w-]*|console|terminal|powershell|cmd|text|none")
_SCRIPT = re.compile(r"[jt]sx?|javascript|typescript|node|go|ruby|java|kotlin|swift|csharp|rust")
_BARE = re.compile(r"(?P<def>(?:async )?def )?(?P<dot>\.)?(?P<name>[A-Za-z_]\w*)(?:\((?P<arguments>.*)\))?", re.S)
_COMPOUND = re.compile(r"[a-z]+(?:_[a-z]+|[A-Z][a-z]+)+")
_HEAD = re.compile(r"[\s|*_]*`((?:--)?[A-Za-z_][\w-]*)[^`]*`[*_]*\s*(?:[|:(–—-]|$)")
_CLAUSE = re.compile(r"(?:`[^`]*`|[^;()`,.]|[.,](?=\w)|,(?= `[^`]*`\W*$))+")


class Reading:
    def __init__(self, subject: Subject, text: str, blocks: Sequence[Block], language: str | None = None) -> None:
        self._subject, self._code, self._text, self._language = subject, subject.code, text, language
        self._blocks, self._fences = blocks, fences(text)
        code = "\n".join(block.text for block in blocks if block.kind == "code")
        self._own = {name for pair in _DEFINED.findall(code) for name in pair}
        self._shown = set(re.findall(r"\w+", code))
        self._usage = Usage(subject.api, subject.others, self._own)
        self._found = self._usage.problems
        self._section = self._usage.called
        """The functions and commands that were named since the last heading."""
        self._named: dict[int, list[Owner]] = {}
        """Those that each sentence names, by its start."""
        self._classes: dict[int, Value] = {}
        """The class that each heading is about, by its start."""
        self._lists: dict[tuple[object, ...], list[tuple[str, int, list[Owner]]]] = defaultdict(list)
        self._previous: list[Owner] = []
        self._adds_commands = bool(re.search(r"\.(?:command|group|add_parser)\(", code))
        self._about_plugins = False
        self.shell: list[tuple[str, int]] = []
        """The shell blocks and code spans, each with its start."""

    def problems(self) -> list[Problem]:
        is_past = False
        for (is_code, _), group in groupby(self._blocks, lambda block: (block.kind == "code", block.group)):
            blocks = list(group)
            if is_code and not (is_past or self._is_history(blocks[0])):
                self._piece(blocks)
            for block in () if is_code else blocks[:1] if blocks[0].cell else blocks:
                is_past = bool(cue("code_past", self._language).search(SPAN.sub("", block.text)))
                if not (is_past or self._is_history(block)):
                    self._prose(block)
        for items in self._lists.values():
            self._options(items)
        return sorted({problem.span: problem for problem in reversed(self._found)}.values())

    def _is_history(self, block: Block) -> bool:
        headings = [line.text for line in block.ancestry if line.kind == "heading"]
        past = cue("code_past", self._language).search(block.nearest("lead"))
        return bool(past) or any(map(cue("code_history", self._language).search, headings))

    def _piece(self, lines: list[Block]) -> None:
        fence = next((fence for fence in self._fences if fence.start <= lines[0].start < fence.end), None)
        start, end = fence.body if fence else (self._text.rfind("\n", 0, lines[0].start) + 1, lines[-1].end)
        source, language = self._text[start:end], fence.language if fence else ""
        if re.search(r"^\W*(?:Attribute|Import|Type)Error\b|[Nn]o such (?:option|command)", source, re.M):
            return  # The example shows a mistake.
        if re.search(r"^\s*(?:>>>|In \[\d+\]:) ", source, re.M):
            self._usage.read("\n".join(map(_typed_part, source.split("\n"))), start)
        elif _PYTHON.fullmatch(language) or (_SCRIPT.fullmatch(language) and not self._subject.api.packages):
            self._usage.read(re.sub(r"(?m)^[ >]*>", lambda quote: " " * len(quote[0]), source), start)
        if _SHELL.fullmatch(language):
            # Where commands have a prompt, the other lines are output.
            prompted = re.search(r"^\s*[$%] ", source, re.M)
            for line in re.finditer(r"^ *[$%] (?:.*\\\r?\n)*.*" if prompted else r"(?s).+", source, re.M):
                self._command(line[0], start + line.start())
        if not _PYTHON.fullmatch(language or "-"):
            self._found += self._subject.unknown_variables(source, start)
        self._usage.end_piece()

    def _command(self, text: str, start: int) -> None:
        self.shell.append((text, start))
        for owner, problems in self._subject.commands.read(text, start):
            self._section.append(owner)
            # The reader's code or a plugin may add commands, and their flags.
            extended = self._adds_commands or self._about_plugins
            self._found += [
                problem for problem in problems if not extended or (owner.key and problem.rule == "unknown-flag")
            ]

    def _prose(self, block: Block) -> None:
        start, end = block.cell.table.row_spans[block.cell.row] if block.cell else (block.start, block.end)
        raw = self._text[start:end]
        if block.kind == "heading":
            self._section[:] = [owner for line in block.ancestry for owner in self._named.get(line.start, ())]
        above = self._about_plugins and block.kind != "heading"
        self._about_plugins = above or bool(
            cue("code_plugin", self._language).search(f"{block.nearest('heading')} {raw}")
        )
        before = len(self._section)
        spans = [(match[2], start + match.start(2)) for match in SPAN.finditer(raw)]
        for match in DOTTED.finditer(re.sub(rf"{SPAN.pattern}|\]\(.*?\)|<.*?>", lambda code: " " * len(code[0]), raw)):
            if match[0].partition(".")[0] in (*self._subject.api.packages, *self._subject.others):
                self._usage.read(match[0], start + match.start())
        for code, at in spans:
            self._span(code.replace("\n", " "), at, block)
        named = self._named[block.start] = self._section[before:]
        near = named or [
            o for line in block.ancestry if line.kind != "heading" for o in self._named.get(line.start, ())
        ]
        for code, at in spans:
            self._option(code, at, near, self._previous)
        self._previous = named
        head = _HEAD.match(raw)
        if head and (block.cell or self._text[max(0, start - 2) : start] in ("- ", "* ")):
            self._lists[block.ancestry].append((head[1], start + head.start(1), self._section[-4:]))
        if self._code.texts:
            self._found += self._wrong_defaults(block, raw, start)

    def _span(self, code: str, start: int, block: Block) -> None:
        self._found += self._subject.unknown_variables(code, start)
        bare = _BARE.fullmatch(code)
        if " " in code or "/" in code:
            self._command(code, start)
        if not (bare or DOTTED.match(code) or re.match(r"(?:from|import|await) |\w+ = ", code)):
            return
        value = self._usage.unbound(code) if code[0].isupper() and code.isidentifier() else None
        if bare and not value and (bare["dot"] or bare["def"] or not bare["name"][0].isupper()):
            self._bare(bare, start, block)
        elif not NOT_CODE.fullmatch(code.rpartition(".")[2]) and (value := value or self._usage.read(code, start)):
            if value.thing and not (value.is_instance or value.thing.is_module):
                self._section.append(self._usage.signature(value))
            if block.kind == "heading" and value.thing and value.thing.is_class and block.text.strip("`") == code:
                self._classes[block.start] = value

    def _bare(self, bare: re.Match[str], start: int, block: Block) -> None:
        """A function or member that is named without its owner: `fetch()`, or `.close()` under a class's heading."""
        name, at, api = bare["name"], start + bare.start("name"), self._subject.api
        holder = next((self._classes[line.start] for line in block.ancestry[::-1] if line.start in self._classes), None)
        if holder and (bare["dot"] or bare["def"]) and SPAN.match(block.text):
            value = self._usage.member(holder, name, at)
            owners = [self._usage.signature(value)] if value and value.thing and value.thing.is_function else []
        else:
            called = bare["arguments"] is not None
            owners = [
                api.parameters(thing)
                for thing in api.named.get(name, ())
                if thing.is_function and (called or _COMPOUND.fullmatch(name))
            ]
            if called and not (name in self._shown or hasattr(builtins, name)):
                certainty = Certainty.LIKELY if _COMPOUND.fullmatch(name) else Certainty.POSSIBLE
                self._found += self._code.doubt(
                    "unknown-name", name, at, Owner("", api.named or self._code.defined, certainty)
                )
        self._section += owners
        pattern = r"(?:^|[,\[]) *(\w+)" if bare["def"] else r"(?:^|,) *(\w+)=(?!=)"
        for argument in re.finditer(pattern, re.sub(r"[({:\"'].*", "", bare["arguments"] or "")) if owners else ():
            if not any(argument[1] in (*owner.names, "self", "cls") for owner in owners):
                owner = min(owners, key=lambda owner: owner.certainty)
                if bare["def"]:  # A signature names no argument that `**kwargs` takes.
                    owner = replace(owner, certainty=max(owner.certainty, Certainty.LIKELY))
                at = start + bare.start("arguments") + argument.start(1)
                self._found += self._code.doubt("unknown-keyword", argument[1], at, owner)

    def _option(self, code: str, start: int, near: list[Owner], previous: list[Owner]) -> None:
        """A flag or a `keyword=` that stands alone. It is taken for one of the nearest command or function."""
        commands = self._subject.commands
        if re.match(r"--?[A-Za-z]", code):
            for flag in FLAG.finditer(code.partition(" '")[0]):
                named = [owner for owner in near if "--help" in owner.names]
                if not any(flag[0] in owner.names for owner in self._section if owner.key):
                    self._found += commands.doubt(
                        flag[0], start + flag.start(), named[-1] if named else commands.any_flag
                    )
        elif (keyword := re.fullmatch(r"([a-z_]\w*)=[^=]*", code)) and self._section:
            owners = near or previous or [replace(owner, certainty=Certainty.POSSIBLE) for owner in self._section]
            if not any(keyword[1] in owner.names or "--help" in owner.names for owner in self._section):
                self._found += self._code.doubt(
                    "unknown-keyword", keyword[1], start, min(owners[::-1], key=lambda o: o.certainty)
                )

    def _options(self, items: list[tuple[str, int, list[Owner]]]) -> None:
        """A list or table in which most items start with one function's arguments holds no others."""
        names = {name for name, _, _ in items}
        owner = max(items[0][2], key=lambda owner: len(names.intersection(owner.names)), default=None)
        if owner and 2 * len(names.intersection(owner.names)) >= len(names) and "--help" not in owner.names:
            for name, start, _ in items:
                self._found += self._code.doubt(
                    "unknown-keyword", name, start, replace(owner, certainty=min(owner.certainty, Certainty.LIKELY))
                )

    def _wrong_defaults(self, block: Block, raw: str, start: int) -> Iterator[Problem]:
        is_default = cue("exact_default", self._language).search
        # An item's first name is the subject of its later sentences too.
        line = self._text[self._text.rfind("\n", 0, start) + 1 : start + len(raw)].lstrip("-*+ ")
        subject = head[1] if (head := _HEAD.match(line)) else ""
        clauses = [
            match
            for match in _CLAUSE.finditer(raw)
            if is_default(SPAN.sub("", match[0])) or re.match(r"`[A-Z_]+` ", match[0])
        ]
        if block.cell:
            cells = zip(block.cell.table.rows[0], re.finditer(r"(?:\\\||[^|])+", raw.rstrip()), strict=False)
            clauses += [cell for label, cell in cells if is_default(label)]
        for clause in clauses:
            compared = self._subject.defaults.compare(
                clause[0], start + clause.start(), self._language or "en", self._section, subject
            )
            yield from [compared.problem] if compared and not compared.is_right else []


def _typed_part(line: str) -> str:
    """A line of a console session with its prompt blanked, or all blank if it is output."""
    prompt = _PROMPT.match(line)
    return line[prompt.end() if prompt else len(line) :].rjust(len(line))
