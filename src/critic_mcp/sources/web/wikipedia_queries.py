"""Wikipedia finds only articles that hold every word of a query, so a sentence is cut down to a few."""

import re

from critic_mcp.documents.subjects import whole_names
from critic_mcp.languages.cues import wording
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words

_WORD = re.compile(r"[^\W\d_].")
_MOST_WORDS = 4


def short_queries(text: str, language: str, searches: int) -> list[str]:
    """At most two queries, the second for when the first finds nothing.

    The surest is the name of the subject alone, since a false or reworded claim has its other words wrong. Key words
    are tried first only when `searches` leaves room for both.
    """
    # A lone capitalised word is often no subject: "American", "March", the first word of a sentence.
    named = sorted(_words_of_names(text, language), key=lambda words: len(words) < 2)
    content = set(content_words(text, language))
    # A number outside a name is left out, as it may be what the claim has wrong.
    telling = set(filter(_WORD.match, content)).union(*named)
    plain = [word for word in dict.fromkeys(tokens(text)) if word in telling]
    ladder = [*named[:2], plain[:2] or tokens(text), plain[:1]]
    if searches > 1 and content.issuperset(tokens(text)):
        ladder.insert(0, plain)  # Key words already, which somebody chose.
    queries = (" ".join(word[:60] for word in words[:_MOST_WORDS]) for words in ladder if words)
    return list(dict.fromkeys(queries))[: 2 if searches > 1 else 1]


def _words_of_names(text: str, language: str) -> list[list[str]]:
    """The words of each name, with the numbers and letters that belong to it: Apollo 11, Malcolm X, the 2018 Cup."""
    year_before = re.compile(rf"(?:\b{wording('definite_article', language)} |^)(\d{{4}} )$", re.I)
    found = []
    for start, end in whole_names(text, language):
        year = year_before.search(text[:start])
        name = text[year.start(1) if year else start : end]
        content = content_words(name, language)
        found.append([word for word in tokens(name) if content and (word in content or len(word) == 1)])
    return list(filter(None, found))
