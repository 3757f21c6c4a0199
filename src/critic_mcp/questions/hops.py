"""The question inside a question. "Where was the director of Heat born?" first asks who directed Heat."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from critic_mcp.questions.grammar import LONGEST, bare, compiled, entry, pattern, rewritten
from critic_mcp.questions.subjects import name_places


@dataclass(frozen=True)
class Hop:
    question: str
    name: str
    """The name that it starts from."""
    outer: str
    """The whole question, with `§` where the inner one's answer belongs."""


def hops(question: str, language: str, titles: Iterable[str] = ()) -> list[Hop]:
    """Each way to read a description in the question as a question of its own, the innermost first."""
    text = rewritten("hidden_hops", bare(question), language) or bare(question)
    found = []
    for start, end in _names(text, language, titles) if len(text) <= LONGEST else ():
        marked = f"{text[:start]}§{text[end:]}"
        for source, template in entry("describes", language):
            described = compiled(source, language)
            # The description that starts last is the innermost.
            match = next(filter(None, (described.match(marked, at) for at in range(start, -1, -1))), None)
            if match and not pattern("before_an_aside", language).search(marked, 0, match.start()):
                name = text[start:end]
                inner = " ".join(template.format(**match.groupdict("")).replace("§", name).split())
                found.append((len(match[0]), Hop(inner, name, f"{marked[: match.start()]}§{marked[match.end() :]}?")))
    return [hop for _, hop in sorted(found, key=lambda pair: pair[0]) if _asks_more(hop, language)]


def _names(text: str, language: str, titles: Iterable[str]) -> list[tuple[int, int]]:
    """Capitals do not show where "Back to the Future" ends. Quotation marks do, and so does a page's title."""
    spans = name_places(text, language) + [quoted.span(1) for quoted in re.finditer(r'["“]([^"”]+)["”]', text)]
    for title in titles:
        plain = re.split(r" [(|–]", title)[0]
        if " " in plain and (match := re.search(rf"(?<!\w){re.escape(plain)}(?!\w)", text, re.I)):
            spans.append(match.span())
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and (start <= merged[-1][1] or pattern("joins_a_name", language).match(text, merged[-1][1])):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _asks_more(hop: Hop, language: str) -> bool:
    """ "Who is the director of Heat?" has nothing left to ask once that is known."""
    return not pattern("asks_nothing_more", language).fullmatch(bare(hop.outer))
