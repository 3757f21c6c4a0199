"""Which passages have each term, and which have the most of some common terms."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator


class Postings:
    def __init__(self) -> None:
        self._numbers: dict[str, list[int]] = defaultdict(list)
        self._masks: dict[str, tuple[int, int]] = {}
        """For a common term, how many of its passages are in its mask, and the mask."""

    def add(self, number: int, terms: Iterable[str]) -> None:
        """Passages are added in the order of their numbers."""
        for term in terms:
            self._numbers[term].append(number)

    def of(self, term: str) -> list[int]:
        return self._numbers.get(term, [])

    def sharing_most(self, terms: Iterable[str]) -> Iterator[int]:
        """The passages that have any of the terms: by how many they have, then by the first of those, then by number.

        Sets of passages are bits of an integer, so that a search need not visit every passage with a common term.
        """
        masks = list(map(self._mask, terms))
        at_least: list[int] = []
        """The passages with at least one of the terms, those with at least two, and so on."""
        for mask in masks:
            at_least = [had | (fewer & mask) for had, fewer in zip([*at_least, 0], [mask, *at_least], strict=True)]
        seen = 0
        for level in filter(None, reversed(at_least)):
            for mask in masks:
                new = level & mask & ~seen
                seen |= new
                yield from (bit.start() for bit in re.finditer("1", f"{new:b}"[::-1]))

    def _mask(self, term: str) -> int:
        counted, mask = self._masks.get(term, (0, 0))
        if added := self.of(term)[counted:]:
            bits = bytearray(added[-1] // 8 + 1)
            for number in added:
                bits[number // 8] |= 1 << number % 8
            mask |= int.from_bytes(bits, "little")
            self._masks[term] = counted + len(added), mask
        return mask
