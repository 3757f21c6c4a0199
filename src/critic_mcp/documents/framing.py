"""Take from a sentence what only points to its sources: citation marks, and "According to passage 2, …"."""

import re
from functools import lru_cache

from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import wording
from critic_mcp.quantities.notation import notation

_NUMBERS = r"\d{1,3}(?:\s?[,;–-]\s?\d{1,3}){0,9}"
_PAGES = r"(?:(?:pp?|S)\. ?\d+(?:[–-]\d+)?)"
_MARK = (
    rf"【[^】]{{0,80}}】|\[(?:{_NUMBERS}|\^[\w-]{{1,30}}|-?@[^\]]{{1,80}}|[a-z]|citation needed)\]"
    rf"|\\cite\w*\{{[^}}]{{1,200}}\}}"
    rf"|\({_PAGES}\)|(?<=[.,;:”\"')])[⁰¹²³⁴-⁹]+|(?<=[a-z]{{4}})[⁰¹²³⁴-⁹]+(?=[.,;])"
)
_SURNAME = r"(?:(?:van|von|de|der) )*[A-ZÀ-Þ][^\W\d_]+(?:[-'’ ][A-ZÀ-Þ][^\W\d_]+){0,3}"


@lru_cache(maxsize=32)
def source_phrase(language: str) -> str:
    """A pattern for the sources as a text speaks of them: "the given passages", "documents 1 and 2"."""
    qualifier, word = wording("source_qualifier", language), wording("source_word", language)
    more = rf"(?:(?:,|,? {wording('and_word', language)}| &|[–-]) ?(?:{word} )?\d{{1,2}}(?!\w| [a-z%]))*"
    trailing = rf"(?: {qualifier}(?=[,.:;)\]]| {qualifier}|$)){{0,2}}"
    return rf"(?i:(?:{qualifier} ){{0,3}}{word}(?:[ _#]*\d{{1,2}}{more})?{trailing})"


@lru_cache(maxsize=32)
def _patterns(language: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    def words(name: str) -> str:
        return f"(?i:{wording(name, language)})"

    source, according = source_phrase(language), words("according_to")
    others = rf"(?:,? (?:&|{words('and_word')}) {_SURNAME}| {words('and_others')})"
    work = rf"{_SURNAME}(?:, {_SURNAME}){{0,5}}{others}?,? (?:1[6-9]|20)\d\d[a-z]?(?:[,:] ?(?:{_PAGES}|\d+))?"
    named = rf"{source}(?: ?: [^()\[\]]{{1,120}})?|{work}(?:; {work}){{0,9}}"
    cited = rf"(?:(?:{words('see_also')}|{according}) )?(?:{named})"
    marks = rf"{_MARK}|[(\[]{cited}[)\]]|(?<=[a-z] )\({_NUMBERS}\)(?=[.!?]?$)"
    opening = rf"(?:^|(?<=[,:] ))(?:{according} {source}[,:]? (?<=[,:] )|{source} {words('reports_that')} )"
    aside = rf",? {according} {source}(?:,|(?=[.!?:]?$))"
    return re.compile(marks), re.compile(opening), re.compile(aside)


def citations(written: str, language: str) -> list[Span]:
    """The span of each citation mark outside code, such as "[3]" or "(Aldous & Menck, 2021)", but no "(May 2021)"."""
    masked = re.sub(r"`[^`]*`", lambda code: "`" * len(code[0]), written)
    marks = _patterns(language)[0].finditer(masked)
    months = notation(language).months
    return [mark.span() for mark in marks if mark[0].strip("([").split(" ")[0].rstrip(",").lower() not in months]


def unframed(sentence: str, language: str) -> str:
    """The sentence without its citation marks, and without words that only point to the sources."""
    _, opening, aside = _patterns(language)
    words = sentence
    for start, end in reversed(citations(sentence, language)):
        words = words[:start].removesuffix(" ") + words[end:]
    return aside.sub("", opening.sub("", words)).strip() or sentence
