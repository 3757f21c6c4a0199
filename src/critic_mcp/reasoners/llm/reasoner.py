"""The reasoner that asks a language model. Calls are batched and carry no history."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from critic_mcp.evidence.findings import Judgement
from critic_mcp.ports import Call, Case, Extracted, Sentence
from critic_mcp.reasoners.llm import replies
from critic_mcp.reasoners.llm.chat import Chat
from critic_mcp.reasoners.llm.exhibit import Exhibit
from critic_mcp.text.figures import figures
from critic_mcp.text.quantities import holds, stated_figures

_THINKING_TOKENS = 1000
"""Room for thinking, which counts against `max_tokens`."""
_TOKENS_AN_ITEM = 250


class ModelReasoner:
    appetite = 6
    batch_size = 8
    parallel = 4

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self.name = f"{chat.vendor.name}:{chat.vendor.model}"
        self.judging_cost = chat.price.of(7000, _room(1)) if chat.price else Decimal(0)

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        if self._chat.price is None:
            call.warn(
                f"The price of {self._chat.vendor.model} is unknown, so max_cost_usd cannot bound its cost and "
                "cost_usd leaves it out. Set CRITIC_PRICE_INPUT and CRITIC_PRICE_OUTPUT."
            )
        await self._chat.vendor.prepare()

    async def extract(self, sentences: Sequence[Sentence], call: Call) -> list[list[Extracted] | None]:
        listed = {sentence.text for sentence in sentences}
        items = [
            _filled(
                id=number, section=item.heading, before="" if item.before in listed else item.before, text=item.text
            )
            for number, item in enumerate(sentences, 1)
        ]
        reply = await self._chat.ask("extract", {"sentences": items}, replies.Extraction, _room(len(items)), call)
        found = {
            entry.id: [Extracted(claim.text, claim.words, claim.query) for claim in entry.claims]
            for entry in reply.sentences
        }
        return [found.get(item["id"]) for item in items]

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        exhibit = _exhibit(cases)
        claims = [
            _filled(id=number, text=case.text, same_figures=_same_figures(case), tried=case.tried)
            | {"passages": exhibit.ids(case.passages)}
            for number, case in enumerate(cases, 1)
        ]
        data = {"sources": exhibit.sources(), "claims": claims}
        reply = await self._chat.ask("judge", data, replies.Rulings, _room(len(cases)), call)
        rulings = {ruling.id: ruling for ruling in reply.claims}
        return [
            Judgement(
                supports=exhibit.pick(ruling.supports, case.passages),
                refutes=exhibit.pick(ruling.refutes, case.passages),
                related=exhibit.pick(ruling.related, case.passages),
                explanation=ruling.explanation if _cites_what_was_shown(ruling, exhibit.ids(case.passages)) else "",
                correction=ruling.correction,
                moves=exhibit.moves(ruling.next_action, ruling.next_input),
            )
            if (ruling := rulings.get(number))
            else None
            for number, case in enumerate(cases, 1)
        ]

    async def aclose(self) -> None:
        await self._chat.vendor.aclose()


def _room(items: int) -> int:
    return _THINKING_TOKENS + _TOKENS_AN_ITEM * items


def _filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _exhibit(cases: Sequence[Case]) -> Exhibit:
    return Exhibit((p for case in cases for p in case.passages), (source for case in cases for source in case.unread))


def _cites_what_was_shown(ruling: replies.Ruling, shown: list[int]) -> bool:
    return set(ruling.supports + ruling.refutes) <= set(shown)


def _same_figures(case: Case) -> list[tuple[str, str]]:
    pairs = (
        (stated.text, found.text)
        for stated in stated_figures(case.text, case.language)
        for passage in case.passages
        for found in figures(passage.text, passage.language)
        if found.text != stated.text and found.kind == stated.kind == "amount" and holds(found, stated)
    )
    return list(dict.fromkeys(pairs))[:4]
