"""Read a SELECT just far enough to tell which rows it picks, and which figures it supplies itself."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from critic_mcp.tables.reading import sql_name

CONSTANTS = frozenset({*range(13), 24, 52, 60, 100, 365, 1000, 10**6, 10**9})
"""The numbers that a calculation may bring of its own, to round, to convert or to make a percentage."""
_TOKEN = re.compile(
    r"--.*|/\*(?s:.*?)(?:\*/|\Z)|('(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|`[^`]*`|\[[^\]]*\]"
    r"|\.?\d[\w.]*(?:(?<=\de)[-+]\d+)?|\w+|[<>!=]=|<>|<<|>>|->>?|\|\||\S)",
    re.I,
)
_CLAUSES = ("select", "values", "from", "where", "group", "having", "window", "order", "limit")
_JOINS_SELECTS = ("union", "intersect", "except", ";")
_COMPARES = ("=", "==", "!=", "<>", "<", "<=", ">", ">=", "like", "glob", "between", "and", "in", "when", "as")


@dataclass
class Select:
    tokens: list[str]
    clauses: list[tuple[str, list[str], int]] = field(default_factory=list)
    """Each clause's first word, its other tokens, and how deep in brackets it stands."""

    @classmethod
    def read(cls, sql: str, names: Collection[str]) -> "Select":
        """`names` are those of the tables and columns, in lower case."""
        statement = cls([_backticked(token, names) for token in _TOKEN.findall(sql) if token])
        statement._cut()
        return statement

    @property
    def sql(self) -> str:
        return _as_sql(self.tokens)

    @cached_property
    def words(self) -> set[str]:
        return {token.strip("`").lower() for token in self.tokens}

    def filters(self, tables: Collection[str]) -> Iterator[tuple[str, str]]:
        """For each FROM of one table, that table and a query for the rows that its WHERE lets through."""
        for place, (word, tokens, depth) in enumerate(self.clauses):
            named = [name for token in tokens if (name := token.strip("`").lower()) in tables] if word == "from" else []
            following = next((clause for clause in self.clauses[place + 1 :] if clause[2] <= depth), ("", [], 0))
            where = following[1] if (following[0], following[2]) == ("where", depth) and len(tokens) <= 3 else ["1"]
            for name in named if "select" not in map(str.lower, tokens) else ():
                source = _as_sql(tokens) if len(tokens) <= 3 else f"`{name}`"
                yield name, f"SELECT _rowid_ FROM {source} WHERE {_as_sql(where)}"

    def own_figures(self, known: Collection[float]) -> set[float] | None:
        """The values that prove nothing if they are in the result. None if no part of the result proves anything.

        A figure may take part in the arithmetic only if it is `known` from the evidence, or is a usual constant.
        """
        own: set[float] = set()
        for item, depth in self._items():
            figures, is_named = set(_figures(item)), re.search(r"(?:^| )(?:[^\W\d]|`)", " ".join(item))
            is_made_up = figures.difference(CONSTANTS, known) or _cancels(item) or (item[1:] and not is_named)
            if figures and is_made_up and (depth or item[1:]):  # A lone figure in the result may be a row's label.
                return None
            own |= figures - CONSTANTS if is_named else figures
        return own

    def _items(self) -> Iterator[tuple[list[str], int]]:
        """The tokens of each value that is selected, without its alias and without the queries inside it."""
        for word, tokens, depth in self.clauses:
            item: list[str] = []
            for token, level in _levels([*tokens, ","]) if word in ("select", "values") else ():
                if token != "," or level:
                    item.append(token)
                    continue
                yield _without_queries(item[:-2] if item[-2:-1] in (["as"], ["AS"]) else item), depth
                item = []

    def _cut(self) -> None:
        open_clauses: dict[int, list[str]] = {}
        for token, depth in _levels(self.tokens):
            starts = token.lower() in _CLAUSES + _JOINS_SELECTS
            open_clauses = {level: tokens for level, tokens in open_clauses.items() if level <= depth - starts}
            for tokens in open_clauses.values():
                tokens.append(token)
            if starts:
                self.clauses.append((token.lower(), open_clauses.setdefault(depth, []), depth))


def _backticked(token: str, names: Collection[str]) -> str:
    """A quoted name in backticks. SQLite would take an unknown name in double quotes for a string, and sum it as 0."""
    if token[0] not in '"`[' or len(token) < 2:
        return token
    words = token[1:-1].replace("`", "")
    spellings = (sql_name(words), sql_name(re.sub(r"[(\[].*", "", words)))  # As the header has it: "Price ($)".
    return f"`{next((name for name in spellings if name.lower() in names), words)}`"


def _as_sql(tokens: list[str]) -> str:
    """The tokens as SQL in which 1 / 2 is 0.5, and not 0."""
    return " ".join("* 1.0 /" if token == "/" else token for token in tokens)


def _levels(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """Each token, with the number of brackets around it."""
    depth = 0
    for token in tokens:
        depth -= token == ")"
        yield token, depth
        depth += token == "("


def _without_queries(item: list[str]) -> list[str]:
    """With one word in place of each inner query or filter, whose own clauses are looked at apart."""
    kept: list[str] = []
    inside = None
    for token, level in _levels(item):
        inside = None if inside is not None and level < inside else inside
        if inside is None:
            kept.append(token)
            inside = level if token.lower() in ("select", "where") else None
    return kept


def _figures(item: list[str]) -> Iterator[float]:
    """The numbers written in a value, also inside strings, but for those that a column is compared with."""
    listing = False
    for before, token in pairwise(["", *item]):
        listing = before.lower() == "in" or (listing and before != ")")
        if token.lower().startswith("0x"):
            yield int(token, 16)
        elif re.match(r"\.?\d|'", token) and before.lower() not in _COMPARES and not listing:
            yield from (float(digits) for digits in re.findall(r"\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+", token))


def _cancels(item: list[str]) -> bool:
    """Whether something is multiplied by zero."""
    return bool(re.search(r"\* [( ]*0\.?0*(?![\w.])|(?<![\w.])0\.?0* [) ]*\*", " ".join(item)))
