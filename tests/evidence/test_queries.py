"""Queries made by rule."""

import pytest

from critic_mcp.evidence.queries import reworded


@pytest.mark.parametrize(
    ("claim", "query"),
    [
        ("Apollo 11 landed on 20 July 1969.", "Apollo 11 landed"),
        ("3M was founded in 1902.", "3M founded"),
        ("The Velmora footbridge is 412 metres long.", "Velmora footbridge long"),
    ],
)
def test_a_second_query_drops_the_figures_in_doubt_and_keeps_those_of_a_name(claim, query):
    assert reworded(claim, "en") == query
