"""Choose what a reasoner is shown for a target."""

import heapq

from critic_mcp.evidence.findings import Judgement
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.selection import select
from critic_mcp.languages.words import terms
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import Case

_MOST_UNREAD = 4


def case_for(run: Run, target: Target, page: int | None = None) -> Case:
    """The pool's best passages for the target, or the best of one `page`."""

    def allowed(source: Source) -> bool:
        if page is not None:
            return source.id == page
        return source.kind != "calculation" or source.id in target.hits

    hits = target.hits if page is None else [page]
    selection = select(run.pool, target.text, target.about, run.reasoner.appetite, allowed, hits)
    passages, best = selection.passages, selection.best
    if target.is_part and not run.writer:
        passages = list(dict.fromkeys(best + _leads(run, target)))
    tried = [key.partition(" ")[2] for key in target.tried if key.startswith("search" if run.web else "lookup")]
    unread = unread_hits(run, [passage.source.id for passage in best + passages] + hits)
    unread = unread[: _MOST_UNREAD if run.writer else None]
    return Case(target.text, target.language, passages, run.pool.rarity, unread, tried, target.about, best)


def unread_hits(run: Run, source_ids: list[int]) -> list[Source]:
    """One source for each of these search hits whose page could still be read."""
    if not (run.web and run.web.can_read):
        return []
    hits: dict[str, Source] = {}
    for source in (run.state.sources[number] for number in source_ids):
        if (
            source.kind == "snippet"
            and f"read {source.place}" not in run.state.fetched
            and not run.pool.is_copy(source)
        ):
            hits.setdefault(source.place, source)
    return list(hits.values())


def _leads(run: Run, target: Target) -> list[Passage]:
    """The opening and the best passages of every hit, since the next hop may be named in any of them."""
    wanted = set(terms(target.text, target.language))
    leads = run.pool.find(target.text, 3 * run.reasoner.appetite)
    for hit in target.hits:
        passages = run.pool.passages_of(hit)
        leads += passages[:3] + heapq.nlargest(3, passages[3:2000], key=lambda passage: len(wanted & passage.terms))
    return [passage for passage in leads if not run.pool.is_copy(passage.source)]


def within_size(passages: list[Passage], limit: int) -> list[Passage]:
    kept: list[Passage] = []
    size = 0
    for passage in dict.fromkeys(passages):
        size += len(passage.text.encode())
        if kept and size > limit:
            break
        kept.append(passage)
    return kept


def shown(case: Case, judgement: Judgement | None = None) -> list[Passage]:
    """The case's passages and their neighbours; with a `judgement`, also those it cites from the rest of its batch."""
    cited = judgement.supports + judgement.refutes + judgement.related if judgement else []
    return list(dict.fromkeys([*(near for p in case.passages for near in (p, p.before, p.after) if near), *cited]))
