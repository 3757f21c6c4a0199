"""The defaults and constants in Python source, and how a stated value compares with them."""

import ast
import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from griffe import Attribute, ExprCall, ExprKeyword, Function, Object

from critic_mcp.checks.code.api import Api
from critic_mcp.checks.code.codebase import Certainty, Owner, parse_python
from critic_mcp.checks.code.commands import Commands
from critic_mcp.checks.code.problems import Line, Problem
from critic_mcp.checks.code.stated import stated_in

_OPERATORS = {ast.Mult: operator.mul, ast.Add: operator.add, ast.Sub: operator.sub}
_DECLARES = re.compile(r"(?:\w+\.)*(?:[fF]ield|Option)")
"""Calls that take the default as `default`, or else as their first argument."""
_NUMBER_FROM_ENVIRONMENT = re.compile(
    r"(?:getenv|environ\.get)\(\s*[\"'](\w+)[\"'], *(?:default=)?[\"']?(\d[\d.]*)[\"']?\)"
)
_MOST_LINES = 8
"""A default may name a constant that names another. This ends a circle of them."""


class _Default(NamedTuple):
    owner: str
    source: str
    scope: Object
    line: int | None


class Compared(NamedTuple):
    problem: Problem
    """What to report if the value is wrong. Its `owner` is the option and its `suggestion` the source's value."""
    is_right: bool


class Defaults:
    def __init__(self, api: Api, commands: Commands) -> None:
        self._api, self._listed = api, defaultdict[str, list[_Default]](list)
        for thing in chain.from_iterable(api.named.values()):
            if isinstance(thing, Function):
                self._add_parameters(thing)
            elif isinstance(thing, Attribute) and thing.parent:
                self._add_attribute(thing, thing.parent)
        self._add_flags_and_variables(commands)
        self.any_option = Owner("", self._listed.keys(), Certainty.LIKELY)
        """Everything that has a default, for a table of options that does not say whose they are."""

    def _add_flags_and_variables(self, commands: Commands) -> None:
        for flag, command, file, default in commands.declared.defaults:
            if file in self._api.modules:
                self._listed[flag].append(
                    _Default(command, ast.unparse(default), self._api.modules[file], default.lineno)
                )
        for file, module in self._api.modules.items():
            for name, number in _NUMBER_FROM_ENVIRONMENT.findall(self._api.code.texts.get(file, "")):
                self._listed[name].append(_Default(module.path, number, module, None))

    def _add_parameters(self, function: Function) -> None:
        for parameter in function.parameters:
            if parameter.default is not None:
                default = _Default(function.path, str(parameter.default), function.module, function.lineno)
                self._listed[parameter.name].append(default)

    def _add_attribute(self, attribute: Attribute, scope: Object) -> None:
        value, line = attribute.value, attribute.lineno
        if value is not None and attribute.labels != {"instance-attribute"}:  # Not `self.size = size`.
            self._listed[attribute.name].append(_Default(scope.path, str(value), scope, line))
        if isinstance(value, ExprCall) and "DEFAULT" in attribute.name:
            self._add_arguments(value, scope, line)

    def _add_arguments(self, call: ExprCall, scope: Object, line: int | None) -> None:
        """`DEFAULT_LIMITS = Limits(size=20)` gives what `size` is unless the user sets it."""
        made = self._api.find(str(call.function), scope)
        for given in call.arguments:
            if made and isinstance(given, ExprKeyword):
                self._listed[given.name].append(_Default(self._api.parameters(made).key, str(given.value), scope, line))

    def compare(
        self, clause: str, start: int, language: str, owners: Sequence[Owner], item: str = ""
    ) -> Compared | None:
        """How a clause's value compares with the source. None unless each of its other words is accounted for.

        `owners` are the functions and commands named before it, and `item` the option that its list item is about.
        """
        stated = stated_in(clause, language)
        if not stated or clause[slice(*stated.whole)].strip("`. ") in self._listed:  # That is another option's name.
            return None
        name, found = self._option(stated.other_words(clause, language), item, owners)
        lines: list[Line] = []
        values = [self._value(name, default, [] if place else lines) for place, default in enumerate(found)]
        # The kinds must agree, since a default of None often stands for a value that is worked out later.
        if set(map(type, values)) != {type(stated.value)} or len(set(values)) > 1 or not stated.fits(name):
            return None
        (first, last), right = stated.span, _value_in_words(values[0])
        problem = Problem((start + first, start + last), "wrong-default", clause[first:last], name, right, tuple(lines))
        return Compared(problem, right.lower() == _value_in_words(stated.value).lower())

    def _option(self, words: list[str], item: str, owners: Sequence[Owner]) -> tuple[str, list[_Default]]:
        """The option that one of the words names, with its defaults. The others must name what it is in."""
        parts = re.findall(r"[\w-]+|[?<>]", " ".join(words))
        for word in (*parts[::-1], item):
            others, constant = set(map(str.lower, parts)) - {word.lower()}, f"DEFAULT_{word.upper()}"
            name = constant if word in words and constant in self._listed else word
            found = self._named_in(name, others) if others else self._nearest(name, owners)
            # "The default size" may be anything's. It takes an owner, or a word that is written as code.
            if found and (others or word not in words or not word.isalpha()):
                return name, found
        return "", []

    def _named_in(self, name: str, words: set[str]) -> list[_Default]:
        found = [default for default in self._listed.get(name, ()) if words <= set(default.owner.lower().split("."))]
        # "The default of `Client`" is its constructor's, whatever its methods take.
        return [own for own in found if own.owner.removesuffix(".__init__").split(".")[-1].lower() in words] or found

    def _nearest(self, name: str, owners: Sequence[Owner]) -> list[_Default]:
        """An option's defaults in the last of the owners that has it, or else everywhere."""
        key = next((owner.key for owner in reversed(owners) if name in owner.names), None)
        own = [default for default in self._listed.get(name, ()) if default.owner == key]
        return [default for default in own if default.source != "None"] or own or self._anywhere(name)

    def _anywhere(self, name: str) -> list[_Default]:
        """All of a name's defaults. None if it also names a setting in a string, whose default we cannot see."""
        found = self._listed.get(name, [])
        is_setting = found and name[0].islower() and re.search(rf"(?:= |\()[\"']{name}[\"']", self._api.code.text)
        return [] if is_setting else found

    def _value(self, name: str, default: _Default, lines: list[Line]) -> object:
        """A default's value, or `...` if it is worked out at run time. The lines that give it are added to `lines`."""
        place, tree, code = self._api.place(default.scope), parse_python(default.source), self._api.code
        if not (place and tree) or len(lines) > _MOST_LINES or self._is_reassigned(name, default.scope):
            return ...
        at = place[0], default.line or 1
        # A flag's name may stand above its default, so a search from there would find another's.
        lines += [code.line(*at)] if name.startswith("-") else code.where(name, at, defining=False)
        return self._evaluate(getattr(tree.body[0], "value", None), default.scope, lines)

    def _is_reassigned(self, name: str, scope: Object) -> bool:
        """Whether a constant is set more than once."""
        assignment = rf"(?m)^[ \t]*{name} *(?::[^=\n]+)?[-+*]?= "
        return name.isupper() and len(re.findall(assignment, self._api.source(scope))) > 1

    def _evaluate(self, node: ast.expr | None, scope: Object, lines: list[Line]) -> object:
        match node:
            case ast.Constant(value):
                return Decimal(str(value)) if type(value) in (int, float) else value
            case ast.UnaryOp(ast.USub(), operand):
                return self._evaluate(ast.BinOp(ast.Constant(0), ast.Sub(), operand), scope, lines)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                sides = self._evaluate(left, scope, lines), self._evaluate(right, scope, lines)
                return _OPERATORS[type(sign)](*sides) if set(map(type, sides)) == {Decimal} else ...
            case ast.Call(called, arguments, keywords) if _DECLARES.fullmatch(ast.unparse(called)):
                given = {keyword.arg: keyword.value for keyword in keywords}
                return self._evaluate(given.get("default", next(iter(arguments), None)), scope, lines)
        return self._constant(node, scope, lines)

    def _constant(self, node: ast.expr | None, scope: Object, lines: list[Line]) -> object:
        found = self._api.find(ast.unparse(node), scope) if node else None
        if isinstance(found, Attribute) and found.parent:
            return self._value(found.name, _Default("", str(found.value), found.parent, found.lineno), lines)
        return ...


def _value_in_words(value: object) -> str:
    return f"{value.normalize():f}" if isinstance(value, Decimal) else str(value)
