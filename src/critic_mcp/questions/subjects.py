"""Find the list of things that one question asks about: "Kestrel, Plover and Marlow"."""

import re
from dataclasses import dataclass
from itertools import pairwise

from critic_mcp.languages.cues import cue
from critic_mcp.quantities.notation import notation
from critic_mcp.questions.grammar import compiled, entry, is_function_word, pattern

Span = tuple[int, int]
_WORD = re.compile(
    r"\([^()]{1,40}\)|(?:[A-Z]\.)+(?= [A-Z])|\b[dl]['’]|[^\W_]+(?:(?:[-&./]|['’](?!s\b))[^\W_]+)*[+#]*|\S"
)
_NOUNS = r"(?:['’]s)?(?P<nouns>(?: [^\W\d_]+){0,2}?)"
_BETWEEN = rf"{_NOUNS}(?:,? (?P<last><list_and>|<list_versus>) |, )(?:<article>\s?)?"


@dataclass(frozen=True)
class Listing:
    before: str
    subjects: tuple[str, ...]
    after: str
    written: str
    """The list as the question has it."""


def name_places(question: str, language: str) -> list[Span]:
    """The names in a question, with their numbers and notes in brackets: "Pixel 9", "Heat (1995 film)"."""
    spans: list[Span] = []
    opening = pattern("opening_word", language).match(question)
    joinable = False
    for match in _WORD.finditer(question, opening.end() if opening else 0):
        word = match[0]
        capital = (
            word[0].isalnum()
            and word != word.lower()
            and not cue("role", language).fullmatch(word if entry("nouns_have_capitals", language) else "")
            and (word != "I" or joinable or question[match.end() + 1 :][:1].isupper())
        )
        touches = bool(spans) and question[spans[-1][1] : match.start()] == " "
        if (capital and joinable) or (touches and (word[0].isdigit() or (word[1:] and word[0] == "("))):
            spans[-1] = spans[-1][0], match.end()
        elif capital and not (match.start() < 2 and is_function_word(word, language)):
            spans.append(match.span())
            joinable = True
        else:
            joinable = joinable and word in entry("inside_a_name", language)
    months = notation(language).months
    dated = cue("worded_date", language)
    return [
        at
        for at in spans
        if not (dated.fullmatch(word := question[slice(*at)].lower().removesuffix("s")) or word in months)
    ]


def listing(question: str, language: str, *, any_case: bool = False) -> Listing | None:
    """The longest run of names joined by commas and an "and". With `any_case`, plain words will do."""
    found = _longest_run(question, name_places(question, language), language)
    if not found and any_case:
        words = [
            word.span()
            for word in re.finditer(r"[\w.+#-]*[\w+#]", question)
            if not (is_function_word(word[0], language) or cue("compare", language).fullmatch(word[0]))
            and not cue("list_versus", language).fullmatch(word[0])
        ]
        found = _longest_run(question, words, language)
    if not found:
        return None
    # "The Velmora bridge and the Karsk bridge": the last has as many nouns as the first.
    nouns = [_nouns(question, left, right, language) or "" for left, right in pairwise(found)]
    last = re.match(
        rf"(?:['’]s(?= {nouns[0].strip()}\b))?(?: [^\W\d_]+){{{len(nouns[0].split())}}}", question[found[-1][1] :]
    )
    nouns.append(last[0] if last and nouns[0] else "")
    start, end = found[0][0], found[-1][1] + len(nouns[-1])
    subjects = (question[slice(*span)] + noun for span, noun in zip(found, nouns, strict=True))
    return Listing(question[:start], tuple(dict.fromkeys(subjects)), question[end:], question[start:end])


def _nouns(question: str, left: Span, right: Span, language: str) -> str | None:
    """The words that end the left item, or None if the two are not neighbours in a list."""
    match = compiled(_BETWEEN, language).fullmatch(question, left[1], right[0])
    if not match or any(is_function_word(word, language) for word in match["nouns"].split()):
        return None
    return question[left[1] : match.end("nouns")] if match["nouns"] else ""


def _longest_run(question: str, spans: list[Span], language: str) -> list[Span]:
    runs: list[list[Span]] = []
    run = spans[:1]
    for left, right in pairwise(spans):
        run = [right] if _nouns(question, left, right, language) is None else [*run, right]
        between = compiled(_BETWEEN, language).fullmatch(question, left[1], right[0])
        # Commas alone make a list only in "compare A, B, C": "Paris, Texas" is one place.
        if (
            len(run) > 1
            and between
            and (between["last"] or (len(run) > 2 and cue("compare", language).search(question)))
        ):
            runs.append(run)
    return max(runs, key=len, default=[])


def options(question: str, language: str) -> tuple[str, list[str]] | None:
    """For "Which is older, A or B?": the question without its options, and the options."""
    for source in entry("offers_options", language):
        match = compiled(source, language).fullmatch(question)
        if not match:
            continue
        stem = " ".join(filter(None, (match["stem"], match.groupdict().get("rest"))))
        if listed := match.groupdict().get("listed"):
            found = listing(f"_ {listed}", language, any_case=True)
            return (stem, list(found.subjects)) if found else None
        pieces = match["first"].rstrip(",").split(", ")
        # "No, No, Nanette" and "Henry, Duke of Kent" are one name each.
        whole = any(is_function_word(p, language) or pattern("ends_a_name", language).match(p) for p in pieces[1:])
        return stem, [*([", ".join(pieces)] if whole else pieces), match["last"]]
    return None
