"""Cut a long table or a source file down to the lines that are quoted, so that a saved run stays small."""

import re
from bisect import bisect_right
from collections.abc import Collection

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Source

_RULE = re.compile(r"[ \t]*\r?\n(\|?[ :|-]{3,})(?=\r?\n)")


class Excerpts:
    def __init__(self, whole: Source) -> None:
        self.whole = whole
        self._starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", whole.text))]

    def of(self, spans: Collection[Span]) -> tuple[Source, dict[Span, Span]]:
        """A source with just these spans, in their order and with their places, and where each now lies."""
        whole, moved, text = self.whole, {}, ""
        numbers: list[int] = []
        for span in sorted(set(spans)):
            words, line = whole.text[slice(*span)], bisect_right(self._starts, span[0]) - 1
            rule = _RULE.match(whole.text, span[1])
            if rule and text:  # A header row needs a blank line above it, and its rule below.
                text, numbers = f"{text}\n", [*numbers, line]
            moved[span] = len(text), len(text) + len(words)
            words += f"\n{rule[1]}" if rule else ""
            text += f"{words}\n"
            numbers += range(line, line + len(re.findall(r"\r\n|\r|\n", words)) + 1)
        placed = whole.page or whole.slide or whole.sheet
        lines = [whole.lines[min(n, len(whole.lines) - 1)] if whole.lines else n + 1 for n in numbers]
        cells = [whole.cells[min(n, len(whole.cells) - 1)] for n in numbers] if whole.cells else []
        update = {"text": text, "lines": lines if whole.lines or not placed else [], "cells": cells}
        return whole.model_copy(update=update), moved
