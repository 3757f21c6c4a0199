"""A rate times a quantity: "With 20 editors, Solo is $320 a month", where the source says "$16/editor/month"."""

from dataclasses import dataclass
from decimal import Decimal

from critic_mcp.checks.amounts import Amount, Pair, amounts_in, equals, rule, shown
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.checks.tables.cells import end_of_number
from critic_mcp.checks.wording import Word, Wording, precedes, said, senses, words_of
from critic_mcp.evidence.passages import Passage
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.notation import PLAIN


@dataclass(frozen=True)
class Quantity:
    figure: Figure
    noun: Word


def check(claim: Claim, material: Material) -> Outcome | None:
    stated = amounts_in(claim.text, claim.language)
    prices = [figure for figure in stated if figure.unit.dimension.isupper()]
    quantity = _quantity(claim, [figure for figure in stated if figure not in prices]) if prices else None
    if not quantity or len(prices) > 2:
        return None
    if len(prices) == 2:
        return _own_rate(claim, quantity, prices)
    if _is_per(claim.text, quantity.noun, claim.language) or precedes(
        "each", claim.text, prices[0].end, claim.language
    ):
        return None
    passages = material.passages_about(f"{claim.text} {claim.subject}", claim.language)
    outcomes = [found for passage in passages if (found := _from_source(claim, quantity, prices[0], passage))]
    return outcomes[0] if len({(outcome.verdict, outcome.correction) for outcome in outcomes}) == 1 else None


def _quantity(claim: Claim, counts: list[Figure]) -> Quantity | None:
    if len(counts) != 1 or counts[0].bound != "exact" or counts[0].unit.dimension == "%" or counts[0].value <= 1:
        return None
    figure = counts[0]
    after = [word for word in words_of(claim.text) if word.start >= figure.start and word.text.isalpha()]
    noun = (
        next((w for w in after if w.end == figure.end), None)
        if figure.unit != PLAIN
        else next((w for w in after if w.start == figure.end + 1), None)
    )
    return Quantity(figure, noun) if noun else None


def _is_per(text: str, noun: Word, language: str) -> bool:
    """Whether a text gives something per unit of this noun."""
    own = senses(noun.key, language)
    for word in words_of(text):
        before = text[: word.start].rstrip()
        each = before.endswith("/") or any(
            said(name, language).fullmatch(before.rpartition(" ")[2]) for name in ("per", "each", "per_one")
        )
        if each and senses(word.key, language) & own:
            return True
    return False


def _product(claim: Claim, quantity: Quantity, rate: Figure, total: Figure) -> tuple[Pair, str] | None:
    """None if the two prices are for periods that cannot be compared."""
    language, value = claim.language, rate.value * quantity.figure.value
    working = f"{shown(quantity.figure.value, language)} × {shown(rate.value, language)}"
    if rate.bound != "exact" or rate.unit != total.unit:
        return None
    if quantity.figure.unit.dimension != "duration" and rate.per_year != total.per_year:
        if (rate.per_year, total.per_year) != (12, 1):
            return None
        value, working = value * 12, f"{working} × 12"
    pair = Pair(total, Amount(value, rate.unit, Decimal(0)), [Amount(rate.value, rate.unit)])
    return pair, f"{working} {equals(value, language)}"


def _rest(text: str, language: str, stated: list[Figure], noun: Word) -> list[Word]:
    """The words that say more than that something has a price."""
    wording = Wording(text, language)
    for figure in stated:
        wording.remove(figure.start, figure.start + end_of_number(figure.text, figure.per_year))
    for name in ("sum", "per", "each", "priced", "recurring"):
        wording.take(name)
    return [word for word in wording.left() if not senses(word.key, language) & senses(noun.key, language)]


def _own_rate(claim: Claim, quantity: Quantity, prices: list[Figure]) -> Outcome | None:
    """ "20 seats at $16 each come to $340." Right arithmetic does not verify the price."""
    text, language = claim.text, claim.language

    def is_rate(price: Figure, end: int) -> bool:
        return _is_per(text[price.start : end], quantity.noun, language) or precedes("each", text, price.end, language)

    rated = [is_rate(prices[0], min(prices[1].start, prices[0].end + 25)), is_rate(prices[1], prices[1].end + 25)]
    rate, total = prices if rated[0] else prices[::-1]
    start = min(quantity.figure.start, prices[0].start)
    more = [
        word
        for word in _rest(text, language, [quantity.figure, *prices], quantity.noun)
        if word.start > start or not word.text[0].isupper()
    ]
    product = _product(claim, quantity, rate, total) if sum(rated) == 1 and not more else None
    outcome = product and rule(claim, [product[0]], product[1])
    return outcome if outcome and outcome.verdict == "contradicted" else None


def _from_source(claim: Claim, quantity: Quantity, total: Figure, passage: Passage) -> Outcome | None:
    language, stated = claim.language, amounts_in(passage.text, passage.language)
    if len(stated) != 1 or not _is_per(passage.text, quantity.noun, passage.language):
        return None
    product = _product(claim, quantity, stated[0], total)
    mine = _rest(claim.text, language, [quantity.figure, total], quantity.noun)
    theirs = _rest(passage.text, passage.language, stated, quantity.noun)
    if said("pronoun", language).search(claim.text):
        mine += Wording(claim.subject or "?", language).left()
    given = {sense for word in words_of(f"{passage.setting} {passage.text}") for sense in senses(word.key, language)}
    claimed = {sense for word in mine for sense in senses(word.key, language)}
    titled = {sense for word in words_of(passage.source.title) for sense in senses(word.key, language)}
    if not product or not all(senses(word.key, language) & given for word in mine):
        return None
    # The source's words may name another plan, or set a condition such as "billed annually".
    extra = [word for word in theirs if not senses(word.key, language) & (claimed | titled)]
    if not all(said("billing", passage.language).fullmatch(word.text) for word in extra):
        return None
    sure = not extra and bool(mine) and not said("discount", passage.language).search(passage.source.text)
    cited = [Cited(passage.source, (passage.start, passage.end))]
    if passage.cell:
        cited.append(Cited(passage.source, passage.cell.table.row_spans[0], is_context=True))
    return rule(claim, [product[0]], product[1], cited, sure=sure and stated[0].per_year == total.per_year)
