"""A rate times a quantity: "With 20 editors, Solo is $320 a month", where the source says "$16/editor/month"."""

import math
import re
from decimal import Decimal
from functools import partial

from critic_mcp.checks.amounts import Pair, amounts_in, equals, numeral, refute, rule
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim, Outcome, attempts, require, rule_out, sole
from critic_mcp.checks.wording import Wording, said, senses, split_words
from critic_mcp.evidence.passages import Passage
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PERCENT, PLAIN
from critic_mcp.tables.model import Amount


def check(claim: Claim, material: Material) -> Outcome:
    stated = amounts_in(claim.text, claim.language)
    prices, wording = [figure for figure in stated if figure.unit.is_money], Wording(claim.text, claim.language, stated)
    quantity = _Quantity(claim, sole(set(stated) - set(prices)))
    if len(prices) == 2:  # "20 seats at $16 each come to $340". Right arithmetic does not verify the price.
        rate = sole([price for price in prices if quantity.is_rate(price, claim)])
        subject = claim.text[: stated[0].start]
        require(*(word[0].isupper() and word in subject for word in quantity.other_words(wording)))
        return refute(claim, *quantity.times(rate, sole(set(prices) - {rate})))
    rule_out(quantity.is_rate(sole(prices), claim))
    outcomes = attempts(partial(_from_source, claim, quantity, sole(prices)), material.passages)
    return sole({(outcome.verdict, outcome.correction): outcome for outcome in outcomes}.values())


class _Quantity:
    def __init__(self, claim: Claim, figure: Figure) -> None:
        require(figure.bound == "exact", figure.unit != PERCENT, figure.value > 1)
        words = split_words(claim.text[figure.end :])[:1] if figure.unit == PLAIN else split_words(figure.text)[-1:]
        self.figure, self._language, self._noun = figure, claim.language, senses(sole(words).text, claim.language)

    def is_rate(self, price: Figure, where: Claim | Passage) -> bool:
        """Whether the words between a price and the next figure say that it is for one of the things counted."""
        after = re.split(r"\d", where.text[price.start :].partition(price.digits)[2])[0]
        words = where.text if isinstance(where, Passage) else after  # A column's header may say it.
        nouns = re.findall(rf"(?:/ ?|{said(where.language, 'for_one').pattern} )(\w+)", words, re.I)
        is_each = Wording(where.text, where.language).precedes(price.end, "each")
        return is_each or bool(senses(" ".join(nouns), where.language) & self._noun)

    def other_words(self, wording: Wording) -> list[str]:
        """Those that say more than that such things have a price."""
        words = wording.left("sum", "per", "each", "priced", "recurring")
        return [word.text for word in words if not senses(word.text, wording.language) & self._noun]

    def times(self, rate: Figure, total: Figure) -> tuple[Pair, str]:
        periods = (0, 0) if self.figure.unit.dimension == "duration" else (rate.per_year, total.per_year)
        factors = [self.figure.value, rate.value] + ([Decimal(12)] if periods == (12, 1) else [])
        require(rate.bound == "exact", rate.unit == total.unit, factors[2:] or periods[0] == periods[1])
        value, written = Decimal(math.prod(factors)), " × ".join(numeral(own, self._language) for own in factors)
        pair = Pair(total, Amount(value, rate.unit), [Amount(rate.value, rate.unit)])
        return pair, f"{written} {equals(value, self._language)}"


def _from_source(claim: Claim, quantity: _Quantity, total: Figure, passage: Passage) -> Outcome:
    language, rate = claim.language, sole(amounts_in(passage.text, passage.language))
    require(quantity.is_rate(rate, passage))
    (pair, working), wording = quantity.times(rate, total), Wording(claim.text, language, [quantity.figure, total])
    mine = quantity.other_words(wording)
    if wording.says("pronoun"):
        mine += quantity.other_words(Wording(claim.subject or "unknown", language))
    require(*(senses(word, language) & senses(f"{passage.setting} {passage.text}", language) for word in mine))
    # The source's words may name another plan, or set a condition such as "billed annually".
    claimed = senses(" ".join((passage.source.title, *mine)), language)
    theirs = quantity.other_words(Wording(passage.text, passage.language, [rate]))
    extra = [word for word in theirs if not senses(word, language) & claimed]
    require(*map(said(passage.language, "billing").fullmatch, extra))
    doubts = (extra, not mine, rate.per_year != total.per_year, said(None, "discount").search(passage.source.text))
    header = [Cited(passage.source, passage.cell.table.row_spans[0], is_context=True)] if passage.cell else []
    return rule(claim, [pair], working, [*header, Cited(passage.source, (passage.start, passage.end))], not any(doubts))
