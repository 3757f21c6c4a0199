"""What the local reasoner can ask its models about a question. Each call blocks, and each remembers its answers."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from critic_mcp.reasoners.local.answers.reader import Reader

if TYPE_CHECKING:
    from critic_mcp.reasoners.local.encoder import CrossEncoder
    from critic_mcp.reasoners.local.scorer import Inference


class Models:
    def __init__(
        self, infer: "Callable[[str, str], Inference]", ranker: "CrossEncoder", reader: "CrossEncoder | None"
    ) -> None:
        self.infer = infer
        self.relevance = lru_cache(maxsize=2048)(lambda query, text: ranker.logits(query, text)[0])
        """About -11 for an unrelated text, up to 11 for one that answers the query."""
        self.reader = Reader(reader) if reader else None
