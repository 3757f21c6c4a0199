"""What differs between a claim and its mended form, word by word."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

_UNSPACED = "぀-ヿ一-鿿฀-๿"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+"
# Markup makes no token, so that a claim and the Markdown it came from have the same tokens.
_TOKEN = re.compile(
    rf"(?:(?<![^\s(*_])[-−](?=\d))?{_LETTERS}(?:(?:_+|(?<=\d)[.,:](?=\d)|['’](?!s\b)){_LETTERS})*|[^\s*_`~\[\]\\]"
)
_ALIKE = str.maketrans("’‘“”–—−", "''\"\"---")
_PUNCTUATION = frozenset(".,;:!?'\"()-…。、¿¡«»")


@dataclass(frozen=True, slots=True)
class Token:
    key: str
    """Equal for tokens that differ only in typography, or in the capital that starts a sentence."""
    start: int
    end: int

    @property
    def is_punctuation(self) -> bool:
        return self.key in _PUNCTUATION


@dataclass(frozen=True, slots=True)
class Change:
    """The claim's tokens `old` become the mended claim's tokens `new`. Either may be empty."""

    old: range
    new: range


@dataclass(frozen=True)
class Rewrite:
    claim: str
    mended: str
    before: Sequence[Token]
    after: Sequence[Token]
    changes: Sequence[Change]

    def removed(self, change: Change) -> str:
        return _stretch(self.claim, self.before, change.old)

    def added(self, change: Change) -> str:
        return _stretch(self.mended, self.after, change.new)


def tokenize(text: str, offset: int = 0) -> list[Token]:
    found = []
    for match in _TOKEN.finditer(text):
        word = unicodedata.normalize("NFC", match[0]).translate(_ALIKE)
        found.append(Token(word[0].lower() + word[1:], offset + match.start(), offset + match.end()))
    return found


def keys(tokens: Sequence[Token]) -> list[str]:
    return [token.key for token in tokens]


def compare(claim: str, mended: str) -> Rewrite:
    """A change of punctuation alone is a matter of the reasoner's taste, and is left out."""
    before, after = (tokenize(text.rstrip(" .!。")) for text in (claim, mended))
    changes: list[Change] = []
    for tag, *edges in SequenceMatcher(None, keys(before), keys(after), autojunk=False).get_opcodes():
        old, new = range(*edges[:2]), range(*edges[2:])
        touched = [*before[old.start : old.stop], *after[new.start : new.stop]]
        if tag != "equal" and not all(token.is_punctuation for token in touched):
            changes.append(Change(old, new))
    return Rewrite(claim, mended, before, after, changes)


def _stretch(text: str, tokens: Sequence[Token], places: range) -> str:
    return text[tokens[places[0]].start : tokens[places[-1]].end] if places else ""
