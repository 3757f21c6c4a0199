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
_SPEAKER = re.compile(r"\w: “”|“”\W{0,2} ?[—–] ?[A-Z]")
_LEFT_OUT = re.compile(r"…|\. ?\. ?\.|[^\W_]*\[[^\]]*\][^\W_]*")
"""An ellipsis, or a word that the quoter has changed or added in brackets."""
_MARKUP = re.compile(r"(?<=\])\([^\s)]*\)|\[\^?\d+\]|</?\w[^<>]{0,200}>|`[^`\n]*\"[^`\n]*`|\\u[\da-f]{4}|\\n")
_LONGEST_EVIDENCE = 3000
_SHORT_TERM = 3


def with_exact_quotations(finding: Finding, written: str, language: str, sources: Sequence[Source]) -> Finding:
    """The finding, no longer `verified` and with the changed words disputed, if `written` misquotes its sources."""
    evidence = " ".join(sources[quote.source].text[quote.start : quote.end] for quote in finding.quotes)
    changed = list(_misquoted_words(written, evidence, language, sources)) if evidence else []
    return _misquoted(finding, changed, language) if changed and finding.verdict != "contradicted" else finding


def _misquoted_words(written: str, evidence: str, language: str, sources: Sequence[Source]) -> Iterator[str]:
    """The quoted words that no source has. A translation cannot be compared."""
    for quotation in _attributed(_MARKUP.sub("", written), language):
        if base(detect(evidence, language)) == base(language) and not _is_said(quotation, sources):
            yield from _unsaid_words(quotation, evidence)


def _misquoted(finding: Finding, changed: list[str], language: str) -> Finding:
    if finding.verdict != "verified":
        return finding.model_copy(update={"disputed": finding.disputed + changed})
    why = say(language, "misquoted", words=", ".join(f"“{words}”" for words in changed))
    quotes = [quote.model_copy(update={"stance": "context"}) for quote in finding.quotes]
    return Finding(verdict="unverifiable", reason="partly_supported", explanation=why, quotes=quotes, disputed=changed)


def _attributed(written: str, language: str) -> Iterator[str]:
    """What stands in quotation marks, in a sentence that credits someone."""
    around = _QUOTATION.sub("“”", written)
    if around != written and (
        cue("attribution", language).search(around) or _SPEAKER.search(around) or citations(written, language)
    ):
        yield from (_quoted_words(match) for match in _QUOTATION.finditer(written) if _is_speech(match, language))


def _quoted_words(quotation: re.Match[str]) -> str:
    return quotation[quotation.lastindex or 0]


def _is_speech(quotation: re.Match[str], language: str) -> bool:
    """False for a title, a name, a single word or a doubted term."""
    words = [word.text for word in words_in(_quoted_words(quotation))]
    if len(words) < 2 or not any(word.islower() and len(word) > 1 and content_words(word, language) for word in words):
        return False
    leads = ["before_a_name", *["definite_article", "indefinite_article"] * (len(words) <= _SHORT_TERM)]
    lead = "|".join(wording(name, language) for name in leads)
    return not re.search(rf"(?i)\b(?:{lead}),? $", quotation.string[: quotation.start()])


def _is_said(quotation: str, sources: Sequence[Source]) -> bool:
    """Whether the quotation's pieces stand in a source in order, whatever their case, hyphens and punctuation."""
    pieces = filter(None, ("".join(tokens(piece)) for piece in _LEFT_OUT.split(quotation)))
    patterns = [re.compile(rf"(?<!\S){' ?'.join(map(re.escape, piece))}(?!\S)") for piece in pieces]
    return any(_in_order(patterns, form) for source in sources for form in _searchable(source.text))


def _in_order(patterns: list[re.Pattern[str]], text: str) -> bool:
    place = 0
    for pattern in patterns:
        if not (found := pattern.search(text, place)):
            return False
        place = found.end()
    return True


@lru_cache(maxsize=128)
def _searchable(text: str) -> tuple[str, str]:
    """The text's words, and those of its quotations alone, which "she said" may have interrupted."""
    plain = _MARKUP.sub(" ", text)
    spoken = " ".join(map(_quoted_words, _QUOTATION.finditer(plain)))
    return " ".join(tokens(plain)), " ".join(tokens(spoken))


def _unsaid_words(quotation: str, evidence: str) -> list[str]:
    """The stretches of the quotation that the evidence lacks; all of it if words were only dropped."""
    said = words_in(_LEFT_OUT.sub(lambda gap: " " * len(gap[0]), quotation))
    changes = diff(_lower_case(said), _lower_case(words_in(evidence[:_LONGEST_EVIDENCE])))
    stretches = [quotation[said[change.old[0]].start : said[change.old[-1]].end] for change in changes if change.old]
    return stretches or [quotation.strip(" .,")]


def _lower_case(words: list[Token]) -> list[Token]:
    return [word._replace(text=word.text.lower()) for word in words]
