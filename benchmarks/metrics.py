"""Scores for a list of (gold label, verdict) pairs. `unchecked` is never right."""

from collections.abc import Sequence

LABELS = ("verified", "contradicted", "unverifiable")
Pairs = Sequence[tuple[str, str]]


def f1(pairs: Pairs, label: str) -> float:
    right = sum(gold == given == label for gold, given in pairs)
    total = sum((gold == label) + (given == label) for gold, given in pairs)
    return 2 * right / total if total else 0.0


def macro_f1(pairs: Pairs) -> float:
    return sum(f1(pairs, label) for label in LABELS) / len(LABELS)


def false_passes(pairs: Pairs) -> tuple[int, int]:
    """Contradicted claims that were called verified, and all contradicted claims."""
    wrong = [given for gold, given in pairs if gold == "contradicted"]
    return wrong.count("verified"), len(wrong)
