"""Choose what a reasoner is shown for a task."""

from collections.abc import Sequence

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.matching import about_another_subject
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.selection import select
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task, key_of
from critic_mcp.languages.words import coverage, terms
from critic_mcp.ports import Case

_MOST_UNREAD = 4
_PROMISING = 0.6


def case_for(run: Run, task: Task, pages: Sequence[int] = ()) -> Case:
    """The pool's best passages for the task, or the best of some `pages`."""

    def allowed(source: Source) -> bool:
        return source.id in task.progress.hits if source.kind == "calculation" else not pages or source.id in pages

    hits = [*pages, *(hit for hit in task.progress.hits if not pages or run.state.sources[hit].kind == "calculation")]
    selection = select(run.pool, task.text, task.subject, run.reasoner.appetite, allowed, hits)
    passages, best = selection.passages, selection.best
    if isinstance(task, QuestionTask) and not run.writer:
        passages = best = list(dict.fromkeys(best + _leads(run, task)))
    tried = [key.partition(" ")[2] for key in task.progress.tried if key.startswith("search" if run.web else "lookup")]
    unread = unread_hits(run, [passage.source.id for passage in best + passages] + hits)
    unread = unread[: _MOST_UNREAD if run.writer else None]
    return Case(
        task.text,
        task.language,
        passages,
        run.pool.rarity,
        unread,
        tried,
        task.subject,
        best,
        lambda source: run.pool.passages_of(source.id),
        note=task.judging.note,
        item=task.judging.item,
    )


def has_news_for(run: Run, task: Task) -> bool:
    """Whether the pool has gained a passage that may well settle the task."""
    if task.progress.looked == len(run.state.fetched):
        return False
    text, language = task.full_text, task.language
    for passage in run.pool.find(text, 2, lambda source: source.kind != "calculation"):
        new = (passage.source.id, passage.start) not in task.progress.seen
        promising = new and coverage(text, passage.surroundings, language) >= _PROMISING
        if promising and not about_another_subject(text, language, passage):
            return True
    task.progress.looked = len(run.state.fetched)
    return False


def pages_cited(run: Run, task: Task) -> dict[str, int]:
    """The source behind each of the task's links that has been read and not yet judged."""
    read = {url: run.state.fetched.get(key_of(Move(action="read", input=url))) for url in task.unread_links}
    return {url: sources[0] for url, sources in read.items() if sources}


def unread_hits(run: Run, source_ids: Sequence[int]) -> list[Source]:
    """One source for each of these search hits whose page could still be read."""
    hits: dict[str, Source] = {}
    for source in (run.state.sources[number] for number in source_ids if run.web and run.web.can_read):
        unread = source.kind == "snippet" and f"read {source.place}" not in run.state.fetched
        if unread and not run.pool.is_copy(source):
            hits.setdefault(source.place, source)
    return list(hits.values())


def shown(case: Case, judgement: Judgement) -> list[Passage]:
    """The case's passages and their neighbours, and those that the judgement cites from the rest of its request."""
    cited = judgement.supports + judgement.refutes + judgement.related
    return list(dict.fromkeys([*(near for p in case.passages for near in (p, p.before, p.after) if near), *cited]))


def _leads(run: Run, question: QuestionTask) -> list[Passage]:
    """The opening and the best passages of every hit, since the next hop may be named in any of them."""
    wanted = set(terms(question.text, question.language))
    leads = run.pool.find(question.text, 3 * run.reasoner.appetite)
    for hit in question.progress.hits:
        passages = run.pool.passages_of(hit)
        leads += passages[:3] + sorted(passages[3:2000], key=lambda passage: -len(wanted & passage.terms))[:3]
    return [passage for passage in leads if not run.pool.is_copy(passage.source)]
