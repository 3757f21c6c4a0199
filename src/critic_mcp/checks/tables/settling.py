"""Try a claim against every table, clause by clause, and speak only if all the evidence points one way."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

from critic_mcp.checks.amounts import amounts_in
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome
from critic_mcp.checks.tables import aggregate, cell, copied
from critic_mcp.checks.tables.disagreement import prose_disagrees
from critic_mcp.checks.tables.grid import Grid
from critic_mcp.checks.tables.reading import Reading, read
from critic_mcp.checks.wording import Wording, said, senses, words_of
from critic_mcp.quantities.figures import figures

TableCheck = Callable[[Reading], Outcome | None]
LONGEST = 400
_LONG = 200
_COMPARES = ("most", "least", "most_2", "most_3", "rank", "more", "less", "rise", "fall", "double", "triple", "halve")


def settle(claim: Claim, material: Material, checks: Sequence[TableCheck]) -> Outcome | None:
    if not material.grids or len(claim.text) > LONGEST:
        return None
    if claim.block and claim.block.cell:
        restated = copied.restate(claim, material.draft)
        # A share or a rank reads every row, which is too much to do for each cell of a long table.
        checks = checks if len(claim.block.cell.table.rows) <= _LONG else [_of_named_rows]
        outcome = restated and _agreed(restated.claim, material.grids, checks, restated.adjust)
        return restated.back(outcome) if restated and outcome else None
    if not could_be_settled(claim.text, claim.language):
        return None
    outcome = _agreed(claim, material.grids, checks) or _by_clauses(claim, material.grids, checks)
    return None if outcome is None or prose_disagrees(claim, outcome, material) else outcome


def _of_named_rows(reading: Reading) -> Outcome | None:
    named = reading.labels or any(dated.period.month for dated in reading.periods)
    if not named or any(not word.text.islower() for word in reading.wording.left()):
        return None
    return cell.check(reading) or aggregate.check(reading)


def could_be_settled(text: str, language: str) -> bool:
    stated = any(figure.kind != "identifier" for figure in figures(text, language))
    return stated or any(said(name, language).search(text) for name in _COMPARES)


def _agreed(
    claim: Claim,
    grids: Sequence[Grid],
    checks: Sequence[TableCheck],
    adjust: Callable[[Reading], Reading | None] = lambda r: r,
) -> Outcome | None:
    readings = (read(claim, grid) for grid in grids if _shares_words(claim, grid))
    adjusted = (adjust(reading) for reading in readings if reading)
    outcomes = [outcome for reading in adjusted if reading and (outcome := _in_setting(reading, checks))]
    return outcomes[0] if len({(outcome.verdict, outcome.correction) for outcome in outcomes}) == 1 else None


def _shares_words(claim: Claim, grid: Grid) -> bool:
    """A quick test, which spares most tables a full reading."""
    return not grid.vocabulary.isdisjoint(_content(f"{claim.text} {claim.subject}", claim.language))


@lru_cache(maxsize=256)
def _content(text: str, language: str) -> frozenset[str]:
    words = [word for word in words_of(text) if not said("filler", language).fullmatch(word.text)]
    return frozenset(sense for word in words for sense in (word.key, *senses(word.key, language)))


def _first(reading: Reading, checks: Sequence[TableCheck]) -> Outcome | None:
    return next(filter(None, (check(reading) for check in checks)), None)


def _in_setting(reading: Reading, checks: Sequence[TableCheck]) -> Outcome | None:
    """The claim as it stands, and with the row or the period that its heading or the sentence before it names."""
    claim, grid = reading.claim, reading.grid
    above = _context(claim.setting, claim.language, grid)
    if _is_about_something_else(reading):
        return None
    placed = reading.inheriting(above) if above else reading
    if _leans_on_a_pronoun(reading):
        subject = _context(claim.subject, claim.language, grid)
        return _first(placed, checks) if subject and not subject.wording.left() else None
    plain = _first(reading, checks)
    if plain and plain.verdict == "verified":
        return plain
    outcome = _first(placed, checks) if placed != reading else plain
    if outcome and outcome.verdict == "verified":
        return outcome
    earlier = _context(claim.before, claim.language, grid)
    following = placed.inheriting(replace(earlier, measures=[])) if earlier else placed
    if following != placed:
        continued = _first(following, checks)
        if continued and continued.verdict == "verified":
            return None if outcome else continued
        if not continued and following.periods != placed.periods:
            return None
    guessed = placed.measures != reading.measures or (placed.labels != reading.labels and not plain)
    return None if guessed else outcome if placed.labels == reading.labels else plain if outcome else None


@lru_cache(maxsize=64)
def _context(text: str, language: str, grid: Grid) -> Reading | None:
    return read(Claim(text[:LONGEST], language), grid) if text else None


def _leans_on_a_pronoun(reading: Reading) -> bool:
    pronoun = said("pronoun", reading.claim.language).search(reading.wording.rest)
    if not pronoun:
        return False
    named = [label.start for label in reading.labels] + [
        word.start for word in words_of(reading.claim.text) if word.start in reading.wording.known
    ]
    return not any(start < pronoun.start() for start in named)


def _is_about_something_else(reading: Reading) -> bool:
    """A table of forecasts, or one whose title names another firm than the claim's heading does."""
    claim, grid = reading.claim, reading.grid
    own = f"{claim.setting} {claim.text}"
    unreal = said("hypothetical", claim.language)
    is_column = any(unreal.search(found.text) for found in reading.labels + reading.measures)
    if bool(unreal.search(own)) != bool(unreal.search(grid.setting)) and not is_column:
        return True
    theirs = _names(claim.subject, claim.language, grid.vocabulary)
    titles = grid.setting.split(". ")[bool(grid.source.file) + bool(grid.source.sheet) :]
    if not theirs or theirs & _content(claim.text, claim.language):
        return False
    columns = frozenset(s for label in grid.header for key in label.name for s in senses(key, claim.language))
    return any(_names(title, claim.language, _content(own, claim.language) | columns) for title in titles)


@lru_cache(maxsize=256)
def _names(text: str, language: str, known: frozenset[str]) -> frozenset[str]:
    wording = Wording(text, language)
    for name in ("section", "line_item", "flow", "stock", "level", "time", "thousands", "millions", "billions"):
        wording.take(name)
    words = (word for word in wording.left() if word.text[0].isupper())
    return frozenset(word.key for word in words if known.isdisjoint({word.key, *senses(word.key, language)}))


def _by_clauses(claim: Claim, grids: Sequence[Grid], checks: Sequence[TableCheck]) -> Outcome | None:
    """Verified if every clause is. One wrong clause is enough to contradict, if the others cannot qualify it."""
    parts, whole = _clauses(claim.text, claim.language)
    if not parts or (whole and len(parts) == 1):
        return None
    outcomes: list[Outcome | None] = []
    for place, (start, end) in enumerate(parts):
        others = [claim.text[slice(*span)] for span in (*parts[:place][::-1], *parts[place + 1 :][-1:])]

        def adjust(reading: Reading, place: int = place, others: list[str] = others) -> Reading | None:
            for number, text in enumerate(others):
                other = read(replace(claim, text=text), reading.grid)
                if number < place and (not other or not outcomes[place - number - 1]):
                    return None
                if other and number >= place:  # "North sold 460 and South 300 in 2025."
                    other = replace(other, labels=[], measures=[], periods=other.periods[-1:])
                    reading = replace(reading, sure=reading.sure and bool(reading.periods or not other.periods))
                reading = reading.inheriting(other) if other else reading
            return reading

        clause = replace(claim, text=claim.text[start:end], before=claim.before if not place else "")
        # A clause that borrows its measure may borrow "average" too, so it is only looked up.
        bare = place and not any((found := read(clause, grid)) and found.measures for grid in grids)
        outcome = _agreed(clause, grids, [cell.check] if bare else checks, adjust)
        if outcome and outcome.mended:
            outcome = replace(outcome, mended=claim.text[:start] + outcome.mended + claim.text[end:])
        outcomes.append(outcome)
    return _joined(claim, parts, outcomes, whole)


def _joined(claim: Claim, parts: list[tuple[int, int]], outcomes: list[Outcome | None], whole: bool) -> Outcome | None:
    found = [outcome for outcome in outcomes if outcome]
    wrong = [outcome for outcome in found if outcome.verdict == "contradicted"]
    for place, outcome in enumerate(outcomes[1:], 1):
        link = claim.text[parts[place - 1][1] : parts[place][0]]
        if not outcome and link.strip() == ",":
            return None
    if not wrong and (len(found) < len(parts) or not whole):
        return None
    shown = wrong or found
    return replace(
        shown[0],
        working="; ".join(filter(None, (outcome.working for outcome in shown))),
        cited=tuple({(id(cited.source), cited.span): cited for outcome in shown for cited in outcome.cited}.values()),
        correction=" ".join(outcome.correction or "" for outcome in wrong) or None,
        disputed=tuple(words for outcome in wrong for words in outcome.disputed),
        mended=wrong[0].mended if len(wrong) == 1 else None,
    )


def _clauses(text: str, language: str) -> tuple[list[tuple[int, int]], bool]:
    """The clauses that each state something to check, and whether they are all of the claim."""
    aside = said("aside", language).search(text)
    end = (
        aside.start()
        if aside and _states(text[: aside.start()], language) and not _states(text[aside.end() :], language)
        else len(text)
    )
    end = len(text[:end].rstrip(", ")) if end < len(text) else end
    parts: list[tuple[int, int]] = []
    start = 0
    joiner = rf"(?:[;,]? {said('conjunction', language).pattern} |[;,] )"
    for link in re.compile(joiner, re.I).finditer(text, 0, end):
        rest = text[link.end() : end]
        continues = any(said(name, language).match(rest) for name in ("rise", "fall", "than", "from", "at"))
        if (
            _states(text[start : link.start()], language)
            and _states(rest, language)
            and not (continues and link[0] == ", ")
        ):
            parts.append((start, link.start()))
            start = link.end()
    return [*parts, (start, end)] if len(parts) < 6 else [], end == len(text)


def _states(text: str, language: str) -> bool:
    return bool(amounts_in(text, language)) or any(said(name, language).search(text) for name in ("most", "least"))
