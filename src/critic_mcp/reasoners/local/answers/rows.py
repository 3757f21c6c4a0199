"""Read tables and price lists by their layout, since models read only prose well.

A price list's plans come as cards of short lines: "Team", "$14", "per seat", "Audit logs".
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import terms
from critic_mcp.quantities.cells import read_cell
from critic_mcp.quantities.notation import CURRENCY
from critic_mcp.questions.grammar import compiled
from critic_mcp.questions.kinds import could_answer
from critic_mcp.reasoners.local.answers.question import Found, Question, terms_of

_PRICE = rf"(?:<price_from> )?(?:(?:{CURRENCY}) ?\d|\d[\d., ]*(?:{CURRENCY})).*|<price_on_request>"
_OFFER = rf"(?:(?P<plan>(?:\S+ ){{0,2}}\S+?)(?::| [-–—·]) )?(?P<price>{_PRICE})"
_WORDS_A_LINE = 10
_ABOVE_A_PRICE = 6
_BELOW_A_PRICE = 25
_MOST_PLANS = 4


def is_fragment(line: Passage) -> bool:
    """Whether the passage is a short line and no sentence."""
    return not line.cell and len(line.text.split()) <= _WORDS_A_LINE and not line.text.endswith((".", "!", "?"))


def plan_labels(page: Sequence[Passage]) -> dict[Passage, Passage]:
    """For each short line on a card, the line that names the card: the heading or short line above its price."""
    labels: dict[Passage, Passage] = {}
    for tag in (line for line in page if is_fragment(line) and compiled(_PRICE, line.language).fullmatch(line.text)):
        above = list(filter(_could_name_a_plan, page[max(0, tag.place - _ABOVE_A_PRICE) : tag.place]))
        headings = {line.start for line in tag.ancestry if line.kind == "heading"}
        if label := max(above, key=lambda line: (line.start in headings, line.place), default=None):
            below = (
                line for line in page[label.place : tag.place + _BELOW_A_PRICE] if line.heading.startswith(tag.heading)
            )
            labels |= dict.fromkeys(filter(is_fragment, (label, *below)), label)
    return labels


def _could_name_a_plan(line: Passage) -> bool:
    plain = is_fragment(line) and line.text.count(" ") < 3 and line.text[0].isupper()
    return plain and not compiled(r"\b(?:<no_plan_name>|<price_terms>)\b", line.language).search(line.text)


def from_rows(
    question: Question, page: list[Passage], rows: dict[Passage, str], labels: dict[Passage, Passage]
) -> Found:
    """An answer from the cells or card lines that have all of the question's words: their plans, or their one value."""
    cards = {line: (labels.get(line, line), line) for line in sorted(page, key=lambda line: line.place) if line in rows}
    lines = [line for line in cards if question.share(terms_of(cards[line])) == 1]
    if cue("asks_which_plan", question.language).search(question.text):
        lacks = compiled(r"\b<negation>\b|<lacks_feature>", question.language)
        having = {rows[line]: cards[line] for line in lines if not lacks.search(line.text)}
        return Found(bool(having), ", ".join(having), sum(having.values(), ()))
    values = [Found(1, value, cards[line]) for line in lines if (value := _value(question, line))]
    return values[0] if len(values) == 1 else Found()


def _value(question: Question, line: Passage) -> str:
    """What a cell or a line says that could answer. A cell's unit may be in its header."""
    if not (cell := line.cell):
        return line.text if could_answer(question.text, line.text, line.language) else ""
    value = cell.subject if question.has(cell.value) else cell.value
    return value if could_answer(question.text, value, line.language) or read_cell(value) else ""


def listed_price(question: Question, page: Sequence[Passage], labels: dict[Passage, Passage]) -> Found:
    """The price of the plan that the question names; or, if it names only the product, that of each plan."""
    product = terms_of(page[:1]).union(terms(page[0].source.site or ""))
    asked = question.reworded(cue("price_terms", question.language).sub("", question.text))
    offers = filter(None, (_offer(line, page, labels.get(line)) for line in page))
    fitting = [(plan, found) for plan, found in offers if asked.share(product.union(terms(plan))) == 1]
    # "Team" is not "Team Plus". And on a page that sets products side by side, only some rows are about this one.
    if named := [found for plan, found in fitting if question.has(plan)]:
        return max(named, key=lambda found: question.share(set(terms(found.answer))))
    plans = list(dict(fitting).items())[:_MOST_PLANS]
    answer = "; ".join(f"{plan}: {found.answer}" for plan, found in plans)
    return Found(bool(plans), answer, sum((found.quotes for _, found in plans), ()))


def _offer(line: Passage, page: Sequence[Passage], label: Passage | None) -> tuple[str, Found] | None:
    """The plan that a line or a cell puts a price on, and that price with its terms: "$14 per seat, Billed yearly"."""
    if cell := line.cell:
        priced = cue("price_column", line.language).search(cell.attribute) and re.search(r"\d", cell.value)
        return (cell.subject, Found(1, cell.value, (line,))) if priced else None
    if not (offer := is_fragment(line) and compiled(_OFFER, line.language).fullmatch(line.text)):
        return None
    if offer["plan"] or not label:
        return (offer["plan"], Found(1, offer["price"], (line,))) if offer["plan"] else None
    goes_on = compiled(r"/|(?-i:[a-zà-ÿ])|<price_terms>\b", line.language)
    rest = list(takewhile(lambda after: goes_on.match(after.text), page[line.place + 1 : line.place + 3]))
    price = line.text + "".join(f"{',' * after.text[0].isupper()} {after.text}" for after in rest)
    return label.text, Found(1, price, (label, line, *rest))
