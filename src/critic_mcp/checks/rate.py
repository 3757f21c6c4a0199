"""A rate times a quantity: "With 20 editors, Solo is $320 a month", where the source says "$16/editor/month"."""

from contextlib import suppress
from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, numeral, refute, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim, Outcome, UnsureError, given, require, rule_out, sole
from critic_mcp.checks.wording import Wording, follows, precedes, said, senses, senses_in, words_of
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages.tokens import Token
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN


class _Quantity(NamedTuple):
    figure: Figure
    noun: frozenset[str]
    """The senses of the word for what is counted."""


def check(claim: Claim, material: Material) -> Outcome | None:
    stated = amounts_in(claim.text, claim.language)
    prices = [figure for figure in stated if figure.unit.dimension.isupper()]
    quantity = _quantity(claim, sole([figure for figure in stated if figure not in prices]))
    if len(prices) == 2:
        return _own_rate(claim, quantity, *prices)
    rule_out(_is_rate(claim.text, sole(prices), len(claim.text), quantity, claim.language))
    outcomes = {}
    for passage in material.passages_about(f"{claim.text} {claim.subject}", claim.language):
        with suppress(UnsureError):
            outcome = _from_source(claim, quantity, prices[0], passage)
            outcomes[outcome.verdict, outcome.correction] = outcome
    return sole(outcomes.values())


def _quantity(claim: Claim, figure: Figure) -> _Quantity:
    require(figure.bound == "exact", figure.unit != PERCENT, figure.value > 1)
    end = figure.end
    noun = sole([w for w in words_of(claim.text) if (w.start == end + 1 if figure.unit == PLAIN else w.end == end)])
    return _Quantity(figure, senses(noun.text, claim.language))


def _is_rate(text: str, price: Figure, end: int, quantity: _Quantity, language: str) -> bool:
    """Whether a price is for one of the things counted, by the words up to `end`."""
    return precedes("each", text, price.end, language) or any(
        text[: word.start].rstrip().endswith("/") or follows("for_one", text, word.start, language)
        for word in words_of(text[:end])
        if senses(word.text, language) & quantity.noun and (word.start > price.start or end == len(text))
    )


def _product(language: str, quantity: Figure, rate: Figure, total: Figure) -> tuple[Pair, str]:
    periods = (0, 0) if quantity.unit.dimension == "duration" else (rate.per_year, total.per_year)
    times = 12 if periods == (12, 1) else int(periods[0] == periods[1])
    require(rate.bound == "exact", rate.unit == total.unit, times)
    value = rate.value * quantity.value * times
    working = f"{numeral(quantity.value, language)} × {numeral(rate.value, language)}{' × 12' * (times > 1)}"
    return Pair(
        total, Amount(value, rate.unit), [Amount(rate.value, rate.unit)]
    ), f"{working} {equals(value, language)}"


def _rest(text: str, language: str, stated: list[Figure], quantity: _Quantity) -> list[Token]:
    """The words that say more than that something has a price."""
    wording = Wording(text, language)
    wording.remove_all(stated)
    wording.take("sum", "per", "each", "priced", "recurring")
    return [word for word in wording.left() if not senses(word.text, language) & quantity.noun]


def _own_rate(claim: Claim, quantity: _Quantity, first: Figure, second: Figure) -> Outcome | None:
    """As in "20 seats at $16 each come to $340". Right arithmetic does not verify the price."""
    text, language = claim.text, claim.language
    ends = min(second.start, first.end + 25), min(second.end + 25, len(text) - 1)
    rated = [_is_rate(text, price, end, quantity, language) for price, end in zip((first, second), ends, strict=True)]
    start = min(quantity.figure.start, first.start)
    words = _rest(text, language, [quantity.figure, first, second], quantity)
    require(sum(rated) == 1, *(word.start < start and word.text[0].isupper() for word in words))
    return refute(claim, *_product(language, quantity.figure, *((first, second) if rated[0] else (second, first))))


def _from_source(claim: Claim, quantity: _Quantity, total: Figure, passage: Passage) -> Outcome:
    language, text, rate = claim.language, passage.text, sole(amounts_in(passage.text, passage.language))
    require(_is_rate(text, rate, len(text), quantity, passage.language))
    pair, working = _product(language, quantity.figure, rate, total)
    mine = _rest(claim.text, language, [quantity.figure, total], quantity)
    mine += Wording(claim.subject or "unknown", language).left() * bool(said("pronoun", language).search(claim.text))
    require(*(senses(word.text, language) & senses_in(f"{passage.setting} {text}", language) for word in mine))
    # The source's words may name another plan, or set a condition such as "billed annually".
    claimed = senses_in(" ".join((passage.source.title, *(word.text for word in mine))), language)
    extra = [w.text for w in _rest(text, passage.language, [rate], quantity) if not senses(w.text, language) & claimed]
    require(*map(said("billing", passage.language).fullmatch, extra))
    doubts = (extra, not mine, rate.per_year != total.per_year, said("discount", None).search(passage.source.text))
    header = [Cited(passage.source, passage.cell.table.row_spans[0], is_context=True)] if passage.cell else []
    cited = [*header, Cited(passage.source, (passage.start, passage.end))]
    return given(rule(claim, [pair], working, cited, sure=not any(doubts)))
