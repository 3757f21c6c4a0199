"""Passages as a model sees them: numbered, grouped by source, each shown once however many cases use it."""

from collections.abc import Iterable, Sequence
from typing import Any

from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.evidence.selection import in_reading_order
from critic_mcp.tables.sql import LONGEST


class Exhibit:
    def __init__(self, passages: Iterable[Passage], unread: Iterable[Source] = ()) -> None:
        self._passages = list(dict.fromkeys(passages))
        self._ids = {passage: number for number, passage in enumerate(self._passages, 1)}
        self._unread = {f"s{source.id}": source for source in unread}

    def ids(self, passages: Iterable[Passage]) -> list[int]:
        return [self._ids[passage] for passage in passages]

    def pick(self, ids: Sequence[int]) -> list[Passage]:
        return [self._passages[number - 1] for number in ids if 0 < number <= len(self._passages)]

    def sources(self, urls: bool = False) -> list[dict[str, Any]]:
        shown = {label: self._describe(source) for label, source in self._unread.items()}
        for passage in in_reading_order(self._passages):
            entry: dict[str, Any] = {"id": self._ids[passage], "text": passage.text}
            if passage.heading and passage.heading != passage.source.title:
                entry["section"] = passage.heading
            shown.setdefault(f"s{passage.source.id}", self._describe(passage.source))["passages"].append(entry)
            if urls and passage.source.url and len(passage.source.url) < 300:
                shown[f"s{passage.source.id}"]["url"] = passage.source.url
        return list(shown.values())

    def moves(self, action: str, text: str) -> list[Move]:
        """The move that a model asks for. It names a page by its id, so it cannot send us to an address of its own."""
        if action == "read":
            source = self._unread.get("s" + text.strip().lower().removeprefix("s"))
            return [Move(action="read", input=source.url)] if source and source.url else []
        if action == "none" or not text.strip():
            return []
        return [Move.model_validate({"action": action, "input": text[: 400 if action == "search" else LONGEST + 1]})]

    def _describe(self, source: Source) -> dict[str, Any]:
        label = f"s{source.id}"
        facts = {"kind": source.kind, "title": source.title[:120], "site": source.site, "published": source.published}
        known = {name: value for name, value in (facts | {"can_read": label in self._unread}).items() if value}
        return {"id": label, **known, "passages": []}
