"""Compare a reference with a catalogue's record, by looking for the record's fields in the reference's words."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import filterfalse, pairwise

from critic_mcp.languages.cues import cue
from critic_mcp.references.model import Entry, Work
from critic_mcp.references.outline import DATE, ET_AL, OPENING, YEAR, has_initials
from critic_mcp.references.spelling import abbreviates, folded, is_named, plain_words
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
    def agrees(self) -> bool:
        return not (self.wrong or self.unconfirmed)

    @property
    def doubt(self) -> tuple[bool, bool, int]:
        """Sorts the record that best accounts for the reference first."""
        return not self.same, self.unconfirmed, len(self.wrong)

    @property
    def gravity(self) -> tuple[bool, bool, int, bool]:
        """Sorts last the record that shows the worst fault."""
        return not self.same, bool(self.work.notice), len(self.wrong), self.work.concern


def compare_with_record(entry: Entry, work: Work, identified: bool) -> Comparison:
    """`identified` is true if the reference's own identifier led to the record."""
    exact = _title_in(entry.words, work.title)
    is_untitled = not exact and (_gives_no_title(entry.words, work) or (identified and _is_a_label(entry.words)))
    return _without_title(entry.words, work, identified) if is_untitled else _by_fields(entry, work, exact, identified)


def _by_fields(entry: Entry, work: Work, exact: Span | None, identified: bool) -> Comparison:
    """`exact` is where the entry has the record's title. The authors stand before the title, and the venue after it."""
    guessed = entry.words.find(entry.title)
    start, end = exact or (guessed, guessed + len(entry.title))
    before, after = entry.words[:start], entry.words[end:]
    venue = not plain_words(before) or names_venue(after, work.venues) is not False
    other_form = not venue and _may_be_other_form(after, work, identified)
    agrees = {
        "title": bool(exact),
        "authors": _authors_agree(_names_given(before, after), work),
        "year": _year_agrees(f"{before} {after}", work, _YEARS_TO_PRINT * other_form),
        "venue": venue or other_form,
    }
    same = _is_same_work(entry, work, agrees, identified)
    return Comparison(work, same, _differing(agrees), other_form and work.preprint)


def _differing(agrees: dict[str, bool]) -> list[str]:
    return list(filterfalse(agrees.get, agrees))


def _may_be_other_form(venue: str, work: Work, identified: bool) -> bool:
    """Whether one is a preprint and the other its published form, which has another venue and often another year.

    Only arXiv's ids are commonly given beside the published form. Any other identifier says which form is meant.
    """
    return work.preprint != bool(_PREPRINT.search(venue)) and (not identified or "arxiv" in folded(work.venue or ""))


def _is_same_work(entry: Entry, work: Work, agrees: dict[str, bool], identified: bool) -> bool:
    if identified or agrees["authors"]:
        likeness = SequenceMatcher(None, folded(entry.title), folded(work.title), autojunk=False)
        # Authors come back to a subject, in another year and venue.
        may_be_miswritten = identified or agrees["year"] or agrees["venue"]
        return agrees["title"] or (may_be_miswritten and likeness.ratio() >= _LIKE_TITLE)
    return agrees["title"] and _has_wrong_authors(entry, work, agrees)


def _has_wrong_authors(entry: Entry, work: Work, agrees: dict[str, bool]) -> bool:
    """Whether an entry with the work's title only gets its authors wrong. A review of a book has its title too."""
    shared = any(is_named(surname, plain_words(entry.words)) for surname in work.surnames)
    return shared + (len(plain_words(work.title)) >= _TELLING_TITLE) + (agrees["venue"] and agrees["year"]) >= 2


def _title_in(words: str, title: str) -> Span | None:
    """Where `words` have the title. The subtitle may be left off, but no other may stand in its place."""
    main = re.split(r"[:?.] | [–—-] | \[", title)[0]
    return _field_in(words, title, r"[^\w\s-]|- ") or _field_in(words, main, r"[.,?”\"’'»(]")


def _field_in(words: str, field: str, ending: str) -> Span | None:
    """Where `words` have the field, whatever its spacing, after a punctuation mark and before `ending`."""
    places = [place for place, char in enumerate(words) for _ in folded(char)]
    for found in re.finditer(re.escape(folded(field)) or "(?!)", folded(words)):
        start, end = places[found.start()], places[found.end() - 1] + 1
        if not re.search(r"[^\W\d][\s-]?$", words[:start]) and re.match(rf"\s*(?:{ending}|$)", words[end:]):
            return start, end
    return None


def _gives_no_title(words: str, work: Work) -> bool:
    """True of a bare identifier, and of the styles of physics and chemistry."""
    names, venues = plain_words(" ".join(work.authors)), plain_words(" ".join(work.venues))
    rest = [word for word in venue_words(re.sub(ET_AL, "", words)) if len(word) > 2 and word not in names]
    return sum(not any(abbreviates(word, whole) for whole in venues) for word in rest) < 2


def _is_a_label(words: str) -> bool:
    """Whether the words only describe the work, as in "The first review of hedges: doi:...", and cite no title."""
    opening = OPENING.match(words)
    return not (re.search(r"[“\"]", words) or (opening and (DATE.search(words) or has_initials(opening["authors"]))))


def _without_title(words: str, work: Work, identified: bool) -> Comparison:
    dated = bool(DATE.search(words) or re.search(ET_AL, words))
    named = not (dated and work.surnames and venue_words(words)) or is_named(work.surnames[0], plain_words(words))
    wrong = _differing({"authors": named, "year": _year_agrees(words, work, _YEARS_TO_PRINT * work.preprint)})
    same = named if identified else bool(dated and not wrong and names_venue(words, work.venues))
    return Comparison(work, same, wrong)


def _year_agrees(words: str, work: Work, slack: int) -> bool:
    cited = [int(year) for year in re.findall(rf"(?<![\d–-]){YEAR}(?![\d–])", words)]
    return not (cited and work.years) or any(abs(year - own) <= slack for year in cited for own in work.years)


def _names_given(before: str, after: str) -> str:
    """The names before the title. Where the title comes first, only a name that is plainly an author's."""
    listed = re.split(rf"\(|{YEAR}", before)[0]
    if plain_words(listed):
        return listed
    credit = re.search(rf"\bby ((?:[A-Z][\w.'’-]* ?)+)|(\w+) {ET_AL}", after)
    return f"{credit[1] or credit[2]} et al." if credit else ""


def _authors_agree(listed: str, work: Work) -> bool:
    """Whether the names are the work's: all of them, or the first few and "et al."."""
    names = re.split(r"[,;&]| and ", _MORE_AUTHORS.sub(",", listed))
    # Catalogues often leave out a group that is an author, or list its members in its place.
    people = [plain_words(name) for name in names if not cue("not_a_person", None).search(name)]
    if not (any(people) and work.surnames):
        return True
    needed, words = work.surnames[:1] if _MORE_AUTHORS.search(listed) else work.surnames, plain_words(listed)
    strangers = (_is_stranger(name, previous, work) for previous, name in pairwise([[], *people]))
    return all(is_named(surname, words) for surname in needed) and not any(strangers)


def _is_stranger(name: list[str], previous: list[str], work: Work) -> bool:
    """Whether a name is no author's. One that follows a lone surname is a given name, which may be a nickname."""
    spelt_out = {word for word in name if len(word) > 1}
    if not spelt_out or not spelt_out.isdisjoint(plain_words(" ".join(work.authors))):
        return False
    after_surname = "".join(previous) or "?"
    return not any(is_named(surname, name) or folded(surname).endswith(after_surname) for surname in work.surnames)
