"""The code checks for `verify_claims`, against the source and documentation among the user's documents."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from critic_mcp.checks.code.codebase import FLAG, NAME, SOURCE, Certainty, Codebase
from critic_mcp.checks.code.problems import Line, Problem
from critic_mcp.checks.code.reading import Reading
from critic_mcp.checks.code.snippets import DOTTED, NOT_CODE
from critic_mcp.checks.code.subject import Subject
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.documents.markdown import code_spans, read_markdown
from critic_mcp.documents.model import Block, Span
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say

_LIBRARY = re.compile(
    rf"(?<![\w./@-])([A-Za-z][\w-]+)(?:\.(?!(?:{NOT_CODE.pattern})\b)[A-Za-z_])|(?:^|`|>>> ) *(?:from|import) (\w+)"
    r"|(?:^|`|\$ |run |-m ) *([A-Za-z][\w-]+) (?=[^\n`]{0,200}?--\w)|`\.?(\w+)\(",
    re.M,
)
"""The first name of a dotted name, an import, a command or a call."""
_WRITTEN_AS_CODE = re.compile(
    r"^(?: {4}|\t|>>>).*|\b\w*[._]\w[\w.]*|\b\w+\([^()\n]*|\b[a-z]+[A-Z]\w*|^[|*-] *\w+|--[\w-]+", re.M
)
_REMOVED = re.compile(r"(?:[^.\n]|\.(?=\w)|\n(?=[a-z`]))+")
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b|`(?:\w+\.)*[A-Z][A-Z\d]+`")
_PHRASES = {
    "unknown-name": "exact_unknown_name",
    "unknown-flag": "exact_unknown_name",
    "unknown-keyword": "exact_unknown_keyword",
}
_MOST_ASKED = 60


class _Documented(Codebase):
    """Source code together with documentation, which has a name if it writes it as code and not as removed."""

    @cached_property
    def _code_and_removed(self) -> tuple[str, str]:
        code, removed = [], []
        for file, text in self.texts.items():
            if not SOURCE.search(file.name):
                # What stands after "renamed to" or "replaced by" is the new name.
                past = (found[0] for found in _REMOVED.finditer(text) if cue("exact_removed", None).search(found[0]))
                for sentence in past:
                    removed.append(re.split(r"\b(?:to|by|with|use|por|durch|par)\b", sentence)[0])
                    text = text.replace(removed[-1], " ", 1) if "`" in removed[-1] else text
                text = " ".join((*(text[slice(*span)] for span in code_spans(text)), *_WRITTEN_AS_CODE.findall(text)))
            code.append(text)
        return "\n".join(code), " ".join(removed)

    @cached_property
    def text(self) -> str:
        return self._code_and_removed[0]

    @cached_property
    def defined(self) -> frozenset[str]:
        return frozenset(map("".join, re.findall(r"\.([A-Za-z_]\w*)|\b(\w+)[(=]", self.text)))

    @cached_property
    def removed(self) -> frozenset[str]:
        return frozenset(NAME.findall(self._code_and_removed[1])) - self.words


class CodeEvidence:
    """Lasts for one checked text."""

    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._sources: dict[Path, Source] = {}
        self._asked: set[str] = set()

    def add(self, sources: Iterable[Source]) -> None:
        """Whole documents, or whole files of the library."""
        for source in sources:
            file = Path(source.file or source.title or "document")
            while file in self._sources and self._sources[file].text != source.text:
                file /= "more"  # Another page of the file, or another document of that title.
            if file not in self._sources:
                self._sources[file] = source
                vars(self).pop("_subject", None)
                vars(self).pop("_in_text", None)

    def to_fetch(self, claims: Sequence[Claim]) -> list[str]:
        """Words whose files may hold the source or documentation of the claims' code. Each is given once."""
        texts = [self._text, *(claim.text for claim in claims if not claim.block)]
        words = ["".join(found).replace("-", "_") for text in texts for found in _LIBRARY.findall(text)]
        valued = " ".join(claim.text for claim in claims if _gives_a_value(claim))
        words += NAME.findall(" ".join(re.findall(r"`[^`]+`|\b\w+_\w+|\B(?:--)[\w-]+", valued)))
        words += [
            part
            for file in self._sources
            if file.suffix == ".py"
            for part in (*file.parts[:-1][:1], *file.parts[-2:-1])
        ]
        new = [word for word in dict.fromkeys(words) if word not in self._asked][
            : max(0, _MOST_ASKED - len(self._asked))
        ]
        self._asked.update(new)
        return new

    @cached_property
    def _subject(self) -> Subject:
        code = _Documented({file: source.text for file, source in self._sources.items()})
        python = [file for file in code.texts if file.suffix in (".py", ".pyi")]
        documents = {file: text for file, text in code.texts.items() if file not in python}
        # The evidence is about a library if a title, a path or a first word names it. Else it only mentions it.
        openings = (re.match(r"\W*[\w-]*", text) for text in documents.values())
        titles = " ".join(
            (*(f"{file} {self._sources[file].title}" for file in documents), *(o[0] for o in openings if o))
        )
        titled = set(re.findall(r"[^\W_]+", titles.lower())) | set(re.findall(r"[\w-]+", titles.lower()))
        used = {"".join(found[:3]) for text in documents.values() for found in _LIBRARY.findall(text)}
        used |= {part for file in documents if SOURCE.search(file.name) for part in (*file.parts[:-1], file.stem)}
        about = titled - sys.stdlib_module_names
        others = {
            name: Certainty.LIKELY if name.lower() in about else Certainty.POSSIBLE for name in sorted(used) if name
        }
        return Subject(code, python, others)

    @cached_property
    def _in_text(self) -> tuple[list[Block], list[Problem]]:
        return self._read(self._text, self._language)

    def _read(self, text: str, language: str) -> tuple[list[Block], list[Problem]]:
        blocks = read_markdown(text, language)
        return blocks, [
            found for found in Reading(self._subject, text, blocks, language).problems() if found.rule in _PHRASES
        ]

    def check(self, claim: Claim) -> Outcome | None:
        """A verdict on a default or a constant, or the claim's unknown names. None if the code has nothing to say."""
        text = claim.text
        if not self._sources or (outcome := self._value(claim)):
            return outcome if self._sources else None
        # "There is no `Client.send_all`" is right just because the name is unknown.
        denied = any(cue(name, claim.language).search(text) for name in ("negation", "exact_removed", "planned"))
        if denied or not ("`" in text or FLAG.search(text) or DOTTED.search(text)):
            return None
        start, end = (claim.block.start, claim.block.end) if claim.block else (0, len(text))
        problems = (self._in_text if claim.block else self._read(text, claim.language))[1]
        return self._unknown([p for p in problems if start <= p.span[0] < end and p.name in text], claim.language)

    def in_code(self, span: Span) -> list[tuple[Span, Outcome | None]]:
        """A run of the text's code, cut into the lines that have an unknown name and the stretches between them."""
        blocks, problems = self._in_text if self._sources else ([], [])
        lines = [block for block in blocks if span[0] <= block.start < span[1]]
        outcomes = [
            self._unknown([p for p in problems if line.start <= p.span[0] < line.end], self._language) for line in lines
        ]
        runs = groupby(zip(lines, outcomes, strict=True), lambda pair: pair[1] and pair[0].start)
        stretches = [list(run) for _, run in runs]
        return [((run[0][0].start, run[-1][0].end), run[0][1]) for run in stretches] or [(span, None)]

    def _value(self, claim: Claim) -> Outcome | None:
        if not (_gives_a_value(claim) and any(file.suffix in (".py", ".pyi") for file in self._sources)):
            return None
        compared = self._subject.defaults.compare(claim.text, 0, claim.language, ())
        if not compared:
            return None
        found, (start, end) = compared.problem, compared.problem.span
        explanation = say(claim.language, "exact_in_source", value=f"`{found.owner} = {found.suggestion}`")
        if compared.is_right:
            return Outcome("verified", explanation, cited=self._cited(found.cited))
        correction = say(claim.language, "stated_found", stated=found.name, found=found.suggestion)
        mended = claim.text[:start] + found.suggestion + claim.text[end:]
        return Outcome(
            "contradicted",
            explanation,
            cited=self._cited(found.cited),
            correction=correction,
            disputed=(found.name,),
            mended=mended,
        )

    def _unknown(self, problems: list[Problem], language: str) -> Outcome | None:
        if not problems:
            return None
        code, sentences, lines = self._subject.code, [], list[Line]()
        for problem in {problem.name: problem for problem in problems}.values():
            removed = isinstance(code, _Documented) and problem.name in code.removed
            phrase = (
                "exact_removed_name"
                if removed
                else _PHRASES[problem.rule]
                if problem.owner
                else "exact_unknown_anywhere"
            )
            sentences.append(say(language, phrase, name=problem.name, owner=problem.owner))
            sentences += [say(language, "exact_did_you_mean", name=problem.suggestion)] if problem.suggestion else []
            lines += code.where(problem.name) if removed else problem.cited
        disputed = tuple(dict.fromkeys(problem.name for problem in problems))
        return Outcome(
            "unverifiable", " ".join(sentences), cited=self._cited(lines), disputed=disputed, reason="unknown_name"
        )

    def _cited(self, lines: Iterable[Line]) -> tuple[Cited, ...]:
        return tuple(Cited(self._sources[line.file], line.span) for line in lines)


def _gives_a_value(claim: Claim) -> bool:
    return bool(cue("exact_default", claim.language).search(claim.text) or _CONSTANT.search(claim.text))
