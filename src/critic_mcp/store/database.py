"""Moved to `critic_mcp.database`."""

from critic_mcp.database import Database, transaction

__all__ = ["Database", "transaction"]
