"""Put a call's documents in its pool, less any that is the text being checked."""

import asyncio
from collections import Counter

from critic_mcp.errors import SetupError
from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.passages import Source
from critic_mcp.gather.run import Run
from critic_mcp.languages.phrases import say
from critic_mcp.languages.tokens import tokens
from critic_mcp.ports import now

_ECHOES = 2


async def pool_sources(run: Run, needed: bool) -> None:
    """Make what the run has stored, and its documents, ready to be read. With `needed`, having none is an error."""
    if run.has_sources and (checked := run.request.checked_text()):
        run.pool.original = await asyncio.to_thread(Original, checked, run.state.language)
    await run.pool.restore()
    versions = await _pool_given_documents(run)
    if run.library:
        await run.library.refresh(run.call, only_source=needed and not (run.web or run.inline))
        versions += await run.library.leave_out_versions(run.pool.original) if run.pool.original else []
    for name in versions:
        run.call.warn(say(run.state.language, "copy_left_out", name=name))


async def _pool_given_documents(run: Run) -> list[str]:
    """Returns the titles of those that were left out as versions of the checked text."""
    original, readable, versions = run.pool.original, False, []
    for number, document in enumerate(run.inline, 1):
        title = document.title or say(run.state.language, "document_title", number=number)
        source = Source(kind="document", text=document.text, title=title, retrieved_at=now().isoformat())
        if original is not None and await asyncio.to_thread(original.has_version, document.text, title, picked=True):
            versions.append(title)
        else:
            readable |= bool(run.pool.passages_of((await run.pool.add(source)).id))
        await run.give_way()
    if run.request.documents and run.request.sources not in ("web", "none") and not (readable or versions):
        run.inline = []
        run.call.warn(say(run.state.language, "blank_documents"))
        if not run.has_sources:
            run.fatal = SetupError("`documents` has no text, so there is no source to check against. Pass the content.")
    return versions


def warn_of_echoes(run: Run) -> None:
    """Name each file that backs several of a list's claims word for word.

    It may be the draft that they were taken from. Nothing tells that from a source that was quoted faithfully.
    """
    echoes: Counter[str] = Counter()
    for claim in () if run.text else run.state.claims:
        quotes = claim.finding.quotes if claim.finding and claim.finding.verdict == "verified" else []
        backing = [(run.state.sources[quote.source], quote) for quote in quotes if quote.stance == "supports"]
        if backing and all(tokens(source.text[one.start : one.end]) == tokens(claim.text) for source, one in backing):
            echoes.update({source.file for source, _ in backing if source.file})
    for name, count in echoes.items():
        if count >= _ECHOES:
            run.call.warn(say(run.state.language, "claims_echoed", name=name, count=count))
