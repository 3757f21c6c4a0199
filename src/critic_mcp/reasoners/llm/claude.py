"""Claude as the language model."""

from functools import cache
from typing import Any

from critic_mcp.reasoners.llm.chat import Completion, Ending, Prompt
from critic_mcp.reasoners.llm.replies import Reply
from critic_mcp.vendors.anthropic import Anthropic

_ENDINGS: dict[str | None, Ending] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "refusal": "refused",
}
"""Any other stop reason is asked again: we offer no tools, so none can be waiting on us."""


class Claude(Anthropic):
    name = "claude"

    async def complete(self, prompt: Prompt) -> Completion:
        await self.prepare()
        config: dict[str, Any] = {"format": {"type": "json_schema", "schema": _schema(prompt.shape)}}
        if not self.model.startswith("claude-haiku-4"):
            config["effort"] = "low"  # Thinking cannot be turned off, and a call has 45 seconds.
        message = await self.create(
            prompt.system, [{"role": "user", "content": prompt.user}], prompt.max_tokens, output_config=config
        )
        text = "".join(block.text or "" for block in message.content or () if block.type == "text")
        return Completion(text, _ENDINGS.get(message.stop_reason, "invalid"), message.tokens)


@cache
def _schema(shape: type[Reply]) -> dict[str, Any]:
    from anthropic import transform_schema

    return transform_schema(shape)
