"""Compare a reference with a catalogue's record, by looking for the record's fields in the reference's words."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches

from critic_mcp.references.entries import ET_AL, YEAR
from critic_mcp.references.model import Entry, Work
from critic_mcp.references.spelling import abbreviates, folded, plain_words
from critic_mcp.references.venues import names_venue, venue_words
from critic_mcp.results import Span

_LIKE_TITLE = 0.8
_TELLING_TITLE = 4
"""Different works share shorter titles."""
_YEARS_TO_PRINT = 2
_PREPRINT = re.compile(r"rxiv|\bcorr\b|preprint|\bssrn\b", re.I)
_MORE_AUTHORS = re.compile(rf"{ET_AL}|…|\. ?\. ?\.|\bothers\b")


@dataclass(frozen=True)
class Comparison:
    work: Work
    same: bool
    """Whether the reference means this work, however wrongly it describes it."""
    wrong: list[str]
    """The fields that differ: title, authors, year or venue."""
    unconfirmed: bool = False
    """The reference names a venue, and the record is only that of a preprint."""

    @property
    def doubt(self) -> tuple[bool, bool, int]:
        """Sorts the record that best accounts for the reference first."""
        return not self.same, self.unconfirmed, len(self.wrong)


def compare(entry: Entry, work: Work, identified: bool) -> Comparison:
    """`identified` is true if the reference's own identifier led to the record."""
    exact = _title_in(entry.words, work.title)
    if not exact and _gives_no_title(entry.words, work):
        return _without_title(entry.words, work, identified)
    guessed = entry.words.find(entry.title)
    start, end = exact or (guessed, guessed + len(entry.title))
    before, after = entry.words[:start], entry.words[end:]
    authors = _authors_agree(before, after, work)
    venue = names_venue(after, work.venues) if plain_words(before) else None
    # A preprint and its published form are one work, with two venues and often two years.
    other_form = venue is False and work.preprint != bool(_PREPRINT.search(after))
    other_form = other_form and not (identified and "arxiv" not in folded(work.venue or ""))
    year = _year_agrees(f"{before} {after}", work, _YEARS_TO_PRINT * other_form)
    agrees = {"title": bool(exact), "authors": authors, "year": year, "venue": venue is not False or other_form}
    same = _is_same_work(entry, work, agrees, identified)
    return Comparison(work, same, [field for field in agrees if not agrees[field]], other_form and work.preprint)


def _is_same_work(entry: Entry, work: Work, agrees: dict[str, bool], identified: bool) -> bool:
    if not agrees["title"]:
        likeness = SequenceMatcher(None, folded(entry.title), folded(work.title), autojunk=False).ratio()
        return likeness >= _LIKE_TITLE and (identified or agrees["authors"])
    if identified or agrees["authors"]:
        return True
    # A review has its book's title, but none of its authors and another venue.
    shared = any(_is_named(surname, plain_words(entry.words)) for surname in work.surnames)
    telling = len(plain_words(work.title)) >= _TELLING_TITLE
    return (shared and (telling or agrees["venue"])) or (telling and agrees["venue"] and agrees["year"])


def _title_in(words: str, title: str) -> Span | None:
    """Where `words` have the title between punctuation marks, whatever its spacing. The subtitle may be left off."""
    letters = [(letter, place) for place, char in enumerate(words) for letter in folded(char)]
    written = "".join(letter for letter, _ in letters)
    main = re.split(r"[:?.] | [–—-] | \[", title)[0]
    for wanted, ending in ((folded(title), r"\s*(?:[^\w\s-]|- |$)"), (folded(main), r"\s*(?:[.,?”\"’'»(]|$)")):
        for found in re.finditer(re.escape(wanted), written) if wanted else ():
            start, end = letters[found.start()][1], letters[found.end() - 1][1] + 1
            if not re.search(r"[^\W\d][\s-]?$", words[:start]) and re.match(ending, words[end:]):
                return start, end
    return None


def _gives_no_title(words: str, work: Work) -> bool:
    """True of a bare identifier, and of the styles of physics and chemistry."""
    names, venues = plain_words(" ".join(work.authors)), plain_words(" ".join(work.venues))
    rest = [word for word in venue_words(re.sub(ET_AL, "", words)) if len(word) > 2 and word not in names]
    return sum(not any(abbreviates(word, whole) for whole in venues) for word in rest) < 2


def _without_title(words: str, work: Work, identified: bool) -> Comparison:
    dated = bool(re.search(YEAR, words))
    named = not (dated and work.surnames and venue_words(words)) or _is_named(work.surnames[0], plain_words(words))
    agrees = {"authors": named, "year": _year_agrees(words, work, _YEARS_TO_PRINT * work.preprint)}
    wrong = [field for field in agrees if not agrees[field]]
    return Comparison(
        work, named if identified else bool(dated and not wrong and names_venue(words, work.venues)), wrong
    )


def _year_agrees(words: str, work: Work, slack: int) -> bool:
    cited = [int(year) for year in re.findall(rf"(?<![\d–-]){YEAR}(?![\d–])", words)]
    return not (cited and work.years) or any(abs(year - own) <= slack for year in cited for own in work.years)


def _authors_agree(before: str, after: str, work: Work) -> bool:
    """Whether the names before the title are the work's: all of them, or the first few and "et al."."""
    listed = re.split(rf"\(|{YEAR}", before)[0]
    if not plain_words(listed):  # The title comes first, so only a name that is plainly an author's is tested.
        credit = re.search(rf"(?:\bby ((?:[A-Z][\w.'’-]* ?)+)|(\w+) {ET_AL})", after)
        listed = f"{credit[1] or credit[2]} et al." if credit else ""
    if not (listed and work.surnames):
        return True
    shortened = _MORE_AUTHORS.search(listed)
    people = [plain_words(name) for name in re.split(r"[,;&]| and ", _MORE_AUTHORS.sub(",", listed))]
    needed = work.surnames[:1] if shortened else work.surnames
    return all(_is_named(surname, plain_words(listed)) for surname in needed) and not _has_stranger(people, work)


def _is_named(surname: str, words: list[str]) -> bool:
    """Any long part of a surname will do, and so will another spelling of it, as Mueller is of Müller."""
    parts = [part for part in plain_words(surname) if len(part) > 3] or plain_words(surname)[-1:]
    return folded(surname) in words or any(get_close_matches(part, words, 1, 0.85) for part in parts)


def _has_stranger(people: list[list[str]], work: Work) -> bool:
    """Whether a name is no author's. One that follows a lone surname is a given name, which may be a nickname."""
    known = {word for word in plain_words(" ".join(work.authors)) if len(word) > 1}
    return any(
        any(len(word) > 1 for word in name)
        and known.isdisjoint(name)
        and not any(_is_named(surname, name) for surname in work.surnames)
        and not (previous and any(folded(surname).endswith("".join(previous)) for surname in work.surnames))
        for previous, name in zip([[], *people], people, strict=False)
    )
