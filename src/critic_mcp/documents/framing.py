"""Take from a sentence what only points to its sources: citation marks, and "According to passage 2, …"."""

import re

from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import compiled
from critic_mcp.quantities.notation import notation

_NUMBERS = r"\d{1,3}(?:\s?[,;–-]\s?\d{1,3}){0,9}"
_PAGES = r"(?:(?:pp?|S)\. ?\d+(?:[–-]\d+)?)"
_MARK = (
    rf"【[^】]{{0,80}}】|\[(?:{_NUMBERS}|\^[\w-]{{1,30}}|-?@[^\]]{{1,80}}|[a-z]|citation needed)\]"
    rf"|\\cite\w*\{{[^}}]{{1,200}}\}}"
    rf"|\({_PAGES}\)|(?<=[.,;:”\"')])[⁰¹²³⁴-⁹]+|(?<=[a-z]{{4}})[⁰¹²³⁴-⁹]+(?=[.,;])"
)
_SURNAME = r"(?:(?:van|von|de|der) )*[A-ZÀ-Þ][^\W\d_]+(?:[-'’ ][A-ZÀ-Þ][^\W\d_]+){0,3}"
_OTHERS = rf"(?:,? (?:&|(?i:<and_word>)) {_SURNAME}| (?i:<and_others>))"
_WORK = rf"{_SURNAME}(?:, {_SURNAME}){{0,5}}{_OTHERS}?,? (?:1[6-9]|20)\d\d[a-z]?(?:[,:] ?(?:{_PAGES}|\d+))?"
SOURCES = (
    r"(?i:(?:<source_qualifier> ){0,3}<source_word>"
    r"(?:[ _#]*\d{1,2}(?:(?:,|,? <and_word>| &|[–-]) ?(?:<source_word> )?\d{1,2}(?!\w| [a-z%]))*)?"
    r"(?: <source_qualifier>(?=[,.:;)\]]| <source_qualifier>|$)){0,2})"
)
"""A template for the sources as a text speaks of them: "the given passages", "documents 1 and 2"."""
_CITED = rf"(?i:<before_a_source|according_to> )?(?:{SOURCES}(?: ?: [^()\[\]]{{1,120}})?|{_WORK}(?:; {_WORK}){{0,9}})"
_CITATION = rf"{_MARK}|[(\[]{_CITED}[)\]]|(?<=[a-z] )\({_NUMBERS}\)(?=[.!?]?$)"
_OPENING = rf"(?:^|(?<=[,:] ))(?:<according_to> {SOURCES}[,:]? (?<=[,:] )|{SOURCES} <reports_that> )"
_ASIDE = rf",? <according_to> {SOURCES}(?:,|(?=[.!?:]?$))"


def citations(written: str, language: str) -> list[Span]:
    """The span of each citation mark outside code, such as "[3]" or "(Aldous & Menck, 2021)", but no "(May 2021)"."""
    masked = re.sub(r"`[^`]*`", lambda code: "`" * len(code[0]), written)
    marks = compiled(_CITATION, language, 0).finditer(masked)
    months = notation(language).months
    return [mark.span() for mark in marks if mark[0].strip("([").split(" ")[0].rstrip(",").lower() not in months]


def unframed(sentence: str, language: str) -> str:
    """The sentence without its citation marks, and without words that only point to the sources."""
    words = sentence
    for start, end in reversed(citations(sentence, language)):
        words = words[:start].removesuffix(" ") + words[end:]
    return compiled(_ASIDE, language).sub("", compiled(_OPENING, language).sub("", words)).strip() or sentence
