"""A claim that is pure arithmetic: "128 times 7 is 896"."""

from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Claim, Outcome, given
from critic_mcp.errors import InputError
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.calculator import calculate, format_number


def check(claim: Claim, material: Material) -> Outcome:
    equation = given(as_equation(claim.text, claim.language))
    try:
        calculation = calculate(equation.expression)
    except InputError as error:
        return Outcome("unverifiable", str(error), reason="insufficient")
    value, working = format_number(calculation.value), "; ".join(calculation.steps)
    explanation = say(claim.language, "calculated", value=value)
    if equation.true_of(calculation.value):
        return Outcome("verified", explanation, working)
    correction = say(claim.language, "stated_calculated", stated=equation.stated, value=value)
    return Outcome("contradicted", explanation, working, correction=correction)
