"""A question as the local reasoner weighs it, and the answer that it finds."""

from collections.abc import Iterable, Set
from functools import partial
from typing import NamedTuple

from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.tokens import singular
from critic_mcp.languages.words import terms
from critic_mcp.questions.grammar import bare, pattern, rewritten
from critic_mcp.questions.kinds import share_said, wanted
from critic_mcp.questions.parts import without_form
from critic_mcp.questions.subjects import name_places

Quotes = tuple[Passage, ...]


class Found(NamedTuple):
    confidence: float = 0.0
    """From 0 to 1."""
    answer: str = ""
    quotes: Quotes = ()


class Question:
    def __init__(self, text: str, language: str, earlier: frozenset[str] = frozenset()) -> None:
        text = without_form(text, language)
        self.text, self.language = rewritten("plainly", bare(text), language) or text, language
        self.kind = wanted(self.text, language)
        self.terms = frozenset(terms(self.text, language))
        self.given = self.terms | earlier
        """The terms that the asker already knows, here or from an `earlier` hop. They are no answer."""
        self.names = [set(terms(self.text[slice(*span)], language)) for span in name_places(self.text, language)]
        clauses = len(pattern("inside_a_clause", language).findall(self.text))
        conditions = max(len(self.terms.difference(*self.names)) - 4, 0)
        self.intricacy = 1 + 2 * len(self.names[1:]) + 12 * clauses + conditions
        """1 for a plain question. Each further name, clause or word is a condition that an answer may fail to meet."""
        self.share = partial(share_said, self.text, language=language)

    def reworded(self, text: str) -> "Question":
        return Question(text, self.language, self.given)

    def has(self, name: str) -> bool:
        """Whether the question has all of the name's terms."""
        return set() < set(terms(name, self.language)) <= self.terms

    def is_named_in(self, said: Set[str]) -> bool:
        """Whether at least half of each of its names is said."""
        return all(2 * len(said & name.union(map(singular, name))) >= len(name) for name in self.names)

    def is_at_home(self, source: Source) -> bool:
        """Whether the source is on the site of something that the question names."""
        return not self.terms.isdisjoint(terms("".join((source.site or "").split(".")[-2:-1]), self.language))


def terms_of(passages: Iterable[Passage]) -> set[str]:
    """The passages' terms, with those of their titles and headings and of the sentence before each."""
    near = (other for passage in passages for other in (passage, passage.antecedent or passage.before) if other)
    return set().union(*(passage.terms | passage.setting_terms for passage in near))
