"""Whether a reference names a journal or conference: in full, abbreviated or by its acronym."""

import re
from collections.abc import Sequence

from critic_mcp.languages.cues import cue
from critic_mcp.quantities.notation import notation
from critic_mcp.references.spelling import abbreviates, folded, plain_words


def names_venue(text: str, venues: Sequence[str]) -> bool | None:
    """None if the text names no venue, or the record does not."""
    if not (venues and venue_words(text)):
        return None
    text = re.sub(r"\bWWW\b", "WWW, Web", text)
    return any(_has_name(text, name) for venue in venues for name in {venue, re.split(r"[:(]", venue)[0]})


def _has_name(text: str, name: str) -> bool:
    if len(re.findall(r"\d+|[^\W\d]+", name)) > 2 and folded(name) in folded(text):
        return True
    abbreviated = (_is_short_for(venue_words(field), venue_words(name)) for field in _fields(text, name))
    return _has_acronym(text, name) or _has_acronym(name, text) or any(abbreviated)


def venue_words(text: str) -> list[str]:
    """The words that tell one venue from another, which "Proceedings", "vol." and the months do not."""
    return [
        word
        for word in plain_words(text)
        if not (cue("not_a_venue", None).fullmatch(word) or word in notation("en").months)
    ]


def _fields(text: str, venue: str) -> list[str]:
    """`text` cut at its punctuation. A full stop cuts only where it cannot be that of an abbreviation."""

    def cut(stop: re.Match[str]) -> str:
        return f"{stop[1]};" if stop[1].islower() or folded(stop[1]) in plain_words(venue) else stop[0]

    marked = re.sub(r"(\w+)\.", cut, text)
    return [*re.split(r"[,;:()\[\]“”\"\d]|\bIn\b", marked), *re.split(r"[;:(\d]", marked)]


def _is_short_for(written: list[str], venue: list[str]) -> bool:
    """Whether nearly all that is written abbreviates the venue's words, and stands for most of them."""
    used = sum(any(abbreviates(short, word) or short.startswith(word) for word in venue) for short in written)
    covered = sum(any(abbreviates(short, word) or abbreviates(word, short) for short in written) for word in venue)
    return used >= 0.75 * len(written) and covered > min(len(venue) / 2, 2)


def _has_acronym(text: str, name: str) -> bool:
    """Whether a word of `text` is made of the beginnings of the words of `name`, as NeurIPS and ICLR are."""
    words = plain_words(name)[:40]
    for acronym in venue_words(" ".join(re.findall(r"\b(?:SIG)?((?=\w{3})[A-Z][a-z]*[A-Z]\w*)", text))):
        spelt = {0}
        for word in words:
            spelt |= {at + size for at in spelt for size in range(1, 13) if word.startswith(acronym[at : at + size])}
        if len(acronym) in spelt:
            return True
    return False
