"""The patterns and rewriting rules for questions, from the language files.

In a pattern, `<name>` stands for any wording of the cue `name`. A rule is a pattern and a template over its groups.
"""

import re
from functools import lru_cache
from typing import Any

from critic_mcp.languages.catalog import data
from critic_mcp.languages.cues import wording
from critic_mcp.languages.detection import FUNCTION_WORDS, base

LONGEST = 600
"""A longer question is taken whole. No one asks like that, and the patterns backtrack."""


def entry(name: str, language: str) -> Any:
    """A language with no file is read with the English rules."""
    return (data(base(language)) or data("en"))["questions"][name]


@lru_cache(maxsize=1024)
def compiled(pattern: str, language: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?<!\?P)<([a-z_]+)>", lambda cue: wording(cue[1], language), pattern), re.I)


def pattern(name: str, language: str) -> re.Pattern[str]:
    return compiled(entry(name, language), language)


def rewritten(name: str, text: str, language: str, /, **values: str) -> str | None:
    """`text` as the first of the rules `name` that matches all of it puts it."""
    for source, template in entry(name, language) if len(text) <= LONGEST else ():
        if match := compiled(source, language).fullmatch(text):
            return " ".join(template.format(**match.groupdict(""), **values).split())
    return None


def bare(question: str) -> str:
    """Without the marks around it."""
    return question.strip(" \t\n\u00a0\u202f¿¡?!.,;:")


def as_question(text: str, language: str) -> str:
    for apart, joined in entry("contractions", language):
        text = re.sub(apart, joined, text)
    return str(entry("marks", language)).format(capitalised(bare(text)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text[1:2].islower() or text[1:2] == " " else text


def is_function_word(word: str, language: str) -> bool:
    return word.lower() in FUNCTION_WORDS.get(base(language), FUNCTION_WORDS["en"])


def trimmed(text: str, language: str) -> str:
    """Without the function words at either end."""
    words = bare(text).split()
    for end in (0, -1):
        while words and words[end].islower() and is_function_word(re.sub(r"['’]s?$", "", words[end]) or "a", language):
            words.pop(end)
    return bare(" ".join(words))
