"""Tell which language a text is in, from its script and its function words.

Statistical detectors are misled by the names that fill a short claim, and they need more memory
than the rest of the server. Function words are needed for search terms anyway.
"""

import re

from critic_mcp.languages.catalog import LANGUAGES, data, read_language_file
from critic_mcp.languages.catalog import base as base
from critic_mcp.languages.tokens import ONLY_LETTERS

UNKNOWN = "und"

_SIGNS = {code: data(code)["language"] for code in LANGUAGES} | read_language_file("detected")
FUNCTION_WORDS = {code: frozenset(signs["function_words"].split()) for code, signs in _SIGNS.items()}
_SHAPES = {code: re.compile(signs["word_shapes"]) for code, signs in _SIGNS.items() if "word_shapes" in signs}

_SCRIPTS = {
    "ja": "぀-ヿ",
    "ko": "가-힯",
    "zh": "一-鿿",
    "uk": "іїєґ",
    "ru": "Ѐ-ӿ",
    "el": "Ͱ-Ͽ",
    "ar": "؀-ۿ",
    "he": "֐-׿",
    "hi": "ऀ-ॿ",
    "th": "฀-๿",
}
_NOT_LATIN = re.compile(f"[{''.join(_SCRIPTS.values())}]")
_INSIDE_A_NAME = re.compile(r"\b([A-Z]\w*)(?: (?:d[aeiou]l?|l[aeo]s?|v[ao]n|der)){1,2} (?=[A-Z])")
_INITIAL = re.compile(r"(?<![^\W\d_])[^\W\d_](?=[./])")
"""A lone letter that is an initial or a unit, and so no function word."""


def detect(text: str, default: str = "en") -> str:
    """A two-letter code; `default` when the text gives no sign; `UNKNOWN` for a language not listed here."""
    sample = _INITIAL.sub("", text[:3000])
    foreign = "".join(_NOT_LATIN.findall(sample))
    if len(foreign) * 3 > sum(map(len, ONLY_LETTERS.findall(sample))):
        return next(code for code, letters in _SCRIPTS.items() if re.search(f"[{letters}]", foreign))
    # Names say nothing about the sentence around them, and nor does the "da" in "Leonardo da Vinci".
    words = ONLY_LETTERS.findall(_INSIDE_A_NAME.sub(r"\1 ", sample))
    common, before_a_noun = _outside_names(words)
    letters = "".join(common) + "¿" * ("¿" in sample)
    scores = {code: _score(code, common, letters, before_a_noun) for code in _SIGNS}
    if max(scores.values()) * 12 < len(common) and (len(common) > 24 or not letters.isascii()):
        return UNKNOWN
    return _best(scores, words, common, default)


def _outside_names(words: list[str]) -> tuple[list[str], str]:
    """The words in lower case. The first is given apart if it may open a name, as in "Los Angeles" or "Das Werk"."""
    first, common = "".join(words[:1]).lower(), list(filter(str.islower, words))
    if "".join(words[1:2]).istitle() and first not in FUNCTION_WORDS["en"]:
        return common, first
    return list(filter(str.islower, [first, *words[1:]])), ""


def _score(code: str, common: list[str], letters: str, before_a_noun: str) -> int:
    """How many signs of a language there are: its function words, shapes of words, and letters."""
    known, shapes = FUNCTION_WORDS[code], _SHAPES.get(code)
    score = sum(map(known.__contains__, common)) + (sum(map(bool, map(shapes.fullmatch, common))) if shapes else 0)
    score += any(mark in letters for mark in _SIGNS[code].get("letters", ""))
    return score + (capitalises_nouns(code) and before_a_noun in known)


def _best(scores: dict[str, int], words: list[str], common: list[str], default: str) -> str:
    """The language with the highest score, or `default` if that one does as well or the signs are too few."""
    score = max(scores.values())
    best = max((code for code in scores if scores[code] == score), key=lambda code: _typical(words, code))
    # One word, however often a table repeats it, is no sign.
    is_thin = len(common) > 8 and len(FUNCTION_WORDS[best] & set(common)) < 2
    return default if is_thin or score == scores.get(default, 0) else best


def _typical(words: list[str], code: str) -> int:
    """How many weaker signs of a language there are, which settle a tie."""
    endings = tuple(_SIGNS[code].get("tie_endings", ()))
    opening = sum(word.lower() in FUNCTION_WORDS[code] for word in words[:1])
    return opening + sum(len(word) > 3 and word.islower() and word.endswith(endings) for word in words)


def capitalises_nouns(language: str) -> bool:
    return bool(_SIGNS.get(base(language), {}).get("capitalises_nouns"))
