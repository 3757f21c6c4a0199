"""Wikipedia finds only articles that hold every word of a query, so a sentence is cut down to a few."""

from critic_mcp.languages.words import content_words, names

_MOST_WORDS = 4


def short_queries(text: str, language: str) -> list[str]:
    """Queries to try in turn. Figures and verbs are left out: a false or reworded claim has them wrong."""
    named = [words for name in names(text) if (words := _words(name, language))]
    plain = _words(text, language)
    ladder = [*named[:2], plain[:2]]
    return list(dict.fromkeys(" ".join(words[:_MOST_WORDS]) for words in ladder if words))[:2]


def _words(text: str, language: str) -> list[str]:
    return [word for word in dict.fromkeys(content_words(text, language)) if len(word) > 1 and word[0].isalpha()]
