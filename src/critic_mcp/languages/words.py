"""Search terms and names."""

import re

from critic_mcp.languages.cues import compiled
from critic_mcp.languages.detection import FUNCTION_WORDS, base, capitalises_nouns, detect
from critic_mcp.languages.tokens import COMPOUND, stem, tokens

_NAME_TOKEN = rf"(?i:<elisions>)|`(?P<code>[^`\n]{{1,80}})`|(?:[A-Z]\.){{1,4}}(?!\w)|{COMPOUND}|\S"


def content_words(text: str, language: str = "en") -> list[str]:
    skipped = FUNCTION_WORDS.get(base(language), FUNCTION_WORDS["en"])
    return [token[:60] for token in tokens(text) if token not in skipped]


def terms(text: str, language: str = "en") -> list[str]:
    """The stems of a text's words, but for function words."""
    return [stem(word) for word in content_words(text, language)]


def coverage(wanted: str, text: str, language: str = "en") -> float:
    """The share of `wanted`'s terms that `text` has."""
    needed = set(terms(wanted, language))
    return len(needed & set(terms(text, language))) / len(needed) if needed else 1.0


def name_spans(text: str, language: str | None = None) -> list[tuple[int, int]]:
    """Where the runs of capitalised words and the code spans are. A first word counts unless it is a function word.

    Where every noun has a capital, those that are plainly common nouns are left out. In a headline, where
    every word has one, only the first word counts.
    """
    language = language or detect(text)
    if _is_headline(text, language):
        return name_spans(text.split()[0], language)
    nouns = capitalises_nouns(language)
    spans: list[tuple[int, int]] = []
    joinable = False
    for match in compiled(_NAME_TOKEN, language, 0).finditer(text):
        capital = _is_capitalised(match)
        if match["code"]:
            spans.append(match.span("code"))
            joinable = False
        elif capital and joinable:
            spans[-1] = (spans[-1][0], match.end())
        elif capital and _may_open_a_name(match[0], language):
            joinable = not (nouns and _is_common_noun(text, *match.span(), language))
            spans += [match.span()] * joinable
        elif joinable:
            is_joiner = bool(compiled("<name_joiners>", language, 0).fullmatch(match[0]))
            joinable = is_joiner and not (nouns and _has_article("definite", text, spans[-1][0], language))
    return spans


def _is_headline(text: str, language: str) -> bool:
    """True for "Flood Destroys 300 Homes": words in capitals on both sides of a number, and no full stop."""
    shaped = re.fullmatch(r"(?:[^\W\d][\w'’-]* ){2,12}[$€£]?\d[\d.,]*%?(?: [\w'’-]+){1,12}", text)
    return bool(shaped) and not content_words(" ".join(filter(str.islower, text.split())), language)


def _is_capitalised(word: re.Match[str]) -> bool:
    """True for "Paris" and "iPhone", but not for a title such as "Dr." before a name."""
    capital = word[0][0].isupper() or (word[0][0].isalpha() and word[0][1:2].isupper())
    return capital and not compiled("<name_lead_ins>", None, 0).match(word.string, word.start())


def _may_open_a_name(word: str, language: str) -> bool:
    plain = word.lower().rstrip("'’")
    is_function_word = plain in FUNCTION_WORDS["en"] or plain in FUNCTION_WORDS.get(base(language), ())
    return not is_function_word or (word.isupper() and word[1:2].isalpha())


def _has_article(article: str, text: str, start: int, language: str) -> bool:
    """Whether such an article stands before `start`, perhaps with an inflected adjective between."""
    pattern = rf"(?<![\w.,])<noun_after_{article}> (?:(?-i:[a-zäöüß]+e[mnrs]?) )?$"
    return bool(compiled(pattern, language).search(text, max(0, start - 50), start))


def _is_common_noun(text: str, start: int, end: int, language: str) -> bool:
    if not text[start:end].istitle() or not text[start:end].isalpha():
        return False
    ending = compiled(r"\w{2}<noun_endings>$", language, 0).search(text[start:end])
    return bool(ending) or _has_article("indefinite", text, start, language)


def names(text: str, language: str | None = None) -> list[str]:
    """The words of each of `name_spans`, once."""
    return list(dict.fromkeys(text[start:end] for start, end in name_spans(text, language)))


def proper_names(text: str, language: str | None = None) -> list[str]:
    """Like `names`, without a lone word whose capital may only mark a sentence's start or, in German, a noun."""
    language = language or detect(text)

    def doubtful(start: int, end: int) -> bool:
        lone = text[start:end].istitle() and " " not in text[start:end]
        return lone and (
            start == 0 or (capitalises_nouns(language) and _has_article("definite", text, start, language))
        )

    return list(dict.fromkeys(text[start:end] for start, end in name_spans(text, language) if not doubtful(start, end)))


def mentions(text: str, name: str) -> bool:
    """Whether `text` speaks of `name`. "Curie" stands for "Marie Curie"; "Pierre Curie" does not."""
    parts = set(terms(name))
    present = parts & set(terms(text))
    if present == parts or len(present) > max(1, len(parts) / 2):
        return True
    return any(set() < set(terms(own)) <= parts or _spells(name, own) or _spells(own, name) for own in names(text))


def _spells(initials: str, name: str) -> bool:
    return initials.replace(".", "") == "".join(word[0] for word in name.split() if word[0].isupper())


def fingerprint(text: str) -> str:
    """A form that is equal for texts that differ only in case, spacing or punctuation. `C++` and `C#` stay apart."""
    return " ".join(tokens(text)) + "".join(re.findall(r"(?<=\w)[+#]+", text))
