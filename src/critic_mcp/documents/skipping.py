"""Tell the sentences that claim nothing: headings, questions, opinions, refusals, greetings, pointers and the like."""

import re
from functools import lru_cache

from critic_mcp.documents.framing import source_phrase
from critic_mcp.documents.model import Block
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.words import proper_names, tokens
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.compare import stated_figures


def why_skipped(block: Block, words: str, language: str) -> str | None:
    """`words` are the block's, without their framing. When in doubt, a sentence is a claim."""
    if block.kind in ("code", "cell", "field"):
        return "code" if block.kind == "code" else None
    figures = [figure for figure in stated_figures(words, language) if not figure.spelled]
    size = len(tokens(words))
    if block.kind == "heading":
        has_verb = any(map(cue("common_verb", language).fullmatch, filter(str.islower, words.split()[1:-1])))
        return None if figures and size >= 5 and has_verb else "heading"
    if as_equation(words, language):
        return None
    if words.rstrip("\"”')» ").endswith(("?", "？")):
        return "question"
    if size < (1 if block.nearest("lead") else 2 if figures else 3):
        return "no claim"
    measured = any(figure.kind != "identifier" for figure in figures)
    opening = re.sub(rf"^[^\w\"“«„©]*(?:{wording('connective', language)}, )?", "", words, flags=re.I)
    if _is_byline(opening, language) and not block.nearest("lead"):
        return "byline"
    if words.endswith(":") and (not measured or cue("greeting", language).match(opening)):
        return "lead-in"
    if _is_refusal(opening, block.text, language, measured):
        return "refusal"
    return None if measured else _kind_of_talk(opening, size, language)


def _is_byline(words: str, language: str) -> bool:
    """A label, then only names and dates: "By Ada Lind, 3 May 2021", but not "By 1990 it had closed."."""
    label = cue("byline", language).match(words)
    rest = words[label.end() :].split() if label else []
    plain = [word for word in rest if word.islower() and len(word) > 3]
    return bool(label) and len(rest) <= 12 and len(plain) <= (0 if words.endswith(".") else 2)


def _is_refusal(words: str, framed: str, language: str, measured: bool) -> bool:
    """The writer cannot say, or the sources do not."""
    if cue("says_nothing", language).search(words) and _names_the_sources(language).search(framed):
        return True
    refusal = cue("refusal", language).search(words)
    return bool(refusal) and not measured and not re.search('["“«„]', words[: refusal.start() if refusal else 0])


def _kind_of_talk(words: str, size: int, language: str) -> str | None:
    named = bool(proper_names(words))
    if cue("liking", language).match(words) or _mere_taste(language).fullmatch(words):
        return "opinion"
    if cue("hedge", language).search(words) and not named:
        return "opinion"
    if cue("pointer", language).match(words) and size <= 25 and not re.search(r"\w, (?:\w+ ){6}", words):
        return "pointer"
    greeting = cue("greeting", language).match(words)
    if greeting and not words[greeting.end() :].startswith(("-", "'")) and not (named and size > 6):
        return "greeting"
    return None


@lru_cache(maxsize=32)
def _names_the_sources(language: str) -> re.Pattern[str]:
    qualifier, word = wording("source_qualifier", language), wording("source_word", language)
    return re.compile(rf"(?<!\w)(?=(?i:{qualifier} |{word} \d|l['’])){source_phrase(language)}(?!\w)")


@lru_cache(maxsize=32)
def _mere_taste(language: str) -> re.Pattern[str]:
    """A short subject, of which nothing is said but that it is lovely or awful."""
    hedge, verb, very, taste = (wording(name, language) for name in ("hedge", "is_word", "intensifier", "taste"))
    return re.compile(rf"(?:(?i:{hedge}),? )?(?:[\w'’-]+ ){{1,4}}{verb} (?:{very} ){{0,3}}{taste}(?: [a-z]+)?[.!]*")
