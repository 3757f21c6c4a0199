"""Tell which language a text is in, from its script and its function words.

Statistical detectors are misled by the names that fill a short claim, and they need more memory
than the rest of the server. Function words are needed for search terms anyway.
"""

import re
from collections import Counter

from critic_mcp.languages.catalog import LANGUAGES, data, read

UNKNOWN = "und"

_SIGNS = {code: data(code)["language"] for code in LANGUAGES} | read("detected")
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
_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\d_](?![./])")  # A letter before a full stop is an initial or a unit.


def detect(text: str, default: str = "en") -> str:
    """A two-letter code; `default` when the text gives no sign; `UNKNOWN` for a language not listed here."""
    sample = text[:3000]
    words = _WORD.findall(sample)
    foreign = "".join(_NOT_LATIN.findall(sample))
    if len(foreign) * 3 > sum(map(len, words)):
        return next(code for code, letters in _SCRIPTS.items() if re.search(f"[{letters}]", foreign))
    # Names say nothing about the sentence around them, and nor does the "da" in "Leonardo da Vinci".
    words = _WORD.findall(_INSIDE_A_NAME.sub(r"\1 ", sample))
    opens_a_name = len(words) > 1 and words[1].istitle() and words[0].lower() not in FUNCTION_WORDS["en"]
    common = [word.lower() for place, word in enumerate(words) if word.islower() or not (place or opens_a_name)]
    scores = Counter({code: sum(word in known for word in common) for code, known in FUNCTION_WORDS.items()})
    for code, shapes in _SHAPES.items():
        scores[code] += sum(bool(shapes.fullmatch(word)) for word in common)
    letters = "".join(common) + ("¿" if "¿" in sample else "")
    for code, signs in _SIGNS.items():
        scores[code] += any(mark in letters for mark in signs.get("letters", ""))
        scores[code] += opens_a_name and capitalises_nouns(code) and words[0].lower() in FUNCTION_WORDS[code]
    score = max(scores.values())
    best = max((code for code in scores if scores[code] == score), key=lambda code: _typical(words, code))
    if score * 12 < len(common) and (len(common) > 24 or not letters.isascii()):
        return UNKNOWN
    if len(common) > 8 and len(FUNCTION_WORDS[best] & set(common)) < 2:
        return default  # One word, however often a table repeats it, is no sign.
    return default if score == 0 or scores[default] == score else best


def _typical(words: list[str], code: str) -> int:
    endings = tuple(_SIGNS[code].get("tie_endings", ()))
    opening = sum(word.lower() in FUNCTION_WORDS[code] for word in words[:1])
    return opening + sum(len(word) > 3 and word.islower() and word.endswith(endings) for word in words)


def capitalises_nouns(language: str) -> bool:
    return bool(_SIGNS.get(base(language), {}).get("capitalises_nouns"))


def base(tag: str) -> str:
    """`pt` for `pt-br`."""
    return tag.partition("-")[0]
