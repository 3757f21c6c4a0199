"""A default or a constant, read from source: "`retries` defaults to 3", "`MAX_REDIRECTS` is 20"."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from critic_mcp.checks.amounts import Amount, agrees, as_amount, shown
from critic_mcp.checks.code.python import FunctionNode, Module, last_name
from critic_mcp.checks.material import Material
from critic_mcp.checks.model import Cited, Claim, Outcome
from critic_mcp.checks.wording import Wording, said
from critic_mcp.languages.phrases import say
from critic_mcp.quantities.figure import Figure
from critic_mcp.quantities.figures import figures
from critic_mcp.quantities.notation import PLAIN

_NAME = re.compile(r"(?:--)?[A-Za-z_][\w-]*")
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b|`(?:\w+\.)*[A-Z][A-Z\d]+`")
_LITERAL = re.compile(r"`?[\"“']([^\"“”'`]{0,80})[\"”']`?(?!\w)|`?\b([Tt]rue|[Ff]alse|None)\b`?|`(-?\d[\d_.]*)`")
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Mult: operator.mul,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
}
_NOT_SHOWN = object()


@dataclass(frozen=True)
class Definition:
    name: str
    owners: tuple[str, ...]
    """The class and the function that it is in."""
    module: Module
    value: ast.expr
    around: ast.AST


def words_to_fetch(claim: Claim) -> list[str]:
    if not _is_about_a_value(claim):
        return []
    return [name.lstrip("-") for name in _names(claim, Wording(claim.text, claim.language))[:4]]


def _is_about_a_value(claim: Claim) -> bool:
    return bool(said("default", claim.language).search(claim.text) or _CONSTANT.search(claim.text))


def check(claim: Claim, material: Material) -> Outcome | None:
    if not material.libraries or not _is_about_a_value(claim):
        return None
    wording = Wording(claim.text, claim.language)
    stated = _stated(claim, wording)
    names = _names(claim, wording)
    if not stated or not names or len(names) > 5:
        return None
    modules = [module for library in material.libraries.with_source() for module in library.modules.values()]
    found = [
        definition
        for module in modules
        for name in names
        if module.source and name in module.source.text
        for definition in _definitions(module).get(name, ())
        if _fits(definition, names, claim)
    ]
    # "The default of `Client`" is its constructor's, whatever its methods take.
    given = {name.lower() for name in names}
    found = [d for d in found if d.owners and given.issuperset(map(str.lower, d.owners))] or found
    values = [_value(definition.module, definition.value) for definition in found]
    if not values or len({repr(value) for value, _ in values}) > 1:
        return None
    cited = [Cited(d.module.source, d.module.span_of(d.value)) for d in found[:1] if d.module.source] + values[0][1]
    return _outcome(claim, stated, found[0], values[0][0], tuple(cited))


def _stated(claim: Claim, wording: Wording) -> tuple[re.Match[str] | Figure, object] | None:
    """The one value that the claim gives, and where."""
    found: list[tuple[re.Match[str] | Figure, object]] = []
    for match in _LITERAL.finditer(claim.text):
        if match[0][0] == "'" and claim.text[match.start() - 1].isalpha():
            continue
        number = match[3] and re.fullmatch(r"-?\d+(?:\.\d+)?", match[3].replace("_", ""))
        word = {"true": True, "false": False, "none": None}.get((match[2] or "").lower(), match[1])
        found.append((match, Decimal(number[0]) if number else word))
        wording.remove(*match.span())
    for figure in figures(claim.text, claim.language):
        if wording.is_free(figure.start, figure.end) and (amount := as_amount(figure, claim.language)):
            found.append((amount, amount.value))
            wording.remove(figure.start, figure.end)
    if not found and (last := re.search(r"`([^`]+)`\.?$", claim.text)) and claim.text.count("`") > 2:
        found.append((last, last[1]))
        wording.remove(*last.span())
    return found[0] if len(found) == 1 else None


def _names(claim: Claim, wording: Wording) -> list[str]:
    """The claim's other words. Each must be the name in question, or that of something it is in."""
    spans = list(re.finditer(r"`[^`]+`", wording.rest))
    names = [name for span in spans for name in _NAME.findall(span[0])]
    for span in spans:
        wording.remove(*span.span())
    for name in ("default", "code_noun", "verb", "filler"):
        wording.take(name)
    return list(dict.fromkeys(names + re.findall(r"(?:--)?[^\W\d][\w-]*|[?<>]", wording.rest)))


def _fits(definition: Definition, names: list[str], claim: Claim) -> bool:
    owners = {owner.lower() for owner in (*definition.owners, *definition.module.name.split("."))}
    others = {name.lower() for name in names if name != definition.name}
    as_code = f"`{definition.name}`" in claim.text or not definition.name.isalpha()
    is_default = bool(said("default", claim.language).search(claim.text))
    return others <= owners and bool(others or as_code) and (is_default or definition.name.isupper())


@lru_cache(maxsize=64)
def _definitions(module: Module) -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for definition in _walk(module, module.tree, ()) if module.tree else ():
        found.setdefault(definition.name, []).append(definition)
    return found


def _walk(module: Module, scope: ast.AST, owners: tuple[str, ...]) -> Iterator[Definition]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.ClassDef):
            yield from _walk(module, node, (*owners, node.name))
        elif isinstance(node, FunctionNode):
            own = owners if node.name == "__init__" else (*owners, node.name)
            arguments = [*node.args.posonlyargs, *node.args.args][::-1], node.args.kwonlyargs
            defaults = (
                *zip(arguments[0], node.args.defaults[::-1], strict=False),
                *zip(arguments[1], node.args.kw_defaults, strict=True),
            )
            if not any(last_name(decorator) == "overload" for decorator in node.decorator_list):
                yield from (Definition(argument.arg, own, module, value, node) for argument, value in defaults if value)
            yield from _options(module, node)
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (
                    [Definition(target.id, owners, module, node.value, node)] if isinstance(target, ast.Name) else []
                )
        elif isinstance(node, ast.Expr):
            yield from _options(module, node)
        elif isinstance(node, ast.stmt | ast.ExceptHandler):
            yield from _walk(module, node, owners)


def _options(module: Module, scope: ast.AST) -> Iterator[Definition]:
    """A command's flags, as argparse and click declare them."""
    for call in (node for node in ast.walk(scope) if isinstance(node, ast.Call)):
        for default in (keyword.value for keyword in call.keywords if keyword.arg == "default"):
            named = (argument.value for argument in call.args if isinstance(argument, ast.Constant))
            yield from (
                Definition(name, (), module, default, call)
                for name in named
                if isinstance(name, str) and name[:2] == "--"
            )


def _value(module: Module, node: ast.expr, depth: int = 0) -> tuple[object, list[Cited]]:
    """A literal, or the constant that a name stands for, with the lines that define it."""
    if isinstance(node, ast.Constant) and node.value is not ...:
        return node.value, []
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node = ast.BinOp(ast.Constant(0), ast.Sub(), node.operand)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS and depth < 6:
        (left, first), (right, second) = _value(module, node.left, depth + 1), _value(module, node.right, depth + 1)
        if isinstance(left, int | float) and isinstance(right, int | float) and max(abs(left), abs(right)) < 1e18:
            return _OPERATORS[type(node.op)](left, right), first + second
    if isinstance(node, ast.Name) and depth < 6:
        owner, nodes = module.names().places.get(node.id, (module, []))
        only = nodes[0] if len(nodes) == 1 else None
        if isinstance(only, ast.ImportFrom) and (other := owner.imported(only)):
            name = next(alias.name for alias in only.names if (alias.asname or alias.name) == node.id)
            return _value(other, ast.Name(name), depth + 1)
        if isinstance(only, ast.Assign | ast.AnnAssign) and only.value and owner.source:
            value, cited = _value(owner, only.value, depth + 1)
            return value, [Cited(owner.source, owner.span_of(only)), *cited]
    return _NOT_SHOWN, []


def _outcome(
    claim: Claim,
    stated: tuple[re.Match[str] | Figure, object],
    definition: Definition,
    value: object,
    cited: tuple[Cited, ...],
) -> Outcome | None:
    place, given = stated
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18
    found: object = Decimal(str(value)) if is_number else value
    # A default of None often stands for a value that is worked out later.
    if type(found) is not type(given) or (isinstance(place, Figure) and not _has_unit(definition, place)):
        return None
    right = found == given
    if isinstance(place, Figure) and isinstance(found, Decimal) and not right:
        verdict = agrees(place, Amount(found)) if place.bound != "exact" else False
        right = bool(verdict)
        if verdict is None:
            return None
    written = shown(found, claim.language, grouped=False) if isinstance(found, Decimal) else str(found)
    explanation = say(claim.language, "exact_in_source", value=f"`{definition.name} = {value!r}`")
    if right:
        return Outcome("verified", explanation, cited=cited)
    if isinstance(place, Figure):
        old = place.digits or place.text
        start = claim.text.find(old, place.start)
    else:
        old, start = place[place.lastindex or 0], place.start(place.lastindex or 0)
    mended = claim.text[:start] + written + claim.text[start + len(old) :]
    correction = say(claim.language, "stated_found", stated=old, found=written)
    return Outcome(
        "contradicted",
        explanation,
        "",
        cited,
        correction,
        (old,),
        mended if getattr(place, "bound", "exact") == "exact" else None,
    )


def _has_unit(definition: Definition, stated: Figure) -> bool:
    """Whether the source's number is in the claim's unit. Python counts time in seconds unless it says otherwise."""
    if stated.unit == PLAIN:
        return True
    around = f"{definition.name} {ast.unparse(definition.around)[:5000]}".lower()
    if stated.unit.dimension == "duration" and stated.unit.factor == 1:
        return not re.search(r"(?<![a-z])(?:ms|millis\w*|minutes?|hours?|days?)(?![a-z])", around)
    word = stated.text.split()[-1].lower().rstrip("s")
    return (stated.unit.dimension == "digital" and stated.unit.factor == 1) or word in definition.name.lower().replace(
        "s_", "_"
    ).rstrip("s").split("_")
