"""Reading and comparing figures."""

from datetime import datetime
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.quantities.compare import agrees, holds, missing, rivals, stated_figures
from critic_mcp.quantities.dates import read_date
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.spelled import in_words

CLOCK_AND_LIMITS = [":", " pm", " h", " Uhr", "up to ", "at least ", "er", " à "]
LANGUAGES = st.sampled_from(["en", "es", "de", "fr"])


def written_in(text):
    return (text[3:], text[:2]) if text[:3] in ("es:", "de:", "fr:") else (text, "en")


@given(st.decimals(0, 10**9, places=2), st.decimals(0, 10**9, places=2), LANGUAGES, LANGUAGES)
def test_an_amount_is_itself_in_any_locale_and_no_other(value, other, first, second):
    def written(number, language):
        return figures(f"{format_decimal(number, '#,##0.00', locale=language)} €", language)[0]

    stated = written(value, first)
    assert stated.value == value and holds(written(value, second), stated)
    assert holds(written(other, second), stated) == (other == value) != rivals(written(other, second), stated)


@given(st.dates().filter(lambda day: day.year >= 1000), st.sampled_from(["medium", "long"]), LANGUAGES)
def test_a_date_is_itself_in_any_spelling(day, style, language):
    [stated] = stated_figures(day.isoformat(), "en")
    assert not missing([stated], [(format_date(day, style, language), language)])
    assert missing([stated], [(format_date(day.replace(day=day.day % 28 + 1), style, language), language)])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"0123456789.,-$% ",
                "km",
                " million",
                "March ",
                "over ",
                "/month",
                "v",
                "th",
                "s",
                " to ",
                "two ",
                *CLOCK_AND_LIMITS,
            ]
        )
    ).map("".join),
    LANGUAGES,
)
def test_a_figure_is_a_span_of_its_text_and_never_both_holds_and_rivals(noise, language):
    text = f"{noise}; 12 kg; 13 kg"
    found = figures(text, language)
    assert rivals(*found[-2:])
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
        ("14 days", "one fortnight", "holds"),
        ("0.25%", "25 basis points", "holds"),
        ("25%", "de:25 Basispunkte", "rivals"),
        ("50 bps", "50 basis points", "holds"),
        ("76 kg", "12 stone", "holds"),
        ("568 ml", "1 imperial pint", "holds"),
        ("2 gallons", "16 pints", "holds"),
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
        ("the 1800s", "1867", "holds"),
        ("early 2000s", "2024", "rivals"),
        ("es:los años 80", "1994", "rivals"),
        ("es:la década de 1940", "1947", "holds"),
        ("30 years", "three decades", "holds"),
        ("a third of them", "34%", "holds"),
        ("nearly two-thirds of them", "40%", "rivals"),
        ("es:la mitad de ellos", "50%", "holds"),
        ("the nineteenth century", "1867", "holds"),
        ("the twenty-first century", "2014", "holds"),
        ("es:la vigésima primera", "21st", "holds"),
        ("es:03/04/2021", "3 April 2021", "holds"),
        ("12.25.2020", "25 December 2020", "holds"),
        ("up to 100 MB", "up to 25 MB", "rivals"),
        ("up to 25 MB", "up to 100 MB", "rivals"),
        ("no more than 100 MB", "a maximum of 25 MB", "rivals"),
        ("up to 100 MB", "25 MB", "neither"),
        ("up to 100 MB", "100 MB", "holds"),
        ("up to 100 MB", "over 100 MB", "rivals"),
        ("up to 5 miles", "up to 8 km", "holds"),
        ("up to 25 km", "10 to 25 km", "holds"),
        ("at most 100", "80", "holds"),
        ("12 people", "up to 12 people", "holds"),
        ("at least 16 GB", "at least 8 GB", "rivals"),
        ("at least 8 GB", "at least 16 GB", "neither"),
        ("de:bis zu 100 MB", "fr:jusqu’à 25 Mo", "rivals"),
        ("4-star", "4.0", "holds"),
        ("four stars", "Stars 4.0", "holds"),
        ("4 stars", "4.5", "rivals"),
        ("8 p.m.", "20:00", "holds"),
        ("8 PM", "20:0", "holds"),
        ("8 pm", "8:0-17:0", "rivals"),
        ("8:30 pm", "8:30", "holds"),
        ("8:30 pm", "8:30-14:00", "rivals"),
        ("midnight", "0:0-2:0", "holds"),
        ("12 pm", "noon", "holds"),
        ("12 am", "noon", "rivals"),
        ("9 to 5 pm", "09:00", "holds"),
        ("5-9 pm", "17:00", "holds"),
        ("at 8", "8 pm", "holds"),
        ("de:8 am Tag", "8", "holds"),
        ("fr:2 h 30", "150 minutes", "holds"),
        ("8 pm", "8 rooms", "neither"),
        ("de:20.30 Uhr", "fr:20 h 30", "holds"),
        ("de:8 Uhr abends", "fr:à 20 heures", "holds"),
        ("fr:de 9 h à 17 h", "9 am", "holds"),
        ("fr:limité à 2 heures", "2 hours", "holds"),
        ("es:las 8 de la tarde", "de:21 Uhr", "rivals"),
        ("de:1,2 Mio. Euro", "fr:1,2 million d’euros", "holds"),
        ("de:2 Mrd. €", "fr:2 M€", "rivals"),
        ("de:mehr als 1.250 Metern", "fr:1 300 mètres", "holds"),
        ("de:rund 400", "fr:quatre cent douze", "holds"),
        ("fr:moins de vingt pour cent", "de:25 Prozent", "rivals"),
        ("de:seit drei Jahren", "36 months", "holds"),
        ("de:20 € pro Monat", "fr:240 € par an", "holds"),
        ("de:monatlich 20 €", "fr:20 € par an", "rivals"),
        ("de:zwischen 10 und 20 km", "fr:15 km", "holds"),
        ("fr:entre 10 et 20 km", "de:25 km", "rivals"),
        ("de:vor 1965", "1931", "holds"),
        ("fr:après 1965", "1931", "rivals"),
        ("de:in den 1990er Jahren", "1994", "holds"),
        ("fr:les années 80", "1994", "rivals"),
        ("de:im 19. Jahrhundert", "1867", "holds"),
        ("fr:au XIXe siècle", "es:el siglo XIX", "holds"),
        ("de:zwei Drittel der Gäste", "66%", "holds"),
        ("fr:la moitié des élèves", "30%", "rivals"),
        ("de:der dritte", "fr:le 3e", "holds"),
        ("de:am 1. März 2021", "fr:le 1er mars 2021", "holds"),
        ("20 mm", "20 µm", "rivals"),
        ("20 μm", "0.02 mm", "holds"),
        ("5 mg", "5 micrograms", "rivals"),
        ("5 MW", "5 mW", "rivals"),
        ("3 × 10⁶ km", "3 × 10⁹ km", "rivals"),
        ("2.5 × 10⁻³ m", "2.5 mm", "holds"),
        ("12 V", "12 mV", "rivals"),
        ("3 ms", "3 ns", "rivals"),
        ("10 knots", "18.52 km/h", "holds"),
        ("3 October 2011", "version 0.6", "neither"),
        ("Python 3.1", "Python 3.10", "rivals"),
        ("version 5.0", "v5.0.0", "holds"),
        ("Python 3.10", "Python 3.10.2", "neither"),
    ],
)
def test_comparisons(stated, found, relation):
    mine, theirs = (figures(*written_in(text))[0] for text in (stated, found))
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
        ("The mill, which is not listed, was built before 1965.", "It was built in 1931.", True),
        ("The mill is not listed and opened before 1965.", "It opened in 1931.", True),
        ("The mill opened before 1965 and is not listed.", "It opened in 1965.", False),
        ("de:Den Verein gab es vor 1965 nicht.", "The club was founded in 1965.", True),
        ("The club did not exist before 1965.", "The club was founded in 1965.", True),
        ("The club existed before 1965.", "The club was founded in 1965.", False),
    ],
)
def test_a_negation_changes_a_years_bound_only_in_its_own_clause(claim, evidence, held):
    assert (not missing(stated_figures(*written_in(claim)), [(evidence, "en")])) == held


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("vor 2 Stunden", 20),
        ("vor einem Tag", 19),
        ("vor 3 Tagen", 17),
        ("il y a 2 heures", 20),
        ("il y a une semaine", 13),
        ("hace 2 días", 18),
        ("14 hours ago", 19),
        ("5 mins ago", 20),
        ("Gestern", 19),
        ("2026-03-04T10:00:00Z", 4),
    ],
)
def test_a_search_hits_date_is_read_in_any_language(text, day):
    assert read_date(text, "en", datetime(2026, 3, 20, 12)) == f"2026-03-{day:02}"


@pytest.mark.parametrize(
    ("stated", "value", "expected"),
    [
        ("12.5", "12.46", True),
        ("12.5", "12.58", None),
        ("12.5", "12.7", False),
        ("2 million", "2400000", None),
        ("1,234,000", "1234321", True),
        ("about 500", "520", True),
        ("about 500", "560", None),
        ("about 500", "700", False),
        ("over 500", "500", False),
        ("10 to 20", "20", True),
    ],
)
def test_a_computed_value_agrees_differs_or_is_in_doubt(stated, value, expected):
    assert agrees(figures(stated)[0], Decimal(value)) is expected


@pytest.mark.parametrize(
    ("digits", "language", "words"),
    [("1", "en", "one"), ("21", "en-GB", "twenty-one"), ("7", "de", "sieben"), ("1", "es", None), ("100", "en", None)],
)
def test_a_small_number_has_a_word_unless_that_depends_on_its_noun(digits, language, words):
    assert in_words(digits, language) == words
