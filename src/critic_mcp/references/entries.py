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
_AND = rf"(?:{wording('and_word', None)}|&|…|\.\.\.|\. \. \.)"
ET_AL = wording("and_others", None)
_PARTICLE = r"(?:[dv][aeiou][lnrs]?|l[ae]|te[nr]|bin|[ae]l|[eyd])(?![^\W_])"
_WORD = rf"(?:(?:{_PARTICLE}[-'’])?{_CAPITAL}[\w'’\u0300-\u036f-]*+|{_PARTICLE})"
_INITIALS = r"[^\W\d]\.(?:[- ]?[^\W\d]\.){0,4}+"
_SURNAME = rf"{_WORD}(?: {_WORD}){{0,3}}"
_NAMES = rf"(?={_WORD})(?:(?>{ET_AL}|{_AND}(?= )|[^\W\d]\w?\.-?|{_WORD})(?:[,;]? )??)+?"
"""Capitalised words and initials, with no full stop but an initial's."""
_VANCOUVER = rf"{_WORD}(?: {_WORD}){{0,3}}? (?:[a-z]?{_CAPITAL}){{1,4}}\b"
_AUTHORS = (
    rf"{_VANCOUVER}(?:, {_VANCOUVER})++(?:,? {ET_AL})?(?!,)",  # Okonjo A, Lind BJ. Title
    rf"{_NAMES}(?=[.,]? \(?{YEAR}|(?:[.,]|(?<=\.)) [“\"‘'«„])",  # Any names, up to a year or a title in quotation marks
    rf"(?:(?:[,;] |,? {_AND} )?{_SURNAME}, {_INITIALS})++(?:,? {ET_AL})?(?!,)",  # Okonjo, A., Lind, B. Title
    rf"{_VANCOUVER}(?:,? {ET_AL})?(?=\. (?!{_WORD}(?: {_AND} {_SURNAME})?[,.]))",  # Okonjo A. Title
    rf"{_NAMES}(?:(?<=\w{{3}})(?=\. )|(?<=\bal\.)|(?<=\w\w)(?=\. \w+ [a-z]{{4}}))",  # Ada Okonjo and Bo Lind. Title
    rf"(?:(?:, |,? {_AND} )?{_INITIALS} {_SURNAME})++|{_NAMES}(?=, )",  # A. Okonjo, B. Lind, Title
)
_OPENING = re.compile(
    rf"(?P<authors>{'|'.join(_AUTHORS)})(?P<year>[.,]? (?:\({YEAR}[a-z]?(?:, [\w ]+)?\)|{YEAR}[a-z]?))?"
    rf"(?P<gap>[.,:]? | [–—-] )(?!{YEAR}\W)(?=[“\"‘'«„\[\d]|[a-z]*{_CAPITAL})"
)
_LISTED_YEAR = re.compile(
    rf"(?:[.;]|(?<![a-z] \d)(?<![a-z] \d\d)(?<!{YEAR}),) {YEAR}[a-z]?(?:[.;:,]| \w+[ \d]*;|$)|\d \({YEAR}"
)
"""A year that stands as a field of its own, and not in a sentence or a date."""
_ANY_YEAR = re.compile(
    rf"(?:\(|[.,;][”\"]? )(?:{_CAPITAL}\w+\.? (?:\d\d?, )?)?{YEAR}[a-z]?(?:[.;:),]| [A-Z]|$)|\(n\.d\.\)"
)
_MARKER = re.compile(
    rf"[\s>\ufeff]*(?:[-*+•] +)?(?:(?:\\?\[|\\bibitem\{{)(?P<name>\^?[\w:+-]{{1,30}})\\?[\]}}]:? +"
    rf"|\(?(?P<number>\d{{1,4}})[.)] +|[¹²³⁰-⁹]+ ?|\**(?i:{wording('bibliography', None)})\**:\** +(?=\S))?"
)
_LINE = re.compile(rf"[^\r\n]*?{YEAR}[^\r\n;]{{0,60}}?(?:;(?= {_CAPITAL})|\.(?= \[\d+\] ))|[^\r\n]+")
"""A line, or its part up to where a second reference may start."""
_BEFORE_COMMENT = re.compile(
    rf"(?:(?<!\d{{4}})(?<!\d{{4}}\))\.\**|/[^\s/]++)"
    rf"(?=\s+(?:[–—-] )?(?={_CAPITAL})(?i:{wording('comment_opening', None)})(?: [^\s.]+){{3}})"
)
_ITALICS = re.compile(r"(?<![\w*])([*_])(?=\w)(?!et al)([^*_]{1,400})\1(?![\w*])")
_QUOTED = re.compile(r"[“\"‘'«„](.+?)(?:[.,?!][”\"’'»“]|[”\"’'»“](?:[.,]| \(|$))|(.+?)(?:[.?!] |, in: | [–—] |\.?$)")


@dataclass
class _Item:
    """A paragraph, a list item, a footnote, or a line that starts a reference."""

    start: int
    end: int
    label: str
    marked: bool
    """Whether it has a bullet, a number or a footnote's name."""
    listed: bool = False
    """Whether it stands under a heading such as "References"."""


@lru_cache(maxsize=4)
def find(text: str) -> tuple[Entry, ...]:
    """The references in reading order. An identifier that several sentences hold is given once."""
    entries = list(bibtex.entries_in(text))
    rest = _without(text, [*(entry.span for entry in entries), *(fence[:2] for fence in fences(text))])
    entries += filter(None, (_entry(rest, item) for item in _items(rest)))
    bare = _in_prose(_without(rest, [entry.span for entry in entries]), entries)
    return tuple(sorted([*entries, *bare], key=lambda entry: entry.span))


def _in_prose(text: str, entries: list[Entry]) -> Iterator[Entry]:
    known = {ask for entry in entries for ask in entry.identifiers}
    for span, ask in identifiers_in(text):
        if ask not in known:
            known.add(ask)
            yield Entry(span=span, identifiers=[ask], in_prose=True)


def _without(text: str, spans: list[Span]) -> str:
    """`text` with line ends in place of the spans, so that offsets stay as they were."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        pieces += text[done:start], "\n" * (end - max(start, done))
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _lines(text: str) -> Iterator[_Item]:
    """Each line without its marker. Headings are left out."""
    listed = False
    for line in _LINE.finditer(text):
        marker = _MARKER.match(line[0])
        assert marker
        start, words = line.start() + marker.end(), line[0][marker.end() :].rstrip()
        heading = cue("bibliography", None).fullmatch(words[:60].strip("#*_:.0123456789 "))
        if heading or words.startswith("#"):
            listed = bool(heading)
        elif words:
            label, marked = marker["name"] or marker["number"] or "", bool(marker[0].strip(" \t>\ufeff"))
            yield _Item(start, start + len(words), label, marked, listed)


def _items(text: str) -> list[_Item]:
    """The lines, with each that only goes on from the one above joined to it."""
    items: list[_Item] = []
    for line in _lines(text):
        follows = items and not line.marked and re.fullmatch(r"[ \t]*\r?\n?[ \t>]*", text[items[-1].end : line.start])
        above = text[max(items[-1].start, line.start - _LONGEST) : items[-1].end] if follows else ""
        if above and not _starts_another(above, text[line.start : line.end][:_LONGEST]):
            items[-1].end = line.end
        else:
            items.append(line)
    return items


def _starts_another(above: str, line: str) -> bool:
    """Whether `line` is not the rest of a wrapped reference `above`. A reference has one year, and names first."""
    names = _OPENING.match(f"{line.rstrip(',')} A")
    if not names or above.endswith((",", "&")):
        return _is_prose_after(above, line)
    if above.endswith((".", ":")) and not _OPENING.match(f"{above} A"):
        return bool(_ANY_YEAR.search(line))
    return _is_dated(above) and (_is_dated(line) or (len(line) > 40 and "," in names["authors"]))


def _is_prose_after(above: str, line: str) -> bool:
    """Whether a plain sentence follows a whole reference. A venue's name is told by its early "of", "in" or "on"."""
    is_whole = re.search(rf"{YEAR}.{{20,}}\.$", above, re.S) and _OPENING.match(above)
    return bool(is_whole and re.match(rf"(?!In ){_CAPITAL}\w*(?: (?!of |[io]n |and )[a-z]+){{3}}", line))


def _is_dated(words: str) -> bool:
    return bool(_ANY_YEAR.search(words) or next(identifiers_in(words), None))


def _entry(text: str, item: _Item) -> Entry | None:
    raw = text[item.start : item.end]
    if len(raw) > _LONGEST or not (item.listed or re.search(rf"{YEAR}|\d{{4}}[./]|PMID|pubmed", raw)):
        return None
    raw = _before_its_comment(raw)
    identifiers = list(dict.fromkeys(ask for _, ask in identifiers_in(raw)))
    entry = Entry(span=(item.start, item.start + len(raw)), identifiers=identifiers, label=item.label)
    if not re.search(r"\w", words := _words_of(raw)):
        return entry if identifiers else None
    entry.words = words
    return _with_title(entry, item)


def _words_of(raw: str) -> str:
    """The words without markup, identifiers or "see". Italics become quotation marks, as both set a title apart."""
    words = read_inline(_ITALICS.sub(r"“\2”", raw.replace("``", "“").replace("''", "”")))[0]
    return re.sub(rf"^(?i:{wording('see_also', None)}) ", "", without_identifiers(words).strip(" ,;"))


def _with_title(entry: Entry, item: _Item) -> Entry | None:
    """The entry with a guess at its title; None if its words are no reference."""
    opening = _OPENING.match(entry.words)
    title = _QUOTED.match(entry.words, opening.end() if opening else 0)
    if not title or len(entry.words) - title.start() > _LONGEST_AFTER_AUTHORS:
        return None
    entry.title = title[1] or title[2]
    anywhere = opening and not _is_remark(opening, title, entry) and _is_reference(opening, bool(entry.identifiers))
    return entry if anywhere or (item.listed and _is_listed(item, entry)) else None


def _before_its_comment(raw: str) -> str:
    """`raw` without the sentences that follow the reference in an annotated list. They are claims."""
    year = re.search(YEAR, raw)
    stop = year and _BEFORE_COMMENT.search(raw, year.start())
    return raw[: stop.end()] if stop else raw


def _is_remark(opening: re.Match[str], title: re.Match[str], entry: Entry) -> bool:
    """Whether names and a year are followed by one sentence and no venue, or by a single word."""
    rest = entry.words[opening.end() :]
    one_sentence = opening["year"] and title[2] and title.end() == len(entry.words) and not entry.identifiers
    return (
        bool(one_sentence and not re.search(rf"\b{_CAPITAL}\.", opening["authors"]))
        or " " not in rest
        or " " not in opening["authors"]
    )


def _is_plainly_a_reference(opening: re.Match[str]) -> bool:
    """Whether it opens as no sentence does: with "Lind, B.", "et al.", dated names, or names and a quoted title."""
    authors = opening["authors"]
    return bool(
        re.search(rf"\w, {_CAPITAL}\.(?!{_CAPITAL}\.$)|^{_INITIALS}.+ {_CAPITAL}\.|{ET_AL}", authors)
        or (opening["year"] and re.search(rf"[,&]| {_AND} |{_CAPITAL}$", authors))
        or re.match(r"[.,]? \W", opening.string[opening.start("gap") :])
    )


def _is_reference(opening: re.Match[str], identified: bool) -> bool:
    """Whether what opens with names is a reference, wherever it stands, and no sentence about those people."""
    words = opening.string
    if not (identified or _ANY_YEAR.search(words)):
        return False
    if _is_plainly_a_reference(opening):
        return True
    if opening["gap"] == ", " and not opening["year"]:
        return bool(re.search(rf"\(\w[\w ,]+: [^()]+, {YEAR}\)|, \d+ {_CAPITAL}[\w. ]+ \d+ \({YEAR}\)", words))
    return bool(identified or _LISTED_YEAR.search(words))


def _is_listed(item: _Item, entry: Entry) -> bool:
    """Under a bibliography's heading a year will do, but not in a sentence, nor in a closing remark's citation."""
    if item.marked and (entry.identifiers or re.search(rf"\({_CAPITAL}[^()]*{YEAR}\)\.?$", entry.words)):
        return True
    verbs = map(cue("common_verb", None).fullmatch, filter(str.islower, entry.words.split()))
    is_sentence = entry.title == entry.words.rstrip(".") and any(verbs)
    return not is_sentence and bool(_ANY_YEAR.search(re.sub(rf"\({_CAPITAL}[^()]*{YEAR}\)", "", entry.words)))
