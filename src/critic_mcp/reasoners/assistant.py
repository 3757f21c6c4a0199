"""The reasoner that is the calling assistant itself. It needs no key and loads no model.

What it has no ruling for becomes a pending item of the result. The next call brings the rulings,
the loop asks the same things again, and this time they are answered.
"""

from collections.abc import Collection, Sequence
from decimal import Decimal

from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.evidence.passages import Passage
from critic_mcp.evidence.rulings import Pause, Referral, Rulings
from critic_mcp.evidence.selection import bearing_on
from critic_mcp.languages.phrases import headed, say
from critic_mcp.ports import Call, Case, Extracted, PlannedPart, Review, Sentence
from critic_mcp.requests import Ruling
from critic_mcp.results import Pending, PendingKind


class AssistantReasoner:
    name = "assistant"
    appetite = 6
    batch_size = 64
    parallel = 1
    judging_cost = Decimal(0)

    async def prepare(self, call: Call, languages: Collection[str]) -> None:
        pass

    async def judge(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [_judgement("claim", case, _rulings(call)) for case in cases]

    async def answer(self, cases: Sequence[Case], call: Call) -> list[Judgement | None]:
        return [_judgement("question", case, _rulings(call)) for case in cases]

    async def extract(self, sentences: Sequence[Sentence], call: Call) -> list[list[Extracted] | None]:
        """Left to the rules, as is `split`: neither is worth a round trip."""
        return [None] * len(sentences)

    async def split(self, question: str, call: Call) -> list[PlannedPart] | None:
        return None

    async def compose(self, question: str, open_parts: Sequence[str], evidence: Sequence[Passage], call: Call) -> str:
        """The answers that it has already given, each with the markers of what it cited."""
        rulings = _rulings(call)
        places = {(passage.source.id, passage.start): place for place, passage in enumerate(evidence, 1)}
        lines = []
        for ruling in rulings.answers():
            cited = {places.get((p.source.id, p.start)) for p in rulings.cited(ruling.supports + ruling.refutes)}
            if markers := "".join(f"[{place}]" for place in sorted(filter(None, cited))):
                lines.append(f"{ruling.answer} {markers}")
        return "\n\n".join(lines)

    async def write(
        self, request: str, criteria: list[str], evidence: list[Passage], call: Call, previous: str, feedback: list[str]
    ) -> str:
        sections = {
            say(call.language, "brief_request"): [request],
            headed(call.language, "criteria", "").strip(): criteria,
            say(call.language, "brief_faults"): feedback,
            say(call.language, "brief_draft"): [previous] if previous else [],
        }
        brief = "\n\n".join("\n".join([title, *lines]) for title, lines in sections.items() if lines)
        if ruling := _on_text("draft", brief, evidence, call):
            return ruling.answer.strip() or previous
        raise Pause

    async def review(
        self, request: str, draft: str, criteria: Sequence[str], evidence: Sequence[Passage], call: Call
    ) -> Review:
        asked = [_on_text("criterion", criterion, evidence, call, version=draft) for criterion in criteria]
        ruled = [ruling for ruling in asked if ruling]
        if len(ruled) < len(asked):
            raise Pause
        verdicts = [None if ruling.met is None else (ruling.met, ruling.explanation) for ruling in ruled]
        return Review(verdicts, [ruling.search for ruling in ruled if ruling.search])

    async def aclose(self) -> None:
        pass


def _rulings(call: Call) -> Rulings:
    assert call.rulings
    return call.rulings


def _on_text(kind: PendingKind, text: str, evidence: Sequence[Passage], call: Call, version: str = "") -> Ruling | None:
    rulings = _rulings(call)
    return rulings.on(Referral(Pending(id=rulings.item_about(kind, text, version), kind=kind, text=text), evidence))


def _judgement(kind: PendingKind, case: Case, rulings: Rulings) -> Judgement | None:
    subject = "" if case.subject in case.text else case.subject
    pending = Pending(id=case.item, kind=kind, text=case.text, subject=subject or None, note=case.note or None)
    bearing = bearing_on(case.text, case.language, case.best)
    ruling = rulings.on(
        Referral(pending, case.best, case.passages, case.tables), bearing if kind == "claim" else case.best
    )
    if not ruling:
        return None
    moves = [Move(action="calculate", input=ruling.calculate), Move(action="search", input=ruling.search)]
    moves = [move for move in moves if move.input.strip()]
    words = f"{subject} {case.text} {ruling.answer[:200]} {ruling.correction}"
    return Judgement(
        supports=rulings.cited(ruling.supports, words),
        refutes=rulings.cited(ruling.refutes, words),
        related=bearing[:2],
        explanation=ruling.explanation,
        correction=ruling.correction,
        answer=ruling.answer,
        partly=ruling.partly,
        moves=moves,
        tentative=bool(moves),
    )
