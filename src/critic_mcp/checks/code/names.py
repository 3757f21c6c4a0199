"""Names in code spans and code blocks that the library in the evidence does not have."""

import builtins
import re
import textwrap
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from critic_mcp.checks.code import flags
from critic_mcp.checks.code.libraries import FLAG, NAME, NOT_CODE, Libraries, Library
from critic_mcp.checks.code.python import parse
from critic_mcp.checks.code.usage import Unknown, Usage, misspelling_of
from critic_mcp.checks.draft import Draft
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.wording import said
from critic_mcp.documents.model import Block, Span
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

_SPAN = re.compile(r"`([^`\n]{2,300})`")
_DOTTED = re.compile(r"(?<![\w./@:\\-])[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+(?![\w/@-])(?:\([^()\n]{0,200}\))?")
_DEFINED = re.compile(r"\b(?:def|class|function|const|let|var) (\w+)|\.(\w+) ?=(?!=)")
_NOT_RUN = re.compile(r"\"[^\"]*\"|'[^']*'|#.*|//.*")
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.|In \[\d+\]:)(?: |$)")
_FENCE = re.compile(r"(?:```|~~~)+ *\{?\.?(\w*)[^\n]*\n\s*$")
_PYTHON = re.compile(r"|py\w*|ipython\d?")
_SHELL = re.compile(r"|(?:ba|z|fi)?sh|shell|console|terminal|powershell|cmd|text")
_SCRIPT = re.compile(r"[jt]sx?|javascript|typescript|node|go|ruby|java|kotlin|swift|csharp")


def words_to_fetch(text: str) -> list[str]:
    """The libraries and tools that a text's code may come from."""
    roots = [m[0].partition(".")[0] for m in _DOTTED.finditer(text) if not NOT_CODE.fullmatch(m[0].rpartition(".")[2])]
    assigned = set(re.findall(r"\b(\w+) ?=[^=]|\bas (\w+)", text)) if roots else set()
    lines = [*text.splitlines(), *_SPAN.findall(text)]
    tools = [tool for line in lines for tool, _ in flags.commands(line)]
    called = [name for span in _SPAN.findall(text) for name in re.findall(r"^\.?(\w+)\(", span)]
    imported = re.findall(r"(?:^|`|>>> ) *(?:from|import) ([A-Za-z_]\w*)", text, re.M)
    roots = [root for root in roots if len(root) > 1 and not {(root, ""), ("", root)} & assigned]
    return list(dict.fromkeys((*imported, *tools, *roots, *called)))


def check(claim: Claim, material: Material) -> Outcome | None:
    text, language = claim.text, claim.language
    if not material.libraries or not ("`" in text or "--" in text or _DOTTED.search(text)):
        return None
    # "There is no `Client.send_all`" is right just because the name is unknown.
    if (
        cue("negation", language).search(text)
        or said("removed", language).search(text)
        or cue("planned", language).search(text)
    ):
        return None
    known = material.draft.once(_read_blocks, material.draft, material.libraries)[0]
    named = known.named + _named(f"{text} {claim.subject}", material.libraries) or material.libraries.with_source()[:1]
    usage = replace(known, named=named, variables=dict(known.variables))
    found = []
    for piece in (*_SPAN.findall(text), *(match[0] for match in _DOTTED.finditer(_SPAN.sub(" ", text)))):
        tree = parse(piece) if not FLAG.search(piece) else None
        found += (
            usage.read(tree) if tree else [*_by_lines([piece], usage), *flags.in_command(piece, 1, material.libraries)]
        )
        found += _alone(piece, usage, f"{text} {claim.subject}")
    return _outcome(found, text, language)


def in_code(span: Span, draft: Draft, libraries: Libraries) -> list[tuple[Span, Outcome | None]]:
    """A run of the checked text's code, cut into the lines that have an unknown name and the stretches between."""
    outcomes = draft.once(_read_blocks, draft, libraries)[1] if libraries else {}
    first, last = (bisect_left(draft.blocks, edge, key=lambda block: block.start) for edge in span)
    stretches: list[tuple[Span, Outcome | None]] = []
    for line in draft.blocks[first:last]:
        outcome = outcomes.get((line.start, line.end))
        start = stretches.pop()[0][0] if stretches and not (outcome or stretches[-1][1]) else line.start
        stretches.append(((start, line.end), outcome))
    return stretches or [(span, None)]


def _named(text: str, libraries: Libraries) -> list[Library]:
    words = set(NAME.findall(text.lower()))
    return [library for library in libraries.with_source() if library.name.lower() in words]


def _read_blocks(draft: Draft, libraries: Libraries) -> tuple[Usage, dict[Span, Outcome]]:
    pieces = [list(lines) for _, lines in groupby((b for b in draft.blocks if b.kind == "code"), lambda b: b.group)]
    own = {name for piece in pieces for line in piece for pair in _DEFINED.findall(line.text) for name in pair if name}
    usage, outcomes = Usage(libraries, _named(draft.text, libraries), own), {}
    for piece in pieces:
        by_line = defaultdict(list)
        for unknown in _in_piece(draft.text, piece, usage):
            by_line[piece[min(unknown.line, len(piece)) - 1]].append(unknown)
        for line, found in by_line.items():
            if outcome := _outcome(found, draft.text[line.start : line.end], draft.language):
                outcomes[line.start, line.end] = outcome
    usage.python = True
    return usage, outcomes


def _in_piece(text: str, piece: Sequence[Block], usage: Usage) -> Iterator[Unknown]:
    fence = _FENCE.search(text, max(0, piece[0].start - 200), piece[0].start)
    kind = fence[1].lower() if fence else ""
    lines = _lines(text, piece)
    if _SHELL.fullmatch(kind):
        tool = ""
        for number, line in enumerate(piece, 1):
            command = f"{tool} {line.text}".strip()
            yield from flags.in_command(command, number, usage.libraries)
            first = next(flags.commands(f"{command} --x"), ("", ""))
            tool = first[0] if line.text.endswith("\\") else ""
    usage.python = bool(_PYTHON.fullmatch(kind) or any(line.text.startswith(">>>") for line in piece))
    if usage.python:
        source = lines
        tree = parse(textwrap.dedent("\n".join(source)))
        numbers = _numbers(text, piece)
        found = usage.read(tree) if tree else list(_by_lines(source, usage))
        yield from (replace(unknown, line=numbers[min(unknown.line, len(numbers)) - 1]) for unknown in found)
    elif _SCRIPT.fullmatch(kind):
        yield from _by_lines([line.text for line in piece], usage)


def _bounds(text: str, piece: Sequence[Block]) -> Span:
    """A piece's blocks leave out lines that hold only brackets, and the parser needs those too."""
    closing = re.compile(r"(?:[ \t]*\r?\n[ \t]*[)\]}\"',;.][^\w\n`~]*)*").match(text, piece[-1].end)
    return text.rfind("\n", 0, piece[0].start) + 1, closing.end() if closing else piece[-1].end


def _lines(text: str, piece: Sequence[Block]) -> list[str]:
    """The piece as a program: in a console session, without the prompts and with the output blanked."""
    lines = text[slice(*_bounds(text, piece))].replace("\r\n", "\n").split("\n")
    if not any(line.lstrip().startswith((">>>", "In [")) for line in lines):
        return lines
    return [line[prompt.end() :] if (prompt := _PROMPT.match(line)) else "" for line in lines]


def _numbers(text: str, piece: Sequence[Block]) -> list[int]:
    """For each line of `_lines`, the number of the block that is on it, or of the last one before it."""
    numbers: list[int] = []
    place = _bounds(text, piece)[0]
    for number, block in enumerate(piece, 1):
        breaks = text.count("\n", place, block.start)
        numbers += [max(1, number - 1)] * (breaks - bool(numbers)) + [number] * (breaks > 0 or not numbers)
        place = block.start
    return numbers


def _by_lines(lines: Sequence[str], usage: Usage) -> Iterator[Unknown]:
    """Code that does not parse as a whole, such as a fragment or another language."""
    for number, line in enumerate(lines, 1):
        line = re.sub(r"^(?:const|let|var) |\bnew |;$", "", line.strip())
        trees = [parse(line) or parse(f"{line} pass")]
        if not trees[0]:
            usage.variables |= dict.fromkeys(re.findall(r"^(\w+) ?=[^=]", line))
            trees = [parse(m[0]) or parse(m[0].partition("(")[0]) for m in _DOTTED.finditer(_NOT_RUN.sub("0", line))]
        yield from (replace(unknown, line=number) for tree in trees if tree for unknown in usage.read(tree))


def _alone(piece: str, usage: Usage, sentence: str) -> Iterator[Unknown]:
    """A flag or a call that stands alone in a span. It may be anyone's, so only a near miss is doubted."""
    library = usage.libraries.everything()
    if flag := re.fullmatch(rf"({FLAG.pattern})(?:[ =]\S+)?", piece):
        words = dict.fromkeys(re.findall(r"(?<![\w-])[a-z][\w-]+", _SPAN.sub(lambda m: m[1], sentence).lower()))
        tool = next((t for word in words if (t := usage.libraries.get(word)) and t.is_subject and t.flags), None)
        unknown = flags.unknown_flag(flag[1], 1, tool or library, certain=bool(tool and tool.modules))
        yield from [unknown] if unknown else []
    call = re.fullmatch(r"\.?(\w+)\(.*\)", piece)
    name = call[1] if call else ""
    known = name in library.words or name in usage.own or name in usage.variables or hasattr(builtins, name)
    if not known and (suggestion := misspelling_of(name, library.callables)):
        yield Unknown(1, name, "", suggestion, library.where(suggestion))


def _outcome(found: Sequence[Unknown], text: str, language: str) -> Outcome | None:
    unknowns = list({unknown.name: unknown for unknown in found}.values())
    if not unknowns:
        return None
    sentences = []
    for unknown in unknowns:
        phrase = unknown.phrase if unknown.owner else "exact_unknown_anywhere"
        sentences.append(say(language, phrase, name=unknown.name, owner=unknown.owner))
        sentences += [say(language, "exact_did_you_mean", name=unknown.suggestion)] if unknown.suggestion else []
    return Outcome(
        "unverifiable",
        " ".join(sentences),
        cited=tuple(cited for unknown in unknowns for cited in unknown.cited),
        disputed=tuple(unknown.name for unknown in unknowns if unknown.name in text),
        reason="unknown_name",
    )
