"""Cut a result into pages that a client will accept."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

PAGE_SIZE = 44_000
"""In characters of JSON. Claude Code shows the model nothing of a result that has over 50,000."""
_PIECE = 1_000
_PAGED = (
    "pending",
    "tables",
    "passages",
    "answer",
    "parts",
    "criteria",
    "history",
    "sources",
    "evidence",
    "references",
    "claims",
    "steps",
    "skipped",
    "corrected_text",
)
"""In order of what a reader needs first."""


def size_of(value: object) -> int:
    # Measured with spaces and escapes, the longest way that a client might write it.
    return len(json.dumps(value)) + 2


def paginate(result: BaseModel, problems_first: bool = False) -> list[dict[str, Any]]:
    """Every page has the summary, counts and usage. The texts and the lists run on from page to page."""
    whole = result.model_dump(mode="json")
    if size_of(whole) <= PAGE_SIZE:
        return [whole]
    running_on = [name for name in (*_PAGED, "edits") if whole.get(name) is not None]
    pages: list[dict[str, Any]] = []
    used = empty = 0
    for entry in _entries(whole, problems_first):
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


def _entries(whole: dict[str, Any], problems_first: bool) -> Iterator[dict[str, Any]]:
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
