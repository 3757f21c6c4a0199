"""Tell the sentences that claim nothing: headings, questions, opinions, refusals, greetings, pointers and the like."""

import re
from itertools import pairwise

from critic_mcp.documents.framing import SOURCES, citations
from critic_mcp.documents.model import Block
from critic_mcp.documents.subjects import opening_pronoun, subject_of
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words, proper_names
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN

_NUMBERING = re.compile(r"^(?:\w+ \d[\d.]*(?:[:.)]| [-–—|])|\d+(?:\.\d+)+|\d+[.)]) ")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|„[^“]*“')
_IN_THE_SOURCES = rf"(?:^|[,:] |(?<!\w)<source_place> )(?=<source_qualifier> |<source_word> \d|l['’]){SOURCES}(?!\w)"
"""The sources as a clause's subject or as where one looked, but not in "withheld the documents"."""
_MERE_TASTE = r"(?:(?i:<hedge>),? )?(?:[\w'’-]+ ){1,4}<is_word> (?:<intensifier> ){0,3}<taste>(?: [a-z]+)?[.!]*"
"""A short subject, of which nothing is said but that it is lovely or awful."""
_LONGEST_LIST = 25
"""A heading that opens with a count up to this, as "10 tips" does, only numbers what follows."""


def why_skipped(block: Block, words: str, language: str) -> str | None:
    """Why a block is no claim, or None if it is one. `words` are its own, unframed. When in doubt, it is a claim."""
    if block.kind == "heading":
        return None if _states_a_figure(_NUMBERING.sub("", words), language) else "heading"
    if block.kind != "sentence":
        return "code" if block.kind == "code" else None
    if as_equation(words, language):
        return None
    if words.rstrip("\"”')» ").endswith(("?", "？")):
        return "question"
    has_digits = any(not figure.spelled for figure in stated_figures(words, language))
    if len(tokens(words)) < (1 if block.nearest("lead") else 3 - has_digits) or not block.asserted:
        return "no claim"
    return _kind_of_aside(block, words, language)


def is_doubtful(block: Block, words: str, language: str) -> bool:
    """Whether a claim may well be none: a heading, talk between writer and reader, or words with nothing to look up."""
    if block.kind != "sentence":
        return block.kind == "heading"
    is_talk = cue("speaker|advice|hedge", language).search(_QUOTED.sub("", words))
    has_a_subject = proper_names(words, language) or subject_of(words, language) or opening_pronoun(words, language)
    return bool(is_talk) or not (has_a_subject or _is_measured(words, language))


def _is_measured(words: str, language: str) -> bool:
    """Whether the words have a figure in digits."""
    return any(not figure.spelled and figure.kind != "identifier" for figure in stated_figures(words, language))


def _states_a_figure(heading: str, language: str) -> bool:
    """Whether a heading, in any capitals, says how much or when: "Floods Destroy 300 Homes", but not "Top 10 Tips"."""
    words, figures = tokens(heading), stated_figures(heading, language)
    if not figures or len(words) < 3 or heading.endswith("?"):
        return False
    if any(_says_how_much(heading, figure, language) for figure in figures if figure.kind == "amount"):
        return True
    # A word that ends in "s" may as well be a plural, so it takes a longer heading to pass for a verb.
    uncounted = (word for before, word in pairwise(words[:-1]) if not before.isdigit())
    verbs = filter(cue("common_verb", language).fullmatch, uncounted)
    return any(len(words) > 3 + verb.endswith("s") for verb in verbs)


def _says_how_much(heading: str, amount: Figure, language: str) -> bool:
    before = content_words(heading[: amount.start], language)
    is_count = len(before) > 1 or (not before and amount.value > _LONGEST_LIST)
    return amount.unit != PLAIN or amount.step > 1 or (is_count and bool(tokens(heading[amount.end :])))


def _kind_of_aside(block: Block, words: str, language: str) -> str | None:
    """Why a whole sentence is no claim, such as "byline" or "refusal"; None if it is one."""
    measured = _is_measured(words, language)
    opening = compiled(r'^[^\w"“«„©]*(?:<connective>, )?', language).sub("", words)
    if _only_points(block, words, language):
        return "pointer"
    if _is_byline(opening, language) and not block.nearest("lead"):
        return "byline"
    if words.endswith(":") and (not measured or cue("greeting", language).match(opening)):
        return "lead-in"
    was_framed = words != block.text and bool(cue("according_to", language).search(block.text))
    if _is_refusal(opening, language, was_framed):
        return "refusal"
    return None if measured else _kind_of_talk(opening, len(tokens(words)), language)


def _only_points(block: Block, words: str, language: str) -> bool:
    """Whether the words are only a citation mark, or the title of a link, as in a footnote or a list of sources."""
    is_title = block.links and not block.nearest("lead") and not cue("common_verb", language).search(words)
    says_something = words.endswith(".") or any(figure.kind == "amount" for figure in stated_figures(words, language))
    return bool(is_title and not says_something) or (0, len(words.rstrip("."))) in citations(words, language)


def _is_byline(words: str, language: str) -> bool:
    """Whether a label has only names and dates after it: "By Ada Lind, 3 May 2021", not "By 1990 it had closed"."""
    label = cue("byline", language).match(words)
    rest = words[label.end() :].split() if label else []
    plain = [word for word in rest if word.islower() and len(word) > 3]
    return bool(label) and len(rest) <= 12 and len(plain) <= (0 if words.endswith(".") else 2)


def _is_refusal(words: str, language: str, was_framed: bool) -> bool:
    """Whether a sentence says that knowledge is lacking, and has no other clause that says something."""
    words, sources = _QUOTED.sub("…", words), compiled(_IN_THE_SOURCES, language)
    is_own = was_framed or bool(sources.search(words) or cue("speaker", language).search(words))
    declined = False
    for clause in compiled("; |,? <contrast>,? ", language).split(words):
        measured, of_sources = _is_measured(sources.sub("", clause), language), sources.search(clause)
        if _declines(clause, language, is_own) and (of_sources or not measured):
            declined = True
        elif measured or (len(content_words(clause, language)) > 2 and not of_sources):
            return False
    return declined


def _declines(clause: str, language: str, is_own: bool) -> bool:
    """Whether a clause denies knowing or telling: "It is hard to say" does, and "The police could not say" does not.

    `is_own` means that it speaks of the writer or the sources, of whom "does not include" is a refusal too.
    """
    lack, knowing = "<negation|lacking>", "<knowing|giving>" if is_own else "<knowing>"
    pattern = rf"(?<!\w)(?:{lack}(?:\W+\w+){{0,5}}?\W+{knowing}|{knowing}(?: \w+){{0,5}}? {lack})(?!\w)"
    if found := compiled(pattern, language).search(clause):
        subject = cue("refusal_filler", language).sub("", clause[: found.start()])
        if is_own or not tokens(subject):
            return True
    return bool(cue("refusal", language).search(clause))


def _is_opinion(words: str, named: bool, language: str) -> bool:
    is_taste = cue("liking", language).match(words) or compiled(_MERE_TASTE, language, 0).fullmatch(words)
    return bool(is_taste or (cue("hedge", language).search(words) and not named))


def _kind_of_talk(words: str, size: int, language: str) -> str | None:
    named = bool(proper_names(words))
    if _is_opinion(words, named, language):
        return "opinion"
    if cue("pointer", language).match(words) and size <= 25 and not re.search(r"\w, (?:\w+ ){6}", words):
        return "pointer"
    greeting = cue("greeting", language).match(words)
    if greeting and not words[greeting.end() :].startswith(("-", "'")) and not (named and size > 6):
        return "greeting"
    return None
