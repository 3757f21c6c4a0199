"""The figure guard lets a judge work a figure out, and does not let it invent one."""

import pytest

from critic_mcp.evidence.matching import only_repeats, unheld_figures
from critic_mcp.evidence.passages import Source, cut
from tests.standins.scripts import judging
from tests.world import verdicts

DATELINE = "KARSK, 14 March 2024 (Wire) - News from the valley.\n\n"
"""That day was a Thursday."""


def refused(claim, text, language="en", **source):
    passages, _ = cut(Source(kind="document", text=text, retrieved_at="2030-01-01", **source), language)
    return [figure.text for figure in unheld_figures(claim, language, passages[-1:])]


@pytest.mark.parametrize(
    ("text", "right", "invented"),
    [
        ("The route is 160 km long.", "100 miles", "120 miles"),
        ("The mast is 90 metres tall.", "300 feet", "310 feet"),
        ("She is 180 cm tall.", "5 feet 11 inches", "5 feet 7 inches"),
        ("The crossing takes 1 hour and 30 minutes.", "90 minutes", "80 minutes"),
        ("The crossing takes 150 minutes.", "2 hours 30 minutes", "2 hours 10 minutes"),
        ("It has 2 GB of memory.", "2,048 MB", "2,500 MB"),
        ("The oven reaches 200 °C.", "390 °F", "350 °F"),
        (DATELINE + "The lock reopened on Tuesday.", "12 March 2024", "11 March 2024"),
        (DATELINE + "The lock will reopen on Monday.", "March 18", "March 25"),
        (DATELINE + "The lock reopened yesterday.", "13 March 2024", "13 March 2023"),
        (DATELINE + "The lock reopened last year.", "2023", "2022"),
        (DATELINE + "The lock reopened last year.", "2023", "May 2023"),
        (DATELINE + "The lock reopened last month.", "February 2024", "January 2024"),
        (DATELINE + "The lock reopened three years ago.", "2021", "2020"),
        (DATELINE + "The lock reopened on 2 December.", "2 December 2023", "3 December 2023"),
        (DATELINE + "The lock reopened in January.", "January 2024", "January 2022"),
        ("Can I return it after 30 days?\n\nYes, with a receipt.", "30 days", "60 days"),
    ],
)
def test_a_figure_that_follows_from_the_passage_is_let_through(text, right, invented):
    assert refused(f"It is {right}.", text) == [] and refused(f"It is {invented}.", text)


def test_a_relative_date_is_read_from_the_day_of_publication_and_from_no_other():
    claim, text = "The lock reopened in 2020.", "The lock reopened last year."
    assert refused(claim, text, published="2021-06-01") == refused(claim, text, published="2021-06") == []
    assert refused(claim, text) == refused(claim, text, published="2024-06-01") == ["2020"]
    assert (
        refused("Die Schleuse öffnete 2020.", "Die Schleuse öffnete im letzten Jahr.", "de", published="2021-06-01")
        == []
    )


def test_a_figure_in_a_quoted_question_is_left_to_the_judge_unless_the_passage_has_another():
    claim = "Asked “Will you cut 500 jobs?”, she said no."
    assert refused(claim, "She ruled out any cuts.") == []
    assert (
        refused(claim, "She was asked about cutting 200 jobs.")
        == refused("She will cut 500 jobs.", "She agreed.")
        == ["500"]
    )
    [question], _ = cut(Source(kind="document", text="Will you cut 500 jobs?", retrieved_at=""), "en")
    assert not only_repeats(claim, question) and only_repeats("They will cut 500 jobs.", question)


async def test_a_judges_support_for_a_worked_out_date_stands(rig):
    rig.models.script = judging(lambda claim, shown: {"supports": list(shown)[-1:]})
    claims = ["The lock reopened on 12 March 2024.", "The lock reopened on 9 March 2024."]
    result = await rig.call(claims=claims, documents=[DATELINE + "The lock reopened on Tuesday."])
    assert verdicts(result) == ["verified", "unverifiable"]
