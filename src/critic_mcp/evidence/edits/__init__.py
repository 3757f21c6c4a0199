"""What is wrong with a contradicted claim, and the least edits that make its sentence agree with its quotes."""

from critic_mcp.evidence.edits.corrections import contradiction, located
from critic_mcp.evidence.edits.offering import corrected, safe_edits
from critic_mcp.evidence.edits.protected import is_history
from critic_mcp.evidence.edits.style import with_figure
from critic_mcp.evidence.edits.verifying import sort_of
from critic_mcp.evidence.matching import denies

__all__ = ["contradiction", "corrected", "denies", "is_history", "located", "safe_edits", "sort_of", "with_figure"]
