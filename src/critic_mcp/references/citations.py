"""What a sentence's citations point to: an entry of the bibliography, one of the user's documents, or nothing."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from critic_mcp.documents.framing import citations
from critic_mcp.evidence.findings import Finding
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import wording
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage
from critic_mcp.references.entries import ET_AL, YEAR, find
from critic_mcp.references.model import Entry
from critic_mcp.references.spelling import folded, plain_words
from critic_mcp.results import Citation

_NAME = r"[A-ZÀ-Þ][\w'’-]+"
_AUTHOR_AND_YEAR = re.compile(rf"({_NAME})[^;()\[\]\d]*\(?({YEAR})[a-z]?")
_TITLE_PAGE = 400
_SAYS_MUCH_THE_SAME = 0.8


class _Mark(NamedTuple):
    text: str
    label: str = ""
    surname: str = ""
    year: str = ""


def cited_works(finding: Finding, written: str, text: str, language: str, sources: Sequence[Source]) -> list[Citation]:
    """One for each citation in `written`, a sentence of `text`, of which something can be said."""
    found = []
    for mark in dict.fromkeys(_marks(written, language)):
        entries = [entry for entry in find(text) if not entry.in_prose]
        entry = next((entry for entry in entries if _is_entry(mark, entry)), None)
        own = {source.place for source in sources if _is_work(source, mark, entry)}
        if not entry and _is_missing(mark, entries, text):
            status = "unlisted"
        elif own:
            status = _what_it_says([source for source in sources if source.place in own], finding, written, language)
        else:
            status = "" if entry or mark.label else _without_work(mark, sources)
        found += [Citation(url="", text=mark.text, status=status)] * bool(status)
    return found


def citation_warnings(cited: Sequence[Citation], language: str) -> list[str]:
    faulty = (citation for citation in cited if citation.status in ("unlisted", "unknown"))
    return [say(language, f"citation_{citation.status}", citation=citation.text) for citation in faulty]


def _marks(written: str, language: str) -> Iterator[_Mark]:
    for mark in (written[slice(*span)] for span in citations(written, language)):
        if keys := re.findall(r"@([\w:.-]*\w)|(?:\{|, ?)([^{},\s]+)(?=[^{]*\})|\[(\^[\w-]+)\]", mark):
            yield from (_Mark(mark, key) for key in map("".join, keys))
        elif re.fullmatch(r"\[[1-9][\d\s,;–-]*\]", mark):
            yield from (_Mark(f"[{number}]", number) for number in re.findall(r"\d+", mark))
        else:
            yield from (_Mark(f"({work[0]})", "", *work.groups()) for work in _AUTHOR_AND_YEAR.finditer(mark))
    # "Titanic (1997)" is no citation, so a name outside brackets needs "et al." or a word such as "showed".
    said = f"(?i:{wording('attribution', language)})"
    names = rf"{_NAME}(?:(?:,|,? &|,? {wording('and_word', language)}) {_NAME})*"
    for match in re.finditer(rf"(\b{said} )?({names}( {ET_AL})? \({YEAR}[a-z]?\))( (?:\w+ )?{said}\b)?", written):
        if (match[1] or match[3] or match[4]) and (work := _AUTHOR_AND_YEAR.match(match[2])):
            yield _Mark(match[2], "", *work.groups())


def _is_entry(mark: _Mark, entry: Entry) -> bool:
    if mark.label:
        return mark.label == entry.label
    initials = "".join(re.findall("[A-Z]", entry.words))  # "WHO" cites the World Health Organization.
    return _names(entry.words, mark) or (mark.year in entry.words and initials.startswith(mark.surname))


def _names(words: str, mark: _Mark) -> bool:
    return bool(mark.surname) and mark.year in words and set(plain_words(mark.surname)) <= set(plain_words(words))


def _is_missing(mark: _Mark, entries: list[Entry], text: str) -> bool:
    """Whether the text has a bibliography in which such a citation should have an entry, or at least a line."""
    if not mark.label:
        return any(entry.words and not entry.label.startswith("^") for entry in entries)
    label = re.escape(mark.label)
    alike = [entry for entry in entries if entry.label and entry.label.isdigit() == mark.label.isdigit()]
    if not alike or re.search(rf"(?m)^[ \t*-]*\[{label}\][: ]|\{{\s*{label}\s*,", text):
        return False
    counted = mark.label.isdigit() and int(mark.label) <= len(alike) and alike[0].label == alike[-1].label
    return not (counted or re.compile(rf"(?m)^\W*{label}[.)] ").search(text, text.rfind("#", 0, alike[0].span[0]) + 1))


def _is_work(source: Source, mark: _Mark, entry: Entry | None) -> bool:
    """Whether a document's name or title page is that of the cited work."""
    if source.kind != "document":
        return False
    opening = source.text[:_TITLE_PAGE] if (source.page or 1) == 1 and min(source.lines, default=1) < 10 else ""
    head = f"{source.title} {(source.file or '').rpartition('/')[2]} {opening}"
    titled = entry and len(plain_words(entry.title)) > 2 and folded(entry.title) in folded(head)
    return bool(titled) or _names(head, mark)


def _what_it_says(work: list[Source], finding: Finding, written: str, language: str) -> str:
    """A judge need not cite every source that agrees, so a work that has the sentence's words is not called silent."""
    stances = {quote.stance for quote in finding.quotes if quote.source in {source.id for source in work}}
    if finding.decided and stances & {"supports", "refutes"}:
        return "contradicts" if "refutes" in stances else "backs"
    alike = finding.decided and coverage(written, " ".join(one.text for one in work), language) >= _SAYS_MUCH_THE_SAME
    return "unread" if alike or finding.verdict == "unchecked" else "silent"


def _without_work(mark: _Mark, sources: Sequence[Source]) -> str:
    """The status of an author and year that lead to no entry and no document."""
    if mark.text == f"({mark.surname} {mark.year})":
        return ""  # "(Euro 2020)" has the shape of a citation.
    named = re.compile(rf"(?i)(?<![^\W_]){re.escape(mark.surname)}(?![^\W\d_])")
    is_named = any(named.search(f"{source.title} {source.file} {source.text}") for source in sources)
    return "unknown" if not is_named and any(source.kind == "document" for source in sources) else "unread"
