"""What code can tell about a passage and a claim, whatever a model says."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from critic_mcp.documents.subjects import main_clause, noun_phrase, opening_pronoun, subject_of
from critic_mcp.evidence.derived import is_implied
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.detection import capitalises_nouns
from critic_mcp.languages.tokens import singular
from critic_mcp.languages.words import mentions, name_spans, names, proper_names, terms
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN, notation

_ALIKE = 0.3
_COUNTABLE = 12
_SENTENCES_BACK = 15
_QUOTED_QUESTION = re.compile(r"""(?<!\w)["“„«‘'][^"“”«»?]{1,300}\?\s?["“”»’']""")


@dataclass(frozen=True)
class Mismatch:
    """A figure of the claim, and the different one that a passage has in its place."""

    stated: Figure
    found: Figure
    same_thing: bool
    """Whether the words around the two show that they measure the same thing."""
    may_be_same_thing: bool = True
    """False when they plainly do not, as with members and integrations."""


def denies(text: str, language: str) -> bool:
    return bool(cue("negation", language).search(text))


def missing_figures(claim: str, language: str, passages: Sequence[Passage]) -> list[Figure]:
    """The claim's figures that the passages neither hold nor imply."""
    return [
        figure
        for figure in stated_figures(claim, language)
        if _is_absent(claim, language, figure, passages) or _belongs_elsewhere(claim, language, figure, passages)
    ]


def _is_absent(claim: str, language: str, figure: Figure, passages: Sequence[Passage]) -> bool:
    """A title or heading may supply a year, version or identifier, but not when the passage gives another."""
    texts = list(map(_usable_text, passages))
    if not missing([figure], texts):
        return False
    read = [passage for passage in passages if passage.source.proven is None]
    if any(is_implied(figure, claim, language, passage) for passage in read):
        return False
    settings = [(passage.setting, passage.language) for passage in read]
    return bool(missing([figure], settings)) or any(_rivals_in(*text, figure, claim, language) for text in texts)


def _usable_text(passage: Passage) -> tuple[str, str]:
    """The passage's words and language. A calculation's text also shows figures that its query only repeats."""
    return passage.text if passage.source.proven is None else passage.source.proven, passage.language


def _belongs_elsewhere(claim: str, language: str, figure: Figure, passages: Sequence[Passage]) -> bool:
    """Whether the figure is only in passages about something else, while one on its subject gives another."""
    if len(passages) < 2 or any(passage.source.proven is not None for passage in passages):
        return False
    holding = [p for p in passages if not missing([figure], [(p.text, p.language), (p.setting, p.language)])]
    on_subject = {passage for passage in passages if _neighbours(claim, figure).keys() & passage.terms}
    return bool(holding) and on_subject.isdisjoint(holding) and figure in _disputed(claim, language, on_subject)


def _disputed(claim: str, language: str, passages: Iterable[Passage]) -> Iterator[Figure]:
    """The claim's figures that some passage plainly has another in place of."""
    return (pair.stated for passage in passages for pair in mismatches(claim, language, passage) if pair.same_thing)


def unheld_figures(claim: str, language: str, passages: Sequence[Passage]) -> list[Figure]:
    """The missing figures that forbid `verified`. Three sorts are left to the judge, unless a passage gives another.

    They are a small number in words, which may come of counting; a figure in a question that the claim quotes; and one
    in the question that a passage answers.
    """
    asked = [(passage.question, passage.language) for passage in passages]

    def is_excused(figure: Figure) -> bool:
        quoted = any(found.start() < figure.start < found.end() for found in _QUOTED_QUESTION.finditer(claim))
        return quoted or (figure.spelled and figure.value <= _COUNTABLE) or not missing([figure], asked)

    absent = missing_figures(claim, language, passages)
    return [figure for figure in absent if not is_excused(figure) or figure in _disputed(claim, language, passages)]


def mismatches(claim: str, language: str, passage: Passage) -> Iterator[Mismatch]:
    for stated in missing_figures(claim, language, [passage]):
        found = _rivals_in(passage.text, passage.language, stated, claim, language)
        if nearest := _nearest_figure(claim, stated, passage.text, found):
            nearest = next((other for other in found if _is_conversion_for(stated, other, nearest)), nearest)
            possible = not _different_things(claim, stated, passage, nearest)
            yield Mismatch(stated, nearest, same_thing(claim, stated, passage, nearest, len(found) == 1), possible)
        elif stated.kind in ("version", "date", "year"):  # An entry takes these from its heading.
            above = _rivals_in(passage.heading, passage.language, stated, claim, language)
            yield from (Mismatch(stated, figure, stated.kind == "version") for figure in above[-1:])


def _is_conversion_for(stated: Figure, other: Figure, found: Figure) -> bool:
    """Whether `other` stands right beside `found`, as in "30 km (20 miles)", and alone has the claim's unit."""
    gap = min(abs(other.end - found.start), abs(found.end - other.start))
    return other.unit == stated.unit != found.unit and gap < 3


def mismatch(claim: str, language: str, passage: Passage) -> Mismatch | None:
    return max(mismatches(claim, language, passage), key=lambda found: found.same_thing, default=None)


def agreements(claim: str, language: str, passage: Passage) -> list[tuple[Figure, Figure]]:
    """The claim's figures that the passage bears out in another spelling, each with the passage's figure."""
    stated = {figure: figure.text for figure in stated_figures(claim, language) if figure.kind != "identifier"}
    pairs = {_respelling(claim, language, figure, passage, stated.values()): figure for figure in stated}
    return [(figure, found) for found, figure in pairs.items() if found]


def _respelling(claim: str, language: str, stated: Figure, passage: Passage, written: Collection[str]) -> Figure | None:
    """The passage's figure that says what `stated` says of the same thing, and is none of those `written` already."""
    given = [found for found in stated_figures(passage.text, passage.language) if found.text not in written]
    alike = _candidates(stated, given) if stated.text not in passage.text else []
    found = _nearest_figure(claim, stated, passage.text, alike)
    if not found or not holds(found, stated) or stated.unit == PLAIN != found.unit:
        return None
    return found if _says_the_same(claim, language, stated, passage, found, alone=len(alike) == 1) else None


def _candidates(stated: Figure, given: list[Figure]) -> list[Figure]:
    """The figures that bear out `stated`, then those that dispute it."""
    # A passage that gives a bound's own number is about that number, and is left for the judge to read.
    if stated.bound != "exact" and any(f.value == stated.value and not holds(f, stated) for f in given):
        return []
    alike = [f for f in given if f.kind == stated.kind and (holds(f, stated) or rivals(f, stated))]
    return sorted(alike, key=lambda found: not holds(found, stated))


def _says_the_same(claim: str, language: str, stated: Figure, passage: Passage, found: Figure, alone: bool) -> bool:
    equal = found.value == stated.value and (found.value > 99 or passage.language != language)
    nouns = _counted(claim, stated, language) | _counted(passage.text, found, passage.language)
    return equal or (len(nouns) < 2 and same_thing(claim, stated, passage, found, alone))


def _nearest_figure(claim: str, stated: Figure, text: str, found: Sequence[Figure]) -> Figure | None:
    """Of some figures of `text`, the one whose neighbouring words are most like those of the claim's figure."""
    return max(found, key=lambda figure: _likeness(claim, stated, text, figure), default=None)


def _rivals_in(text: str, own_language: str, stated: Figure, claim: str, language: str) -> list[Figure]:
    """The text's figures that could stand in the place of `stated`, leaving out those the claim has too."""
    others = [figure for figure in stated_figures(claim, language) if figure != stated]
    return [
        found
        for found in stated_figures(text, own_language)
        if rivals(found, stated) and missing(others, [(found.text, own_language)]) == others
        if _is_written_alike(claim, stated, text, found, own_language)
    ]


def _is_written_alike(claim: str, stated: Figure, text: str, found: Figure, language: str) -> bool:
    """False for the "thousands" of a header, the 264 of "H.264" beside a count, and a count beside a version."""
    if singular(found.text) in notation(language).scales or _is_glued(text, found) > _is_glued(claim, stated):
        return False
    return stated.kind != "version" or found.kind == "version" or "." in found.digits


def _is_glued(text: str, figure: Figure) -> bool:
    """True of the digits of "H.264" or "UTF-8"."""
    return bool(re.search(r"[A-Z][.-]$", text[: figure.start]))


def _likeness(claim: str, stated: Figure, text: str, found: Figure) -> float:
    """The words that both figures have around them, the nearest counting for most."""
    mine, theirs = _neighbours(claim, stated), _neighbours(text, found)
    return sum(weight * theirs.get(term, 0) for term, weight in mine.items())


def _neighbours(text: str, figure: Figure) -> dict[str, float]:
    before, after = re.split(r"[;.] ", text[: figure.start])[-1], re.split(r"[;.] ", text[figure.end :])[0]
    sides = terms(before[-80:])[::-1], terms(after[:80])
    return {term: 1 / (1 + far) for far in range(5, -1, -1) for side in sides for term in side[far : far + 1]}


def _counted(text: str, figure: Figure, language: str) -> set[str]:
    """The term for what a bare number counts, which is the word after it."""
    word = re.match(r"[ -]([^\W\d]+)", text[figure.end :])
    return set(terms(word[1], language)[:1]) if word and (figure.kind, figure.unit) == ("amount", PLAIN) else set()


def same_thing(claim: str, stated: Figure, passage: Passage, found: Figure, alone: bool) -> bool:
    """They count the same noun, or have like words around them, or `found` is `alone` of its sort in the passage."""
    if _different_things(claim, stated, passage, found):
        return False
    if _counted(claim, stated, passage.language) & _counted(passage.text, found, passage.language):
        return True
    tells_its_sort = stated.kind != "amount" or stated.unit != PLAIN
    return (alone and tells_its_sort) or _likeness(claim, stated, passage.text, found) >= _ALIKE


def _different_things(claim: str, stated: Figure, passage: Passage, found: Figure) -> bool:
    """Whether they belong to two things of one sort, or count two nouns that are no synonyms, as one text has both."""
    owner, other = (set(terms(name)) for name in owners(claim, "", stated, passage.text, found, passage.language))
    if len(owner) == len(other) == len(owner & other) + 1 > 1:
        return True
    mine, theirs = _counted(claim, stated, passage.language), _counted(passage.text, found, passage.language)
    return bool(mine and theirs and mine != theirs and (mine <= passage.terms or theirs <= set(terms(claim))))


def able_to_settle(claim: str, language: str, passages: Iterable[Passage]) -> Iterator[Passage]:
    """Without questions, and without the cells and pronouns that a model would take for the claim's subject."""
    wanted = set(terms(claim, language))
    for passage in passages:
        if passage.cell:  # Cells differ by one label, which models overlook.
            labels = set(terms(f"{passage.cell.attribute} {passage.cell.value}", passage.language))
            if wanted & (labels or wanted) and not about_another_subject(claim, language, passage):
                yield passage
        elif not passage.text.endswith("?") and not pronoun_for_another(claim, language, passage):
            yield passage


def pronoun_for_another(claim: str, language: str, passage: Passage) -> bool:
    """Whether the passage's "it" stands for something named in a paragraph that never names the claim's subject."""
    subject = subject_of(claim, language) if passage.antecedent and passage.language == language else ""
    earlier, named = passage.antecedent, False
    said = [passage.setting, passage.surroundings]
    while subject and earlier and len(said) < _SENTENCES_BACK:
        said.append(earlier.text)
        named = named or bool(subject_of(earlier.text, language))
        earlier = earlier.before
    return named and not mentions(". ".join(said), _name_of(subject))


def under_other_names(subject: str, passages: Sequence[Passage]) -> set[Passage]:
    """The passages whose title or heading names something else, when others stand under the subject's own name."""
    name = _name_of(subject) if proper_names(f"of {subject}") else ""
    own = {setting: mentions(setting, name) for setting in {passage.setting for passage in passages} if name}
    if not any(own.values()):
        return set()
    return {passage for passage in passages if not own[passage.setting] and not mentions(passage.surroundings, name)}


def _name_of(subject: str) -> str:
    return next(iter(proper_names(subject)), subject)


def about_another_subject(claim: str, language: str, passage: Passage) -> bool:
    """Whether the claim is about a name that the passage, with its title and lead-in, never mentions."""
    if not (name := _name_of(subject_of(claim, language))):
        return False
    if row := _own_row(passage):
        return not mentions(f"{row}. {passage.text} {passage.source.site or ''}", name)
    if passage.language != language and len(terms(name)) > 1:
        return False  # Names of several words are often translated.
    return about_a_sibling(claim, language, passage) or _never_mentions(name, claim, passage)


def _own_row(passage: Passage) -> str:
    """The start of a cell's row, if the row says what it is about and no title does."""
    cell = passage.cell
    return ". ".join(cell.table.rows[cell.row][:4]) if cell and cell.subject and not subject_of(passage.setting) else ""


def _never_mentions(name: str, claim: str, passage: Passage) -> bool:
    named = proper_names(claim) or subject_of(passage.text, passage.language) or proper_names(passage.surroundings)
    return bool(named) and not mentions(f"{passage.surroundings}. {passage.source.site or ''}", name)


def about_a_sibling(claim: str, language: str, passage: Passage) -> bool:
    """As "the Karsk footbridge" is to "the Velmora footbridge": the same last word, with another name before it."""
    subject = subject_of(claim, language)
    mine, theirs = terms(subject, language), terms(subject_of(passage.text, passage.language), passage.language)
    alike = len(mine) > 1 and len(theirs) > 1 and mine[-1] == theirs[-1] and not set(mine[:-1]) & set(theirs[:-1])
    return alike and not mentions(passage.text, _name_of(subject))


def is_part_of_a_name(text: str, figure: Figure, language: str) -> bool:
    """Whether the figure labels a thing and measures nothing, as in "H.264" and "a Boeing 747"."""
    if figure.kind != "amount" or figure.unit != PLAIN:
        return False
    spaced = any(start and end + 1 == figure.start for start, end in name_spans(text, language))
    return _is_glued(text, figure) or (spaced and not capitalises_nouns(language))


def owners(claim: str, subject: str, stated: Figure, text: str, found: Figure, language: str) -> tuple[str, str]:
    """What the claim gives its figure for, and what `text` gives its own for. Either is empty where it is not plain."""
    mine = _owner(claim, stated, language) or subject
    return mine, _owner(text, found, language, expected=mine)


def _owner(text: str, figure: Figure, language: str, expected: str = "") -> str:
    """The subject of the figure's clause. For a clause such as "which is 22 m deep", it is the name before it."""
    before = re.sub(r", [^,]*,|\([^()]*\)", "", text[main_clause(text, language) : figure.start])
    if relative := re.search(rf",? {wording('relative_word', language)} [^,;]*$", before):
        return next(reversed(names(before[: relative.start()], language)), "")
    for part in reversed(clauses(before, language)):
        opens_with = expected if part.lower().startswith(expected.lower()) else ""
        if owner := noun_phrase(part, language) or subject_of(part, language) or opens_with:
            return owner
    return ""


def clauses(text: str, language: str) -> list[str]:
    return [part.strip() for part in re.split(rf"[,;] |[()]|{cue('clause_break', language).pattern}", text)]


def only_repeats(claim: str, passage: Passage) -> bool:
    """Whether the passage only asks the claim, or sets it out as hearsay or a motion that its page then rejects."""
    if passage.text.rstrip("\"”'").endswith("?"):
        return not (_QUOTED_QUESTION.search(claim) or cue("asking", None).search(claim))
    if _was_voted_down(passage) and not cue("motion", None).search(claim):
        return True
    return not cue("hearsay|denial", passage.language).search(claim) and _is_then_denied(passage)


def _is_then_denied(passage: Passage) -> bool:
    denial = cue("denial", passage.language)
    if cue("hearsay", passage.language).search(passage.text):
        return bool(denial.search(f"{passage.setting} {passage.source.text[passage.start : passage.end + 600]}"))
    following = passage.after.text if passage.after else ""
    points_back = any(opening_pronoun(rest, passage.language) for rest in (following, following.partition(" ")[2]))
    return points_back and bool(denial.search(following[:50]))


def _was_voted_down(passage: Passage) -> bool:
    """Whether it is a motion whose next sentence is as terse as "Rejected.", which the models overlook."""
    is_motion = cue("motion", passage.language).search(f"{passage.heading} {passage.text}")
    following = re.split(r"[.\n]", passage.source.text[passage.end : passage.end + 80].strip())[0]
    return bool(is_motion and cue("voted_down", passage.language).search(" ".join(following.split()[:4])))


def is_release_of(claim: str, passage: Passage, version: Figure) -> bool:
    """Whether `version` belongs to the claim's product, and not to another that the passage names before it."""
    product = next(iter(names(claim)), "")
    owner = re.search(r"([A-Za-z][\w+#.-]*)`?(?:['’]s)?(?: version| >=?)? $", passage.text[: version.start])
    if owner and owner[1][0].isupper() and not cue("version_word", passage.language).fullmatch(owner[1]):
        return mentions(owner[1], product)
    return bool(product) and mentions(passage.surroundings, product)
