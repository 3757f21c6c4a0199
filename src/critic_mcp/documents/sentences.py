"""Split a run of prose into sentences, as offsets."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from critic_mcp.languages.detection import FUNCTION_WORDS, base

LONGEST = 600
_WINDOW = 4_000
# Nothing in a code span, an image's alt text, a link's target or an address ends a sentence.
_OPAQUE = re.compile(
    r"`[^`\n]{1,200}`|!\[[^\]]{0,500}(?=\]\()|(?<=\])\([^()\s]{1,2000}\)|https?://[^\s<>]{1,2000}[^\s<>.,;:!?)]"
)
_INNER_STOP = re.compile(
    r"(?<![^\s(])\.(?=[A-Za-z]{2})"  # A name that starts with one, as ".NET" does.
    r"|(?<=\b[apAP]\.[mM])\.(?= (?:[A-Z]{2,4}\b|[a-z(]|\w+day\b|\w+ [Tt]ime\b))"  # A time of day that goes on.
    r"|(?<=\bet al)\.(?=,| [a-z(\d])|(?<=\bpp)\.(?= ?\d)|(?<=[( ]p)\.(?= ?\d)"
)
_CITATION = re.compile(r"[.!?](?:[*_]{1,3}| ?\[\^?[\d, –-]{1,20}\](?![(:])|【[^】]{0,80}】|[⁰¹²³⁴-⁹])+(?=\s|$)")
_LINE = re.compile(r"[^\r\n]+")
_BROKEN_OFF = re.compile(r"(?<=\s)(?:\.\.\.|…)(?=\s)")


def sentence_spans(text: str, language: str = "en") -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends. One longer than `LONGEST` is cut into pieces."""
    masked = _OPAQUE.sub(lambda match: "x" * len(match[0]), text)
    masked = _INNER_STOP.sub("x", masked)
    # Closing emphasis and footnote marks belong to the sentence whose full stop they follow.
    masked = _CITATION.sub(lambda match: "x" * (len(match[0]) - 1) + ".", masked)
    for start, end in _unwrapped(text):
        for first, last in _split_run(masked, start, end, base(language)):
            yield from _bounded(text, first, last)


def _unwrapped(text: str) -> Iterator[tuple[int, int]]:
    """The runs of lines that were only wrapped to a width. A line that was broken on purpose ends a run."""
    lines = list(_LINE.finditer(text))
    width = max((len(line[0]) for line in lines), default=0)
    unpunctuated = not re.search(r"[.!?。](?:\s|$)", text)
    start = 0
    for line, following in pairwise(lines):
        short = unpunctuated or len(line[0]) < 0.6 * width or width > 130
        if following[0].lstrip().startswith(("☐", "☒", "☑")) or (short and not _runs_on(line[0], following[0])):
            yield start, line.end()
            start = following.start()
    yield start, len(text)


def _runs_on(line: str, following: str) -> bool:
    """Whether a line stops where no sentence can, or the next starts as none does."""
    last = line.split()[-1] if line.strip() else ","
    is_open = last[-1] in ",;-" or last in FUNCTION_WORDS["en"] or last in FUNCTION_WORDS["es"]
    return is_open or following.lstrip(" \t>")[:1].islower()


def _split_run(masked: str, start: int, end: int, language: str) -> Iterator[tuple[int, int]]:
    """Feed the splitter a window at a time, so that one huge line takes linear time."""
    while start < end:
        stop = min(start + _WINDOW, end)
        window = re.sub(r"[^\S ]", " ", masked[start:stop])
        ends = {item["end_index"] for item in sentencex.get_sentence_boundaries(language, window)}
        ends |= {match.end() for match in _BROKEN_OFF.finditer(window)}
        cuts = [start, *sorted(start + cut for cut in ends if 0 < cut < len(window))]
        if stop == end or len(cuts) == 1:
            cuts.append(stop)
        yield from pairwise(cuts)
        start = cuts[-1]


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > LONGEST:
            breaks = (text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ("; ", ", ", " "))
            stop = next((place + 1 for place in breaks if place > 0), start + LONGEST)
        piece = text[start:stop]
        if re.search(r"\w", piece):
            first = start + len(piece) - len(piece.lstrip().lstrip(">\ufeff").lstrip())
            yield first, start + len(piece.rstrip())
        start = stop
