"""Defaults and constants, read from source: "`retries` defaults to 3", "`MAX_HOPS` is 20"."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from griffe import Attribute, ExprCall, ExprKeyword, Function, Object

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Owner, parse
from critic_mcp.checks.code.commands import Commands
from critic_mcp.checks.code.problems import Line, Problem
from critic_mcp.languages.cues import cue
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN

_LITERAL = re.compile(r"`?(?<!\w)[\"“']([^\"“”'`]{0,80})[\"”']`?(?!\w)|`?\b(?i:(true|false|none))\b`?|`(-?\d[\d_.]*)`")
_LAST_SPAN = re.compile(r"`([^`]+)`\W*$")
_WORD = re.compile(r"`[^`]+`|-*[^\W\d][\w-]*|[?<>]")
_OTHER_UNIT = re.compile(r"(?<![a-z])(?:ms|millis\w*|minutes?|hours?|days?|[kmg]i?b)(?![a-z])", re.I)
_OPERATORS = {ast.Mult: operator.mul, ast.Add: operator.add, ast.Sub: operator.sub}


class _Default(NamedTuple):
    owner: str
    source: str
    scope: Object
    line: int


class Compared(NamedTuple):
    problem: Problem
    """What to report if the value is wrong. Its `owner` is the option and its `suggestion` the source's value."""
    is_right: bool


class Defaults:
    def __init__(self, api: Api, commands: Commands) -> None:
        self._api, self._listed = api, defaultdict[str, list[_Default]](list)
        for thing in (thing for things in api.named.values() for thing in things):
            for name, default in self._declared_by(thing):
                self._listed[name].append(default)
        for command, file, call in commands.declarations:
            for keyword in (keyword for keyword in call.keywords if keyword.arg == "default" and file in api.modules):
                for flag in re.findall(r"'(--[\w-]+)'", " ".join(map(ast.unparse, call.args))):
                    self._listed[flag].append(
                        _Default(command, ast.unparse(keyword.value), api.modules[file], keyword.lineno)
                    )

    def _declared_by(self, thing: Object) -> Iterator[tuple[str, _Default]]:
        scope, line = thing.parent or thing, thing.lineno or 1
        if isinstance(thing, Function):
            for parameter in (parameter for parameter in thing.parameters if parameter.default is not None):
                yield parameter.name, _Default(thing.path, str(parameter.default), scope, line)
        elif (
            isinstance(thing, Attribute)
            and thing.value is not None
            and not self._api.source(thing).lstrip().startswith("self")
        ):
            call = thing.value if isinstance(thing.value, ExprCall) else ExprCall(thing.value, [])  # type: ignore[arg-type]
            given = {word.name: str(word.value) for word in call.arguments if isinstance(word, ExprKeyword)}
            yield thing.name, _Default(scope.path, given.get("default", str(thing.value)), scope, line)
            # `DEFAULT_LIMITS = Limits(size=20)` gives what `size` is unless the user sets it.
            made = self._api.find(str(call.function), scope) if thing.name.lstrip("_").startswith("DEFAULT") else None
            yield from (
                (name, _Default(self._api.parameters(made).key, given[name], scope, line)) for name in given if made
            )

    def compare(
        self, clause: str, start: int, language: str, owners: Sequence[Owner], subject: str = ""
    ) -> Compared | None:
        """How a clause's one value compares with the source. None unless every other word in it is accounted for."""
        stated = _stated(clause, language, alone=bool(subject))
        if not stated:
            return None
        value, (first, last), (before, after), unit = stated
        rest = f"{clause[:before]} {clause[after:]}"
        for name in ("exact_default", "exact_code_noun", "code_filler"):
            rest = re.sub(rf"(`[^`]+`)|(?<!-){cue(name, language).pattern}(?!-)", r"\1", rest, flags=re.I)
        name, found = self._option(_WORD.findall(rest), subject, owners)
        if not (cue("exact_default", language).search(clause) or subject or (name.isupper() and name in clause)):
            return None
        values = {(type(value), value): lines for value, lines in (self._value(d, name) for d in found)}
        if len(values) != 1 or not _fits_unit(name, unit):
            return None
        [((kind, right), lines)] = values.items()
        # A default of None often stands for a value that is worked out later.
        if kind is not type(value):
            return None
        problem = Problem((start + first, start + last), "wrong-default", clause[first:last], name, str(right), lines)
        return Compared(problem, right == value)

    def _option(self, words: list[str], subject: str, owners: Sequence[Owner]) -> tuple[str, list[_Default]]:
        """The option that the words name, and its defaults in the last of `owners` that has it, or else anywhere."""
        parts = [part for word in words for part in re.findall(r"[\w-]+|[?<>]", word)]
        for word in (*parts[::-1], subject):
            others = {part.lower() for part in parts} - {word.lower()}
            # "The default size" may be anything's. It takes an owner, or a word that is written as code.
            if word in words and word.isalpha() and not others:
                continue
            name = constant if (constant := f"DEFAULT_{word.upper()}") in self._listed and word in words else word
            found = [d for d in self._listed.get(name, ()) if others <= set(d.owner.lower().split("."))]
            # "The default of `Client`" is its constructor's, whatever its methods take.
            found = [
                d for d in found if d.owner.removesuffix(".__init__").rpartition(".")[2].lower() in others
            ] or found
            owner = next((owner for owner in reversed(owners) if name in owner.names), None)
            if owner and not others and (own := [default for default in found if default.owner == owner.key]):
                return name, [default for default in own if default.source != "None"] or own
            if found:
                return name, found
        return "", []

    def _value(self, default: _Default, name: str, depth: int = 0) -> tuple[object, tuple[Line, ...]]:
        """A default's value, or `...` if it is worked out at run time, with the lines that give it."""
        place, tree = self._api.place(default.scope), parse(default.source)
        if not (place and tree and isinstance(statement := tree.body[0], ast.Expr)) or depth > 5:
            return ..., ()
        lines = list(self._api.code.where(name, (place[0], default.line), defining=False))

        def evaluate(node: ast.expr) -> object:
            match node:
                case ast.Constant(value):
                    return Decimal(str(value)) if type(value) in (int, float) and abs(value) < 1e18 else value  # type: ignore[arg-type,operator]
                case ast.UnaryOp(ast.USub(), operand):
                    return evaluate(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
                case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                    both = evaluate(left), evaluate(right)
                    return _OPERATORS[type(sign)](*both) if all(isinstance(side, Decimal) for side in both) else ...
            constant = self._api.find(ast.unparse(node), default.scope)
            if not (isinstance(constant, Attribute) and constant.parent):
                return ...
            value, more = self._value(
                _Default("", str(constant.value), constant.parent, constant.lineno or 1), constant.name, depth + 1
            )
            lines.extend(more)
            return value

        set_again = len(re.findall(rf"^\s*{name} *(?::[^=\n]+)?[-+*]?= ", self._api.source(default.scope), re.M)) > 1
        return ... if set_again and name.isupper() else evaluate(statement.value), tuple(lines)


def _stated(clause: str, language: str, alone: bool) -> tuple[object, tuple[int, int], tuple[int, int], str] | None:
    """The one value that a clause gives, the span of its text, that span with its quotes or unit, and the unit."""
    found = []
    for match in _LITERAL.finditer(clause):
        number = re.fullmatch(r"-?\d+(?:\.\d+)?", (match[3] or "").replace("_", ""))
        word = {"true": True, "false": False, "none": None}.get((match[2] or "").lower(), match[1])
        found += [
            (Decimal(number[0]) if number else match[3] or word, match.span(match.lastindex or 0), match.span(), "")
        ]
    for figure in figures(re.sub(rf"{_LITERAL.pattern}|`[^`]+`", lambda code: " " * len(code[0]), clause), language):
        start = clause.find(figure.digits, figure.start)
        plain = figure.kind in ("amount", "year") and figure.bound == "exact" and start >= 0
        unit = "" if figure.unit == PLAIN else figure.text.split()[-1] if figure.unit.factor != 1 else "base"
        found += [
            (figure.value if plain else ..., (start, start + len(figure.digits)), (figure.start, figure.end), unit)
        ]
    if not found and (last := _LAST_SPAN.search(clause)) and (alone or clause.count("`") > 2 or "," in clause):
        found += [(last[1], last.span(1), last.span(), "")]
    return found[0] if len(found) == 1 and found[0][0] is not ... else None


def _fits_unit(name: str, unit: str) -> bool:
    """Whether the source counts in the clause's unit: seconds and bytes, unless the name says otherwise."""
    return not _OTHER_UNIT.search(name) if unit == "base" else unit.lower().rstrip("s") in name.lower()
