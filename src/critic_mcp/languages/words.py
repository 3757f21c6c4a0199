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
    spans: list[tuple[int, int]] = []
    is_open = False
    for word in compiled(_NAME_TOKEN, language, 0).finditer(text):
        if word["code"]:
            spans.append(word.span("code"))
            is_open = False
        elif not _is_capitalised(word):
            is_open = is_open and _joins(word, spans[-1][0], language)
        elif is_open:
            spans[-1] = (spans[-1][0], word.end())
        elif is_open := _may_open_a_name(word[0], language) and not _is_common_noun(word, language):
            spans.append(word.span())
    return spans


def _joins(word: re.Match[str], start: int, language: str) -> bool:
    """Whether a small word may go on with the name that begins at `start`. In "der Bau der Brücke" it does not."""
    is_joiner = compiled("<name_joiners>", language, 0).fullmatch(word[0])
    return bool(is_joiner) and not _has_article("definite", word.string, start, language)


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
    """Where nouns have a capital: whether such an article stands before `start`, perhaps with an adjective between."""
    pattern = rf"(?<![\w.,])<noun_after_{article}> (?:(?-i:[a-zäöüß]+e[mnrs]?) )?$"
    return capitalises_nouns(language) and bool(compiled(pattern, language).search(text, max(0, start - 50), start))


def _is_common_noun(word: re.Match[str], language: str) -> bool:
    if not (capitalises_nouns(language) and word[0].istitle() and word[0].isalpha()):
        return False
    ending = compiled(r"\w{2}<noun_endings>$", language, 0).search(word[0])
    return bool(ending) or _has_article("indefinite", word.string, word.start(), language)


def names(text: str, language: str | None = None) -> list[str]:
    """The words of each of `name_spans`, once."""
    return list(dict.fromkeys(text[start:end] for start, end in name_spans(text, language)))


def proper_names(text: str, language: str | None = None) -> list[str]:
    """Like `names`, without a lone word whose capital may only mark a sentence's start or, in German, a noun."""
    language = language or detect(text)

    def doubtful(start: int, end: int) -> bool:
        lone = text[start:end].istitle() and " " not in text[start:end]
        return lone and (start == 0 or _has_article("definite", text, start, language))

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
