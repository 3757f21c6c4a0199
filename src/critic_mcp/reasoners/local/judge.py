"""Judge one claim with an entailment model."""

from critic_mcp.evidence.checks import mismatch
from critic_mcp.evidence.findings import Judgement, Move
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.premises import premise, titled, window
from critic_mcp.reasoners.local.scorer import Scorer
from critic_mcp.text.queries import reworded

_RELEVANT = 0.0
_SURE = 0.8


def judge(case: Case, scorer: Scorer) -> Judgement:
    scored = [(scorer.relevance(case.text, titled(window(case, p))), p) for p in case.passages]
    ranked = [passage for score, passage in sorted(scored, key=lambda item: -item[0]) if score > _RELEVANT][:3]
    judgement = Judgement(related=ranked)
    for passage in ranked:
        passages = window(case, passage)
        inference = scorer.infer(premise(case, passages), case.text)
        if inference.entailment > _SURE:
            judgement.supports += passages
        elif inference.contradiction > _SURE and not judgement.supports:
            judgement.refutes.append(passage)
    judgement.refutes.sort(key=lambda passage: not mismatch(case.text, case.language, passage))
    unread = [p.source.url for p in ranked if p.source in case.unread and p.source.url]
    judgement.moves = [Move(action="read", input=url) for url in unread[:1]]
    judgement.moves.append(Move(action="search", input=reworded(case.text, case.language)))
    return judgement
