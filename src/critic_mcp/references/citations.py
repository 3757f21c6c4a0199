"""What a sentence's citations point to: an entry of the bibliography, one of the user's documents, or nothing."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from critic_mcp.documents.framing import citations, unframed
from critic_mcp.evidence.findings import Finding
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage
from critic_mcp.quantities.notation import notation
from critic_mcp.references.entries import find
from critic_mcp.references.model import Entry
from critic_mcp.references.outline import AND, CAPITAL, ET_AL, PARTICLE, YEAR
from critic_mcp.references.spelling import folded, is_named, plain_words
from critic_mcp.results import Citation, Stance

_NAME = rf"{CAPITAL}(?:[^\W\d]|['’-](?!s\b))+"
_PARTICLES = rf"(?:(?i:{PARTICLE}) ){{0,2}}"
_AUTHORS = rf"{_PARTICLES}(?P<first>{_NAME})(?:(?:,|,? {AND}) {_PARTICLES}{_NAME}){{0,6}}(?P<others>,? {ET_AL})?"
_CITED_IN = wording("cited_in", None)
_IN_BRACKETS = re.compile(
    rf"(?:[(\[]|; |{_CITED_IN} )(?:(?i:{wording('before_a_source', None)}|{wording('bibliography', None)}:) )?"
    rf"(?P<work>{_AUTHORS},? (?P<year>{YEAR})[a-z]?)(?!, {_CITED_IN})(?=(?:[,:;][^()\[\]]{{0,300}})?[)\]](?!\())"
)
_KEY = re.compile(r"@([\w:.-]*\w)|(?:\{|, ?)([^{},\s]+)(?=[^{]*\})|\[(\^[\w-]+)\]")
"""In Pandoc's [@key], LaTeX's cite command, or a footnote's mark."""
_TITLE_PAGE = 400
_SAYS_MUCH_THE_SAME = 0.8


class _Mark(NamedTuple):
    """A citation as it is shown, with either an entry's label or an author and a year."""

    text: str
    label: str = ""
    surname: str = ""
    year: str = ""


def cited_works(finding: Finding, written: str, text: str, language: str, sources: Sequence[Source]) -> list[Citation]:
    """One for each citation in `written`, a sentence of `text`, of which something can be said."""
    readers = _labelled, _in_brackets, _in_the_sentence
    marks = dict.fromkeys(mark for read in readers for mark in read(written, language))
    statuses = ((mark, _status(mark, finding, written, text, language, sources)) for mark in marks)
    return [Citation(url="", text=mark.text, status=status) for mark, status in statuses if status]


def _status(mark: _Mark, finding: Finding, written: str, text: str, language: str, sources: Sequence[Source]) -> str:
    entries = find(text)
    entry = next((entry for entry in entries if _is_entry(mark, entry)), None)
    if not entry and _is_missing(mark, entries, text):
        return "unlisted"
    if work := _documents_of(_by_author(entry) or mark, entry, sources):
        return _what_it_says(work, finding, unframed(written, language), language)
    return "" if entry or mark.label else _without_work(mark, sources)


def unlisted_warnings(written: str, text: str, language: str) -> list[str]:
    """A warning for each citation in `written` that points to no entry of the bibliography in `text`."""
    cited = cited_works(Finding(verdict="unchecked", explanation=""), written, text, language, ())
    return citation_warnings([citation for citation in cited if citation.status == "unlisted"], "en")


def citation_warnings(cited: Sequence[Citation], language: str) -> list[str]:
    faulty = (citation for citation in cited if citation.status in ("unlisted", "unknown"))
    return [say(language, f"citation_{citation.status}", citation=citation.text) for citation in faulty]


def _labelled(written: str, language: str) -> Iterator[_Mark]:
    """Citations by a key or a number."""
    for mark in (written[slice(*span)] for span in citations(written, language)):
        yield from (_Mark(mark, key) for key in map("".join, _KEY.findall(mark)))
        if numbers := re.fullmatch(r"\[([1-9][\d\s,;–-]*)(?:pp?\. [\d–-]+)?\]", mark):
            yield from (_Mark(f"[{number}]", number) for number in re.findall(r"\d+", numbers[1]))


def _in_brackets(written: str, language: str) -> Iterator[_Mark]:
    """Citations such as "(Okonjo, 2021)"."""
    for work in _IN_BRACKETS.finditer(re.sub(r"`[^`]*`", "", written)):
        if work["first"].lower() not in notation(language).months and not cue("season", None).fullmatch(work["first"]):
            yield _Mark(f"({work['work']})", "", work["first"], work["year"])


def _in_the_sentence(written: str, language: str) -> Iterator[_Mark]:
    """Citations such as "Okonjo (2021)". They need "et al.", "&" or a word like "showed", unlike "Titanic (1997)"."""
    said = f"(?i:{wording('attribution', language)})"
    named = rf"(?P<work>\b{_AUTHORS}(?:['’]s)? \((?P<year>{YEAR})[a-z]?(?:[,:] [p.\d –-]+)?\))"
    for work in re.finditer(rf"(?P<before>\b{said} )?{named}(?P<after> (?:\w+ )?{said}\b)?", written):
        if work["before"] or work["others"] or work["after"] or "&" in work["work"]:
            yield _Mark(work["work"], "", work["first"], work["year"])


def _is_entry(mark: _Mark, entry: Entry) -> bool:
    if mark.label:
        return mark.label == entry.label
    initials = "".join(re.findall("[A-Z]", entry.words))  # "WHO" cites the World Health Organization.
    return _names(entry.words, mark) or (mark.year in entry.words and initials.startswith(mark.surname))


def _names(words: str, mark: _Mark) -> bool:
    return bool(mark.surname) and mark.year in words and is_named(mark.surname, plain_words(words))


def _is_missing(mark: _Mark, entries: Sequence[Entry], text: str) -> bool:
    """Whether the text has a bibliography in which such a citation should have an entry, or at least a line."""
    if not mark.label:
        return any(entry.words and not entry.label.startswith("^") for entry in entries)
    alike = [entry for entry in entries if entry.label and entry.label.isdigit() == mark.label.isdigit()]
    return bool(alike) and not _has_line(mark.label, alike, text)


def _has_line(label: str, entries: list[Entry], text: str) -> bool:
    """Whether something that is no reference has the label, or a list that numbers every item 1 is long enough."""
    name, heading = re.escape(label), text.rfind("#", 0, entries[0].span[0]) + 1
    counted = label.isdigit() and int(label) <= len(entries) and entries[0].label == entries[-1].label
    numbered = re.compile(rf"(?m)^\W*{name}[.)] ").search(text, heading)
    return bool(counted or numbered or re.search(rf"(?m)^[ \t*-]*\[{name}\][: ]|\{{\s*{name}\s*,", text))


def _by_author(entry: Entry | None) -> _Mark | None:
    """How the entry would be cited by author and year, which is how people name their files."""
    words = entry.words if entry else ""
    name, year = re.search(rf"{_NAME}(?=[,.]| (?:[a-z&(]|[A-Z]{{1,3}}\b))", words), re.search(YEAR, words)
    return _Mark("", "", name[0], year[0]) if name and year else None


def _documents_of(mark: _Mark, entry: Entry | None, sources: Sequence[Source]) -> list[Source]:
    """Every piece of each document whose name or title page is that of the cited work."""
    title = folded(entry.title) if entry and len(plain_words(entry.title)) > 2 else "?"
    heads = ((source.place, _head(source)) for source in sources if source.kind == "document")
    places = {place for place, head in heads if title in folded(head) or _names(head, mark)}
    return [source for source in sources if source.place in places]


def _head(source: Source) -> str:
    opening = source.text[:_TITLE_PAGE] if (source.page or 1) == 1 and min(source.lines, default=1) < 10 else ""
    return f"{source.title} {PurePath(source.file or '').name} {opening}"


def _what_it_says(work: list[Source], finding: Finding, written: str, language: str) -> str:
    """A judge need not cite every source that agrees, so a work that has the sentence's words is not called silent."""
    if not finding.decided:
        return "unread" if finding.verdict == "unchecked" else "silent"
    if stances := _stances_of(work, finding):
        return "contradicts" if "refutes" in stances else "backs"
    alike = coverage(written, " ".join(one.text for one in work), language) >= _SAYS_MUCH_THE_SAME
    return "unread" if alike else "silent"


def _stances_of(work: list[Source], finding: Finding) -> set[Stance]:
    ids = {source.id for source in work}
    return {quote.stance for quote in finding.quotes if quote.source in ids} - {"context"}


def _without_work(mark: _Mark, sources: Sequence[Source]) -> str:
    """The status of an author and year that lead to no entry and no document."""
    if mark.text == f"({mark.surname} {mark.year})":
        return ""  # "(Euro 2020)" has the shape of a citation.
    named = re.compile(rf"(?i)(?<![^\W_]){re.escape(mark.surname)}(?![^\W\d_])")
    is_known = any(named.search(f"{source.title} {source.file} {source.text}") for source in sources)
    return "unknown" if not is_known and any(source.kind == "document" for source in sources) else "unread"
