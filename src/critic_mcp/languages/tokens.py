"""The one tokeniser, the one stemmer and the one word diff."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import Stemmer

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_UNSPACED = "぀-ヿ一-鿿฀-๿"
_LETTERS = rf"(?:[^\W_{_UNSPACED}{RAISED}]++|(?<!\d)[{RAISED}]++|[\u0300-\u036f\u0900-\u0963])++"
_JOINER = r"_+|(?<=\d)[.,:](?=\d)|['’](?!s\b)"
_TERM = re.compile(rf"([{_UNSPACED}]{{3,}})|([{_UNSPACED}]+|\d+(?:[.,]\d+)+|{_LETTERS})")
_ASCII_TERM = re.compile(r"[0-9]+(?:[.,][0-9]+)+|[a-z0-9]+")
_SIGN = r"[^\s*_`~\[\]\\]"
_TOKEN = re.compile(rf"(?:(?<![^\s(*_])[-−](?=\d))?{_LETTERS}(?:(?:{_JOINER}){_LETTERS})*|{_SIGN}")
COMPOUND = rf"{_LETTERS}(?:(?:[-&]|['’](?!s\b)){_LETTERS})*"
"""A pattern for a word with its hyphens: "Jean-Luc", "AT&T", "O'Neill"."""
_COMPOUND = re.compile(COMPOUND)
ONLY_LETTERS = re.compile(r"[^\W\d_]+")
"""Matches each run of letters, so both parts of "thirty-six" and of "l'usine"."""
_ALIKE = str.maketrans("’‘“”–—−", "''\"\"---")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{3})+")
_STEM_LENGTH = 7
_stemmer, _stemmer_lock = Stemmer.Stemmer("english"), threading.Lock()


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def key(self) -> str:
        """A form that is equal for tokens that differ only in typography, or in the capital that starts a sentence."""
        word = unicodedata.normalize("NFC", self.text).translate(_ALIKE)
        return word[0].lower() + word[1:]

    @property
    def is_punctuation(self) -> bool:
        return len(self.text) == 1 and self.key in ".,;:!?'\"()-…。、¿¡«»„"


class Change(NamedTuple):
    """The tokens at the places `old` became those at the places `new`. Either may be empty."""

    old: range
    new: range


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """The words, numbers and signs of a text. Markup makes no token, so Markdown has the tokens of its plain words."""
    return [Token(match[0], offset + match.start(), offset + match.end()) for match in _TOKEN.finditer(text)]


def words_in(text: str, offset: int = 0) -> list[Token]:
    """The words and runs of digits alone. A hyphenated word is one."""
    return [Token(match[0], offset + match.start(), offset + match.end()) for match in _COMPOUND.finditer(text)]


def diff(before: Sequence[Token], after: Sequence[Token]) -> list[Change]:
    """The stretches in which two runs of tokens differ, in order."""
    matcher = SequenceMatcher(None, [token.key for token in before], [token.key for token in after], autojunk=False)
    return [Change(range(*edges[:2]), range(*edges[2:])) for tag, *edges in matcher.get_opcodes() if tag != "equal"]


def tokens(text: str) -> list[str]:
    """Lower-case words and numbers to search by. Scripts without spaces give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_TERM.findall(text.lower())
    plain = unicodedata.normalize("NFKC", re.sub(rf"(?<=\d)(?=[{RAISED}])", " ", text))  # 40² is not 402.
    found: list[str] = []
    for unspaced, word in _TERM.findall(plain.lower()):
        found += [word] if word else (unspaced[place : place + 2] for place in range(len(unspaced) - 1))
    return found


@lru_cache(maxsize=20_000)
def stem(token: str) -> str:
    """A lower-case token's stem. One stemmer serves every language, so that one index does. The cut joins cognates."""
    if token[0].isdigit():
        return re.sub("[.,]", "", token) if _GROUPED.fullmatch(token) else token
    if not (plain := _unaccented(token)).isalpha():
        return plain
    with _stemmer_lock:
        return str(_stemmer.stemWord(plain))[:_STEM_LENGTH]


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """A strict stem: the word in lower case, without accents and without a plural ending."""
    plain = _unaccented(word.casefold())
    if len(plain) > 4 and plain.endswith("ies"):
        return plain[:-3] + "y"
    return plain[:-1] if len(plain) > 3 and plain.endswith("s") and plain[-2] != "s" else plain


def _unaccented(word: str) -> str:
    return word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
