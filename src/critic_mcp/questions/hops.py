"""The question inside a question. "Where was the director of Heat born?" first asks who directed Heat."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from critic_mcp.questions.grammar import LONGEST, bare, pattern, rewritten
from critic_mcp.questions.subjects import Span, name_places

_FIRST_STAND_IN = 0xE000
_STAND_IN = re.compile("[\ue000-\ue0ff]")


@dataclass(frozen=True)
class Hop:
    question: str
    outer: str
    """The whole question, with `§` where the inner one's answer belongs."""


def hops(question: str, language: str, titles: Iterable[str] = ()) -> list[Hop]:
    """The ways to read the innermost description as a question of its own, likeliest first."""
    if len(question) > LONGEST:
        return []
    text = _STAND_IN.sub(" ", bare(question)).replace("§", " ")
    text = rewritten("hidden_hops", text, language) or text
    known = []
    for title in sorted({re.split(r" [(|–]", title)[0] for title in titles}):
        match = re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text, re.I)
        if " " in title and match and len(title) == len(match[0]):
            text = f"{text[: match.start()]}{title}{text[match.end() :]}"  # The model minds its capitals.
            known.append(match.span())
    # Each name becomes one character, so that no pattern can mistake its words for the question's.
    names: list[str] = []
    for start, end in reversed(_names(text, language, known)[:200]):
        names.append(text[start:end])
        text = f"{text[:start]}{chr(_FIRST_STAND_IN + len(names) - 1)}{text[end:]}"

    def restored(marked: str) -> str:
        return _STAND_IN.sub(lambda mark: names[ord(mark[0]) - _FIRST_STAND_IN], marked)

    for start in reversed([opening.start() for opening in pattern("opens_a_description", language).finditer(text)]):
        if pattern("before_an_aside", language).search(text, 0, start):
            continue
        found = []
        for end in dict.fromkeys(_ends(text, start, language)):
            inner, outer = rewritten("describes", text[start:end], language), f"{text[:start]}§{text[end:]}"
            if inner and not pattern("asks_nothing_more", language).fullmatch(outer):
                found.append(Hop(restored(inner), f"{restored(outer)}?"))
            elif inner:
                break
        if found:
            return found
    return []


def _ends(text: str, start: int, language: str) -> Iterator[int]:
    """Where the description at `start` may stop: before the outer question's verb, or else after its first name."""
    if owned := pattern("owned_by_a_name", language).match(text, start):
        yield owned.end()
        return
    head = pattern("description_head", language).match(text, start)
    after = head.end() if head else start
    comma = text.find(",", after)
    end = len(text) if comma < 0 else comma
    if pattern("awaits_a_verb", language).search(text, 0, start):
        verb = pattern("outer_verb", language).search(text, after, end)
        yield verb.start() if verb else end
        return
    yield end
    if (name := _STAND_IN.search(text, start, end)) and pattern("goes_on_after_a_name", language).match(
        text, name.end()
    ):
        yield name.end()


def _names(text: str, language: str, titles: list[Span]) -> list[Span]:
    """Capitals do not show where "Back to the Future" ends. Quotation marks do, and so does a page's title."""
    spans = name_places(text, language) + [quoted.span() for quoted in re.finditer(r'["“][^"”]+["”]', text)]
    merged: list[Span] = []
    for start, end in sorted(spans + titles):
        if merged and (start <= merged[-1][1] + 1 or pattern("joins_a_name", language).match(text, merged[-1][1])):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
