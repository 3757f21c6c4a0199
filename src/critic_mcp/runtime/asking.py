"""Write a request for rulings that fits in one reply. An item is asked about only together with its best passages."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TypeVar

from pydantic import BaseModel

from critic_mcp.evidence.excerpts import Excerpt
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.rulings import Referral, Rulings
from critic_mcp.evidence.selection import in_reading_order
from critic_mcp.languages.phrases import say
from critic_mcp.results import AnswerResult, Result, ShownTable, VerifyResult
from critic_mcp.runtime.paging import PAGE_SIZE, size_of
from critic_mcp.tools.report import shortened

Entry = TypeVar("Entry", bound=BaseModel)
_DEPTHS = (3, 2, 1)
"""How many of an item's best passages must go with it: the most with which all the items fit in `_MOST_ROUNDS`."""
_MOST_ROUNDS = 4
_FILL = 0.93
"""The share of a page that is planned for, since items do not pack exactly."""
_SURROUNDINGS = 2_200
_SURROUNDINGS_AN_ITEM = 900
"""Beyond the best passages, the text around them is sent up to this many characters. `read_sources` has the rest."""
_SKIPPED_SIZE = 6_000
_FINISHED_SIZE = 6_000
_REPEATED_SIZE = 1_800


def ask(result: Result, rulings: Rulings, awaited: int) -> None:
    """Add the items that fit to `result`, with their passages and tables. The other `awaited` ones are counted."""
    if isinstance(result, VerifyResult):
        _show_skipped(result, rulings)
    if rulings.referrals:
        _add_items(result, [referral for _, referral in sorted(rulings.referrals.items())], rulings)
        if left := max(awaited, len(rulings.referrals)) - len(result.pending):
            result.summary += " " + say(result.asked.language, "more_items", count=left)


def _add_items(result: Result, referrals: list[Referral], rulings: Rulings) -> None:
    _leave_out_what_is_not_final(result)
    room = PAGE_SIZE - size_of(result.model_dump(mode="json")) - 500
    chosen: dict[Excerpt, None] = {}
    for referral, own in zip(referrals, _excerpts_for(referrals, rulings, room), strict=True):
        tables = [table for table in _tables_for(referral, rulings) if table not in result.tables]
        room -= _size_in_reply([referral], (excerpt for excerpt in own if excerpt not in chosen))
        room -= sum(size_of(table.model_dump()) for table in tables)
        if room < 0 and result.pending:
            break
        rulings.exchange.items[referral.pending.id].shown = True
        result.pending.append(referral.pending)
        result.tables += tables
        chosen |= dict.fromkeys(own)
    rulings.exchange.tables |= {table.name for table in result.tables}
    by_first_passage = {excerpt.passages[0]: excerpt for excerpt in chosen}
    result.passages = [rulings.send(by_first_passage[passage]) for passage in in_reading_order(by_first_passage)]
    if result.tables:
        result.summary += " " + say(result.asked.language, "rule_on_tables")


def _show_skipped(result: VerifyResult, rulings: Rulings) -> None:
    """Give the words of each skipped sentence once, so that the assistant can have it checked."""
    room, text = _SKIPPED_SIZE if rulings.referrals else math.inf, result.asked.text or ""
    for skipped in result.skipped:
        item = rulings.exchange.items[skipped.id or 0]
        unseen = not item.shown or (rulings.repeats and rulings.referrals)
        if unseen and skipped.reason != "code" and room > 0:
            skipped.text, item.shown = shortened(text[slice(*skipped.span)], 300), True
            room -= size_of(skipped.model_dump())


def _leave_out_what_is_not_final(result: Result) -> None:
    """Drop the long parts that the last reply will have anyway, to leave room for passages."""
    if isinstance(result, VerifyResult):
        result.corrected_text, result.references = None, []
        result.skipped = _if_short(result.skipped, _REPEATED_SIZE) or [one for one in result.skipped if one.text]
    if isinstance(result, VerifyResult | AnswerResult):
        finished = [claim for claim in result.claims if claim.reason != "needs_rulings"]
        result.claims = _if_short(result.claims, _REPEATED_SIZE) or _if_short(finished, _FINISHED_SIZE)
    if isinstance(result, VerifyResult):
        listed = {claim.id for claim in result.claims}
        result.edits = [edit for edit in result.edits if edit.claim in listed]
    result.steps = _if_short(result.steps, _FINISHED_SIZE)


def _if_short(entries: list[Entry], room: int) -> list[Entry]:
    return entries if len(entries) < room and size_of([entry.model_dump() for entry in entries]) <= room else []


def _excerpts_for(referrals: Sequence[Referral], rulings: Rulings, room: int) -> list[list[Excerpt]]:
    """What to send with each item: its best passages, and as much else as costs no further reply."""
    for depth in _DEPTHS:
        plan = [_unsent_excerpts(_essential(referral, depth), rulings) for referral in referrals]
        needed = _size_in_reply(referrals, {excerpt for own in plan for excerpt in own})
        if needed <= _MOST_ROUNDS * room * _FILL:
            break
    page = max(room, 1) * _FILL
    spare = math.ceil(needed / page) * page - needed
    spare = min(spare, _SURROUNDINGS + _SURROUNDINGS_AN_ITEM * len(referrals) + _size_in_reply(referrals, ()) - needed)
    taken = {excerpt for own in plan for excerpt in own}
    for row in zip_longest(*(_unsent_excerpts(_nearest_first(referral), rulings) for referral in referrals)):
        for own, excerpt in zip(plan, row, strict=True):
            if excerpt and excerpt not in taken and (size := _size_in_reply((), [excerpt])) <= spare:
                spare -= size
                taken.add(excerpt)
                own.append(excerpt)
    return plan


def _tables_for(referral: Referral, rulings: Rulings) -> list[ShownTable]:
    """The item's tables that have several rows and are new to the assistant, or are named in its error."""
    known = set() if rulings.repeats else rulings.exchange.tables
    note = referral.pending.note or ""
    return [table for table in referral.tables if table.rows > 1 and (table.name not in known or table.name in note)]


def _essential(referral: Referral, depth: int) -> list[Passage]:
    """The passages that must go with the item: its best, each with the sentence that its "it" refers to."""
    best = referral.best[: depth if referral.pending.kind in ("claim", "question") else None]
    return [near for passage in best for near in (passage.antecedent, passage) if near]


def _nearest_first(referral: Referral) -> list[Passage]:
    """The item's best passages, then the others by their distance from those, without headings."""

    def distance(passage: Passage) -> float:
        gaps = (abs(passage.place - best.place) for best in referral.best if best.source is passage.source)
        return min(gaps, default=math.inf)

    headings = {(line.start, passage.source.id) for passage in referral.around for line in passage.ancestry}
    rest = (passage for passage in referral.around if (passage.start, passage.source.id) not in headings)
    return [*referral.best, *sorted(rest, key=distance)]


def _unsent_excerpts(passages: Iterable[Passage], rulings: Rulings) -> list[Excerpt]:
    return [excerpt for excerpt in dict.fromkeys(map(rulings.excerpt_of, passages)) if not rulings.was_sent(excerpt)]


def _size_in_reply(referrals: Iterable[Referral], excerpts: Iterable[Excerpt]) -> int:
    items = sum(size_of(referral.pending.model_dump()) for referral in referrals)
    return items + sum(size_of({"id": 9999, "text": one.text, "title": one.title}) for one in excerpts)
