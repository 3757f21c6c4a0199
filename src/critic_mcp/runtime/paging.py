"""Cut a result into pages that a client will accept."""

import json
from typing import Any

from pydantic import BaseModel

PAGE_BYTES = 44_000
RULINGS_PAGE_BYTES = 56_000
"""A request for rulings may be longer, since its text form repeats less of it and a second page costs a call."""
_PIECE = 1_000
_PAGED_LISTS = (
    "pending",
    "tables",
    "passages",
    "parts",
    "criteria",
    "history",
    "evidence",
    "claims",
    "references",
    "edits",
    "steps",
    "skipped",
)


def size_of(value: object) -> int:
    # Measured with spaces and escapes, the longest way that a client might write it.
    return len(json.dumps(value)) + 2


def paginate(result: BaseModel) -> list[dict[str, Any]]:
    """Every page has the summary, counts and usage. The answer and the lists run on from page to page, in order."""
    whole = result.model_dump(mode="json")
    room = RULINGS_PAGE_BYTES if whole.get("pending") else PAGE_BYTES
    if size_of(whole) <= room:
        return [whole]
    texts = [name for name in ("answer", "corrected_text") if whole.get(name) is not None]
    lists = [name for name in _PAGED_LISTS if name in whole]
    pieces = {name: [whole[name][at : at + _PIECE] for at in range(0, len(whole[name]), _PIECE)] for name in texts}
    pages: list[dict[str, Any]] = []

    def new_page() -> int:
        pages.append(whole | {name: [] for name in lists} | dict.fromkeys(texts, ""))
        return size_of(pages[-1])

    used = empty = new_page()
    # The answer leads. The corrected text comes last, as the claims matter more than a copy of the input.
    for name in sorted([*texts, *lists], key=lambda name: (name not in lists[:3], name == "corrected_text")):
        for item in pieces.get(name, whole[name]):
            size = size_of(item)
            if used + size > room and used > empty:
                used = new_page()
            pages[-1][name] += item if name in texts else [item]
            used += size
    for number, page in enumerate(pages, 1):
        rest = "the rest comes with cursor=next_cursor" if number < len(pages) else "this is the last"
        page["summary"] += f" Page {number} of {len(pages)}; {rest}."
    return pages
