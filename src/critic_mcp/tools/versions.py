"""How a version of critic_answer's draft stands: whether it is accepted, and what is wrong with it."""

from collections import Counter

from critic_mcp.gather.run import Run, Version
from critic_mcp.languages.phrases import headed, say
from critic_mcp.questions.kinds import is_question, wants_facts
from critic_mcp.results import Criterion
from critic_mcp.tools import drafts, parts, replies, report

ANSWERS = ""
"""The criterion that every reply to a question has: that it answers it. A caller's is never empty."""


def current(run: Run) -> Version:
    replies.settle_denials(run)
    return Version(
        text=run.state.draft or "", claims=run.state.claims, criteria=run.state.criteria or _fresh_criteria(run)
    )


def _fresh_criteria(run: Run) -> list[Criterion]:
    asks = is_question(parts.question_of(run), run.state.language) and not drafts.is_creative(run)
    return [Criterion(criterion=text, met=None, feedback="") for text in drafts.criteria_of(run) + [ANSWERS] * asks]


class Critique:
    def __init__(self, run: Run, version: Version) -> None:
        self._run, self._language, self.version = run, run.state.language, version
        self._claims = report.unskipped(version.claims)
        self.verdicts = Counter(task.finding.verdict if task.finding else "unchecked" for task in self._claims)
        self.faults = self.verdicts["contradicted"] + self.verdicts["unchecked"]
        self.criteria = [criterion for criterion in version.criteria if criterion.criterion != ANSWERS]
        """The caller's own."""

    @property
    def confirmed(self) -> bool:
        """Whether most of its claims are verified. Fiction needs none, nor does a text that was to give no facts."""
        verified, unverifiable = self.verdicts["verified"], self.verdicts["unverifiable"]
        needs_none = not unverifiable and not wants_facts(parts.question_of(self._run), self._language)
        return verified > unverifiable or needs_none or drafts.is_creative(self._run)

    @property
    def accepted(self) -> bool:
        sound = bool(self.version.text.strip()) and not self.faults and self.confirmed
        return sound and self._met() == len(self.version.criteria)

    @property
    def mendable(self) -> bool:
        """Whether it has been checked in full, and a revision could do better."""
        unmet = any(criterion.met is False for criterion in self.version.criteria)
        weak = self._run.writer and not self.confirmed
        return bool(self.faults or unmet or weak) and not self.verdicts["unchecked"]

    def rank(self) -> tuple[bool, int, int]:
        """A key that sorts the best version first."""
        return not self.accepted, self.faults, -self._met()

    def headline(self) -> str:
        return say(self._language, "accepted" if self.accepted else "not_accepted")

    def feedback(self) -> list[str]:
        unmet = [f"“{c.criterion}”: {c.feedback}" for c in self.criteria if not c.met and c.feedback]
        return unmet + self._claims_found("contradicted") + self._claims_found("unverifiable") + self.shortfalls()

    def shortfalls(self) -> list[str]:
        """What keeps it from being accepted, beside its faulty claims and the caller's criteria."""
        points = [c.feedback for c in self.version.criteria if (c.criterion, c.met) == (ANSWERS, False)]
        if not (self.confirmed or self.faults):
            counts = {"verified": self.verdicts["verified"], "unverifiable": self.verdicts["unverifiable"]}
            points.append(say(self._language, "too_little_confirmed", **counts))
        return points

    def _met(self) -> int:
        return sum(bool(criterion.met) for criterion in self.version.criteria)

    def _claims_found(self, verdict: str) -> list[str]:
        return [
            headed(self._language, verdict, f"“{task.text}”. {task.finding.correction or ''}").strip()
            for task in self._claims
            if task.finding and task.finding.verdict == verdict
        ]
