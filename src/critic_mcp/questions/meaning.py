"""Words that a question and its answer may use for the same thing."""

from collections.abc import Iterable
from functools import lru_cache

from critic_mcp.languages.words import terms
from critic_mcp.questions.grammar import entry

_ROOT = 5
"""Words that share this many letters count as one, such as "director" and "directed"."""


def roots(found: Iterable[str]) -> set[str]:
    return {term[:_ROOT].removesuffix("s") or term for term in found}


@lru_cache(maxsize=4096)
def alike(root: str, language: str) -> frozenset[str]:
    groups = (roots(terms(group, language)) for group in entry("same_meaning", language))
    return frozenset({root}.union(*(group for group in groups if root in group)))


@lru_cache(maxsize=64)
def implied(kind: str, language: str) -> frozenset[str]:
    """A figure of the right kind says "price" or "long" without the word."""
    return frozenset(roots(terms(entry("implied_by", language).get(kind, ""), language)))
