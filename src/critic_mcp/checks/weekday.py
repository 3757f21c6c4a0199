"""A date with its day of the week: "Friday, 1 March 2024"."""

import re
from calendar import monthrange
from dataclasses import replace
from datetime import date
from functools import partial

from babel.dates import get_day_names

from critic_mcp.checks.amounts import wrong_figures
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, attempts, given, require, rule_out, sole
from critic_mcp.checks.wording import Wording, said
from critic_mcp.languages.catalog import written_in
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures

_GREGORIAN = 1753
"""Britain's calendar was Julian until the year before. Some others' were until 1923."""


def check(claim: Claim, material: Material) -> Outcome | None:
    return next(attempts(partial(_on_date, claim), figures(claim.text, claim.language)), None)


def _on_date(claim: Claim, figure: Figure) -> Outcome:
    text, language, (year, month, day) = claim.text, claim.language, sole(set(figure.days))
    require(year >= _GREGORIAN and 0 < day <= monthrange(year, month)[1])
    names, when = get_day_names("wide", locale=written_in(language)), date(year, month, day)
    the, falls, name = said(language, "definite").pattern, said(language, "falls_on").pattern, "|".join(names.values())
    before = re.compile(rf"(?<![\w–-])({name})(?:,? (?:{the} )?| \()$", re.I).search(text, 0, figure.start)
    named = given(before or re.compile(rf"(?: \(|,? {falls} )({name})(?=[).,;]|$)", re.I).match(text, figure.end))
    found, stated = names[when.weekday()], Figure("date", *named.span(1), named[1])
    working, rest = say(language, "exact_weekday", date=when, weekday=found), Wording(text, language, [figure, stated])
    if found.lower() != stated.text.lower():
        rule_out(rest.says("julian"))
        return replace(wrong_figures(claim, {stated: found}, working), explanation=f"{working}.")
    rule_out(before, rest.left("falls_on"), not said(language, "verb").search(named[0]), figure.start > len("Der "))
    return Outcome("verified", f"{working}.", working)
