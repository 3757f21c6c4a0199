"""The exact checks, as pure functions: each settles a claim rightly or abstains."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.checks import registry
from critic_mcp.checks.catalogue import tables_of
from critic_mcp.checks.material import Draft, Material
from critic_mcp.checks.model import Claim
from critic_mcp.evidence.passages import Source, cut

TRUE, FALSE, UNKNOWN = "verified", "contradicted", "unverifiable"


def table(*rows):
    header, *body = (f"| {row.replace(';', ' | ')} |" for row in rows)
    return "\n".join([header, "|---" * (rows[0].count(";") + 1) + "|", *body]) + "\n"


def material_of(documents, text="", language="en", **place):
    place = {"kind": "document", "retrieved_at": ""} | place
    sources = [Source(**place, title=title, text=body) for title, body in dict(documents).items()]
    passages = [passage for source in sources for passage in cut(source, language)[0]]
    return Material(Draft(text, language), tables_of(sources, language), passages)


def settle(claim, documents=(), language="en", subject="", **place):
    material = material_of(documents, language=language, **place)
    return registry.first_outcome(registry.ALL, Claim(claim, language, subject), material, pytest.fail)


def verdict(*arguments, **options):
    outcome = settle(*arguments, **options)
    return outcome and outcome.verdict


def in_text(text, documents=()):
    """The outcome for each sentence and cell of a text that a check speaks of."""
    material, checks = material_of(documents, text), [*registry.ALL, *registry.AFTER_THE_JUDGE]
    claims = (Claim(block.text, block=block) for block in material.draft.blocks)
    found = ((claim.block, registry.first_outcome(checks, claim, material, pytest.fail)) for claim in claims)
    return {text[block.start : block.end]: outcome for block, outcome in found if outcome}


WIDE = {"Sales by depot": table("Depot;2030 sales;2031 sales", "Arne;800;920", "Birk;500;600", "Cove;1,040;1,020")}
ORDERS = {
    "orders.csv": table(
        "Order ID;Date;Depot;Product;Revenue ($);Express",
        "101;2031-01-14;Arne;Lamp;120;yes",
        "102;2031-02-02;Arne;Desk;480;no",
        "103;2031-02-20;Birk;Lamp;100;no",
        "104;2031-04-09;Birk;Lamp;140;yes",
        "105;2031-05-30;Cove;Desk;510;no",
        "106;2031-06-01;Arne;Lamp;150;no",
        "Total;;;;1,500;",
    )
}
ACCOUNTS = {
    "Report": "# Pell Dairy\n\n(In millions of dollars, except per share)\n\n"
    + table("Item;2030;2031", "Revenue;640;720", "Net income;(12);36", "Earnings per share;-0.40;1.20")
}


@pytest.mark.parametrize(
    ("documents", "true", "wrong", "right"),
    [
        (WIDE, "Arne sold 920 in 2031.", "600", "920"),
        (WIDE, "Sales across the three depots totalled 2,540 in 2031.", "2,640", "2,540"),
        (WIDE, "Arne and Birk together sold 1,300 in 2030.", "1,340", "1,300"),
        (WIDE, "Average sales per depot were 846.7 in 2031.", "864.7", "846.7"),
        (WIDE, "Median sales were 800 in 2030.", "780", "800"),
        (WIDE, "Arne's sales grew 15% year on year.", "25%", "15%"),
        (WIDE, "Arne's sales were 920 in 2031, up 15% from 2030.", "12%", "15%"),
        (WIDE, "Cove's sales fell by 20 between 2030 and 2031.", "30", "20"),
        (WIDE, "Arne sold 320 more than Birk in 2031.", "230", "320"),
        (WIDE, "Birk accounted for 23.6% of sales in 2031.", "32.6%", "23.6%"),
        (WIDE, "Cove had the highest sales in 2031.", "Arne", "Cove"),
        (WIDE, "The depot with the lowest sales in 2030 was Birk.", "Cove", "Birk"),
        (WIDE, "Arne had the second-highest sales in 2031.", "Birk", "Arne"),
        (ORDERS, "Revenue from lamps added up to $510.", "$610", "$510"),
        (ORDERS, "Arne's revenue was $600 in the first quarter of 2031.", "$700", "$600"),
        (ORDERS, "The average revenue of an order was $250.", "$214", "$250"),
        (ORDERS, "The highest revenue in February was $480.", "$400", "$480"),
        (ORDERS, "There were 4 orders for lamps.", "5", "4"),
        (ORDERS, "In all, 3 orders had revenue above $145.", "4 orders", "3 orders"),
        (ORDERS, "Order 104 had revenue of $140.", "$100", "$140"),
        (ORDERS, "Arne had the most orders.", "Birk", "Arne"),
        ({"": table("Shop;Units;Revenue", "Aue;40;300", "Lahn;9;80")}, "Aue sold 40 units.", "50", "40"),
        (ACCOUNTS, "Pell Dairy had revenue of $720 million in 2031.", "$640", "$720"),
        (ACCOUNTS, "Pell Dairy's net income was -$12 million in 2030.", "-$21", "-$12"),
        (ACCOUNTS, "Earnings per share were $1.20 in 2031.", "$1.40", "$1.20"),
        (ACCOUNTS, "Net income was 5% of revenue in 2031.", "8%", "5%"),
        ({"": '{"firm": "Osk", "churn_rate": 0.062}'}, "Osk's churn rate is 6.2%.", "2.6%", "6.2%"),
        (
            {"": '[{"hut": "Ida", "beds": 12}, {"hut": "Jon", "beds": 30}]'},
            "The huts have 42 beds in total.",
            "44",
            "42",
        ),
        ({"": table("Team;Rider;Wins", "Elm;Ana Roe;7", "Fir;Bo Lind;4")}, "Bo Lind has 4 wins.", "7", "4"),
        ({"": table("Route;Length (km)", "Ridge;16.1", "Shore;8")}, "The Ridge route is 10 miles long.", "12", "10"),
        (
            {"Prices": "Quill Pro costs $9 per seat per month."},
            "Quill Pro is $108 a month for 12 seats.",
            "$118",
            "$108",
        ),
    ],
)
def test_a_true_claim_is_verified_and_a_false_one_is_mended(documents, true, wrong, right):
    assert verdict(true, documents) == TRUE
    outcome = settle(true.replace(right, wrong, 1), documents)
    assert (outcome.verdict, outcome.mended) == (FALSE, true)
    assert outcome.cited and outcome.disputed


@pytest.mark.parametrize(
    "claim",
    [
        "Arne sold 920.",
        "Arne will sell 920 in 2031.",
        "Arne did not sell 920 in 2031.",
        "Arne's online sales were 500 in 2031.",
        "Dale sold 920 in 2031.",
        "Arne sold 920 in 2029.",
        "Arne sold 920 in 2031, a record.",
        "Sales totalled 1,520 in 2031, excluding Cove.",
        "Sales across the four depots totalled 3,000 in 2031.",
        "Each depot sold 920 in 2031.",
        "Arne's sales were $920 million in 2031.",
        "Total sales were 2,540.",
        "Arne's sales grew 7% a year on average.",
        "Arne's sales forecast for 2031 was 800.",
        "It sold 920 in 2031.",
    ],
)
def test_a_claim_that_says_more_than_the_table_is_left_to_the_judge(claim):
    assert settle(claim, WIDE) is None


def test_the_working_is_shown_and_a_totals_row_is_not_added_twice():
    outcome = settle("Sales totalled 2,640 in 2031.", WIDE)
    assert outcome.working == "2031 sales: 920 + 600 + 1,020 = 2,540"
    assert outcome.correction == "Stated 2,640; found 2,540."
    assert verdict("Total revenue was $1,500.", ORDERS) == TRUE
    assert verdict("Total revenue was $3,000.", ORDERS) == FALSE


def test_a_note_on_units_is_applied_and_quoted():
    outcome = settle("Pell Dairy had revenue of $720 in 2031.", ACCOUNTS)
    assert outcome.verdict == FALSE
    assert any("In millions" in found.source.text[slice(*found.span)] for found in outcome.cited)


def test_a_pronoun_or_a_heading_supplies_the_row():
    assert verdict("It sold 920 in 2031.", WIDE, subject="Arne") == TRUE
    assert verdict("It sold 2,540 in 2031.", WIDE, subject="Arne") == FALSE
    assert in_text("## Birk\n\nSales totalled 600 in 2031.", WIDE)["Sales totalled 600 in 2031."].verdict == TRUE
    assert settle("Revenue was $90 million in 2031.", ACCOUNTS, subject="Varn Mills") is None


def test_where_sources_differ_the_judge_decides():
    claim = "Arne sold 920 in 2031."
    assert settle(claim, WIDE | {"Other": table("Depot;2031 sales", "Arne;950", "Birk;1")}) is None
    assert settle(claim, WIDE | {"Erratum": "Arne sold 950 in 2031."}) is None


def test_a_partial_table_settles_cells_but_no_total_or_rank():
    rows = table("River;Length (km)", "Aln;310", "Bure;120")
    assert verdict("The Aln is 310 km long.", {"Top 2 rivers": rows}) == TRUE
    assert settle("The total length of the rivers is 900 km.", {"Top 2 rivers": rows}) is None
    assert settle("The Aln is the longest river.", {"Rivers of Norland": rows}, kind="page") is None
    assert verdict("The Aln is the longest river of Norland.", {"Rivers of Norland": rows}, kind="page") == TRUE


@pytest.mark.parametrize(
    ("language", "rows", "true", "false"),
    [
        ("es", ("Zona;Ventas 2030;Ventas 2031", "Alta Mar;1.400;1.610", "Vega;250,5;300"),
         "Las ventas de Alta Mar crecieron un 15 % en 2031.", "Vega tuvo las ventas más altas en 2031."),
        ("de", ("Werk;Umsatz 2030 (Mio. €);Umsatz 2031 (Mio. €)", "Aue;400;460", "Lahn;250;300"),
         "Der Gesamtumsatz betrug 2031 760 Mio. €.", "Der Umsatz von Aue stieg 2031 um 25 %."),
        ("fr", ("Site;Ventes 2030;Ventes 2031", "Arles;400;460", "Brest;1 250;1 300"),
         "Brest a réalisé les ventes les plus élevées en 2031.", "Au total, les ventes ont atteint 1 860 en 2031."),
    ],
)  # fmt: skip
def test_tables_are_checked_in_four_languages(language, rows, true, false):
    documents = {"": table(*rows)}
    assert (verdict(true, documents, language), verdict(false, documents, language)) == (TRUE, FALSE)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.integers(3000, 10**6), min_size=2, max_size=20), st.integers(1, 400))
def test_only_the_true_sum_is_ever_verified(values, error):
    documents = {"": table("Shop;Visits", *(f"Shop {chr(66 + n)}x;{value}" for n, value in enumerate(values)))}
    wrong = sum(values) + error + (not (sum(values) + error) % 1000)
    assert verdict(f"Visits totalled {sum(values):,}.", documents) == TRUE
    assert verdict(f"Visits totalled {wrong:,}.", documents) == FALSE


@pytest.mark.parametrize(
    ("language", "wrong", "stated", "found"),
    [
        ("en", "Members rose from 4,000 to 5,000, a 40% increase.", "40%", "25%"),
        ("en", "Costs fell 30%, from $50 million to $40 million.", "30%", "20%"),
        ("en", "Output grew from 410 to 460, an increase of 60.", "of 60", "of 50"),
        ("es", "Los socios pasaron de 4.000 a 5.000, un aumento del 40 %.", "40 %", "25 %"),
        ("de", "Die Zahl stieg von 4.000 auf 5.000, ein Anstieg um 40 %.", "40 %", "25 %"),
        ("fr", "Les abonnés sont passés de 4 000 à 5 000, soit une hausse de 40 %.", "40 %", "25 %"),
        ("en", "Of the crew, 30 of 120 (40%) live ashore.", "40%", "25%"),
        ("en", "The yard opened on Monday, 3 May 2019.", "Monday", "Friday"),
        ("de", "Die Werft öffnete am Montag, dem 3. Mai 2019.", "Montag", "Freitag"),
        ("en", "The path is 5 miles (12 km) long.", "12 km", "8.0 km"),
        ("en", "Twelve seats at $9 each come to $118.", "$118", "$108"),
    ],
)
def test_a_claim_that_refutes_itself_needs_no_source_and_right_arithmetic_verifies_nothing(
    language, wrong, stated, found
):
    outcome = settle(wrong, language=language)
    assert (outcome.verdict, outcome.mended) == (FALSE, wrong.replace(stated, found))
    assert outcome.working
    assert settle(outcome.mended, language=language) is None


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("3 May 2019 was a Friday.", TRUE),
        ("100 °F is 37.8 °C.", TRUE),
        ("2 hours is 150 minutes.", FALSE),
        ("Sales rose from 2,000 to 2,500, and margins rose 50%.", None),
        ("Sales rose from 100 to 200 over five years, or 15% a year.", None),
        ("The rate rose from 20% to 25%, a 5% increase.", None),
        ("The climb is 10 km (500 m).", None),
        ("The sea warmed by 2 °C (3.6 °F).", None),
        ("It fell to minus 20 °C (-4 °F).", None),
        ("The tank holds 10 gallons (45 litres).", None),
        ("The baby weighed 5 lb 3 oz (2.4 kg).", None),
        ("He died on Tuesday, 23 April 1616.", None),
    ],
)
def test_dates_units_and_changes_are_judged_only_where_they_are_plain(claim, expected):
    assert verdict(claim) == expected


def test_a_wrong_total_in_the_texts_own_table_is_contradicted():
    found = in_text(
        table("Item;Cost;Share", "Rent;$1,200;60%", "Food;$500;25%", "Bus;$300;15%", "**Total**;$2,100;100%")
    )
    assert {cell: outcome.correction for cell, outcome in found.items()} == {"$2,100": "Stated $2,100; found $2,000."}
    lines = table("Part;Qty;Price;Total", "Nut;4;2.50;10.00", "Bolt;3;4.00;12.00", "Pin;5;1.00;6.00")
    assert list(in_text(lines)) == ["6.00"]


@pytest.mark.parametrize(
    "rows",
    [
        ("Item;Cost", "Rent;1,200", "Food;500", "Total;1,700"),
        ("Item;Cost", "A1;10", "A2;20", "Subtotal;30", "Tax;6", "Total;36"),
        ("Item;Cost", "Goods;100", "Post;30", "Discount;10", "Total;120"),
        ("Shop;Average price", "Aue;10", "Lahn;20", "Total;14"),
        ("Shop;Sales", "Aue;1.2", "Lahn;2.4", "Total;3.7"),
    ],
)
def test_a_total_that_can_be_right_raises_nothing(rows):
    assert in_text(table(*rows)) == {}


def test_cells_of_the_texts_table_are_checked_against_a_source_table():
    found = in_text(table("Depot;Sales 2031", "Arne;920", "Birk;660", "Total;2,540"), WIDE)
    assert {cell: outcome.verdict for cell, outcome in found.items()} == {"920": TRUE, "660": FALSE, "2,540": TRUE}
    assert found["660"].mended.endswith("600.")
    assert in_text(table("Item;2031 ($bn)", "Revenue;0.72"), ACCOUNTS)["0.72"].verdict == TRUE


def test_two_figures_for_one_thing_conflict():
    first, second = "The Orla pier is 240 m long.", "The Orla pier is 260 m long."
    found = in_text(f"## Summary\n\n{first}\n\n## Design\n\nIt is oak. {second}")
    assert (found[first].reason, found[second].verdict, found[second].mended) == ("conflicting", FALSE, None)
    assert in_text("The firm employs 40 people.\n\nThe firm has 45 employees.")
    assert not in_text("The pier was 240 m long. The pier is 260 m long.")
    assert not in_text("The firm had 40 staff in 2030. The firm had 45 staff in 2031.")
    assert not in_text("## Linux\n\nThe start time is 5 seconds.\n\n## Windows\n\nThe start time is 9 seconds.")
