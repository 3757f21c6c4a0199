from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from critic_mcp.errors import InputError
from critic_mcp.quantities.arithmetic import as_equation, as_expression
from critic_mcp.quantities.calculator import calculate
from critic_mcp.tools.criteria import measure

DECIMALS = st.decimals(min_value=0, max_value=10**9, places=4)


@given(DECIMALS, DECIMALS, DECIMALS.filter(bool))
def test_decimals_are_exact(a, b, c):
    assert calculate(f"({a} - {b}) / {c} * {c}").value == Fraction(a) - Fraction(b)


@given(st.text("0123456789+-*/^(). e_x", max_size=14))
def test_any_input_gives_a_value_or_our_error(text):
    try:
        assert isinstance(calculate(text).value, Fraction)
    except InputError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    "text", ["__import__('os')", "9^9^9", "2^1001", "1+" * 60 + "1", "9" * 401, "1/0", "(-1)^0.5", "1//2"]
)
def test_unsafe_or_huge_expressions_are_refused(text):
    with pytest.raises(InputError):
        calculate(text)


@pytest.mark.parametrize(
    ("words", "language", "value"),
    [
        ("What is two plus three, times four?", "en", 20),
        ("2 + 3 × 4", "en", 14),
        ("¿Cuánto es 1.000 entre 8?", "es", 125),
        ("What is one hundred and five minus two point five?", "en", 102.5),
        ("What is the square root of 81?", "en", 9),
        ("Subtract 3 from 10, then multiply by 2", "en", 14),
        ("What is 84/12?", "en", 7),
        ("Calculate 20/20", "en", 1),
        ("What is 20 / 20?", "en", 1),
        ("¿Cuánto es el diez por ciento de 50?", "es", 5),
        ("Wie viel ist zwölf geteilt durch 1,5?", "de", 8),
        ("Was sind 20 Prozent von 1.500?", "de", 300),
        ("Combien font vingt et un fois deux ?", "fr", 42),
        ("Calculez dix pour cent de 1 500", "fr", 150),
    ],
)
def test_sums_in_words(words, language, value):
    assert calculate(as_expression(words, language)).value == value


@pytest.mark.parametrize("name", ["20/20", "9/11", "24/7", "50/50", "80/20", "24/7/365"])
def test_a_question_about_a_name_made_of_numbers_is_not_a_sum(name):
    assert as_expression(f"What is {name}?", "en") is None


@pytest.mark.parametrize(
    ("claim", "language", "true"),
    [
        ("10/4 is 2.5", "en", True),
        ("Sieben mal acht ist 54.", "de", False),
        ("2 hoch 10 ist nicht 1000.", "de", True),
        ("10 divisé par 3 font environ 3,3.", "fr", True),
    ],
)
def test_equations_in_words(claim, language, true):
    equation = as_equation(claim, language)
    assert equation.true_of(calculate(equation.expression).value) is true


@pytest.mark.parametrize("text", ["The score is 3", "Python 3.10 is 2 years old", "2019-2020 is 1"])
def test_prose_is_not_an_equation(text):
    assert as_equation(text, "en") is None


@pytest.mark.parametrize(
    ("criterion", "met"),
    [
        ("more than two paragraphs", False),
        ("At most 4 words", True),
        ("5 words or fewer", True),
        ("must not mention Bo", False),
    ],
)
def test_criteria_that_can_be_counted(criterion, met):
    assert measure(criterion, "Ada ran.\n\nBo sat.", "en").met is met
