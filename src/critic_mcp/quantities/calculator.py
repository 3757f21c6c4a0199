"""A calculator with exact arithmetic. It walks a parsed expression; nothing is ever passed to `eval`."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction

from critic_mcp.errors import InputError

MAX_LENGTH = 400
MAX_DEPTH = 40
MAX_EXPONENT = 1000
MAX_BITS = 1000
_SHOWN_DECIMALS = 10
_WIDE = Context(prec=MAX_BITS)
_Operation = Callable[[Fraction, Fraction], Fraction]
_OPERATORS: dict[type[ast.operator], tuple[str, _Operation]] = {
    ast.Add: ("+", operator.add),
    ast.Sub: ("-", operator.sub),
    ast.Mult: ("*", operator.mul),
    ast.Div: ("/", operator.truediv),
}


@dataclass(frozen=True)
class Calculation:
    value: Fraction
    steps: tuple[str, ...]
    """One line for each operation, such as "128 * 7 = 896"."""
    operands: tuple[Fraction, ...]


def calculate(expression: str) -> Calculation:
    """Evaluate + - * / ^ and brackets over decimal numbers, or raise `InputError`."""
    if len(expression) > MAX_LENGTH:
        raise InputError(f"The expression is over {MAX_LENGTH} characters long. Split it into smaller steps.")
    source = re.sub(r"(?<![\d.])0+(?=\d)", "", expression.strip().replace("^", "**"))
    source = re.sub(r"(?<=[\d.)]) *\(", "*(", source)
    try:
        if not re.fullmatch(r"[0-9.+\-*/() ]+", source):
            raise SyntaxError
        tree = ast.parse(source, mode="eval")
    except SyntaxError:
        raise InputError("That is not arithmetic. Use numbers, brackets and + - * / ^.") from None
    walk = _Walk(source)
    try:
        return Calculation(walk.value(tree.body, 0), tuple(walk.steps), tuple(walk.operands))
    except ZeroDivisionError:
        raise InputError("The expression divides by zero, so it has no value. Check the divisor.") from None


def format_number(value: Fraction) -> str:
    """The exact decimal if there is a short one; otherwise a rounded one."""
    exact = _WIDE.divide(Decimal(value.numerator), Decimal(value.denominator))
    if int(exact.as_tuple().exponent) < -3 * _SHOWN_DECIMALS:
        exact = exact.quantize(Decimal(1).scaleb(min(0, exact.adjusted()) - _SHOWN_DECIMALS), context=_WIDE)
    return f"{exact.normalize(_WIDE):f}"


class _Walk:
    def __init__(self, source: str) -> None:
        self._source = source
        self.steps: list[str] = []
        self.operands: list[Fraction] = []

    def value(self, node: ast.expr, depth: int) -> Fraction:
        if depth > MAX_DEPTH:
            raise InputError(f"The expression is over {MAX_DEPTH} operations deep. Split it into smaller steps.")
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            # The digits are read from the source, since the parser has already rounded them to a float.
            self.operands.append(Fraction(Decimal(self._source[node.col_offset : node.end_col_offset])))
            return self.operands[-1]
        if isinstance(node, ast.UnaryOp):
            return self.value(node.operand, depth + 1) * (-1 if isinstance(node.op, ast.USub) else 1)
        if not isinstance(node, ast.BinOp) or type(node.op) not in (*_OPERATORS, ast.Pow):
            raise InputError("That is not arithmetic. Use numbers, brackets and + - * / ^.")
        left, right = self.value(node.left, depth + 1), self.value(node.right, depth + 1)
        return self._step(left, *_OPERATORS.get(type(node.op), ("^", _power)), right)

    def _step(self, left: Fraction, sign: str, apply: _Operation, right: Fraction) -> Fraction:
        result = apply(left, right)
        if _bits(result) > MAX_BITS:
            raise InputError("The result has too many digits. Use smaller numbers.")
        equals = "=" if Fraction(format_number(result)) == result else "≈"
        first = f"({format_number(left)})" if left < 0 and sign == "^" else format_number(left)
        self.steps.append(f"{first} {sign} {format_number(right)} {equals} {format_number(result)}")
        return result


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _power(number: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) > MAX_EXPONENT or (_bits(number) - 1) * abs(exponent) > MAX_BITS:
        raise InputError("The power is too large to work out. Use a smaller exponent.")
    if exponent.denominator == 1:
        return number**exponent.numerator
    if number < 0:
        raise InputError("A negative number has no real root. Check its sign.")
    if number == 0:
        return number if exponent > 0 else 1 / number
    inexact = Context(prec=50)
    root = inexact.power(*(inexact.divide(part.numerator, part.denominator) for part in (number, exponent)))
    return Fraction(Context(prec=40).plus(root))
