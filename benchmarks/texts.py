"""Whole texts with their sources, and the measure for them: caught, false alarms and accused, by sentence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.sentences import SENTENCE
from tests.standins.scavio import read_jsonl

FOLDS = 5
ROUNDS = 6
Verdicts = Sequence[tuple[int, int, str]]
"""Each claim's start, end and verdict."""


@dataclass(frozen=True)
class Text:
    set: str
    fold: int
    """Equal for the texts of one source."""
    round: int
    """Each source gives one text to each round; in a set with one text a source, every third source does."""
    text: str
    errors: list[dict[str, Any]]
    documents: list[dict[str, str]]
    context: str
    whole: bool
    """It is one sentence, and its errors have no spans of their own."""
    language: str

    @property
    def arguments(self) -> dict[str, Any]:
        return {"text": self.text, "documents": self.documents, "context": self.context, "language": self.language}

    def kinds_at(self, start: int, end: int) -> set[str]:
        return {error["kind"] for error in self.errors if error["span"][0] < end and start < error["span"][1]}

    def sentences(self) -> Iterator[tuple[int, int]]:
        spans = [(0, len(self.text))] if self.whole else (match.span() for match in SENTENCE.finditer(self.text))
        return (span for span in spans if len(self.text[slice(*span)].split()) >= 3)


def read_texts(folder: Path, rounds: int) -> list[Text]:
    found = []
    for path in sorted(folder.glob("*.jsonl")):
        for line, row in enumerate(read_jsonl(path)):
            whole = row.get("whole", len(row["texts"]) == 1)
            for place, item in enumerate(row["texts"]):
                turn = line % 3 if whole else (place - line) % len(row["texts"])
                shared = row["documents"], row["context"], whole, row.get("language", "en")
                found.append(Text(path.stem, line % FOLDS, turn, item["text"], item["errors"], *shared))
    return [text for text in found if text.round < rounds]


def tally(text: Text, verdicts: Verdicts) -> Counter[str]:
    counts: Counter[str] = Counter()
    for start, end in text.sentences():
        given = {verdict for first, last, verdict in verdicts if first < end and start < last}
        flagged = bool(given - {"verified"})
        if text.kinds_at(start, end):
            counts.update(wrong=1, caught=flagged)
        else:
            counts.update(right=1, alarms=flagged, accused="contradicted" in given)
    return counts


def rates(counts: Counter[str]) -> tuple[float, float, float]:
    """Caught, false alarms and accused."""
    right = counts["right"] or 1
    return counts["caught"] / (counts["wrong"] or 1), counts["alarms"] / right, counts["accused"] / right
