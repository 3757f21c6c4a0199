"""The question inside a question. "Where was the director of Heat born?" first asks who directed Heat."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from critic_mcp.documents.model import Span, merged
from critic_mcp.questions.grammar import ANYTHING, LONGEST, bare, entry, pattern, rewritten
from critic_mcp.questions.subjects import hide_names, name_places, show_names


class Hop(NamedTuple):
    question: str
    outer: str
    """The whole question, with `§` where the inner one's answer belongs."""


def first_hop(question: str, language: str, titles: Iterable[str] = ()) -> Hop | None:
    """The innermost description as a question of its own. Page `titles` show where "Back to the Future" ends."""
    text = bare(question) if len(question) <= LONGEST else ""
    text = rewritten("hidden_hops", text, language) or text  # A grandfather is a father's father.
    text, names = hide_names(text, _name_spans(text, language, titles))
    for opening in reversed(list(pattern("opens_a_description", language).finditer(text))):
        start, end = opening.start(), _end(text, opening.start(), language)
        inner = rewritten("describes", text[start:end], language)
        before, after = show_names(text[:start], names), show_names(text[end:], names, text.count("§", 0, end))
        is_aside = pattern("before_an_aside", language).search(text, 0, start)
        if inner and not (is_aside or pattern("asks_nothing_more", language).fullmatch(f"{before}§{after}")):
            return Hop(show_names(inner, names, text.count("§", 0, start)), f"{before}§{after}?")
    return None


def _name_spans(text: str, language: str, titles: Iterable[str]) -> list[Span]:
    known = [rf"(?<!\w){re.escape(title)}(?!\w)" for title in titles if " " in title]
    after_a_comma = f", (?:{entry('ends_a_name', language)})"  # "Henry, Duke of Kent" is one name.
    patterns = [re.compile(name, re.I) for name in (after_a_comma, '["“][^"”]+["”]', *known)]
    return merged([match.span() for one in patterns for match in one.finditer(text)] + name_places(text, language), 1)


def _end(text: str, start: int, language: str) -> int:
    """Where the description at `start` stops: at a comma, or before the outer question's verb."""
    if owned := pattern("owned_by_a_name", language).match(text, start):
        return owned.end()
    head = pattern("description_head", language).match(text, start)
    after = head.end() if head else start
    end = f"{text},".index(",", after)
    verb = pattern("outer_verb", language).search(text, after, end)
    return verb.start() if verb and pattern("awaits_a_verb", language, ANYTHING).search(text, 0, start) else end
