"""Cut a result into pages that a client will accept, and keep them, so that a cursor is free and repeatable."""

import json
import secrets
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from critic_mcp.errors import CriticError, InputError
from critic_mcp.ports import Store
from critic_mcp.requests import Arguments
from critic_mcp.results import Result
from critic_mcp.store.records import KEPT_SECONDS, pack, unpack

PAGE_SIZE = 44_000
"""In characters of JSON. Claude Code shows the model nothing of a result that has over 50,000."""
_PIECE = 1_000
_TO_RULE_ON = ("pending", "tables", "passages")
_OF_AN_ANSWER = ("answer", "parts", "criteria", "history", "evidence")
_PAGED = (*_TO_RULE_ON, *_OF_AN_ANSWER, "references", "claims", "steps", "skipped", "corrected_text")
"""In order of what a reader needs first."""


class Pages:
    """Each is kept under its caller's name and its `kind` of result."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def first(self, result: Result, owner: str, keep_first: bool) -> tuple[Result, str | None]:
        """What fits in one reply, and with `keep_first` a cursor for that same page."""
        pages, kind, cursor = _paginate(result), type(result), None
        try:
            for page in reversed(pages if keep_first else pages[1:]):
                page |= {"next_cursor": cursor, "asked": [result.asked.language]}
                cursor = await self.keep(page, owner, kind.__name__)
            if not keep_first:
                pages[0]["next_cursor"], cursor = cursor, None
        except CriticError as error:
            pages[0] |= {"warnings": [*result.warnings, f"Later pages were not kept. {error}"], "next_cursor": None}
            cursor = None
        return result if len(pages) == 1 else kind.model_validate(pages[0] | {"asked": result.asked}), cursor

    async def keep(self, page: object, owner: str, kind: str) -> str:
        """Returns the page's cursor."""
        cursor = f"p{secrets.token_hex(8)}"
        await self._store.put(f"page:{owner}:{kind}:{cursor}", pack(page), KEPT_SECONDS)
        return cursor

    async def at_cursor(self, request: Arguments, owner: str, kind: str) -> Any:
        if record := await self._store.get(f"page:{owner}:{kind}:{request.cursor}"):
            return unpack(record)
        raise InputError(f"That cursor is unknown to {request.tool}, or over 24 hours old. Make the call again.")


def size_of(value: object) -> int:
    # Measured with spaces and escapes, the longest way that a client might write it.
    return len(json.dumps(value)) + 2


def _paginate(result: Result) -> list[dict[str, Any]]:
    """Every page has the summary, counts and usage. The texts and the lists run on from page to page."""
    whole = result.model_dump(mode="json")
    if size_of(whole) <= PAGE_SIZE:
        return [whole]
    running_on = [name for name in (*_PAGED, "edits") if whole.get(name) is not None]
    pages: list[dict[str, Any]] = []
    used = empty = 0
    for entry in _page_entries(whole, problems_first=result.reasoner == "assistant"):
        size = sum(map(size_of, entry.values()))
        if not pages or (used + size > PAGE_SIZE and used > empty):
            pages.append(whole | {name: whole[name][:0] for name in running_on})
            used = empty = size_of(pages[-1])
        for name, value in entry.items():
            pages[-1][name] += value
        used += size
    for number, page in enumerate(pages, 1):
        rest = "the rest comes with cursor=next_cursor" if number < len(pages) else "this is the last"
        page["summary"] += f" Page {number} of {len(pages)}; {rest}."
    return pages or [whole]


def _page_entries(whole: dict[str, Any], problems_first: bool) -> Iterator[dict[str, Any]]:
    """The pieces that must each stay on one page. A claim keeps its edits with it."""
    edits = defaultdict(list)
    for edit in whole.get("edits", ()):
        edits[edit["claim"]].append(edit)
    for name in _PAGED:
        value = whole.get(name) or []
        if name == "claims":
            for claim in sorted(value, key=lambda claim: problems_first and claim["verdict"] == "verified"):
                yield {name: [claim]} | ({"edits": edits[claim["id"]]} if claim["id"] in edits else {})
        else:
            step = _PIECE if isinstance(value, str) else 1
            yield from ({name: value[at : at + step]} for at in range(0, len(value), step))
