"""Questions that code answers from one fact about each subject: which is older, are both alike."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.phrases import label, say
from critic_mcp.languages.words import terms
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.questions.grammar import bare, entry, pattern, rewritten
from critic_mcp.questions.kinds import figures_of, wanted, worded, yes_or_no
from critic_mcp.questions.subjects import listing, options


class Comparison(NamedTuple):
    subjects: Sequence[str]
    asks: dict[str, str]
    """For each column's label, the question to put about each subject, with `§` in the subject's place."""
    test: Literal["most", "least", "same", "all"]
    measure: str = ""
    """date, age, lifespan, price or amount"""
    yes_or_no: bool = False
    """It asks whether the first subject wins, not which does."""


class _Value(NamedTuple):
    """The least and the most that a figure may mean, and what it measures."""

    low: Decimal
    high: Decimal
    dimension: str = ""


def comparison(question: str, language: str) -> Comparison | None:
    if offered := options(question, language):
        return _ranking(*offered, language)
    if than := pattern("more_than", language).fullmatch(bare(question)):
        return _ranking(than["stem"], [than["first"], than["last"]], language, yes_or_no=True)
    if wanted(question, language) != "yes_no" or not (listed := listing(bare(question), language)):
        return None
    if attribute := rewritten("same_attribute", listed.around, language):
        ask = say(language, "ask_attribute", attribute=attribute, subject=_measured_of(listed.around, language))
        return Comparison(listed.subjects, {attribute: ask}, "same")
    ask = "" if cue("relation", language).search(listed.around) else rewritten("true_of_each", listed.around, language)
    return Comparison(listed.subjects, {label(language, "answer"): ask}, "all") if ask else None


def _measured_of(stem: str, language: str) -> str:
    """Whom the measure belongs to: "§", which is the subject, or "the director of §"."""
    return rewritten("measured_through", stem, language, subject="§") or "§"


def _ranking(stem: str, subjects: list[str], language: str, *, yes_or_no: bool = False) -> Comparison | None:
    for measure in entry("measures", language):
        kind = measure.get("measure", "amount")
        end = "$" if kind == "amount" else r"\b"  # "Which has higher sales" asks for no height.
        for test in ("most", "least"):
            if match := compiled(rf"\b(?:{measure[test]}){end}", language).search(stem):
                values = match.groupdict("") | {"subject": _measured_of(stem, language)}
                asks = {head.format(**values): ask.format(**values) for head, ask in measure["asks"]}
                return Comparison(subjects, asks, test, kind, yes_or_no)
    return None


def outcome(compared: Comparison, answers: Sequence[str], language: str) -> str:
    """The answer to the comparison, given each subject's short answer; "" if those do not settle it."""
    if compared.test == "all":
        said = {yes_or_no(answer, language) for answer in answers}
        return worded(said == {True}, language) if False in said or said == {True} else ""
    if compared.test == "same":
        return _alike(answers, language) if all(answers) else ""
    winners = _winners(compared, [_value_for(compared.measure, answer, language) for answer in answers])
    if winners and compared.yes_or_no:
        return worded(winners == [compared.subjects[0]], language)
    return say(language, "answer_tie", subjects=", ".join(winners)) if winners[1:] else "".join(winners)


def _winners(compared: Comparison, found: list[_Value | None]) -> list[str]:
    """The subjects with the best value; none if the values cannot be put in order."""
    values = list(filter(None, found))
    if len(values) < len(found) or len({value.dimension for value in values} - {""}) > 1:
        return []
    sign = 1 if compared.test == "most" else -1
    ranges = [sorted((sign * value.low, sign * value.high)) for value in values]
    best = max(ranges)[0]
    rivals = {subject: ends for subject, ends in zip(compared.subjects, ranges, strict=True) if ends[1] >= best}
    # "1932" and "May 1932" may be in either order.
    return list(rivals) if len(rivals) == 1 or set().union(*rivals.values()) == {best} else []


def _alike(answers: Sequence[str], language: str) -> str:
    """Yes or no; "" if the answers partly agree, or are not of one sort: "Dutch" may well be "the Netherlands"."""
    said = [set(terms(answer, language)) for answer in answers]
    if shared := set.intersection(*said):
        return worded(True, language) if shared in said else ""
    one_sort = len({bool(cue("nationality", language).search(answer)) for answer in answers}) == 1
    return worded(False, language) if one_sort else ""


def _value_for(measure: str, answer: str, language: str) -> _Value | None:
    """What the answer gives for the measure; None if it has no such figure."""
    dates = list(map(_days, figures_of("date", answer, language)))
    match measure, dates:
        case "price", _:
            return _price(answer, language)
        case "lifespan", [born, died]:
            return _Value(died.low - born.high, died.high - born.low)
        case "date", [date, *_]:
            return date
        case "age", [date, *_]:
            return _Value(-date.high, -date.low, "date")
        case "age" | "amount", _:
            return next(map(_amount, figures_of("amount", answer, language)), None)
    return None


def _price(answer: str, language: str) -> _Value | None:
    """Of several plans' prices, the cheapest that is paid for. A price of nothing fits every currency."""
    prices = figures_of("price", answer, language)
    if paid := [_amount(price) for price in prices if price.value]:
        return min(paid)
    return _Value(Decimal(0), Decimal(0)) if prices or cue("costs_nothing", language).search(answer) else None


def _amount(figure: Figure) -> _Value:
    scale = figure.unit.factor * (figure.per_year or 1)
    low, high = (end * scale + figure.unit.offset for end in (figure.value, max(figure.value, figure.upper)))
    # A price by the month cannot be set against one with no period, nor dollars against euros.
    return _Value(low, high, f"{figure.unit.dimension} {bool(figure.per_year)}")


def _days(figure: Figure) -> _Value:
    """The first and last day that a date may mean, on a calendar of 31-day months, which keeps their order."""
    year, month, day = figure.days[0] if figure.days else Day(int(figure.value), 0, 0)
    first = year * 372 + (month or 1) * 31 + (day or 1)
    last = max(year, int(figure.upper)) * 372 + (month or 12) * 31 + (day or 31)
    return _Value(Decimal(first), Decimal(last), "date")
