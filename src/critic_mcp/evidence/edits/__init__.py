"""The least edits that make a text's contradicted claims agree with their quotes."""

from critic_mcp.evidence.edits.offering import corrected, safe_edits

__all__ = ["corrected", "safe_edits"]
