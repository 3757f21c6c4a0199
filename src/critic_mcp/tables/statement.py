"""Read a SELECT just far enough to tell which rows it picks, and which figures it supplies itself."""

import re
from collections.abc import Collection, Iterator
from itertools import compress, count, pairwise
from math import inf

from critic_mcp.tables.reading import sql_name

CONSTANTS = frozenset({*range(13), 24, 52, 60, 100, 365, 1000, 10**6, 10**9})
"""The numbers that a calculation may bring of its own, to round, to convert or to make a percentage."""
_TOKEN = re.compile(
    r"--.*|/\*(?s:.*?)(?:\*/|\Z)|('(?:[^']|'')*'|\"(?:[^\"]|\"\")*\"|`[^`]*`|\[[^\]]*\]"
    r"|\.?\d[\w.]*(?:(?<=\de)[-+]\d+)?|\w+|[<>!=]=|<>|<<|>>|->>?|\|\||\S)",
    re.I,
)
_CLAUSE = re.compile(r"select|values|from|where|group|having|window|order|limit|union|intersect|except|;", re.I)
_COMPARES = re.compile(r"[<>!=]?=|<>?|>|like|glob|between|and|in|when|as", re.I)
_CANCELS = re.compile(r"\* [( ]*0\.?0*(?![\w.])|(?<![\w.])0\.?0* [) ]*\*")


class Select:
    def __init__(self, sql: str, names: Collection[str]) -> None:
        """`names` are those of the tables and columns, in lower case."""
        tokens = [_backticked(token, names) for token in _TOKEN.findall(sql) if token]
        self._tokens = ["* 1.0 /" if token == "/" else token for token in tokens]  # So that 1 / 2 is 0.5, and not 0.
        self.sql, self.words = " ".join(self._tokens), set(map(_as_name, tokens))
        self.reads_all = bool(re.search(r"(?:select|distinct|all|[,.]) \*|\bnatural\b", self.sql, re.I))
        """Whether it may read columns that it does not name."""

    def filters(self, tables: Collection[str]) -> Iterator[tuple[str, str]]:
        """For each table in a FROM, its name and a query for the rows that the WHERE lets through; empty for all."""
        for start, tokens in self._clauses("from"):
            where = dict(self._clauses("where")).get(start + len(tokens) + 1)
            # With a join, every row counts as used.
            query = " ".join(["SELECT _rowid_ FROM", *tokens, "WHERE", *where]) if where and len(tokens) <= 3 else ""
            yield from ((name, query) for name in set(map(_as_name, _without_queries(tokens))).intersection(tables))

    def own_figures(self, known: Collection[float]) -> set[float] | None:
        """The values that prove nothing if they are in the result. None if no part of the result proves anything.

        A figure may take part in the arithmetic only if it is `known` from the evidence, or is a usual constant.
        """
        own: set[float] = set()
        for start, tokens in (*self._clauses("select"), *self._clauses("values")):
            for item in _items(_without_queries(tokens)):
                figures, is_named = set(_written_numbers(item)), re.search(r"(?:^| )(?:[^\W\d]|`)", " ".join(item))
                is_made_up = any((figures.difference(CONSTANTS, known), _CANCELS.search(" ".join(item)), not is_named))
                if all((figures, is_made_up, start or item[1:])):  # A lone figure in the result may label its row.
                    return None
                own |= figures - CONSTANTS if is_named else figures
        return own

    def _clauses(self, word: str) -> Iterator[tuple[int, list[str]]]:
        """The place of each clause that starts with a word, and its other tokens."""
        for start in (place for place, token in enumerate(self._tokens) if token.lower() == word):
            rest = self._tokens[start + 1 :]
            ends = (depth < 0 or (depth == 0 and _CLAUSE.fullmatch(token)) for token, depth in _levels(rest))
            yield start, rest[: next(compress(count(), ends), None)]


def _as_name(token: str) -> str:
    return token.strip("`").lower()


def _backticked(token: str, names: Collection[str]) -> str:
    """A quoted name in backticks. SQLite would take an unknown name in double quotes for a string, and sum it as 0."""
    if token[0] not in '"`[' or len(token) < 2:
        return token
    words = token[1:-1].replace("`", "")
    spellings = (sql_name(words), sql_name(re.sub(r"[(\[].*", "", words)))  # As the header has it: "Price ($)".
    return f"`{next((name for name in spellings if name.lower() in names), words)}`"


def _levels(tokens: list[str]) -> Iterator[tuple[str, int]]:
    """Each token, with the number of brackets around it."""
    depth = 0
    for token in tokens:
        depth -= token == ")"
        yield token, depth
        depth += token == "("


def _items(tokens: list[str]) -> Iterator[list[str]]:
    """The tokens of each value in a list, without its alias."""
    commas = [place for place, own in enumerate(_levels(tokens)) if own == (",", 0)]
    for start, end in pairwise([-1, *commas, len(tokens)]):
        item = tokens[start + 1 : end]
        yield item[:-2] if "".join(item[-2:-1]).lower() == "as" else item


def _without_queries(tokens: list[str]) -> list[str]:
    """With one word in place of each inner query or filter, whose own clauses are looked at apart."""
    kept, inside = [], inf
    for token, depth in _levels(tokens):
        if depth < inside:
            kept.append(token)
            inside = depth if token.lower() in ("select", "where") else inf
    return kept


def _written_numbers(item: list[str]) -> Iterator[float]:
    """The numbers written in a value, also inside strings, but for those that a column is compared with."""
    listing = False
    for before, token in pairwise(["", *item]):
        listing = before.lower() == "in" or (listing and before != ")")
        if token.lower().startswith("0x"):
            yield int(token, 16)
        elif re.match(r"\.?\d|'", token) and not (listing or _COMPARES.fullmatch(before)):
            yield from map(float, re.findall(r"\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+", token))
