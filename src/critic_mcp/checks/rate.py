"""A rate times a quantity: "With 20 editors, Solo is $320 a month", where the source says "$16/editor/month"."""

from typing import NamedTuple

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, refute, rule, shown
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim, Outcome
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
    quantity = _quantity(claim, [figure for figure in stated if figure not in prices]) if prices else None
    if not quantity or len(prices) > 1:
        return _own_rate(claim, quantity, *prices) if quantity and len(prices) == 2 else None
    if _is_rate(claim.text, prices[0], len(claim.text), quantity, claim.language):
        return None
    passages = material.passages_about(f"{claim.text} {claim.subject}", claim.language)
    outcomes = [found for passage in passages if (found := _from_source(claim, quantity, prices[0], passage))]
    return outcomes[0] if len({(outcome.verdict, outcome.correction) for outcome in outcomes}) == 1 else None


def _quantity(claim: Claim, counts: list[Figure]) -> _Quantity | None:
    if len(counts) != 1 or counts[0].bound != "exact" or counts[0].unit == PERCENT or counts[0].value <= 1:
        return None
    end = counts[0].end
    nouns = [w for w in words_of(claim.text) if (w.start == end + 1 if counts[0].unit == PLAIN else w.end == end)]
    return _Quantity(counts[0], senses(nouns[0].text, claim.language)) if nouns else None


def _is_rate(text: str, price: Figure, end: int, quantity: _Quantity, language: str) -> bool:
    """Whether a price is for one of the things counted, by the words up to `end`."""
    return precedes("each", text, price.end, language) or any(
        text[: word.start].rstrip().endswith("/") or follows("for_one", text, word.start, language)
        for word in words_of(text[:end])
        if senses(word.text, language) & quantity.noun and (word.start > price.start or end == len(text))
    )


def _product(language: str, quantity: Figure, rate: Figure, total: Figure) -> tuple[Pair, str] | None:
    """None if the two prices are for periods that cannot be compared."""
    periods = (0, 0) if quantity.unit.dimension == "duration" else (rate.per_year, total.per_year)
    times = 12 if periods == (12, 1) else int(periods[0] == periods[1])
    if rate.bound != "exact" or rate.unit != total.unit or not times:
        return None
    value = rate.value * quantity.value * times
    working = f"{shown(quantity.value, language)} × {shown(rate.value, language)}{' × 12' * (times > 1)}"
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
    says_more = any(word.start > start or not word.text[0].isupper() for word in words)
    product = _product(language, quantity.figure, *((first, second) if rated[0] else (second, first)))
    return refute(claim, *product) if product and sum(rated) == 1 and not says_more else None


def _from_source(claim: Claim, quantity: _Quantity, total: Figure, passage: Passage) -> Outcome | None:
    language, text, stated = claim.language, passage.text, amounts_in(passage.text, passage.language)
    is_rate = len(stated) == 1 and _is_rate(text, stated[0], len(text), quantity, passage.language)
    product = _product(language, quantity.figure, stated[0], total) if is_rate else None
    mine = _rest(claim.text, language, [quantity.figure, total], quantity)
    mine += Wording(claim.subject or "unknown", language).left() * bool(said("pronoun", language).search(claim.text))
    given = senses_in(f"{passage.setting} {text}", language)
    if not product or not all(senses(word.text, language) & given for word in mine):
        return None
    # The source's words may name another plan, or set a condition such as "billed annually".
    claimed = senses_in(" ".join((passage.source.title, *(word.text for word in mine))), language)
    extra = [w.text for w in _rest(text, passage.language, stated, quantity) if not senses(w.text, language) & claimed]
    is_flat = stated[0].per_year == total.per_year and not said("discount", passage.language).search(
        passage.source.text
    )
    header = [Cited(passage.source, passage.cell.table.row_spans[0], is_context=True)] if passage.cell else []
    cited = [*header, Cited(passage.source, (passage.start, passage.end))]
    outcome = rule(claim, product[:1], product[1], cited, sure=all((mine, is_flat, not extra)))
    return outcome if all(map(said("billing", passage.language).fullmatch, extra)) else None
