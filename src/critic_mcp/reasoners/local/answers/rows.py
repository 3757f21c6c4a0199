"""Read tables and price lists by their layout, since models read only prose well.

A price list's plans come as cards of short lines: "Team", "$14", "per seat", "Audit logs".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat, takewhile

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.words import terms
from critic_mcp.quantities.cells import read_cell
from critic_mcp.quantities.notation import CURRENCY
from critic_mcp.questions.kinds import could_answer
from critic_mcp.reasoners.local.answers.question import Found, Question, terms_of

_PRICE = rf"(?:<price_from> )?(?:(?:{CURRENCY}) ?\d|\d[\d., ]*(?:{CURRENCY})).*|<price_on_request>"
_OFFER = rf"(?:(?P<plan>(?:\S+ ){{0,2}}\S+?)(?::| [-–—·]) )?(?P<price>{_PRICE})"
_WORDS_A_LINE = 10
_ABOVE_A_PRICE = 6
_BELOW_A_PRICE = 25
_MOST_PLANS = 4
_Offer = tuple[str, Found]
"""A plan's name, and its price."""


def is_fragment(line: Passage) -> bool:
    """Whether the passage is a short line and no sentence."""
    return not line.cell and len(line.text.split()) <= _WORDS_A_LINE and not line.text.endswith((".", "!", "?"))


class Layout:
    """The rows and cards of some whole texts."""

    def __init__(self, texts: list[list[Passage]], passages: list[Passage]) -> None:
        self._texts = texts
        self.labels = {line: label for text in texts for line, label in _plan_labels(text)}
        """For each short line on a card, the line that names the card."""
        self.rows = {passage: passage.cell.subject for passage in passages if passage.cell}
        """For each cell of a table and each line of a card, the name of its row or plan."""
        self.rows |= {line: label.text for line, label in self.labels.items()}

    def without_other_rows(self, question: Question, passages: list[Passage]) -> list[Passage]:
        """Where the question names a plan or a table's row, the others are left out, since models mix them up."""
        named = set(filter(question.has, set(self.rows.values())))
        return [p for p in passages if not named or p not in self.rows or self.rows[p] in named]

    def prices(self, question: Question) -> Iterator[Found]:
        """What each text lists, those of the subject's own site first."""
        for text in sorted(self._texts, key=lambda text: not question.is_at_home(text[0].source)):
            offers = filter(None, (_offer(line, text, self.labels.get(line)) for line in text))
            yield _price_among(question, _of_the_product(question, text, offers))

    def answer(self, question: Question, page: list[Passage]) -> Found:
        """From the cells or card lines that have all of the question's words: their plans, or their one value."""
        lines = sorted(filter(self.rows.__contains__, page), key=lambda line: line.place)
        cards = ((self.labels.get(line, line), line) for line in lines)
        fitting = [card for card in cards if question.share(terms_of(card)) == 1]
        if cue("asks_which_plan", question.language).search(question.text):
            return self._plans_having(fitting, question.language)
        values = [Found(1, value, card) for card in fitting if (value := _value(question, card[1]))]
        return values[0] if len(values) == 1 else Found()

    def _plans_having(self, cards: list[tuple[Passage, Passage]], language: str) -> Found:
        lacks = compiled(r"\b<negation>\b|<lacks_feature>", language)
        having = {self.rows[line]: (label, line) for label, line in cards if not lacks.search(line.text)}
        return Found(bool(having), ", ".join(having), sum(having.values(), ()))


def _plan_labels(page: Sequence[Passage]) -> Iterator[tuple[Passage, Passage]]:
    for tag in filter(is_fragment, page):
        if compiled(_PRICE, tag.language).fullmatch(tag.text) and (label := _label_above(tag, page)):
            near = page[label.place : tag.place + _BELOW_A_PRICE]
            below = (line for line in near if line.heading.startswith(tag.heading))
            yield from zip(filter(is_fragment, (label, *below)), repeat(label))


def _label_above(tag: Passage, page: Sequence[Passage]) -> Passage | None:
    """The heading or short line that names the plan of a price tag."""
    above = filter(_could_name_a_plan, page[max(0, tag.place - _ABOVE_A_PRICE) : tag.place])
    headings = {line.start for line in tag.ancestry if line.kind == "heading"}
    return max(above, key=lambda line: (line.start in headings, line.place), default=None)


def _could_name_a_plan(line: Passage) -> bool:
    plain = is_fragment(line) and line.text.count(" ") < 3 and line.text[0].isupper()
    return plain and not compiled(r"\b(?:<no_plan_name>|<price_terms>)\b", line.language).search(line.text)


def _value(question: Question, line: Passage) -> str:
    """What a cell or a line says that could answer. A cell's unit may be in its header."""
    if not (cell := line.cell):
        return line.text if could_answer(question.text, line.text, line.language) else ""
    value = cell.subject if question.has(cell.value) else cell.value
    return value if could_answer(question.text, value, line.language) or read_cell(value) else ""


def _of_the_product(question: Question, page: Sequence[Passage], offers: Iterable[_Offer]) -> list[_Offer]:
    """On a page that sets products side by side, only some rows are about the one that is asked for."""
    product = terms_of(page[:1]).union(terms(page[0].source.site or ""))
    asked = question.reworded(cue("price_terms", question.language).sub("", question.text))
    return [(plan, found) for plan, found in offers if asked.share(product.union(terms(plan))) == 1]


def _price_among(question: Question, offers: list[_Offer]) -> Found:
    """The price of the plan that the question names; or, if it names only the product, that of each plan."""
    if named := [found for plan, found in offers if question.has(plan)]:  # "Team" is not "Team Plus".
        return max(named, key=lambda found: question.share(set(terms(found.answer))))
    plans = list(dict(offers).items())[:_MOST_PLANS]
    answer = "; ".join(f"{plan}: {found.answer}" for plan, found in plans)
    return Found(bool(plans), answer, sum((found.quotes for _, found in plans), ()))


def _offer(line: Passage, page: Sequence[Passage], label: Passage | None) -> _Offer | None:
    """The plan that a line or a cell puts a price on, and that price."""
    if cell := line.cell:
        priced = cue("price_column", line.language).search(cell.attribute) and re.search(r"\d", cell.value)
        return (cell.subject, Found(1, cell.value, (line,))) if priced else None
    if not (offer := is_fragment(line) and compiled(_OFFER, line.language).fullmatch(line.text)):
        return None
    if offer["plan"]:
        return offer["plan"], Found(1, offer["price"], (line,))
    return (label.text, _with_its_terms(label, line, page)) if label else None


def _with_its_terms(label: Passage, tag: Passage, page: Sequence[Passage]) -> Found:
    """A card's price with the lines that go on from it: "$14 per seat, Billed yearly"."""
    goes_on = compiled(r"/|(?-i:[a-zà-ÿ])|<price_terms>\b", tag.language)
    rest = list(takewhile(lambda after: goes_on.match(after.text), page[tag.place + 1 : tag.place + 3]))
    price = tag.text + "".join(f"{',' * after.text[0].isupper()} {after.text}" for after in rest)
    return Found(1, price, (label, tag, *rest))
