"""The exchange with a calling assistant that is the judge: what it is asked, is shown, and rules."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from pydantic import BaseModel

from critic_mcp.errors import InputError
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.pool import Pool
from critic_mcp.evidence.selection import in_reading_order
from critic_mcp.languages.phrases import say
from critic_mcp.requests import Ruling
from critic_mcp.results import Pending, PendingKind, ShownPassage

_ALWAYS_SHOWN = 3
"""An item's best passages are sent even if the result then needs a second page."""
_Key = tuple[int, int, int]


class Item(BaseModel):
    id: int
    about: str
    """A digest of what is asked. The same thing asked again, over new evidence, is a new item."""
    offered: set[_Key] = set()
    """The passages that were chosen for it, whether or not there was room to send them all."""
    ruling: Ruling | None = None
    used: bool = False


class Exchange(BaseModel):
    """The part that is saved with the run."""

    items: list[Item] = []
    passages: list[_Key] = []
    """Those sent so far. A passage's id is its place here, from 1."""
    waiting: bool = False
    """Whether the last reply asked for rulings."""


class Rulings:
    """One call's side of the exchange."""

    def __init__(self, exchange: Exchange, language: str, warn: Callable[[str], None]) -> None:
        self._exchange, self._language, self._warn = exchange, language, warn
        self._latest = {item.about: item for item in exchange.items}
        self._ids = {key: number for number, key in enumerate(exchange.passages, 1)}
        self._asked: dict[int, tuple[Pending, list[Passage], list[Passage]]] = {}
        self._repeat = True
        self.pool: Pool | None = None

    def accept(self, rulings: Sequence[Ruling]) -> None:
        """Keep the first ruling on each item. One that cannot be used changes nothing, and its item stays pending."""
        items, sent = self._exchange.items, range(1, len(self._ids) + 1)
        unknown = ", ".join(str(ruling.id) for ruling in rulings if not 0 < ruling.id <= len(items))[:200]
        if rulings and not any(0 < ruling.id <= len(items) for ruling in rulings):
            raise InputError(
                f"No pending item has the id {unknown}. Nothing is lost: send `rulings` with the ids in `pending`, "
                "or `resume` alone to see them again."
            )
        if unknown:
            self._warn(say(self._language, "unknown_items", ids=unknown))
        for ruling in rulings:
            if not 0 < ruling.id <= len(items) or items[ruling.id - 1].ruling:
                continue
            cited = ruling.supports + ruling.refutes
            if invented := [str(number) for number in cited if number not in sent]:
                self._warn(say(self._language, "unknown_passages", item=ruling.id, ids=", ".join(invented[:10])))
            if not cited or len(invented) < len(cited):
                # An explanation that leans on a passage which does not exist is not passed on.
                items[ruling.id - 1].ruling = ruling.model_copy(update={"explanation": ""} if invented else {})
                self._repeat = False

    def on(
        self,
        kind: PendingKind,
        text: str,
        best: Sequence[Passage],
        around: Sequence[Passage] = (),
        deciding: Iterable[Passage] = (),
        version: str = "",
    ) -> Ruling | None:
        """The ruling on `text`. If there is none, or it did not see all the `deciding` passages, it becomes pending."""
        about = hashlib.sha256(json.dumps([kind, text, version]).encode()).hexdigest()[:20]
        item = self._latest.get(about)
        if item and item.ruling and (not item.used or item.offered.issuperset(map(_key, deciding))):
            item.used = True
            return item.ruling
        if not item or item.ruling:
            item = self._latest[about] = Item(id=len(self._exchange.items) + 1, about=about)
            self._exchange.items.append(item)
        item.offered.update(map(_key, [*best, *around]))
        _, other_best, other_around = self._asked.get(item.id, (None, [], []))
        self._asked[item.id] = Pending(id=item.id, kind=kind, text=text), [*best, *other_best], [*around, *other_around]
        return None

    def cited(self, ids: Iterable[int]) -> list[Passage]:
        """The passages behind the ids that were really sent."""
        assert self.pool
        keys = [self._exchange.passages[number - 1] for number in ids if 0 < number <= len(self._ids)]
        found = ((key, self.pool.passages_of(key[0])[key[1] : key[1] + 1]) for key in keys)
        return [passage for key, passages in found for passage in passages if _key(passage) == key]

    def answers(self) -> list[Ruling]:
        """The latest ruling on each item, where it gives an answer."""
        return [item.ruling for item in self._latest.values() if item.ruling and item.ruling.answer]

    @property
    def pending(self) -> list[Pending]:
        return [pending for _, (pending, _, _) in sorted(self._asked.items())]

    def passages(self, room: int) -> list[ShownPassage]:
        """Number what the pending items need and has not been sent, in about `room` bytes, the best of each first.

        A call that brought no new ruling gets them all again, since the earlier reply may have been lost.
        """
        chosen: dict[Passage, ShownPassage] = {}
        lists = [list(dict.fromkeys(best + around)) for _, best, around in self._asked.values()]
        for rank, row in enumerate(zip_longest(*lists)):
            for passage in filter(None, row):
                if passage not in chosen and (self._repeat or _key(passage) not in self._ids):
                    shown = ShownPassage(id=0, text=passage.text, title=_title(passage))
                    size = len(json.dumps([shown.text, shown.title])) + 32
                    if size <= room or rank < _ALWAYS_SHOWN:
                        chosen[passage], room = shown, room - size
        ordered = in_reading_order(chosen)
        for passage in ordered:
            if _key(passage) not in self._ids:
                self._exchange.passages.append(_key(passage))
                self._ids[_key(passage)] = len(self._exchange.passages)
            chosen[passage].id = self._ids[_key(passage)]
        return [chosen[passage] for passage in ordered]


def _key(passage: Passage) -> _Key:
    return passage.source.id, passage.place, passage.start


def _title(passage: Passage) -> str:
    source = passage.source
    facts = ", ".join(filter(None, (source.site, source.published)))
    return (passage.setting[:160] or source.file or "") + (f" ({facts})" if facts else "")
