"""Tell which language a text is in, from its script and its function words.

Statistical detectors are misled by the names that fill a short claim, and they need more memory
than the rest of the server. Function words are needed for search terms anyway.
"""

import re
from collections import Counter

UNKNOWN = "und"

_WORDS = {
    "en": """a about after all also am an and any are as at be because been before being between both but by can could
        did do does during each for from had has have he her here him his how however i if in into is it its just many
        may me might more most much must my no nor not of on only or other our out over per s shall she should
        since so some such t than that the their them then there these they this those through to too under until up
        very was we were what when where whether which while who whom whose why will with within would you your""",
    "es": """a al algo ante antes aunque cada como con contra cual cuando cuál cuáles cuándo cuánta cuántas cuánto
        cuántos cómo de del desde donde durante dónde e el ella ellas ellos en entre era eran es esa ese eso esta estaba
        estas este esto estos está están fue fueron ha había han hasta hay la las le les lo los muy más ni no o otra
        otro para pero por porque que quien quién qué se según ser sido sin sobre son su sus también tiene tienen todo
        todos tras un una unas uno unos y ya él""",
    "fr": """a au aux avec ce ces cette comme d dans de depuis des du elle elles en entre est et il ils l la le les leur
        mais ne ont ou où par pas plus pour qu quand que quel quelle qui sa se ses son sont sur un une y à était été
        être""",
    "de": """aber als am an auch auf aus bei das dass dem den der des die durch ein eine einem einen einer er es für
        haben hat im in ist mit nach nicht oder seit sich sie sind um und vom von wann war was welche wer werden wie
        wird wurde wurden zu zum zur über""",
    "pt": """a ao aos as com como da das de desde do dos e ela ele em entre era esta este está foi foram mais mas na nas
        no nos não o os ou para pela pelo por quando que quem se sem ser seu sua são também tem um uma à é""",
    "it": """a agli ai al alla anche che chi come con da dal dalla degli dei del della delle di e era fu gli ha hanno i
        il in l la le lo ma nel nella non o per più quando si sono stata stato su sua sul suo tra un una è""",
    "nl": """aan als bij dat de deze die dit door een en er heeft het hij in is maar met naar niet of om ook op te tot
        uit van voor waren was werd wordt zijn""",
}
FUNCTION_WORDS = {code: frozenset(words.split()) for code, words in _WORDS.items()}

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
_LETTERS = {"es": "ñ¿¡áíóú", "pt": "ãõç", "de": "ßäöü", "fr": "èêçœ"}
_INSIDE_A_NAME = re.compile(r"(?<=\w) (?:d[aeiou]l?|de l[ao]s?|van|von|der|l[ae]) (?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+")


def detect(text: str, default: str = "en") -> str:
    """A two-letter code; `default` when the text gives no sign; `UNKNOWN` for a language not listed here."""
    sample = text[:3000]
    words = _WORD.findall(sample)
    foreign = "".join(_NOT_LATIN.findall(sample))
    if len(foreign) * 3 > sum(map(len, words)):
        return next(code for code, letters in _SCRIPTS.items() if re.search(f"[{letters}]", foreign))
    # Names say nothing about the sentence around them, and nor does the "da" in "Leonardo da Vinci".
    words = _WORD.findall(_INSIDE_A_NAME.sub(" ", sample))
    opens_a_name = len(words) > 1 and words[1].istitle() and words[0] != "The"
    common = [word.lower() for place, word in enumerate(words) if word.islower() or not (place or opens_a_name)]
    scores = Counter({code: sum(word in known for word in common) for code, known in FUNCTION_WORDS.items()})
    scores["en"] += sum(len(word) > 4 and word.endswith(("ed", "ing")) for word in common)
    scores["es"] += sum(len(word) > 4 and word.endswith(("aron", "ieron", "aba", "aban", "ncia")) for word in common)
    letters = "".join(common) + ("¿" if "¿" in sample else "")
    for code, marks in _LETTERS.items():
        scores[code] += any(mark in letters for mark in marks)
    best, score = scores.most_common(1)[0]
    if score * 12 < len(common) and (len(common) > 24 or not letters.isascii()):
        return UNKNOWN
    if len(common) > 8 and len(FUNCTION_WORDS[best] & set(common)) < 2:
        return default  # One word, however often a table repeats it, is no sign.
    return default if score == 0 or scores[default] == score else best


def base(tag: str) -> str:
    """`pt` for `pt-br`."""
    return tag.partition("-")[0]
