"""A question as the local reasoner weighs it: its terms, its names and the kind of answer it wants."""

from collections.abc import Callable, Collection, Iterable

from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.passages import Passage, Source
from critic_mcp.languages.words import name_spans, terms
from critic_mcp.quantities.notation import notation
from critic_mcp.questions.grammar import bare, pattern, rewritten
from critic_mcp.questions.kinds import wanted
from critic_mcp.questions.meaning import alike, implied, roots
from critic_mcp.questions.parts import topic
from critic_mcp.questions.subjects import name_places


def terms_of(passages: Iterable[Passage]) -> set[str]:
    """With those of their headings, and of what a pronoun or a missing subject stands for."""
    found: set[str] = set()
    for passage in passages:
        found |= passage.terms | passage.setting_terms
        language = passage.language
        if earlier := passage.antecedent or (None if subject_of(passage.text, language) else passage.before):
            found.update(terms(subject_of(earlier.text, language), language))
    return found


class Question:
    def __init__(
        self,
        text: str,
        language: str,
        rarity: Callable[[str], float],
        before: "Question | None" = None,
        found: str = "",
    ) -> None:
        text = topic(text, language)
        self.text, self.language, self._rarity = rewritten("plainly", bare(text), language) or text, language, rarity
        self.found = frozenset(terms(found, language))
        """The terms of the name that the last hop gave."""
        self.kind = wanted(self.text, language)
        self.terms = frozenset(terms(self.text, language))
        self.names = [self.text[slice(*span)] for span in name_places(self.text, language)]
        self.name_terms = frozenset(terms(" ".join(self.names), language))
        self.given: frozenset[str] = self.terms | (before.given if before else frozenset())
        """What the asker already knows, which is no answer."""
        self.roots = roots(self.terms)
        self._weights = {root: rarity(term) for term in sorted(self.terms) for root in roots([term])}
        self._alike = {root: alike(root, language) for root in self.roots}
        self.sought = set().union(*(self._alike[root] for root in self.roots - roots(self.name_terms)))
        """What is asked about its names, in any wording."""

    def reworded(self, text: str, found: str = "") -> "Question":
        return Question(text, self.language, self._rarity, self, found)

    def names_in(self, said: Collection[str], share: float) -> bool:
        """Whether each of its names has at least this share of its terms among those said."""
        names = (set(terms(name, self.language)) for name in self.names)
        return all(len(name.intersection(said)) >= share * len(name) for name in names)

    def found_in(self, said: Collection[str]) -> bool:
        return len(self.found.intersection(said)) > 0.6 * len(self.found)

    def is_about(self, title: frozenset[str]) -> bool:
        """Whether a page with these terms in its title is the own page of one of its names."""
        names = [self.found, *(set(terms(name, self.language)) for name in self.names)]
        return any(
            name and title and (name <= title or (title <= name and 2 * len(title) >= len(name))) for name in names
        )

    def is_at_home(self, source: Source) -> bool:
        """Whether the source is on the site of something that the question names."""
        site = (source.site or "").rpartition(".")[0]
        return not self.terms.isdisjoint(terms(site.rpartition(".")[2], self.language))

    def likeness(self, title: str) -> float:
        """How much of a title is in the question, which tells a page from its namesakes."""
        own = set(terms(title, self.language))
        return len(own & self.terms) / (len(own) or 1)

    def share(self, found: Collection[str], unsaid: Collection[str] = ()) -> float:
        """How much of the question these terms cover, with rare terms counting for more."""
        covered = roots(found)
        total = sum(weight for root, weight in self._weights.items() if self._alike[root] & covered or root in unsaid)
        return total / (sum(self._weights.values()) or 1)

    def share_of_answer(self, found: Collection[str]) -> float:
        """Like `share`, for passages that hold an answer of the right kind."""
        return self.share(found, implied(self.kind, self.language))

    def new_names(self, passage: Passage) -> list[tuple[str, int]]:
        """The names that the passage adds to the question's, and where each starts."""
        found = []
        text, language = passage.text, passage.language
        for start, end in name_spans(text, language):
            name = text[start:end]
            # One word that opens a sentence, or that describes a noun as "Italian" does, is seldom a name.
            weak = " " not in name and (start == 0 or pattern("describes_a_noun", language).match(text, start))
            if set(terms(name, language)) - self.terms and not weak and name.lower() not in notation(language).months:
                found.append((name, start))
        return found
