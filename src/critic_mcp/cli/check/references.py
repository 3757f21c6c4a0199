"""The `references` group: look each file's cited works up in the catalogues."""

import math
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing

from critic_mcp.cli.check.draft import CheckedFile
from critic_mcp.cli.check.findings import SourceQuote
from critic_mcp.cli.check.paths import display_name
from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.findings import Finding
from critic_mcp.gather.references import check_references
from critic_mcp.languages.detection import detect
from critic_mcp.ports import Call
from critic_mcp.references.citations import citation_warnings, cited_works
from critic_mcp.requests import Caps
from critic_mcp.results import Reference
from critic_mcp.settings import Settings
from critic_mcp.sources.catalogues.registry import connect_all
from critic_mcp.spending.budget import Budget
from critic_mcp.store.sqlite import SqliteStore


async def look_up_all(drafts: Sequence[CheckedFile], settings: Settings, seconds: float) -> None:
    call = Call(Budget(Caps(max_seconds=seconds if seconds < math.inf else None)))
    async with aclosing(SqliteStore(settings.home)) as store, AsyncExitStack() as stack:
        catalogues = [await stack.enter_async_context(aclosing(one)) for one in connect_all(settings, store)]
        for draft in drafts:
            for reference in await check_references(draft.text, "en", catalogues, call):
                _add(reference, draft)
            _add_unlisted(draft)


def _add(reference: Reference, draft: CheckedFile) -> None:
    span, record, why = reference.span or (0, 0), reference.record, " ".join(reference.problems)
    draft.report.references += 1
    if reference.status == "unchecked":
        place = f"{display_name(draft.report.path)}:{draft.region(span).line}"
        draft.report.errors.append(f"{place}: The reference was not checked. {why}")
    elif reference.status != "found":
        quotes = [SourceQuote(record.title, record.venue or "", url=record.url)] if record else []
        draft.add(f"reference-{reference.status.replace('_', '-')}", span, reference.text, why, quotes)


def _add_unlisted(draft: CheckedFile) -> None:
    """Report each citation that points to no entry of the bibliography. An exempted entry is still an entry."""
    language, unjudged = detect(draft.text), Finding(verdict="unchecked", explanation="")
    for block in (block for block in blocks(draft.text, language) if block.kind != "code"):
        cited = cited_works(unjudged, draft.text[block.start : block.end], draft.document.text, language, ())
        for why in citation_warnings([citation for citation in cited if citation.status == "unlisted"], "en"):
            draft.add("reference-unlisted", (block.start, block.end), block.text, why)
