"""The works that a text cites and the words that it quotes: finding them, and comparing them with their sources."""

from critic_mcp.references.entries import find

__all__ = ["find"]
