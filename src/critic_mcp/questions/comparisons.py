"""Questions that code answers from one fact about each subject: which is older, are both alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import terms
from critic_mcp.quantities.dates import Day
from critic_mcp.quantities.figure import Figure
from critic_mcp.questions.grammar import as_question, bare, compiled, entry, pattern, rewritten
from critic_mcp.questions.kinds import Kind, fitting_figures, yes_or_no
from critic_mcp.questions.subjects import listing, options

Value = tuple[str, Decimal, Decimal]
"""What is measured, and the least and the most that a figure may mean."""


@dataclass(frozen=True)
class Comparison:
    subjects: tuple[str, ...]
    asks: tuple[tuple[str, str], ...]
    """For each column, its label and its question, with `{subject}` in it."""
    test: Literal["most", "least", "same", "all"]
    measure: str = ""
    """date, age, lifespan, price or amount"""
    yes_or_no: bool = False
    """It asks whether the first subject wins, not which does."""


def comparison(question: str, language: str) -> Comparison | None:
    text = bare(question)
    if offered := options(text, language):
        return _ranking(*offered, language)
    if than := pattern("more_than", language).fullmatch(text):
        return _ranking(than["stem"], [than["first"], than["last"]], language, yes_or_no=True)
    listed = listing(text, language) if pattern("yes_or_no", language).match(question.strip()) else None
    if not listed or cue("question_word", language).match(text):
        return None
    around = f"{listed.before}§{listed.after}"
    if attribute := rewritten("same_attribute", around, language):
        ask = say(language, "ask_attribute", attribute=attribute, subject=_via(around, language))
        return Comparison(listed.subjects, ((attribute, ask),), "same")
    if not cue("relation", language).search(around) and (each := rewritten("true_of_each", around, language)):
        ask = as_question(each.replace("{", "(").replace("}", ")").replace("§", "{subject}"), language)
        return Comparison(listed.subjects, ((say(language, "column_answer"), ask),), "all")
    return None


def _via(stem: str, language: str) -> str:
    """Whom the measure belongs to: the subject, or "the director of" it."""
    return rewritten("measured_through", stem, language, subject="{subject}") or "{subject}"


def _ranking(stem: str, subjects: list[str], language: str, *, yes_or_no: bool = False) -> Comparison | None:
    for measure in entry("measures", language):
        for test in ("most", "least"):
            if match := compiled(rf"\b(?:{measure[test]})\b", language).search(stem):
                values = match.groupdict("") | {"subject": _via(stem, language)}
                asks = tuple((label.format(**values), ask.format(**values)) for label, ask in measure["asks"])
                return Comparison(tuple(subjects), asks, test, measure["measure"], yes_or_no)
    return None


def outcome(compared: Comparison, answers: Sequence[Sequence[str]], language: str) -> str:
    """The answer, given each subject's short answers; "" where they do not settle it."""
    if compared.test == "all":
        said = [yes_or_no(row[0], language) for row in answers]
        return _yes(False, language) if False in said else _yes(True, language) if all(said) else ""
    if not all(all(row) for row in answers):
        return ""
    if compared.test == "same":
        return _alike([row[0] for row in answers], language)
    values = [value for row in answers if (value := _value(compared.measure, row, language))]
    if len(values) < len(answers) or len({what for what, _, _ in values} - {""}) > 1:
        return ""
    sign = 1 if compared.test == "most" else -1
    ranges = [sorted((sign * low, sign * high)) for _, low, high in values]
    best = max(range(len(ranges)), key=lambda place: ranges[place])
    rivals = [place for place, (_, high) in enumerate(ranges) if high >= ranges[best][0]]
    if len(rivals) == 1:
        return _yes(best == 0, language) if compared.yes_or_no else compared.subjects[best]
    if any(ranges[place] != [ranges[best][0]] * 2 for place in rivals):
        return ""  # "1932" and "May 1932" may be in either order.
    tied = ", ".join(compared.subjects[place] for place in rivals)
    return _yes(False, language) if compared.yes_or_no else say(language, "answer_tie", subjects=tied)


def _yes(value: bool, language: str) -> str:
    return say(language, "answer_yes" if value else "answer_no")


def _alike(answers: list[str], language: str) -> str:
    """Different words mean different things only if they are of one sort: "Dutch" may well be "the Netherlands"."""
    if set.intersection(*({term[:4] for term in terms(answer, language)} for answer in answers)):
        return _yes(True, language)
    one_sort = len({bool(cue("nationality", language).search(answer)) for answer in answers}) == 1
    return _yes(False, language) if one_sort else ""


def _value(measure: str, row: Sequence[str], language: str) -> Value | None:
    def first(kind: Kind, text: str) -> Figure | None:
        return next(iter(fitting_figures(kind, text, language)), None)

    dates = [_days(figure) for text in row if (figure := first("date", text))]
    if measure == "lifespan":
        return ("days", dates[1][0] - dates[0][1], dates[1][1] - dates[0][0]) if len(dates) == 2 else None
    if measure == "date" or (measure == "age" and dates):
        sign = -1 if measure == "age" else 1
        return ("date", sign * dates[0][0], sign * dates[0][1]) if dates else None
    figure = first("amount", row[0])
    if measure == "price":  # Of several plans, the cheapest that is paid for.
        prices = fitting_figures("price", row[0], language)
        figure = min(prices, key=lambda price: (not price.value, price.value * (price.per_year or 1)), default=None)
        if figure and not figure.value:
            return "", Decimal(0), Decimal(0)
    if not figure:
        free = measure == "price" and cue("costs_nothing", language).search(row[0])
        return ("", Decimal(0), Decimal(0)) if free else None
    scale = figure.unit.factor * (figure.per_year or 1)
    low, high = ((end * scale + figure.unit.offset) for end in (figure.value, max(figure.value, figure.upper)))
    # A price by the month cannot be set against one with no period, nor dollars against euros.
    return f"{figure.unit.dimension} {bool(figure.per_year)}", low, high


def _days(figure: Figure) -> tuple[Decimal, Decimal]:
    """The first and last day that a date may mean, on a calendar of 31-day months, which keeps their order."""
    year, month, day = figure.days[0] if figure.days else Day(int(figure.value), 0, 0)
    last_year = max(year, int(figure.upper))
    return Decimal(year * 372 + (month or 1) * 31 + (day or 1)), Decimal(
        last_year * 372 + (month or 12) * 31 + (day or 31)
    )
