"""The reasoner that asks a language model. Calls are batched and carry no history."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from critic_mcp.evidence.findings import Judgement
from critic_mcp.evidence.matching import agreements
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.selection import in_reading_order
from critic_mcp.ports import Call, Case, Extracted, PlannedPart, Review, Sentence
from critic_mcp.reasoners.llm import replies
from critic_mcp.reasoners.llm.chat import Chat
from critic_mcp.reasoners.llm.exhibit import Exhibit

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
        self.judging_cost = chat.price(7000, _reply_tokens(1)) if chat.price else Decimal(0)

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
            _non_empty(id=number, section=one.heading, before="" if one.before in listed else one.before, text=one.text)
            for number, one in enumerate(sentences, 1)
        ]
        data = {"sentences": items}
        reply = await self._chat.ask("extract", data, replies.Extraction, _reply_tokens(len(items)), call)
        found = {entry.id: [Extracted(**vars(claim)) for claim in entry.claims] for entry in reply.sentences}
        return [found.get(item["id"]) for item in items]

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        exhibit, data = _presented(cases, "claims")
        for claim, case in zip(data["claims"], cases, strict=True):
            claim |= _non_empty(subject=case.subject, same_figures=_same_figures(case))
        reply = await self._chat.ask("judge", data, replies.Rulings, _reply_tokens(len(cases)), call)
        found = {ruling.id: _replied(ruling, exhibit) for ruling in reply.claims}
        return [found.get(claim["id"]) for claim in data["claims"]]

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        exhibit, data = _presented(cases, "questions")
        reply = await self._chat.ask("answer", data, replies.Answers, _reply_tokens(len(cases)), call)
        found = {entry.id: _replied(entry, exhibit) for entry in reply.questions}
        return [found.get(question["id"]) for question in data["questions"]]

    async def split(self, question: str, call: Call) -> list[PlannedPart]:
        data = {"request": question, "searches_allowed": call.budget.caps.max_searches}
        reply = await self._chat.ask("split", data, replies.Plan, _reply_tokens(2), call)
        return [
            PlannedPart(part.question, part.query, part.expression, part.after - 1 if 0 < part.after <= place else None)
            for place, part in enumerate(reply.parts)
        ]

    async def compose(self, question: str, open_parts: Sequence[str], evidence: Sequence[Passage], call: Call) -> str:
        data = _non_empty(sources=Exhibit(evidence).sources(urls=True), question=question, unanswered=list(open_parts))
        return (await self._chat.ask("compose", data, replies.Composition, _reply_tokens(3), call)).text

    async def write(
        self, request: str, criteria: list[str], evidence: list[Passage], call: Call, previous: str, feedback: list[str]
    ) -> str:
        data = _non_empty(sources=Exhibit(evidence).sources(urls=True), request=request, criteria=criteria)
        data |= _non_empty(draft=previous, feedback=feedback)
        room = _reply_tokens(4) + len(previous.encode()) // 3
        return (await self._chat.ask("revise" if previous else "draft", data, replies.Draft, room, call)).text

    async def review(
        self, request: str, draft: str, criteria: Sequence[str], evidence: Sequence[Passage], call: Call
    ) -> Review:
        listed = [{"id": number, "text": text} for number, text in enumerate(criteria, 1)]
        data = {"sources": Exhibit(evidence).sources(), "request": request, "draft": draft, "criteria": listed}
        reply = await self._chat.ask("review", data, replies.Critique, _reply_tokens(len(criteria)), call)
        found = {verdict.id: (verdict.met, verdict.feedback) for verdict in reply.criteria}
        return Review([found.get(number) for number in range(1, len(criteria) + 1)], reply.missing_facts)

    async def aclose(self) -> None:
        await self._chat.vendor.aclose()


def _reply_tokens(items: int) -> int:
    return _THINKING_TOKENS + _TOKENS_AN_ITEM * items


def _non_empty(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _presented(cases: Sequence[Case], name: str) -> tuple[Exhibit, dict[str, Any]]:
    """The cases' passages, numbered, and the request that shows them with their tables and the cases, under `name`."""
    passages = in_reading_order({passage: None for case in cases for passage in case.passages})
    exhibit = Exhibit(passages, (source for case in cases for source in case.unread))
    tables = {table.name: table.model_dump(exclude_none=True) for case in cases for table in case.tables}
    items = [
        _non_empty(id=number, text=case.text, tried=case.tried, note=case.note) | {"passages": exhibit.ids(case.best)}
        for number, case in enumerate(cases, 1)
    ]
    return exhibit, {"sources": exhibit.sources(), **_non_empty(tables=list(tables.values())), name: items}


def _replied(entry: replies.Ruling | replies.PartAnswer, exhibit: Exhibit) -> Judgement | None:
    """The entry as a judgement; None if it cites only passages that do not exist, which is a failure."""
    supports, refutes = exhibit.pick(entry.supports), exhibit.pick(entry.refutes)
    if (entry.supports or entry.refutes) and not (supports or refutes):
        return None
    moves = exhibit.moves(entry.next_action, entry.next_input)
    words = entry.model_dump(include={"explanation", "correction", "unsupported", "answer"})
    return Judgement(supports, refutes, exhibit.pick(entry.related), moves=moves, **words)


def _same_figures(case: Case) -> list[tuple[str, str]]:
    """Pairs of a claim's amount and a passage's that code has found to agree, however each is written."""
    pairs = (
        (stated.text, found.text)
        for passage in case.best
        for stated, found in agreements(case.text, case.language, passage)
        if stated.kind == "amount"
    )
    return list(dict.fromkeys(pairs))[:4]
