"""Cut a long source down to what is quoted from it, so that a saved run stays small."""

import re
from collections.abc import Sequence

from critic_mcp.documents.model import Span
from critic_mcp.evidence.passages import Source

_RULE = re.compile(r"[ \t]*\r?\n\|?[ :|-]{3,}(?=\r?\n)|")


def cut_down(whole: Source, spans: Sequence[Span]) -> tuple[Source, dict[Span, Span]]:
    """A source with just these spans and their places in the file, and where each now lies."""
    moved, text, numbers = {}, "", list[int]()
    for start, end in sorted(set(spans)):
        line, rule = whole.text.count("\n", 0, start), next(_RULE.finditer(whole.text, end))[0]
        if rule and text:  # A header row needs a blank line above it, and its rule below.
            text, numbers = f"{text}\n", [*numbers, line]
        moved[start, end] = len(text), len(text) + end - start
        text += f"{whole.text[start:end]}{rule}\n"
        numbers += range(line, line + whole.text.count("\n", start, end + len(rule)) + 1)
    lines, cells = ([own[min(n, len(own) - 1)] for n in numbers if own] for own in (whole.lines, whole.cells))
    is_placed = any((lines, whole.page, whole.slide, whole.sheet))
    update = {"text": text, "lines": lines if is_placed else [n + 1 for n in numbers], "cells": cells}
    return whole.model_copy(update=update), moved
