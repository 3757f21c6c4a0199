"""Wikipedia finds only articles that hold every word of a query, so a sentence is cut down to a few."""

from critic_mcp.languages.words import content_words, names, tokens

_MOST_WORDS = 4


def short_queries(text: str, language: str, searches: int) -> list[str]:
    """At most two queries, the second for when the first finds nothing.

    The surest is the name of the subject alone, since a false or reworded claim has its other words wrong. Something
    narrower is tried first only when `searches` leaves room for both.
    """
    plain = _words(text, language)
    # A lone capitalised word is often no subject: "American", "March", the first word of a sentence.
    named = sorted(
        filter(None, (_words(name, language) for name in names(text, language))), key=lambda words: len(words) < 2
    )
    ladder = [*named[:2], plain[:2] or tokens(text), plain[:1]]
    if searches > 1 and len(content_words(text, language)) == len(tokens(text)):
        ladder.insert(0, plain)  # Key words already, which somebody chose.
    elif searches > 1 and len(named) > 1 and len(named[0]) == 1:
        ladder.insert(0, named[0] + named[1])
    queries = dict.fromkeys(" ".join(word[:60] for word in words[:_MOST_WORDS]) for words in ladder if words)
    return list(queries)[: 2 if searches > 1 else 1]


def _words(text: str, language: str) -> list[str]:
    return [word for word in dict.fromkeys(content_words(text, language)) if len(word) > 1 and word[0].isalpha()]
