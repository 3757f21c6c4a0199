"""What a sentence is about: the name it opens with, or the one it leaves to the text around it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from critic_mcp.documents.model import Span
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.words import content_words, name_spans, proper_names
from critic_mcp.quantities.notation import notation, unit_pattern

_NAME_NUMBER = re.compile(r" \d{1,4}[A-Za-z]?(?![\w%]|[.,:/–-]\d)")
_OPENING = r"(?:<connective>, )?(?:<opening_preposition> (?:[^,]{1,50},|\d{4}) )?"


def main_clause(sentence: str, language: str | None = None) -> int:
    """Where the sentence starts once "However," and "In 1990," are passed."""
    opening = compiled(_OPENING, language).match(sentence)
    return opening.end() if opening else 0


def opening_pronoun(sentence: str, language: str) -> re.Match[str] | None:
    """The pronoun that stands where the subject would. The "it" of "It is likely that…" stands for nothing."""
    start = main_clause(sentence, language)
    pronoun = cue("pronoun|possessive|other_pronoun", language).match(sentence, start)
    return None if cue("empty_it", language).match(sentence, start) else pronoun


@lru_cache(maxsize=4096)
def subject_of(sentence: str, language: str = "en") -> str:
    """The first name in a sentence, with the noun after it when it has an article: "the Velmora footbridge"."""
    rest = sentence[main_clause(sentence, language) :]
    verb, participle = cue("common_verb", language), cue("opens_without_subject", language).match(rest)
    if opening_pronoun(rest, language) or (participle and not re.match(r" [A-Z]|['’]s", rest[participle.end() :])):
        return ""
    for start, end in islice(whole_names(rest, language), 2):
        before = rest[:start].lower().split()
        if len(before) > 3 or any(map(verb.fullmatch, before[:1] + before[2:])):
            break
        if before and cue("definite_article", language).fullmatch(before[0]):
            return rest[:end] + _noun_at(rest, end, language) * (len(before) == 1)
        # A lone first word's capital may only mark the start of the sentence.
        if start or not rest[:end].istitle() or " " in rest[:end] or _verb_follows(rest[end:], language):
            return rest[start:end]
    return ""


def whole_names(text: str, language: str) -> Iterator[Span]:
    """Where each name is, with a number that belongs to it: "Apollo 11", "3M", but not "May 11"."""
    if (first := re.match(r"\d+-?[A-Z]\w*", text)) and _verb_follows(text[first.end() :], language):
        yield first.span()
    for start, end in name_spans(text):
        name = text[start:end].lower()
        if not cue("news|amount_about", language).fullmatch(name):  # "Today", "Nearly"
            yield start, end if name in notation(language).months else _end_of_its_number(text, start, end, language)


def _end_of_its_number(text: str, start: int, end: int, language: str) -> int:
    """Where a name ends with the number after it. In mid-sentence and with no article, that may be a count."""
    if not (number := _NAME_NUMBER.match(text, end)):
        return end
    rest = text[number.end() : number.end() + 80]
    before = text[max(0, start - 20) : start].split()[-1:]
    opens = all(map(cue("definite_article", language).fullmatch, before))
    counts = not opens and content_words("".join(rest.split()[:1]), language) and not _verb_follows(rest, language)
    return end if counts or unit_pattern(language).match(rest) else number.end()


def _noun_at(text: str, place: int, language: str) -> str:
    """The next word with its space, if it may be the noun that ends a name."""
    word = re.match(r"\D( [a-z]{3,})(?!\S)", text[place - 1 :])
    is_noun = word and content_words(word[1], language) and not cue("common_verb", language).fullmatch(word[1][1:])
    return word[1] if word and is_noun else ""


def _verb_follows(rest: str, language: str) -> bool:
    """Whether a sentence goes on as it does after a name. In "Night ferries are slow", "ferries" is no verb."""
    if re.match(r"['’]s|[,:]| v?\d| \(|$", rest):
        return True
    words = [word for word in rest.split(maxsplit=4)[:3] if not cue("connective", language).fullmatch(word)]
    words = words[1:] if words and cue("intensifier", language).fullmatch(words[0]) and len(words[0]) > 3 else words
    is_verb = bool(words and cue("common_verb", language).fullmatch(words[0]))
    return is_verb and not any(map(cue("plural_verb", language).fullmatch, words[:2]))


def noun_phrase(sentence: str, language: str) -> str:
    """The subject of a sentence that names nothing: "The reading room" of "The reading room seats 80."."""
    words = sentence[main_clause(sentence, language) :].split(maxsplit=6)[:6]
    if words and cue("definite_article|indefinite_article", language).fullmatch(words[0]):
        for place, word in enumerate(words[2:], 2):
            if cue("common_verb", language).fullmatch(word) or not content_words(word, language):
                return " ".join(words[:place]).rstrip(",")
    return ""


def name_in(title: str, language: str) -> str:
    """What a heading or a question is about: "Harlow Quay Library" of "A guide to the Harlow Quay Library"."""
    names = proper_names(title)
    if not names:
        return ""
    name = max(names, key=lambda name: len(name.split()))
    start = title.index(name)
    article = compiled(r"(?<!\w)<definite_article> $", language).search(title[:start])
    return subject_of(title[article.start() :], language) or name if article else name
