"""What a sentence is about: the name it opens with, or the one it leaves to the text around it."""

import re
from functools import lru_cache

from critic_mcp.languages.cues import cue, wording
from critic_mcp.languages.words import content_words, name_spans, proper_names


@lru_cache(maxsize=32)
def _opening(language: str | None) -> re.Pattern[str]:
    connective, preposition = wording("connective", language), wording("opening_preposition", language)
    return re.compile(rf"(?:{connective}, )?(?:{preposition} (?:[^,]{{1,50}},|\d{{4}}) )?", re.I)


def main_clause(sentence: str, language: str | None = None) -> int:
    """Where the sentence starts once "However," and "In 1990," are passed."""
    opening = _opening(language).match(sentence)
    return opening.end() if opening else 0


def opening_pronoun(sentence: str, language: str) -> re.Match[str] | None:
    """The pronoun that stands where the subject would. The "it" of "It is likely that…" stands for nothing."""
    start = main_clause(sentence, language)
    if cue("empty_it", language).match(sentence, start):
        return None
    matches = (cue(name, language).match(sentence, start) for name in ("pronoun", "possessive", "other_pronoun"))
    return next(filter(None, matches), None)


@lru_cache(maxsize=4096)
def subject_of(sentence: str, language: str = "en") -> str:
    """The first name in a sentence, with the noun after it when it has an article: "the Velmora footbridge"."""
    rest = sentence[main_clause(sentence, language) :]
    verb, article = cue("common_verb", language), cue("definite_article", language)
    participle = cue("opens_without_subject", language).match(rest)
    if participle and not re.match(r" [A-Z]|['’]s", rest[participle.end() :]):
        return ""
    for start, end in name_spans(rest)[:2]:
        before, after = rest[:start].lower().split(), rest[end:].split(maxsplit=3)
        if len(before) > 3 or any(map(verb.fullmatch, before[:1] + before[2:])) or opening_pronoun(rest, language):
            break
        lone_first_word = start == 0 and rest[:end].istitle() and " " not in rest[:end]
        if lone_first_word and not _verb_follows(rest[end:], language):
            continue  # The capital only marks the start of the sentence.
        has_article = bool(before and article.fullmatch(before[0]))
        noun = after[0] if after and rest[end] == " " and re.fullmatch("[a-z]{3,}", after[0]) else ""
        if has_article and len(before) == 1 and not verb.fullmatch(noun) and content_words(noun, language):
            end += 1 + len(noun)
        return rest[0 if has_article else start : end]
    return ""


def _verb_follows(rest: str, language: str) -> bool:
    """As after a name. In "Night ferries are slow" the second word only looks like a verb."""
    if re.match(r"['’]s|[,:]| v?\d| \(|$", rest):
        return True
    words = [word for word in rest.split(maxsplit=4)[:3] if not cue("connective", language).fullmatch(word)]
    words = words[1:] if words and cue("intensifier", language).fullmatch(words[0]) and len(words[0]) > 3 else words
    is_verb = bool(words and cue("common_verb", language).fullmatch(words[0]))
    return is_verb and not any(map(cue("plural_verb", language).fullmatch, words[:2]))


def noun_phrase(sentence: str, language: str) -> str:
    """The subject of a sentence that names nothing: "The reading room" of "The reading room seats 80."."""
    words = sentence[main_clause(sentence, language) :].split(maxsplit=6)[:6]
    if words and any(cue(kind, language).fullmatch(words[0]) for kind in ("definite_article", "indefinite_article")):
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
    article = re.search(rf"(?<!\w){wording('definite_article', language)} $", title[:start], re.I)
    return subject_of(title[article.start() :], language) or name if article else name
