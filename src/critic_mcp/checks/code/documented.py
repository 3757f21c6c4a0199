"""The code among a user's documents, where a library may be known only from its documentation."""

import re
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from critic_mcp.checks.code.codebase import SOURCE, Certainty, Codebase
from critic_mcp.checks.code.subject import Subject
from critic_mcp.checks.code.usage import NOT_CODE
from critic_mcp.documents.markdown import code_spans
from critic_mcp.languages.cues import cue

LIBRARY = re.compile(
    rf"(?<![\w./@-])([A-Za-z][\w-]+)\.(?!(?:{NOT_CODE.pattern})\b)[A-Za-z_]|(?:^|`|>>> ) *(?:from|import) (\w+)"
    r"|(?:^|`|\$ |run |-m ) *([A-Za-z][\w-]+) (?=[^\n`]{0,200}?--\w)",
    re.M,
)
"""The first name of a dotted name, an import or a command."""
_WRITTEN_AS_CODE = re.compile(
    r"^(?: {4}|\t|>>>).*|\b\w*[._]\w[\w.]*|\b\w+\([^()\n]*|\b[a-z]+[A-Z]\w*|^[|*-] *\w+|--[\w-]+", re.M
)
_SENTENCE = re.compile(r"(?:[^.\n]|\.(?=\w)|\n(?=[a-z`]))+")


class _Documented(Codebase):
    """Documentation has a name only if it writes it as code, and not just to say that it was removed."""

    @cached_property
    def text(self) -> str:
        return "\n".join(text if SOURCE.search(file.name) else _code_in(text) for file, text in self.texts.items())

    @cached_property
    def defined(self) -> frozenset[str]:
        return frozenset(map("".join, re.findall(r"\.([A-Za-z_]\w*)|\b(\w+)[(=]", self.text)))


def _code_in(text: str) -> str:
    text = _SENTENCE.sub(_without_removed_names, text)
    return " ".join((*(text[start:end] for start, end in code_spans(text)), *_WRITTEN_AS_CODE.findall(text)))


def _without_removed_names(sentence: re.Match[str]) -> str:
    """What stands after "renamed to" or "replaced by" is the new name, and is kept. So is "is used to"."""
    gone = cue("exact_removed", None).search(sentence[0])
    if not gone or gone[0].lower() in ("used to", "instead of"):
        return sentence[0]
    return " ".join(re.findall(r"\b(?:to|by|with|use|por|durch|par)\b.*", sentence[0][gone.end() :]))


def documented_subject(texts: Mapping[Path, str]) -> Subject:
    """The Python packages among the texts, and the other libraries that they cover."""
    python = [file for file in texts if file.suffix in (".py", ".pyi")]
    others: dict[str, Certainty] = {}
    for file in sorted(texts.keys() - python):
        names = [
            *map("".join, LIBRARY.findall(texts[file])),
            *(*file.parts[:-1], file.stem) * bool(SOURCE.search(file.name)),
        ]
        # A text is about a library if its title, its path or its first word names it. Else it only mentions it.
        title = f"{file} {''.join(texts[file][:100].lstrip('#').split()[:1])}".lower()
        for name in set(names):
            is_about = re.search(rf"(?<![^\W_]){re.escape(name.lower())}(?![^\W_])", title)
            if is_about and name not in sys.stdlib_module_names:
                others[name] = Certainty.LIKELY
            others.setdefault(name, Certainty.POSSIBLE)
    return Subject(_Documented(texts), python, others)
