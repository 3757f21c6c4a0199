"""The exchange with a calling assistant that is the judge: what it is asked, is shown, and rules."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from critic_mcp.errors import InputError
from critic_mcp.evidence.excerpts import Excerpt, Key, excerpts
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.pool import Pool
from critic_mcp.languages.phrases import say
from critic_mcp.requests import Ruling
from critic_mcp.results import Pending, PendingKind, ShownPassage, ShownTable


class Pause(Exception):
    """Ends a call's work, since all that is left builds on rulings that have not come yet."""


class Item(BaseModel):
    """A claim, question, criterion, draft or skipped sentence that the assistant may rule on."""

    kind: PendingKind = "claim"
    about: str = ""
    """For a criterion or a draft, which no task holds the id of: a digest of what is asked."""
    offered: set[Key] = set()
    """The passages that were chosen for it, whether or not there was room to send them all."""
    shown: bool = False
    ruling: Ruling | None = None
    used: bool = False
    """Whether the loop has acted on `ruling`."""


class Exchange(BaseModel):
    """The part that is saved with the run. Items and passages take their ids from one count."""

    last_id: int = 0
    items: dict[int, Item] = {}
    passages: dict[int, Key] = {}
    sent: set[int] = set()
    tables: set[str] = set()
    """The names of the tables that have been sent."""
    waiting: bool = False
    """Whether the last reply asked for rulings."""

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id


@dataclass(frozen=True)
class Referral:
    """An item that has no ruling, with what the assistant needs to give one."""

    pending: Pending
    best: Sequence[Passage]
    around: Sequence[Passage] = ()
    tables: Sequence[ShownTable] = ()


def digest(kind: str, text: str, version: str = "") -> str:
    return hashlib.sha256(json.dumps([kind, text, version]).encode()).hexdigest()[:20]


class Rulings:
    """One call's side of the exchange."""

    def __init__(self, exchange: Exchange, pool: Pool, language: str, warn: Callable[[str], None]) -> None:
        self.exchange, self._pool, self._language, self._warn = exchange, pool, language, warn
        self._ids = {key: number for number, key in exchange.passages.items()}
        self._excerpts: dict[int, dict[int, Excerpt]] = {}
        self.referrals: dict[int, Referral] = {}
        self.repeats = True
        """A call that brought no new ruling gets its passages again, since the earlier reply may have been lost."""

    def new_item(self, kind: PendingKind = "claim", about: str = "") -> int:
        self.exchange.items[number := self.exchange.new_id()] = Item(kind=kind, about=about)
        return number

    def item_about(self, kind: PendingKind, text: str, version: str = "") -> int:
        about = digest(kind, text, version)
        known = (number for number, item in self.exchange.items.items() if item.about == about)
        return max(known, default=0) or self.new_item(kind, about)

    def accept(self, rulings: Sequence[Ruling]) -> dict[int, Ruling]:
        """Keep each ruling in place of any earlier one. Returns those that are new.

        One that cannot be used changes nothing, and its item stays pending.
        """
        items = self.exchange.items
        usable = {ruling.id: ruling for ruling in filter(None, map(self._without_inventions, self._known(rulings)))}
        new = {number: ruling for number, ruling in usable.items() if ruling != items[number].ruling}
        for number, ruling in new.items():
            items[number].ruling, items[number].used = ruling, False
        self.repeats = not new
        return new

    def on(self, referral: Referral, deciding: Iterable[Passage] = ()) -> Ruling | None:
        """The item's ruling. If there is none, or it did not see all the `deciding` passages, it is asked for."""
        item = self.exchange.items[number := referral.pending.id]
        if item.ruling and (not item.used or item.offered.issuperset(map(_key, deciding))):
            item.used = True
            return item.ruling
        item.kind, item.ruling = referral.pending.kind, None
        item.offered.update(map(_key, [*referral.best, *referral.around]))
        self.referrals[number] = referral
        return None

    def withdraw(self, number: int) -> None:
        """Forget the item's ruling, so that the assistant is asked again."""
        self.exchange.items[number].ruling = None

    def cited(self, ids: Iterable[int], text: str = "") -> list[Passage]:
        """The passages behind the ids that were really given out. Of a row or a record, those that bear on `text`."""
        keys = (self.exchange.passages[number] for number in ids if number in self.exchange.passages)
        return [passage for found in filter(None, map(self._excerpt_at, keys)) for passage in found.bearing_on(text)]

    def answers(self) -> list[Ruling]:
        """The rulings on questions that give an answer."""
        questions = (item.ruling for item in self.exchange.items.values() if item.kind == "question")
        return [ruling for ruling in questions if ruling and ruling.answer]

    def excerpt_of(self, passage: Passage) -> Excerpt:
        return self._excerpt_at(_key(passage)) or Excerpt([passage])

    def id_of(self, key: Key) -> int:
        if key not in self._ids:
            self._ids[key] = self.exchange.new_id()
            self.exchange.passages[self._ids[key]] = key
        return self._ids[key]

    def was_sent(self, excerpt: Excerpt) -> bool:
        return not self.repeats and self._ids.get(excerpt.key) in self.exchange.sent

    def send(self, excerpt: Excerpt) -> ShownPassage:
        self.exchange.sent.add(number := self.id_of(excerpt.key))
        return ShownPassage(id=number, text=excerpt.text, title=excerpt.title)

    def _excerpt_at(self, key: Key) -> Excerpt | None:
        source, start = key
        if not self._excerpts.get(source):
            self._excerpts[source] = excerpts(self._pool.passages_of(source))
        return self._excerpts[source].get(start)

    def _known(self, rulings: Sequence[Ruling]) -> list[Ruling]:
        # An item whose passages have not fitted in a reply yet cannot have been judged.
        ids = {number for number, item in self.exchange.items.items() if item.shown or not item.offered}
        known = [ruling for ruling in rulings if ruling.id in ids]
        listed = ", ".join(map(str, sorted({ruling.id for ruling in rulings} - ids)))[:200]
        if listed and not known:
            raise InputError(
                f"No pending item has the id {listed}. Nothing is lost: send `rulings` with the ids in `pending`, "
                "or `resume` alone to see them again."
            )
        if listed:
            self._warn(say(self._language, "unknown_items", ids=listed))
        return known

    def _without_inventions(self, ruling: Ruling) -> Ruling | None:
        """None if it cites only passages that were never sent. If it cites some, its explanation is not passed on."""
        cited = ruling.supports + ruling.refutes
        invented = [str(number) for number in cited if number not in self.exchange.passages]
        if not invented:
            return ruling
        self._warn(say(self._language, "unknown_passages", item=ruling.id, ids=", ".join(invented[:10])))
        return ruling.model_copy(update={"explanation": ""}) if len(invented) < len(cited) else None


def _key(passage: Passage) -> Key:
    return passage.source.id, passage.start
