"""Choose what a judge reads for a claim: whole sources where they fit, and otherwise unbroken stretches of them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.pool import Pool
from critic_mcp.languages import cues
from critic_mcp.languages.words import terms

ROOM = 14_000
"""The most bytes of evidence for one claim."""
_REACH = 2
"""A stretch runs this many passages either side of one that bears on the claim."""
_BEARING = 1 / 3


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]
    """In reading order."""
    best: list[Passage]
    """Those that bear most on the claim, the best first."""


def select(
    pool: Pool, claim: str, subject: str, count: int, allowed: Callable[[Source], bool], hits: Sequence[int]
) -> Selection:
    """The best `count` passages and a few that complete them, each amid the text around it.

    `hits` are the sources that were fetched for this claim.
    """
    query = f"{subject} {claim}"
    found = pool.find(query, count, allowed, hits)
    sums = [p for hit in reversed(hits) for p in pool.passages_of(hit)[:1] if p.source.kind == "calculation"]
    best = sums + found[:2] + _from_newest_sources(pool, claim, query, allowed, hits) + found
    best = list(dict.fromkeys(best + pool.completing(claim, best, allowed)))
    chosen = _as_many_as_fit(_worth_reading(pool, best, allowed))
    return Selection(in_reading_order(chosen), [passage for passage in best if passage in chosen])


def _worth_reading(pool: Pool, best: list[Passage], allowed: Callable[[Source], bool]) -> Iterator[list[Passage]]:
    """What is worth reading, the most needed first: the best passages, their whole sources, their surroundings."""
    yield from ([passage] for passage in best)
    sources = [passage.source for passage in best] + pool.few_documents(ROOM)
    for source in {source.id: source for source in sources}.values():
        # A page that has only a minor match is not worth the tokens of reading it whole.
        if len(source.text) <= ROOM and allowed(source) and (not source.from_web or source in sources[:3]):
            yield pool.passages_of(source.id)
    for passage in best:
        yield pool.passages_of(passage.source.id)[max(0, passage.place - _REACH) : passage.place + _REACH + 1]


def _as_many_as_fit(stretches: Iterable[list[Passage]]) -> dict[Passage, None]:
    chosen, room = dict[Passage, None](), ROOM
    for stretch in stretches:
        new = [passage for passage in stretch if passage not in chosen]
        if (size := evidence_bytes(new)) <= room or not chosen:
            chosen.update(dict.fromkeys(new))
            room -= size
    return chosen


def in_reading_order(passages: Iterable[Passage]) -> list[Passage]:
    """Source by source. The pieces of one file follow its own order, whichever was found first."""
    passages = sorted(passages, key=lambda passage: passage.source.id)
    first = {passage.source.place: passage.source.id for passage in reversed(passages)}

    def order(passage: Passage) -> tuple[int, ...]:
        source = passage.source
        within_file = source.page or source.slide or 0, source.lines[-1] if source.lines else 0
        return first[source.place], *within_file, source.id, passage.place

    return sorted(passages, key=order)


def evidence_bytes(passages: Iterable[Passage]) -> int:
    return sum(len(passage.text.encode()) + 20 for passage in passages)


def bearing_on(claim: str, language: str, best: Collection[Passage]) -> list[Passage]:
    """The passages that could change a verdict. A claim is judged again only when one of them is new."""
    wanted = set(terms(claim, language))
    return [
        passage
        for passage in best
        if passage.language != language
        or passage.source.kind == "calculation"
        or len(wanted & {*terms(passage.surroundings, language)}) >= _BEARING * len(wanted)
    ]


def _from_newest_sources(
    pool: Pool, claim: str, query: str, allowed: Callable[[Source], bool], hits: Sequence[int]
) -> list[Passage]:
    """The two best passages from the newest sources, so that older pages cannot crowd them out."""
    dates = [pool.sources[hit].published for hit in hits]
    newest = max(filter(None, dates), default=None)
    if not newest or (len(set(dates)) < 2 and not cues.changes_with_time(claim)):
        return []
    return pool.find(query, 2, lambda source: source.published == newest and allowed(source), hits)
