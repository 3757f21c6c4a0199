"""What a judge asks to have calculated, and which figures the result then proves."""

import pytest

from critic_mcp.checks.catalogue import tables_of
from critic_mcp.checks.requests import work_out
from critic_mcp.errors import InputError
from critic_mcp.evidence.passages import Source
from critic_mcp.quantities.compare import missing, stated_figures

KNOWN = [("The rent is $4,800 a year, plus 20% tax.", "en"), ("Aue: Sales (£k) is 1380.", "en"), ("It was 1410.", "en")]
ORDERS = Source(kind="document", title="orders", text="id,status\n1,paid\n2,refunded\n3,paid\n", retrieved_at="")


@pytest.mark.parametrize(
    ("request_", "claim"),
    [
        ("4800 * 3 / 12", "It is $1,200."),
        ("4800 * 1.2", "It is $5,760."),
        ("4800 * 20%", "It is $960."),
        ("1380 + 1410", "They came to £2.79 million."),
        ("(1380 - 1410) / 1410", "They fell 2.1%."),
        ("select 100.0*sum(status='refunded')/count(*) from orders", "33.3% of orders were refunded."),
        ("select 100.0 * count(*) / 3 from orders", "It is 100%."),
    ],
)
def test_a_result_proves_its_figure_as_a_claim_would_state_it(request_, claim):
    [found] = tables_of([ORDERS], "en")
    working = work_out(request_, {"orders": found}, KNOWN, (claim, "en"))
    stated = stated_figures(claim, "en")
    assert stated and not missing(stated, [(working.proven, "en")])


@pytest.mark.parametrize(("expression", "named"), [("4800 + 7", "7"), ("4800 * 37", "37"), ("12 * 52", "12, 52")])
def test_arithmetic_on_a_figure_that_no_passage_gives_is_refused(expression, named):
    with pytest.raises(InputError, match=f"No passage gives {named},"):
        work_out(expression, {}, KNOWN, ("", "en"))
