"""Words as catalogues and bibliographies can agree on them."""

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache

from critic_mcp.languages.tokens import tokens

_NOT_DECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": "and"})


@lru_cache(maxsize=20_000)
def folded(text: str) -> str:
    """The letters and digits alone, in lower case and without accents. A Greek letter becomes its name."""
    letters = filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold().translate(_NOT_DECOMPOSED))
    return "".join(unicodedata.name(char).split()[-1].lower() if "α" <= char <= "ω" else char for char in letters)


def plain_words(text: str) -> list[str]:
    """The folded words, without numbers."""
    return [folded(word) for word in tokens(re.sub(r"\d+", " ", text))]


def is_named(surname: str, words: list[str]) -> bool:
    """Whether the folded `words` have the surname, a long part of it, or another spelling, as Mueller is of Müller."""
    parts = [part for part in plain_words(surname) if len(part) > 3] or plain_words(surname)[-1:]
    whole = folded(surname) in (words if folded(surname).isascii() else "".join(words))  # Chinese has no spaces.
    return whole or any(get_close_matches(part, words, 1, 0.85) for part in parts)


def abbreviates(short: str, word: str) -> bool:
    """Whether `short` is the word's first letter and some of its others, as "natl" is of "national"."""
    rest = iter(word)
    return short[:1] == word[:1] and all(letter in rest for letter in short)
