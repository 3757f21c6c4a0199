"""Find a text's references. Only their outline is read here: what their fields say is left to `comparison.py`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.markdown import fences
from critic_mcp.languages.cues import cue, wording
from critic_mcp.references import bibtex
from critic_mcp.references.identifiers import identifiers_in, without_identifiers
from critic_mcp.references.model import Entry
from critic_mcp.results import Span

YEAR = r"(?:1[5-9]|20)\d\d"
_LONGEST, _LONGEST_AFTER_AUTHORS = 6000, 600
_CAPITAL = r"[^\W\d_a-zß-ÿ]"
_WORD = rf"(?:(?:[dv][aeiou][lnrs]?|l[ae]|te[nr]|bin|al)[ -]|d['’]){{0,2}}{_CAPITAL}[\w'’\u0300-\u036f-]++"
_INITIALS = rf"{_CAPITAL}\.(?:[- ]?{_CAPITAL}\.){{0,3}}"
_AND = rf"(?:{wording('and_word', None)}|&|…|\.\.\.|\. \. \.)"
ET_AL = wording("and_others", None)
_PERSON = (
    rf"(?>(?:{_WORD} ){{0,2}}(?:{_INITIALS} ?)?{_WORD}(?: {_WORD})??(?=[,.;]| {_AND} | {ET_AL}| \(|$)(?!, {_INITIALS}"
    rf"(?![- ]?{_CAPITAL}\.| {_WORD}(?:[,.]| {_WORD},| {_AND} )))"
    rf"|{_WORD}(?: {_WORD}){{0,2}}(?:, {_INITIALS}| {_INITIALS}(?=,)| {_CAPITAL}{{1,3}}\b))"
)
_OPENING = re.compile(
    rf"(?P<authors>{_PERSON}(?:(?:[,;] |,? {_AND} ){_PERSON})*+(?:,? {ET_AL})?)"
    rf"(?P<year>[.,]? \(?{YEAR}[a-z]?(?:, [\w ]+(?=\)))?\)?)?(?P<gap>[.,:]? )(?=[“\"‘'«„\d]|[a-z]*{_CAPITAL})"
)
_LISTED_YEAR = re.compile(
    rf"(?:[.;]|(?<![a-z] \d)(?<![a-z] \d\d)(?<!{YEAR}),) {YEAR}[a-z]?(?:[.;:,]| \w+[ \d]*;|$)|\d \({YEAR}"
)
"""A year that stands as a field of its own, and not in a sentence or a date."""
_ANY_YEAR = re.compile(rf"(?:\(|[.,;] )(?:{_CAPITAL}\w+\.? (?:\d\d?, )?)?{YEAR}[a-z]?(?:[.;:),]| [A-Z]|$)|\(n\.d\.\)")
_MARKER = re.compile(r"[\s>\ufeff]*(?:[-*+•] +)?(?:\\?\[(\^?[\w+-]{1,30})\\?\]:? +|\(?(\d{1,4})[.)] +|[¹²³⁰-⁹]+ ?)?")
_LINE = re.compile(rf"[^\r\n]*?{YEAR}[^\r\n;]{{0,60}};(?= {_CAPITAL})|[^\r\n]+")
"""A line, or its part up to a semicolon that may end one of a footnote's references."""
_ITALICS = re.compile(r"(?<![\w*])([*_])(?=\w)([^*_]{1,400})\1(?![\w*])")
_QUOTED = re.compile(r"[“\"‘'«„](.+?)(?:[.,?!][”\"’'»“]|[”\"’'»“](?:[.,]| \(|$))|(.+?)(?:[.?!] |\.?$)")


@dataclass
class _Item:
    """A paragraph, a list item, a footnote, or a line that starts a reference."""

    start: int
    end: int
    label: str
    marked: bool
    listed: bool
    """Whether it stands under a heading such as "References"."""


@lru_cache(maxsize=4)
def find(text: str) -> tuple[Entry, ...]:
    """The references in reading order. An identifier that several sentences hold is given once."""
    entries = list(bibtex.entries_in(text))
    rest = _without(text, [*(entry.span for entry in entries), *(fence[:2] for fence in fences(text))])
    entries += filter(None, (_entry(rest, item) for item in _items(rest)))
    known = {ask for entry in entries for ask in entry.identifiers}
    for span, ask in identifiers_in(_without(rest, [entry.span for entry in entries])):
        if ask not in known:
            known.add(ask)
            entries.append(Entry(span=span, identifiers=[ask], in_prose=True))
    return tuple(sorted(entries, key=lambda entry: entry.span))


def _without(text: str, spans: list[Span]) -> str:
    """`text` with line ends in place of the spans, so that offsets stay as they were."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        pieces += text[done:start], "\n" * (end - max(start, done))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _items(text: str) -> Iterator[_Item]:
    item, listed = None, False
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        assert marker
        words, marked = line[0][marker.end() :].rstrip(), bool(marker[0].strip(" \t>\ufeff"))
        start = line.start() + marker.end()
        heading = cue("bibliography", None).fullmatch(words[:60].strip("#*_:.0123456789 "))
        goes_on = item and words and not marked and len(re.findall("\r\n|\r|\n", text[item.end : start])) < 2
        if item and goes_on and not (heading or _starts_another(text[item.start : item.end][-_LONGEST:], words)):
            item.end = start + len(words)
            continue
        yield from filter(None, [item])
        item = _Item(start, start + len(words), marker[1] or marker[2] or "", marked, listed)
        if heading or words.startswith("#"):
            item, listed = None, bool(heading)
    yield from filter(None, [item])


def _starts_another(above: str, line: str) -> bool:
    """Whether `line` is not the rest of the wrapped reference `above`. A reference has one year, and names first."""
    if line.startswith("#") or above.endswith(":"):
        return not next(identifiers_in(line), None) or bool(_OPENING.match(line))
    if above.endswith((",", "&")) or not (_ANY_YEAR.search(above) or next(identifiers_in(above), None)):
        return False
    names = _OPENING.match(f"{line[:_LONGEST].rstrip(',')} A")
    return bool(names and (_ANY_YEAR.search(line) or (len(line) > 40 and "," in names["authors"])))


def _entry(text: str, item: _Item) -> Entry | None:
    raw = _before_its_comment(text[item.start : item.end])
    identifiers = list(dict.fromkeys(ask for _, ask in identifiers_in(raw)))
    if len(raw) > _LONGEST or not (identifiers or item.listed or re.search(YEAR, raw)):
        return None
    words = without_identifiers(read_inline(_ITALICS.sub(r"“\2”", raw))[0]).strip(" ,;")
    words = re.sub(rf"^(?i:{wording('see_also', None)}) ", "", words)
    opening = _OPENING.match(words)
    entry = Entry(span=(item.start, item.start + len(raw)), identifiers=identifiers, label=item.label)
    title = _QUOTED.match(words, opening.end() if opening else 0)
    if not (title and re.search(r"\w", words)):
        return entry if identifiers else None
    fits = (opening and _is_reference(opening, bool(identifiers))) or _is_listed(item, words, bool(identifiers))
    entry.words, entry.title = words, title[1] or title[2]
    return entry if fits and len(words) - title.start() <= _LONGEST_AFTER_AUTHORS else None


def _before_its_comment(raw: str) -> str:
    """`raw` without the sentences that follow its last identifier in an annotated list. They are claims."""
    end = max((end for (_, end), _ in identifiers_in(raw)), default=len(raw))
    comment = re.match(rf"([).>\]]*)\s+(?:[–—-] )?{_CAPITAL}\w*(?: [^\W\d]+){{4}}", raw[end:])
    return raw[: end + len(comment[1])] if comment and re.search(YEAR, raw[:end]) else raw


def _is_reference(opening: re.Match[str], identified: bool) -> bool:
    """Whether what opens with names is a reference, wherever it stands, and no sentence about those people."""
    words, authors = opening.string, opening["authors"]
    quoted = not words[opening.end()].isalnum()
    if not (" " in authors and (identified or _ANY_YEAR.search(words)) and len(words[opening.end() :].split()) > 1):
        return False
    if re.search(rf"\w, {_CAPITAL}\.(?!{_CAPITAL}\.$)|^{_INITIALS}.+ {_CAPITAL}\.|{ET_AL}", authors):
        return True
    if opening["gap"] == ", " and not (quoted or opening["year"]):
        return bool(re.search(rf"\(\w[\w ,]+: [^()]+, {YEAR}\)", words))
    dated = opening["year"] and re.search(rf"[,&]| {_AND} |{_CAPITAL}$", authors)
    return bool(identified or dated or _LISTED_YEAR.search(words) or (quoted and opening["gap"] != ": "))


def _is_listed(item: _Item, words: str, identified: bool) -> bool:
    """Under a bibliography's heading a year will do, but not that of a citation in a closing remark."""
    outside_citations = words if item.marked else re.sub(rf"\({_CAPITAL}[^()]*{YEAR}\)", "", words)
    return item.listed and bool(_ANY_YEAR.search(outside_citations) or (identified and item.marked))
