"""The code checks for `verify_claims`, against the source and documentation among the user's documents."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from zlib import crc32

from critic_mcp.checks.code.codebase import FLAG, NAME, nearest
from critic_mcp.checks.code.context import names_a_default
from critic_mcp.checks.code.documented import LIBRARY, documented_subject
from critic_mcp.checks.code.problems import Line, Problem
from critic_mcp.checks.code.reading import Reading
from critic_mcp.checks.code.subject import Subject
from critic_mcp.checks.code.usage import DOTTED
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.documents.markdown import read_markdown
from critic_mcp.documents.model import Block, Span
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b|`(?:\w+\.)*[A-Z][A-Z\d]+`")
_HAS_CODE = re.compile(rf"`|{FLAG.pattern}|{DOTTED.pattern}")
_ABOUT_NAMES = ("unknown-name", "unknown-flag", "unknown-keyword")
_MOST_ASKED = 60


class CodeEvidence:
    """Lasts for one checked text."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._sources: dict[Path, Source] = {}
        self._asked: set[str] = set()
        self._unscanned = text

    def add(self, sources: Iterable[Source]) -> None:
        """Whole documents, or whole files of the library."""
        for source in sources:
            file = first = Path(source.file or source.title or "document")
            if first in self._sources and self._sources[first].text != source.text:
                # Another page of the file, or a document of the same title.
                file = first / str(crc32(source.text.encode(errors="replace")))
            if file not in self._sources:
                self._sources[file] = source
                vars(self).pop("_subject", None)
                vars(self).pop("_problems", None)

    def to_fetch(self, claims: Sequence[Claim]) -> list[str]:
        """Words whose files may hold the source or documentation of the claims' code. Each is given once."""
        new = [word for word in dict.fromkeys(self._wanted(claims)) if word not in self._asked]
        del new[max(0, _MOST_ASKED - len(self._asked)) :]
        self._asked.update(new)
        return new

    def _wanted(self, claims: Sequence[Claim]) -> Iterator[str]:
        text, self._unscanned = "\n".join((self._unscanned, *(claim.text for claim in claims if not claim.block))), ""
        yield from (*map("".join, LIBRARY.findall(text)), *re.findall(r"`\.?(\w+)\(", text))
        for claim in filter(_gives_a_value, claims):
            yield from NAME.findall(" ".join(re.findall(r"`[^`]+`|\b\w+_\w+|--[\w-]+", claim.text)))
        for file in self._sources:  # One file of a package brings the rest.
            yield from (*file.parts[:-1][:1], *file.parts[-2:-1]) if file.suffix == ".py" else ()

    @cached_property
    def _subject(self) -> Subject:
        return documented_subject({file: source.text for file, source in self._sources.items()})

    @cached_property
    def _blocks(self) -> list[Block]:
        return read_markdown(self._text, self._language)

    @cached_property
    def _problems(self) -> list[Problem]:
        return self._read(self._text, self._blocks, self._language)

    def _read(self, text: str, blocks: list[Block], language: str) -> list[Problem]:
        return Reading(self._subject, text, blocks, language).problems()

    def check(self, claim: Claim) -> Outcome | None:
        """A verdict on a default or a constant, or the claim's unknown names. None if the code has nothing to say."""
        return (self._value(claim) or self._names(claim)) if self._sources else None

    def _names(self, claim: Claim) -> Outcome | None:
        text, language, block = claim.text, claim.language, claim.block
        # "There is no `Client.send_all`" is right just because the name is unknown.
        if not _HAS_CODE.search(text) or cue("negation|exact_removed|planned", language).search(text):
            return None
        problems = self._inside(block) if block else self._read(text, read_markdown(text, language), language)
        return self._unknown((problem for problem in problems if problem.name in text), language)

    def _inside(self, block: Block) -> Iterator[Problem]:
        return (problem for problem in self._problems if block.start <= problem.span[0] < block.end)

    def in_code(self, span: Span) -> list[tuple[Span, Outcome | None]]:
        """A run of the text's code, cut into the lines that have an unknown name and the stretches between them."""
        stretches: list[tuple[Span, Outcome | None]] = []
        for line in self._blocks if self._sources else ():
            if span[0] <= line.start < span[1]:
                outcome = self._unknown(self._inside(line), self._language)
                start = stretches.pop()[0][0] if stretches and not (outcome or stretches[-1][1]) else line.start
                stretches.append(((start, line.end), outcome))
        return stretches or [(span, None)]

    def _value(self, claim: Claim) -> Outcome | None:
        text, language = claim.text, claim.language
        has_python = _gives_a_value(claim) and any(file.suffix in (".py", ".pyi") for file in self._sources)
        compared = self._subject.defaults.compare(text, 0, language, ()) if has_python else None
        if not compared or not (compared.problem.owner.isupper() or names_a_default(text, language)):
            return None
        found, (start, end) = compared.problem, compared.problem.span
        explanation = say(language, "exact_in_source", value=f"`{found.owner} = {found.suggestion}`")
        if compared.is_right:
            return Outcome("verified", explanation, cited=self._cited(found.cited))
        correction = say(language, "stated_found", stated=found.name, found=found.suggestion)
        mended = text[:start] + found.suggestion + text[end:]
        return Outcome("contradicted", explanation, "", self._cited(found.cited), correction, (found.name,), mended)

    def _unknown(self, problems: Iterable[Problem], language: str) -> Outcome | None:
        named = {problem.name: problem for problem in filter(_applies, problems)}
        if not named:
            return None
        sentences, lines = zip(*(self._explained(problem, language) for problem in named.values()), strict=True)
        cited = self._cited(chain(*lines))
        return Outcome("unverifiable", " ".join(sentences), "", cited, None, tuple(named), None, "unknown_name")

    def _explained(self, problem: Problem, language: str) -> tuple[str, Sequence[Line]]:
        """What to say of an unknown name, and the lines that show it."""
        name, removal = problem.name, self._removal_of(problem.name)
        phrase = "exact_unknown_name" if problem.owner else "exact_unknown_anywhere"
        said = say(language, "exact_removed_name" if removal else phrase, name=name, owner=problem.owner)
        return problem.with_guess(said, language), removal or problem.cited

    def _removal_of(self, name: str) -> list[Line]:
        code = self._subject.code
        lines = () if name in code.words else code.where(name)
        return [line for line in lines if cue("exact_removed", None).search(line.text)]

    def _cited(self, lines: Iterable[Line]) -> tuple[Cited, ...]:
        return tuple(Cited(self._sources[line.file], line.span) for line in lines)


def _applies(problem: Problem) -> bool:
    """The evidence may be only a part of a project, so few rules apply, and a name with no owner needs a near miss."""
    is_plain = problem.owner or nearest(problem.name, [problem.suggestion], misspelt=True)
    return problem.rule in _ABOUT_NAMES and bool(is_plain)


def _gives_a_value(claim: Claim) -> bool:
    return names_a_default(claim.text, claim.language) or bool(_CONSTANT.search(claim.text))
