"""Act: search, read a page, calculate or consult the user's files, and pool what comes back."""

from pathlib import Path

from critic_mcp.documents import urls
from critic_mcp.errors import CriticError, InputError, ProviderError, UnreadableError
from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.passages import Source
from critic_mcp.languages import cues
from critic_mcp.loops.planning import Errand, key_of
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import Query, now
from critic_mcp.quantities.calculator import calculate

_MOST_FOREIGN = 10


async def act(run: Run, errand: Errand) -> None:
    for move in errand.moves:
        key = key_of(move)
        if all(move.action in target.barred for target in errand.targets):
            continue
        try:
            if key not in run.state.fetched:
                if key not in run.requests:
                    run.requests[key] = run.spawn(_fetch(run, move, errand))
                await run.requests[key]
        except CriticError as error:
            # A search that failed for one claim may still work for the next, so borrowers stay open.
            for target in errand.targets:
                run.block(target, error)
                target.barred.add(move.action)
                if move.action == "lookup":
                    target.ended = target.blocked
        else:
            errand.done.append(move)
            errand.hits += run.state.fetched[key]


async def _fetch(run: Run, move: Move, errand: Errand) -> list[int]:
    target = errand.targets[0]
    try:
        if move.action == "calculate":
            sources = _calculate(run, move.input)
        elif move.action == "lookup":
            sources = await _lookup(run, move.input, target)
        elif move.action == "read":
            sources = await _read(run, move.input, target)
        else:
            sources = [] if move.action == "look" else await _search(run, move, target, errand.share)
        ids = [(await run.pool.add(source)).id for source in sources]
    except CriticError:
        raise
    except Exception as error:
        raise ProviderError(f"A {move.action} failed unexpectedly ({type(error).__name__}).") from error
    run.state.fetched[key_of(move)] = ids
    return ids


def _is_fresh(run: Run, target: Target, text: str = "") -> bool:
    return run.request.recency in ("day", "week") or cues.changes_with_time(f"{target.text} {text}")


async def _search(run: Run, move: Move, target: Target, share: int) -> list[Source]:
    assert run.web
    request = run.request
    query = Query(
        move.input,
        news=move.action == "news",
        fresh=_is_fresh(run, target, move.input),
        language=target.language,
        country=request.country,
        recency=request.recency,
        allowed_domains=tuple(request.allowed_domains or ()),
        blocked_domains=tuple(request.blocked_domains or ()),
        keep=run.reasoner.judging_cost,
        share=share,
    )
    return [hit for hit in await run.web.search(query, run.call) if run.permits(hit.site)]


async def _read(run: Run, url: str, target: Target) -> list[Source]:
    assert run.web
    hit = next((source for source in run.state.sources if source.url == url), None)
    if hit is None and url not in target.links:
        return []  # Promise 5: only search hits and the user's own links are ever read.
    try:
        page = await run.web.read(url, run.call, fresh=_is_fresh(run, target), keep=run.reasoner.judging_cost)
        if hit:
            page.site, page.title = page.site or hit.site, hit.title or page.title
            page.published = page.published or hit.published
        if not run.permits(page.site):
            raise UnreadableError("it leads outside the allowed domains")
    except UnreadableError as error:
        run.state.unreadable[urls.page_key(url)] = str(error)
        run.call.warn(f"A page on {hit.site if hit else urls.host_of(url)} could not be read: {error}.")
        return []
    return [page]


async def _lookup(run: Run, query: str, target: Target) -> list[Source]:
    checked = run.state.checked_file
    found = await run.library.lookup(query, target.language, Path(checked) if checked else None) if run.library else []
    run.call.record("lookup", query[:200])
    return found + _foreign_documents(run, target.language)


def _foreign_documents(run: Run, language: str) -> list[Source]:
    """A call's own documents are found in the pool by their words, which one in another language does not share."""
    if language not in run.foreign:
        inline = (source for source in run.state.sources[: len(run.inline)] if source.kind == "document")
        foreign = [s for s in inline if any(p.language != language for p in run.pool.passages_of(s.id)[:1])]
        run.foreign[language] = foreign[:_MOST_FOREIGN]
    return run.foreign[language]


def _calculate(run: Run, expression: str) -> list[Source]:
    try:
        calculation = calculate(expression)
    except InputError as error:
        run.state.unreadable[expression] = str(error)
        return []
    for step in calculation.steps:
        run.call.record("calculate", step)
    text = "; ".join(calculation.steps)
    return [Source(kind="calculation", text=text, title="Calculator", retrieved_at=now().isoformat())] if text else []
