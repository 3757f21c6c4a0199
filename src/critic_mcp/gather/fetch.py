"""Fetch: search, read a page, calculate or consult the user's files, and pool what comes back."""

from dataclasses import dataclass, field

from critic_mcp.documents import urls
from critic_mcp.errors import CriticError, UnreadableError, unexpected
from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.passages import Source
from critic_mcp.gather import privacy
from critic_mcp.gather.cases import case_for
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import QuestionTask, Task, key_of
from critic_mcp.languages.cues import changes_with_time
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Query

_MOST_FOREIGN = 10


@dataclass
class Request:
    """Some moves, made on behalf of `first`, and the tasks that wait for them."""

    moves: tuple[Move, ...]
    first: Task
    tasks: list[Task] = field(default_factory=list)
    errors: dict[Move, CriticError] = field(default_factory=dict)


def start_fetching(run: Run, requests: list[Request]) -> None:
    for request in requests:
        run.start("fetch", _make_all(run, request, share=max(1, run.budget.searches_left() // len(requests))))


async def _make_all(run: Run, request: Request, share: int) -> Request:
    for move in request.moves:
        if (key := key_of(move)) not in run.state.fetched:
            if key not in run.requests:
                run.requests[key] = run.spawn(_make(run, move, request.first, share))
            try:
                await run.requests[key]
            except CriticError as error:
                request.errors[move] = error
    return request


async def _make(run: Run, move: Move, task: Task, share: int) -> None:
    try:
        if move.action == "calculate":
            sources = await _calculate(run, move.input, task)
        elif move.action == "lookup":
            sources = await _lookup(run, move.input, task)
        elif move.action == "read":
            sources = await _read_page(run, move.input, task)
        else:
            sources = await _search_web(run, move, task, share)
        run.state.fetched[key_of(move)] = [(await run.pool.add(source)).id for source in sources]
    except CriticError:
        raise
    except Exception as error:
        raise unexpected(f"A {move.action}", error) from error


def _is_fresh(run: Run, task: Task, text: str = "") -> bool:
    return run.request.recency in ("day", "week") or changes_with_time(f"{task.text} {text}", task.language)


async def _search_web(run: Run, move: Move, task: Task, share: int) -> list[Source]:
    assert run.web
    request, words = run.request, privacy.sendable(run, move.input)  # A stored run may hold an older query.
    query = Query(
        words,
        news=move.action == "news",
        fresh=_is_fresh(run, task, move.input),
        language=task.language,
        country=request.country,
        recency=request.recency,
        allowed_domains=tuple(request.allowed_domains or ()),
        blocked_domains=tuple(request.blocked_domains or ()),
        keep=run.reasoner.judging_cost,
        share=share,
    )
    return [hit for hit in await run.web.search(query, run.call) if run.permits(hit.site)] if words else []


async def _read_page(run: Run, url: str, task: Task) -> list[Source]:
    if not (run.web and privacy.may_read(run, task, url)):
        return []
    hit = next((source for source in run.state.sources if source.url == url), None)
    try:
        page = await run.web.read(url, run.call, fresh=_is_fresh(run, task), keep=run.reasoner.judging_cost)
        if hit:
            page.site, page.title = page.site or hit.site, hit.title or page.title
            page.published = page.published or hit.published
        if not run.permits(page.site):
            raise UnreadableError(say(run.state.language, "outside_domains"))
    except UnreadableError as error:
        site = hit.site if hit else urls.host_of(url)
        run.call.warn(say(run.state.language, "page_unreadable", site=site, cause=error))
        return []
    return [page]


async def _lookup(run: Run, query: str, task: Task) -> list[Source]:
    found = await run.library.lookup(query, task.language) if run.library else []
    if not run.caller_judges:  # The assistant would only read its own claims once more.
        run.call.record("lookup", query[:200])
    if task.language not in run.foreign:
        # The pool finds the call's documents by their words, which one in another language does not share.
        inline = (
            source for source in run.state.sources[: len(run.inline)] if source.kind == "document" and not source.file
        )
        foreign = [s for s in inline if any(p.language != task.language for p in run.pool.passages_of(s.id)[:1])]
        run.foreign[task.language] = foreign[:_MOST_FOREIGN]
    return found + run.foreign[task.language]


async def _calculate(run: Run, request: str, task: Task) -> list[Source]:
    """The calculation as a source. It may use only figures that the judge has seen, or raises `InputError`."""
    rulings = run.call.rulings
    passages = case_for(run, task).passages + (rulings.cited(rulings.exchange.sent) if rulings else [])
    known = [(passage.text, passage.language) for passage in passages]
    known += [(task.text, task.language)] * isinstance(task, QuestionTask)
    result = await run.exact.calculate(request, task.language, known, task.text)
    run.state.rows_used[result.source.id] = result.quotes
    return [result.source]
