"""Find a text's references. Only their outline is read here: what their fields say is left to `comparison.py`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import overwritten
from critic_mcp.languages.cues import cue, wording
from critic_mcp.references import bibtex
from critic_mcp.references.identifiers import identifiers_in
from critic_mcp.references.items import LONGEST, Item, items_in
from critic_mcp.references.model import Entry
from critic_mcp.references.outline import (
    AND,
    CAPITAL,
    DATE,
    OPENING,
    SAME_AUTHORS,
    TITLE,
    YEAR,
    has_initials,
    plain_reference,
)

_LONGEST_AFTER_AUTHORS = 600
_YEAR_AS_A_FIELD = re.compile(
    rf"(?:[.;]|(?<![a-z] \d)(?<![a-z] \d\d)(?<!{YEAR}),) {YEAR}[a-z]?(?:[.;:,]| \w+[ \d]*;|$)|\d \({YEAR}|{YEAR}; ?\d"
)
"""A year that is no part of a sentence or a date."""
_IMPRINT = re.compile(
    rf"\(\w[\w ,]+: [^()]+, {YEAR}\)|\w, {YEAR}\), \d+[\d–-]*\.$|\w: [\w. ]+, {YEAR}\.$"
    rf"|, \d+ {CAPITAL}[\w. ]+ \d+ \({YEAR}\)"
)
"""As in "(Karsk: Field Press, 2021)", or a law review's "12 Field L. Rev. 45 (2021)"."""
_FIGURE = re.compile(r"\d%|\d[.,]\d+ [a-z]|[$€£]\d")
_COMMENT = rf"(?i:{wording('comment_opening', None)})(?: [^\s.]+){{3}}"
_BEFORE_COMMENT = re.compile(
    rf"(?:(?<!\d{{4}})(?<!\d{{4}}\))\.\**|/[^\s/]++)(?=\s+(?={CAPITAL}){_COMMENT})|[.\d]\**(?= [–—-] {_COMMENT})"
    rf"|/[^\s/]++(?=\s+[–—-] {_COMMENT})"
)


@lru_cache(maxsize=4)
def find(text: str) -> tuple[Entry, ...]:
    """The references in reading order. An identifier that several sentences hold is given once."""
    entries = list(bibtex.entries_in(text))
    rest = overwritten(text, [*(entry.span for entry in entries), *(fence[:2] for fence in fences(text))], "\n")
    entries += _written_out(rest)
    bare = _in_prose(overwritten(rest, [entry.span for entry in entries], "\n"), entries)
    return tuple(sorted([*entries, *bare], key=lambda entry: entry.span))


def _written_out(text: str) -> Iterator[Entry]:
    """The entries of bibliographies and footnotes. A dash in place of the authors gets those of the entry above."""
    authors = ""
    for entry in filter(None, (_entry_in(text, item) for item in items_in(text))):
        if dash := re.match(SAME_AUTHORS, entry.words):
            entry.words = authors + entry.words[dash.end() :]
        elif opening := OPENING.match(entry.words):
            authors = opening["authors"].rstrip(".")
        yield entry


def _in_prose(text: str, entries: list[Entry]) -> Iterator[Entry]:
    known = {ask for entry in entries for ask in entry.identifiers}
    for span, ask in identifiers_in(text):
        if ask not in known:
            known.add(ask)
            yield Entry(span=span, identifiers=[ask], in_prose=True)


def _entry_in(text: str, item: Item) -> Entry | None:
    raw = text[item.start : item.end]
    if len(raw) > LONGEST or not (item.listed or re.search(rf"{YEAR}|\d{{4}}[./]|PMID|pubmed", raw)):
        return None
    raw = _before_its_comment(raw)
    identifiers = list(dict.fromkeys(ask for _, ask in identifiers_in(raw)))
    entry = Entry(span=(item.start, item.start + len(raw)), identifiers=identifiers, label=item.label)
    if not re.search(r"\w", words := plain_reference(raw)):
        return entry if identifiers else None
    entry.words = words
    return _with_title(entry, item)


def _before_its_comment(raw: str) -> str:
    """`raw` without the sentences that follow the reference in an annotated list. They are claims."""
    year = re.search(YEAR, raw)
    stop = year and _BEFORE_COMMENT.search(raw, year.start())
    return raw[: stop.end()] if stop else raw


def _with_title(entry: Entry, item: Item) -> Entry | None:
    """The entry with a guess at its title; None if its words are no reference."""
    opening = OPENING.match(entry.words)
    title = TITLE.match(entry.words, opening.end() if opening else 0)
    if not title or len(entry.words) - title.start() > _LONGEST_AFTER_AUTHORS:
        return None
    entry.title = title["quoted"] or title["plain"]
    anywhere = opening and _is_reference(opening, title, bool(entry.identifiers))
    return entry if anywhere or (item.listed and _is_listed(item, entry)) else None


def _is_reference(opening: re.Match[str], title: re.Match[str], identified: bool) -> bool:
    """Whether what opens with names is a reference, wherever it stands, and no sentence about those people."""
    words = opening.string
    if " " not in words[opening.end() :] or " " not in opening["authors"] or _goes_on_as_a_sentence(opening, title):
        return False
    if not identified and (not DATE.search(words) or _lacks_a_venue(opening, title)):
        return False
    return _opens_like_a_reference(opening, title) or _ends_like_a_reference(opening, identified)


def _opens_like_a_reference(opening: re.Match[str], title: re.Match[str]) -> bool:
    """Whether it has initials, a title in quotation marks, or a year just after a list of names."""
    is_dated_list = opening["year"] and re.search(rf"[,&]| {AND} |{CAPITAL}$", opening["authors"])
    return bool(has_initials(opening["authors"]) or title["quoted"] or is_dated_list)


def _ends_like_a_reference(opening: re.Match[str], identified: bool) -> bool:
    if _has_only_commas(opening):
        return bool(_IMPRINT.search(opening.string))
    return bool(identified or _YEAR_AS_A_FIELD.search(opening.string))


def _has_only_commas(opening: re.Match[str]) -> bool:
    """Whether a comma follows the names, as in a footnote. Commas do not show where the title ends."""
    return opening["gap"] == ", " and not opening["year"]


def _goes_on_as_a_sentence(opening: re.Match[str], title: re.Match[str]) -> bool:
    """Whether plain words stand where the venue should, as in: Lind et al. (2021), "Hedges", found that..."""
    if not (title["quoted"] or opening["gap"] == ", "):
        return False
    rest = opening.string[title.end() if title["quoted"] else title.start() :].lstrip()
    return any(map(_is_no_filler, re.findall(r"(?:^|, )([a-z]+) [a-z]+ (?![^,]*, [A-Z][\w. ]+ \d)", rest)))


def _lacks_a_venue(opening: re.Match[str], title: re.Match[str]) -> bool:
    """Whether the words after the names are statements, with no venue. Names with initials need none."""
    authors, rest = opening["authors"], opening.string[title.end() :]
    if title["quoted"]:
        return " " not in title["quoted"] and not re.search(CAPITAL, rest)
    if _has_only_commas(opening):
        return False
    if has_initials(authors):
        return not rest and bool(opening["year"]) and not re.search(rf"\b{CAPITAL}\b", authors)
    return not rest or _has_a_verb(rest) or bool(_FIGURE.search(title["plain"]))


def _is_no_filler(word: str) -> bool:
    return not cue("not_a_venue", None).fullmatch(word)


def _has_a_verb(words: str) -> bool:
    lower_case = filter(_is_no_filler, re.findall(r"(?<!\S)[a-z]+\b", words))
    return any(map(cue("common_verb", None).fullmatch, lower_case))


def _is_listed(item: Item, entry: Entry) -> bool:
    """Under a bibliography's heading a year will do, but not in a sentence, nor in a closing remark's citation."""
    if item.marked and (entry.identifiers or re.search(rf"\({CAPITAL}[^()]*{YEAR}\)\.?$", entry.words)):
        return True
    is_sentence = entry.title == entry.words.rstrip(".") and _has_a_verb(entry.words)
    return not is_sentence and bool(DATE.search(re.sub(rf"\({CAPITAL}[^():]*{YEAR}\)", "", entry.words)))
