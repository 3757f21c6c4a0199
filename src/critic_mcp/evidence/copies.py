"""Recognise a page or a document that reproduces the text being checked, and so cannot vouch for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.languages.cues import cue
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import terms

_RUN = 4
_Words = tuple[str, ...]


def word_runs(words: Sequence[str], length: int = _RUN) -> list[int]:
    """A hash for each run of so many words."""
    return list(map(hash, zip(*(words[place:] for place in range(length)), strict=False)))


class Original:
    """The checked text, indexed by runs of words so that a light edit does not hide a reprint."""

    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.blocks = list(blocks(text, language))
        sentences = {tuple(tokens(block.text)): block for block in self.blocks if block.kind == "sentence"}
        self._sentences = [words for words in sentences if len(words) >= _RUN]
        self._unquoted = [words for words in self._sentences if not _is_quotation(text, sentences[words])]
        self._title = next((block.text for block in self.blocks[:1] if block.kind == "heading"), "")
        self._sizes = []
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, words in enumerate(self._sentences):
            runs = set(word_runs(words))
            self._sizes.append(len(runs))
            for run in runs:
                self._holders[run].append(number)

    def is_copied_by(self, page: str) -> bool:
        """Whether a web page reprints the text. One matching sentence is only agreement."""
        words = tokens(page)
        matched = self._matched(words)
        size = sum(matched)
        most_of_text = size >= max(16, 0.6 * sum(map(len, self._sentences)))
        most_of_page = size >= max(40, 0.6 * len(words))
        return len(matched) >= 2 and (most_of_text or most_of_page or (len(matched) >= 5 and size >= 100))

    def has_version(self, document: str, name: str, picked: bool) -> bool:
        """Whether a document is the text itself, or a version of it: each is largely made of the other's words.

        A source that the text quotes or excerpts is not, since one of the two then has much that the other lacks.
        Nor is one that the user `picked` and that words some sentence otherwise: comparing the two is the job.
        """
        if not 0.3 < len(document) / len(self.text) < 4:
            return False
        other = Original(document, self.language)
        if tokens(document) == tokens(self.text):
            return len(self._sentences if picked else self.blocks) >= 2
        if picked and self._rewords(other):
            return False
        calls_itself_a_draft = cue("draft_names", None).search(" ".join(tokens(f"{name} {other._title}")))
        return self._is_repeated_by(other) or bool(calls_itself_a_draft and self._has_the_terms_of(other))

    def _is_repeated_by(self, other: "Original") -> bool:
        if len(self._matched(tokens(" ".join(block.text for block in other.blocks)))) < 3:
            return False
        mine, theirs = _share(self._unquoted, other._holders), _share(other._sentences, self._holders)
        is_excerpt = set(self._sentences) < set(other._sentences) and not (self._title and self._title == other._title)
        return mine >= 0.45 and theirs >= (0.9 if is_excerpt else 0.65)

    def _has_the_terms_of(self, other: "Original") -> bool:
        """Rewriting a draft changes the order of its words more than the words."""
        mine, theirs = (set(terms(text, self.language)) for text in (self.text, other.text))
        return len(self._sentences) >= 2 and len(mine & theirs) >= max(0.6 * len(theirs), 0.4 * len(mine), 8)

    def echoed_words(self, snippet: str) -> int:
        """How many words of the text's sentences a snippet has whole. If any, its page is worth a look."""
        return sum(self._matched(tokens(snippet))) if len(self._sentences) > 1 else 0

    def _matched(self, words: list[str]) -> list[int]:
        """The length of each sentence that `words` repeat."""
        shared = Counter(number for run in self._holders.keys() & word_runs(words) for number in self._holders[run])
        return [len(self._sentences[number]) for number, count in shared.items() if count >= 0.8 * self._sizes[number]]

    def _rewords(self, other: "Original") -> bool:
        mine, theirs = set(self._sentences), set(other._sentences)
        their_words = {word for words in theirs - mine for word in words}
        return any(len(their_words.intersection(words)) >= 0.6 * len(set(words)) for words in mine - theirs)


def _share(sentences: Sequence[_Words], runs: Collection[int]) -> float:
    """The share of the sentences' words that stand in one of `runs`."""
    covered = sum(
        len({at for start, run in enumerate(word_runs(words)) if run in runs for at in range(start, start + _RUN)})
        for words in sentences
    )
    return covered / max(1, sum(map(len, sentences)))


def _is_quotation(text: str, sentence: Block) -> bool:
    paragraph = text[max(0, sentence.start - 3000) : sentence.start + 1].rpartition("\n\n")[2]
    opened = paragraph.count('"') + sum(map(paragraph.count, "“”„«»"))
    return opened % 2 == 1 or paragraph.rpartition("\n")[2].lstrip().startswith(">")
