"""Say what is wrong with a contradicted claim, and what its evidence has instead."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from critic_mcp.evidence import matching
from critic_mcp.evidence.matching import Mismatch
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.compare import missing, stated_figures

_WORD = re.compile(r"[^\W_]+(?:[.,:'’][^\W_]+)*|\S")


@dataclass(frozen=True)
class Correction:
    message: str
    mended: str | None
    disputed: list[str]


def correct(claim: str, language: str, refutes: Sequence[Passage], offered: str, may_mend: bool) -> Correction:
    """`offered` is the judge's rewriting of the claim. It is kept only if each of its figures is in the evidence."""
    texts = [(passage.surroundings, passage.language) for passage in refutes]
    if offered == claim or missing(stated_figures(offered, language), [*texts, (claim, language)]):
        offered = ""
    absent = matching.missing_figures(claim, language, refutes)
    pairs = [
        pair for passage in refutes for pair in matching.mismatches(claim, language, passage) if pair.stated in absent
    ]
    pair = next((pair for pair in pairs if _is_the_error(pair, offered, language)), None)
    mended = offered or (with_figure(claim, pair) if pair and may_mend and len(absent) == 1 else "")
    lead = next((line.text for line in refutes[0].ancestry[-1:] if line.kind == "lead"), "")
    message = mended or say(language, "source_says", quote=f"{lead} {refutes[0].text}".strip())
    if pair:
        message = f"{say(language, 'stated_found', stated=pair.stated.text, found=pair.found.text)} {message}"
    return Correction(message, mended or None, [pair.stated.text] if pair else changed_words(claim, mended or claim))


def _is_the_error(pair: Mismatch, offered: str, language: str) -> bool:
    """A judge's own rewriting shows which figure it means. Without one, the words around the two must."""
    if not offered:
        return pair.same_thing
    dropped = bool(missing([pair.stated], [(offered, language)]))
    taken = (
        pair.found.text in offered or _as_stated(pair) in offered or not missing([pair.found], [(offered, language)])
    )
    return dropped and taken


def with_figure(claim: str, pair: Mismatch) -> str:
    return claim[: pair.stated.start] + _as_stated(pair) + claim[pair.stated.end :]


def _as_stated(pair: Mismatch) -> str:
    """The figure that was found, in the form of the one that was stated, where that says the same."""
    stated, found = pair.stated, pair.found
    if stated.kind == "year" and found.kind == "date" and stated.bound == "exact":
        return str(found.days[0].year)
    alike = all(getattr(stated, part) == getattr(found, part) for part in ("kind", "unit", "bound", "per_year"))
    unscaled = max(stated.step, found.step) <= 1
    if (
        alike
        and unscaled
        and stated.digits
        and found.digits
        and stated.bound != "range"
        and min(stated.value, found.value) >= 0
        and stated.kind != "ordinal"
    ):
        return stated.text.replace(stated.digits, found.digits, 1)
    return found.text


def changed_words(claim: str, mended: str) -> list[str]:
    """The stretches of `claim` that `mended` replaces or drops; for an insertion, the word that it comes before."""
    words = list(_WORD.finditer(claim))
    changes = SequenceMatcher(None, [word[0] for word in words], _WORD.findall(mended), autojunk=False).get_opcodes()
    return [
        claim[words[first].start() : words[max(first, last - 1)].end()]
        for change, first, last, _, _ in changes
        if change != "equal" and first < len(words)
    ]
