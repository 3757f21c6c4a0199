"""The counts that a vendor bills by."""

_MOST = 10_000_000
"""Beyond any model's context, and so beyond any one request."""


def believable(count: object) -> int | None:
    """`count` if it can be true. A request whose counts cannot be is charged at its worst case."""
    return count if type(count) is int and 0 <= count <= _MOST else None
