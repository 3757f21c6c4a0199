"""Cut a result into pages that a client will accept."""

import json
from typing import Any

from pydantic import BaseModel

PAGE_BYTES = 44_000
_ANSWER_PIECE = 1_000
_PAGED_LISTS = ("parts", "criteria", "history", "evidence", "claims", "steps", "skipped")


def _size(value: object) -> int:
    # Measured with spaces and escapes, the longest way that a client might write it.
    return len(json.dumps(value)) + 2


def paginate(result: BaseModel) -> list[dict[str, Any]]:
    """Every page has the summary, counts and usage. The answer and the lists run on from page to page, in order."""
    whole = result.model_dump(mode="json")
    if _size(whole) <= PAGE_BYTES:
        return [whole]
    lists = [name for name in _PAGED_LISTS if name in whole]
    pages: list[dict[str, Any]] = []

    def new_page() -> int:
        pages.append(whole | {name: [] for name in lists} | ({"answer": ""} if "answer" in whole else {}))
        return _size(pages[-1])

    used = empty = new_page()
    answer = whole.get("answer", "")
    for piece in (answer[start : start + _ANSWER_PIECE] for start in range(0, len(answer), _ANSWER_PIECE)):
        if used + _size(piece) > PAGE_BYTES and used > empty:
            used = new_page()
        pages[-1]["answer"] += piece
        used += _size(piece)
    for name in lists:
        for item in whole[name]:
            if used + _size(item) > PAGE_BYTES and used > empty:
                used = new_page()
            pages[-1][name].append(item)
            used += _size(item)
    for number, page in enumerate(pages, 1):
        rest = "the rest comes with cursor=next_cursor" if number < len(pages) else "this is the last"
        page["summary"] += f" Page {number} of {len(pages)}; {rest}."
    return pages
