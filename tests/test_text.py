"""Spans and quantities."""

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.documents.statements import statements
from critic_mcp.languages.detection import detect
from critic_mcp.quantities.compare import holds, missing, rivals, stated_figures
from critic_mcp.quantities.figures import figures

PIECES = [
    "Word ",
    "word ",
    "😀",
    "é",
    "。",
    "桥",
    ". ",
    "\n",
    "\r\n",
    "\n\n",
    "\r",
    "- ",
    "> ",
    "# ",
    "| ",
    "|--|--|",
    "`",
    "```",
]
PIECES += [
    "**",
    "[a](https://a.example/b.c)",
    "[^1]",
    "[^1]: ",
    "3.10",
    "$1,250",
    "    ",
    "\t",
    "\\|",
    "\x00",
    "\u2028",
    "It ",
    "---",
]
LANGUAGES = st.sampled_from(["en", "es", "de", "fr"])


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), LANGUAGES)
def test_spans_are_in_order_and_never_overlap(text, language):
    end = 0
    for statement in statements(text, language):
        assert end <= statement.block.start < statement.block.end <= len(text)
        end = statement.block.end


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "- ", "> ", "1. ", "> - "]), st.sampled_from([" ", "\n\n", "\r\n\r\n"])),
        max_size=8,
    )
)
def test_every_sentence_is_found_exactly(layout):
    sentences = [f"Dr. Ruiz 😀 paid **${n}.50** for `a.b` in the U.S. in {1990 + n}." for n in range(len(layout))]
    text = ""
    for sentence, (opener, gap) in zip(sentences, layout, strict=True):
        text += ("" if text.endswith(" ") else opener) + sentence + gap
    assert [text[s.block.start : s.block.end] for s in statements(text, "en")] == sentences


def test_a_deeply_nested_list_and_one_huge_line_lose_nothing():
    nested = "".join(f"{'  ' * depth}- Item {depth} weighs 3 kg.\n" for depth in range(200))
    assert len(statements(nested, "en")) == 200
    line = "word " * 20_000
    assert sum(len(line[s.block.start : s.block.end].split()) for s in statements(line, "en")) == 20_000


@given(st.decimals(0, 10**9, places=2), st.decimals(0, 10**9, places=2), LANGUAGES, LANGUAGES)
def test_an_amount_is_itself_in_any_locale_and_no_other(value, other, first, second):
    def written(number, language):
        return figures(f"{format_decimal(number, '#,##0.00', locale=language)} €", language)[0]

    stated = written(value, first)
    assert stated.value == value and holds(written(value, second), stated)
    assert holds(written(other, second), stated) == (other == value) != rivals(written(other, second), stated)


@given(st.dates().filter(lambda day: day.year >= 1000), st.sampled_from(["medium", "long"]), LANGUAGES)
def test_a_date_is_itself_in_any_spelling(day, style, language):
    assert not missing(stated_figures(day.isoformat(), "en"), [(format_date(day, style, language), language)])


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [*"0123456789.,-$% ", "km", " million", "March ", "over ", "/month", "v", "th", "s", " to ", "two "]
        )
    ).map("".join),
    LANGUAGES,
)
def test_a_figure_is_a_span_of_its_text_and_never_both_holds_and_rivals(text, language):
    found = figures(text, language)
    assert all(text[figure.start : figure.end] == figure.text for figure in found)
    assert not any(holds(a, b) and rivals(a, b) for a in found for b in found)


@pytest.mark.parametrize(
    ("stated", "found", "relation"),
    [
        ("es:1.250 metros", "1,250 metres", "holds"),
        ("1.250 metres", "1,250 metres", "rivals"),
        ("es:2 billones", "2 trillion", "holds"),
        ("es:2 billones", "2 billion", "rivals"),
        ("$1.2bn", "1,234 million dollars", "holds"),
        ("2 million", "2.4 million", "rivals"),
        ("25%", "twenty-five per cent", "holds"),
        ("25%", "25 people", "neither"),
        ("$20", "€20", "rivals"),
        ("$20", "€18", "neither"),
        ("$20", "$19.99", "rivals"),
        ("5 miles", "8 km", "holds"),
        ("5 miles", "5 km", "rivals"),
        ("100 °C", "212 °F", "holds"),
        ("$20 a month", "$240 per year", "holds"),
        ("$20 a month", "$20/yr", "rivals"),
        ("$20 a month", "$20 per user per month, billed annually", "holds"),
        ("more than 500", "512", "holds"),
        ("more than 500", "500", "rivals"),
        ("more than 500", "over 400", "neither"),
        ("about 400", "412", "holds"),
        ("400", "412", "rivals"),
        ("412", "about 400", "neither"),
        ("10 to 20 km", "15 km", "holds"),
        ("March 2021", "es:3 de marzo de 2021", "holds"),
        ("March 3, 2021", "2021", "neither"),
        ("March 3, 2021", "4 March 2021", "rivals"),
        ("the 1990s", "1994", "holds"),
        ("the '90s", "1994", "holds"),
        ("es:los años 80", "1994", "rivals"),
        ("es:la década de 1940", "1947", "holds"),
        ("30 years", "three decades", "holds"),
        ("a third of them", "34%", "holds"),
        ("nearly two-thirds of them", "40%", "rivals"),
        ("es:la mitad de ellos", "50%", "holds"),
        ("the nineteenth century", "1867", "holds"),
        ("Python 3.1", "Python 3.10", "rivals"),
        ("version 5.0", "v5.0.0", "holds"),
        ("Python 3.10", "Python 3.10.2", "neither"),
    ],
)
def test_comparisons(stated, found, relation):
    mine, theirs = (
        figures(text.removeprefix("es:"), "es" if text.startswith("es:") else "en")[0] for text in (stated, found)
    )
    assert ("holds" if holds(theirs, mine) else "rivals" if rivals(theirs, mine) else "neither") == relation


@pytest.mark.parametrize(
    "text", ["a third party", "a quarter of a century", "the first half of the match", "half of 2020", "in his 30s"]
)
def test_words_that_only_look_like_a_share_or_a_decade(text):
    assert not any(figure.unit.dimension == "%" or figure.bound == "range" for figure in figures(text))


@pytest.mark.parametrize("text", ["a fıfth of them", "a thİrd of them", "doſ tercios de ellos"])
def test_a_letter_that_only_folds_to_a_fractions_is_no_fraction(text):
    assert not any(figure.unit.dimension == "%" for figure in figures(text))


@pytest.mark.parametrize(
    ("claim", "evidence", "held"),
    [
        ("She was mayor for 19 years.", "She was mayor from 1939 to 1958.", True),
        ("She was mayor for 20 years.", "She was mayor from 1939 to 1958.", False),
        ("She was mayor for 19 years.", "Born in 1939, she was elected mayor in 1958.", False),
        ("The club did not exist before 1965.", "The club was founded in 1965.", True),
        ("The club existed before 1965.", "The club was founded in 1965.", False),
    ],
)
def test_periods(claim, evidence, held):
    assert (not missing(stated_figures(claim, "en"), [(evidence, "en")])) == held


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Los vecinos decidieron no ir a Karsk.", "es"),
        ("Leonardo da Vinci painted La Gioconda.", "en"),
        ("Los Angeles hosts games.", "en"),
        ("El puente mide 1.250 metros.", "es"),
        ("Die Brücke wurde 2019 eröffnet.", "de"),
        ("该桥于2019年开通。", "zh"),
    ],
)
def test_language_is_told_from_short_claims(text, language):
    assert detect(text) == language
