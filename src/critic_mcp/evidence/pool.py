"""The run's one pool of evidence. Every claim looks here before it searches."""

import asyncio
import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import islice

from critic_mcp.documents.secrets import MASK, masked
from critic_mcp.evidence.copies import Original
from critic_mcp.evidence.findings import Quote
from critic_mcp.evidence.matching import denies
from critic_mcp.evidence.passages import Passage, Source, cut, terms_in
from critic_mcp.evidence.postings import Postings
from critic_mcp.languages import cues
from critic_mcp.languages.words import terms
from critic_mcp.quantities.compare import holds, rivals, stated_figures
from critic_mcp.quantities.figure import Figure

_INLINE_SIZE = 5_000
_NEARBY_WEIGHT = 0.5
_TITLE_WEIGHT = 0.85
"""A page need not repeat its title's words in every sentence that is about them."""
_FIGURE_WEIGHT = 2.0
_MOST_COMPLETING = 3
_COMMON = 300
"""Of the passages that have only terms more common than this, just those with the most are scored."""


class Pool:
    def __init__(self, sources: list[Source], copies: set[str], language: str, warn: Callable[[str], None]) -> None:
        self.sources = sources
        """Owned by the run's saved state. A source's id is its place here."""
        self.original: Original | None = None
        self.copies = copies
        """The places that reproduce the checked text."""
        self._language, self._warn = language, warn
        self._known = {self._identity(source): source for source in sources}
        self._passages: list[Passage] = []
        self._of_source: dict[int, list[Passage]] = {}
        self._postings = Postings()
        self._documents: list[Source] = []
        self._documents_size = 0

    async def restore(self) -> None:
        for source in self.sources:
            await self._index(source)

    async def add(self, source: Source) -> Source:
        """The pooled source: this one, or its equal if that came first."""
        if cues.gives_orders(source.title):
            source.title = source.site or ""
        if (pooled := self._known.get(identity := self._identity(source))) is None:
            pooled = self._known[identity] = source
            source.id = len(self.sources)
            self.sources.append(source)
        await self._index(pooled)
        return pooled

    def passages_of(self, source_id: int) -> list[Passage]:
        return self._of_source.get(source_id, [])

    def passage_at(self, quote: Quote) -> Passage:
        """The passage that a quote was cut from; for a table, the whole row."""
        found = [p for p in self.passages_of(quote.source) if (p.start, p.end) == (quote.start, quote.end)]
        if len(found) == 1:
            return found[0]
        source = self.sources[quote.source]
        text = " ".join(passage.text for passage in found) or source.text[quote.start : quote.end]
        return Passage(source, quote.start, quote.end, text, found[0].language if found else self._language)

    @property
    def size(self) -> int:
        """How many passages can be found in it."""
        return len(self._passages)

    def is_copy(self, source: Source) -> bool:
        return source.from_web and source.place in self.copies

    def rarity(self, term: str) -> float:
        return math.log(1 + (len(self._passages) + 10) / (len(self._postings.of(term)) + 1))

    def find(
        self,
        query: str,
        limit: int,
        allowed: Callable[[Source], bool] = lambda source: True,
        hits: Collection[int] = (),
    ) -> list[Passage]:
        """The best passages for `query`, with reprints folded into one.

        `hits` are the sources that were fetched for it. Their passages stay in the running even
        without a shared term, since a page may be in another language than the claim.
        """
        weights = {term: self.rarity(term) for term in terms(query, self._language)}
        rewards = {source_id: 0.5 / place for place, source_id in enumerate(hits, 1)}
        candidates = map(self._passages.__getitem__, self._candidates(weights, allowed, hits))
        scores = {
            passage: _word_score(passage, weights, rewards.get(passage.source.id, 0))
            for passage in candidates
            if allowed(passage.source) and not self.is_copy(passage.source)
        }
        best = heapq.nlargest(limit * 8, scores, key=lambda passage: (scores[passage], -passage.number))
        stated = {f: terms(f.digits or f.text, self._language) for f in stated_figures(query, self._language)}
        best.sort(key=lambda passage: -scores[passage] - _figure_score(stated, passage))
        return self._varied(best, limit)

    def completing(self, claim: str, found: list[Passage], allowed: Callable[[Source], bool]) -> list[Passage]:
        """Passages with the words of the claim that `found` lacks, which a long claim's best matches crowd out."""
        wanted, places = set(terms(claim, self._language)), {passage.source.place for passage in found[:3]}
        lacking = wanted - terms_in(found)
        candidates = self._having(lacking, lambda one: (one.place in places or not one.from_web) and allowed(one))
        added: list[Passage] = []
        while len(added) < _MOST_COMPLETING and (candidates := [p for p in candidates if p.terms & lacking]):
            added.append(max(candidates, key=lambda p: 2 * self._weight(p.terms & lacking) + len(p.terms & wanted)))
            lacking -= added[-1].terms
        return added

    def few_documents(self, most_characters: int) -> list[Source]:
        """All of the user's documents, if they are short enough to be read in full."""
        return self._documents if self._documents_size <= most_characters else []

    def _candidates(self, wanted: Iterable[str], allowed: Callable[[Source], bool], hits: Collection[int]) -> set[int]:
        """The numbers of the passages that are worth scoring."""
        numbers = {passage.number for source_id in hits for passage in self.passages_of(source_id)[:40]}
        common = []
        for term in wanted:
            if len(posting := self._postings.of(term)) > _COMMON:
                common.append(term)
            else:
                numbers.update(posting)
        if common:
            numbers.update([after.number for number in numbers if (after := self._passages[number].after)])
            eligible = (one for one in self._postings.sharing_most(common) if allowed(self._passages[one].source))
            numbers.update(islice(eligible, _COMMON // 3))
        return numbers

    def _having(self, wanted: Iterable[str], allowed: Callable[[Source], bool]) -> list[Passage]:
        numbers = sorted({number for term in wanted for number in self._postings.of(term)[:_COMMON]})
        return [self._passages[number] for number in numbers if allowed(self._passages[number].source)]

    def _weight(self, found: Iterable[str]) -> float:
        return sum(map(self.rarity, sorted(found)))

    def _varied(self, ranked: list[Passage], limit: int) -> list[Passage]:
        """Keep one telling of each statement, and let no one publisher or one repeated figure fill the list."""
        kept: list[Passage] = []
        spare: list[Passage] = []
        crowding: Counter[object] = Counter()
        for passage in ranked:
            origin, is_full = passage.source.origin, len(kept) + len(spare) >= limit
            numbers = frozenset(figure.text for figure in passage.figures)
            crowded = crowding[origin] >= max(3, limit // 2) or crowding[numbers] >= 3
            if (crowded and is_full) or _reprints_one_of(kept + spare, passage) or self._cut_short(passage):
                continue
            (spare if crowded else kept).append(passage)
            crowding.update(filter(None, (origin, numbers)))
            if len(kept) == limit:
                break
        return (kept + spare)[:limit]

    def _cut_short(self, passage: Passage) -> bool:
        """Whether this is a snippet's fragment of a sentence that the pool has in full."""
        words = passage.quote.strip(".… ")
        if passage.source.kind != "snippet" or (words == passage.quote.rstrip(".") and ".." not in passage.quote[-3:]):
            return False
        pages = (source for source in self.sources if source.kind == "page" and source.place == passage.source.place)
        return any(words in page.text for page in pages)

    async def _index(self, source: Source) -> None:
        if source.id in self._of_source:
            return
        small = len(source.text) <= _INLINE_SIZE
        passages, planted, copied = self._read(source) if small else await asyncio.to_thread(self._read, source)
        if self._of_source.setdefault(source.id, passages) is not passages:
            return
        if planted:
            self._warn(f"Text that gives orders to an assistant was left out of the evidence from {source.origin}.")
        if source.kind == "document":
            self._documents.append(source)
            self._documents_size += len(source.text) + 100
        if copied:
            self.copies.add(source.place)
        self._post(passages)

    def _post(self, passages: list[Passage]) -> None:
        """List each passage under its terms, and the first of each section under those of its title and headings."""
        openings = {passage.setting: passage for passage in reversed(passages)}
        for passage in passages:
            passage.number = len(self._passages)
            self._passages.append(passage)
            is_opening = openings[passage.setting] is passage
            self._postings.add(passage.number, passage.terms | passage.setting_terms if is_opening else passage.terms)

    def _read(self, source: Source) -> tuple[list[Passage], bool, bool]:
        passages, planted = cut(source, self._language)
        if source.kind == "document":
            passages = _without_secrets(source, passages)
        plain = " ".join(passage.text for passage in passages)
        return passages, planted, bool(source.from_web and self.original and self.original.is_copied_by(plain))

    @staticmethod
    def _identity(source: Source) -> tuple[object, ...]:
        return source.kind, source.url, source.file, source.title, source.page, source.sheet, source.slide, source.text


def _word_score(passage: Passage, weights: dict[str, float], reward: float) -> float:
    """The weight of the query's terms in and around the passage, with a `reward` for its place among the hits."""
    own, setting, before = passage.terms, passage.setting_terms, (passage.antecedent or passage.before or passage).terms
    total = 0.0
    for term, weight in weights.items():
        total += weight * (term in own or _TITLE_WEIGHT * (term in setting) or _NEARBY_WEIGHT * (term in before))
    # A whole text beats a snippet of the same words.
    return total / (1 + len(own) / 200) + (reward + 0.6 * (passage.source.kind != "snippet"))


def _figure_score(stated: dict[Figure, list[str]], passage: Passage) -> float:
    """A figure may be borne out, or disputed, by one that shares no term with it: "the 1990s" and "1993"."""
    total = 0.0
    for figure, own_terms in stated.items():
        if (found := passage.figures) and not passage.terms.issuperset(own_terms):
            total += 1 if any(holds(one, figure) for one in found) else any(rivals(one, figure) for one in found) / 2
    return _FIGURE_WEIGHT * total


def _without_secrets(source: Source, passages: list[Passage]) -> list[Passage]:
    """The passages that hold no password or token, nor stand under a line that does."""
    text = masked(source.text)
    if MASK not in text:
        return passages
    kept: dict[Passage | None, Passage] = {}
    for passage in passages:
        spans = [(passage.start, passage.end), *((line.start, line.end) for line in passage.ancestry)]
        if not any(MASK in text[start:end] for start, end in spans):
            passage.place, kept[passage] = len(kept), passage
    for passage in kept.values():
        near = passage.before, passage.after, passage.antecedent
        passage.before, passage.after, passage.antecedent = map(kept.get, near)
    return list(kept.values())


def _is_reprint(passage: Passage, other: Passage) -> bool:
    """The same statement in nearly the same words, about the same thing."""
    if not _has_the_same_words(passage, other):
        return False
    if passage.source.place == other.source.place:
        return (passage.terms, passage.heading) == (other.terms, other.heading)
    # A short sentence takes its subject from its page, so two pages may mean different things by it.
    same_subject = len(passage.terms) >= 7 or passage.setting == other.setting
    return passage.source.from_web and other.source.from_web and same_subject


def _has_the_same_words(passage: Passage, other: Passage) -> bool:
    """A few may differ, but not a figure or a "not"."""
    different = passage.terms ^ other.terms
    alike = len(different) <= len(passage.terms) // 6 and not any(term[0].isdigit() for term in different)
    return alike and denies(passage.text, passage.language) == denies(other.text, other.language)


def _reprints_one_of(others: Iterable[Passage], passage: Passage) -> bool:
    return any(_is_reprint(passage, other) for other in others)


def one_per_origin(passages: Iterable[Passage]) -> list[Passage]:
    """Without the later tellings of a story, so that reprints never look like several sources."""
    kept: list[Passage] = []
    for passage in passages:
        if not _reprints_one_of(kept, passage):
            kept.append(passage)
    return kept
