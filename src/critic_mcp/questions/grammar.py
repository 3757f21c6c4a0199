"""The patterns and rewriting rules for questions, from the language files.

In a pattern, `<name>` stands for any wording of the cue `name`. A rule is a pattern and a template over its groups.
"""

import re
from typing import Any

from critic_mcp.languages.catalog import data, written_in
from critic_mcp.languages.cues import compiled
from critic_mcp.languages.words import content_words

ANYTHING = ".*"
LONGEST = 600
"""A longer question is taken whole. No one asks like that, and the patterns backtrack."""


def entry(name: str, language: str, default: object = ()) -> Any:
    """The entry `name` of a language's `[questions]` table, if it needs one. With no file, it is English's."""
    return data(written_in(language))["questions"].get(name, default)


def pattern(name: str, language: str, default: str = "(?!)") -> re.Pattern[str]:
    return compiled(entry(name, language, default), language)


def rewritten(name: str, text: str, language: str, /, **values: str) -> str:
    """The template of the first rule under `name` that matches all of `text`, filled in; "" if no rule does."""
    for source, template in entry(name, language) if len(text) <= LONGEST else ():
        if match := compiled(source, language).fullmatch(text):
            return " ".join(template.format(**match.groupdict(""), **values).split())
    return ""


def bare(question: str) -> str:
    """The text without the punctuation around it."""
    return question.strip(" \t\n\u00a0\u202f¿¡?!.,;:")


def as_question(text: str, language: str) -> str:
    for apart, joined in entry("contractions", language):
        text = re.sub(apart, joined, text)
    return str(entry("marks", language)).format(capitalised(bare(text)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:] if text[1:2].islower() or text[1:2] == " " else text


def trimmed(text: str, language: str) -> str:
    """The text without the lower-case function words at either end."""
    words = bare(text).split()
    for end in (0, -1):
        while words and words[end].islower() and not content_words(words[end], language):
            words.pop(end)
    return bare(" ".join(words))
