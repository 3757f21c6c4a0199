"""Words that a claim puts in quotation marks, and credits to someone, must be the words of a source."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from critic_mcp.documents.framing import citations
from critic_mcp.evidence.findings import Finding
from critic_mcp.evidence.passages import Source
from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.detection import base, detect
from critic_mcp.languages.phrases import say
from critic_mcp.languages.tokens import Token, diff, tokens, words_in
from critic_mcp.languages.words import content_words

_QUOTATION = re.compile(
    r"“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|»([^«»]+)«|(?<![\w=])\"([^\"]+)\""
    r"|(?<!\w)[‘']((?:[^‘’']|(?<=\w)['’](?=\w))+)['’](?!\w)"
)
_LEFT_OUT = re.compile(r"…|\. ?\. ?\.|[^\W_]*\[[^\]]*\][^\W_]*")
"""An ellipsis, or a word that the quoter has changed or added in brackets."""
_MARKUP = re.compile(r"(?<=\])\([^\s)]*\)|\[\^?\d+\]|</?\w[^<>]{0,200}>|`[^`\n]*\"[^`\n]*`|\\u[\da-f]{4}|\\n")
_LONGEST_GAP = 3000
_SHORT_TERM = 3


def with_exact_quotations(finding: Finding, written: str, language: str, sources: Sequence[Source]) -> Finding:
    """The finding, no longer `verified` and with the changed words disputed, if `written` misquotes its sources."""
    evidence = " ".join(sources[quote.source].text[quote.start : quote.end] for quote in finding.quotes)
    changed = [
        words
        for quotation in _attributed(_MARKUP.sub("", written), language)
        if evidence and base(detect(evidence, language)) == base(language)  # A translation cannot be compared.
        if not any(_has(form, quotation) for source in sources for form in _searchable(source.text))
        for words in _changed_words(quotation, evidence)
    ]
    if not changed or finding.verdict == "contradicted":
        return finding
    if finding.verdict != "verified":
        return finding.model_copy(update={"disputed": finding.disputed + changed})
    why = say(language, "misquoted", words=", ".join(f"“{words}”" for words in changed))
    quotes = [quote.model_copy(update={"stance": "context"}) for quote in finding.quotes]
    return Finding(
        verdict="unverifiable",
        reason="partly_supported",
        explanation=why,
        overruled=why,
        quotes=quotes,
        disputed=changed,
    )


def _attributed(written: str, language: str) -> Iterator[str]:
    """What stands in quotation marks as someone's words, and so is no title, name or doubted term."""
    around = _QUOTATION.sub("“”", written)
    credited = cue("attribution", language).search(around) or re.search(r"\w: “”|“”\W{0,2} ?[—–] ?[A-Z]", around)
    for match in _QUOTATION.finditer(written) if credited or citations(written, language) else ():
        quotation = match[match.lastindex or 0]
        words = [word.text for word in words_in(quotation)]
        is_title = not any(word.islower() and content_words(word, language) for word in words)
        leads = ["before_a_name", *["definite_article", "indefinite_article"] * (len(words) <= _SHORT_TERM)]
        lead = "|".join(wording(name, language) for name in leads)
        if len(words) > 1 and not is_title and not re.search(rf"(?i)\b(?:{lead}),? $", written[: match.start()]):
            yield quotation


def _has(searched: str, quotation: str) -> bool:
    """Whether the quotation's pieces stand in `searched` in order, whatever their case, hyphens and punctuation."""
    place = None
    pieces = ("".join(tokens(piece)) for piece in _LEFT_OUT.split(quotation))
    patterns = [re.compile(rf"(?<!\S){' ?'.join(map(re.escape, piece))}(?!\S)") for piece in pieces if piece]
    for first in patterns[0].finditer(searched) if patterns else ():
        place = first
        for pattern in patterns[1:]:
            place = place and pattern.search(searched, place.end(), place.end() + _LONGEST_GAP)
        if place:
            break
    return bool(place or not patterns)


@lru_cache(maxsize=128)
def _searchable(text: str) -> tuple[str, str]:
    """The text's words, and those of its quotations alone, which "she said" may have interrupted."""
    plain = _MARKUP.sub(" ", text)
    spoken = " ".join(match[match.lastindex or 0] for match in _QUOTATION.finditer(plain))
    return " ".join(tokens(plain)), " ".join(tokens(spoken))


def _changed_words(quotation: str, evidence: str) -> list[str]:
    """The stretches of the quotation that the evidence lacks; all of it if words were only dropped."""
    said = words_in(_LEFT_OUT.sub(lambda gap: " " * len(gap[0]), quotation))
    changes = diff(_lowered(said), _lowered(words_in(evidence[:_LONGEST_GAP])))
    stretches = [quotation[said[change.old[0]].start : said[change.old[-1]].end] for change in changes if change.old]
    return stretches or [quotation.strip(" .,")]


def _lowered(words: list[Token]) -> list[Token]:
    return [word._replace(text=word.text.lower()) for word in words]
