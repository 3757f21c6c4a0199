"""Recognise a web page that reproduces the text being checked, and so cannot vouch for it."""

from collections import Counter, defaultdict

from critic_mcp.documents.reading import blocks
from critic_mcp.languages.words import tokens

_RUN = 4


def _runs(words: list[str]) -> set[int]:
    return set(map(hash, zip(*(words[place:] for place in range(_RUN)), strict=False)))


class Original:
    """The checked text, indexed by runs of words so that a light edit does not hide a reprint."""

    def __init__(self, text: str, language: str) -> None:
        sentences = [tokens(block.text) for block in blocks(text, language) if block.kind == "sentence"]
        self._sentences = [words for words in dict.fromkeys(map(tuple, sentences)) if len(words) >= _RUN]
        self._words = sum(map(len, self._sentences))
        self._sizes = []
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, words in enumerate(self._sentences):
            runs = _runs(list(words))
            self._sizes.append(len(runs))
            for run in runs:
                self._holders[run].append(number)

    def is_copied_by(self, text: str) -> bool:
        """One matching sentence is only agreement."""
        words = tokens(text)
        matched = self._matched(words)
        size = sum(matched)
        most_of_text, most_of_page = size >= max(16, 0.6 * self._words), size >= max(40, 0.6 * len(words))
        return len(matched) >= 2 and (most_of_text or most_of_page or (len(matched) >= 5 and size >= 100))

    def echoed_words(self, snippet: str) -> int:
        """A snippet is too short to tell by, but one that has a sentence word for word is worth a look at its page."""
        return sum(self._matched(tokens(snippet))) if len(self._sentences) > 1 else 0

    def _matched(self, words: list[str]) -> list[int]:
        shared = Counter(number for run in _runs(words) & self._holders.keys() for number in self._holders[run])
        return [len(self._sentences[number]) for number, count in shared.items() if count >= 0.8 * self._sizes[number]]
