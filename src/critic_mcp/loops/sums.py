"""Settle pure arithmetic with the calculator alone."""

from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.languages.phrases import say
from critic_mcp.loops.planning import Errand, sum_of
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.calculator import calculate, show


def settle_sum(run: Run, target: Target, errand: Errand) -> bool:
    """Whether the target was arithmetic, and so is now settled."""
    expression = sum_of(target)
    if not expression:
        return False
    target.settled = True
    if not errand.hits:
        problem = run.state.unreadable.get(errand.moves[0].input, "")
        target.finding = Finding(verdict="unverifiable", reason="insufficient", explanation=problem)
        return True
    value = calculate(expression).value
    equation = None if target.is_part else as_equation(target.text, target.language)
    true = not equation or equation.true_of(value)
    target.answer = show(value)
    working = run.pool.passages_of(errand.hits[0])[0]
    target.finding = Finding(
        verdict="verified" if true else "contradicted",
        explanation=say(target.language, "calculated", value=show(value)),
        correction=None
        if true
        else say(target.language, "stated_calculated", stated=equation and equation.stated, value=show(value)),
        quotes=[Quote.of(working, "supports" if true else "refutes")],
    )
    return True
