"""Claude, through the `anthropic` SDK. The SDK takes seconds to import, so that waits for the first call."""

import asyncio
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from critic_mcp.errors import ProviderError
from critic_mcp.reasoners.llm.chat import TIMEOUT, Completion, Ending, Prompt, RejectedError, rejection
from critic_mcp.reasoners.llm.replies import Reply
from critic_mcp.settings import Endpoint
from critic_mcp.waiting import retry_after

if TYPE_CHECKING:
    from anthropic import APIStatusError, AsyncAnthropic
    from anthropic.types import Message

_UNREACHABLE = "Cannot reach Anthropic. Check the network and ANTHROPIC_BASE_URL."
_ENDINGS: dict[str | None, Ending] = {
    "end_turn": "finished",
    "stop_sequence": "finished",
    "max_tokens": "cut off",
    "model_context_window_exceeded": "cut off",
    "refusal": "refused",
}
"""Any other stop reason is asked again: we offer no tools, so none can be waiting on us."""


class Claude:
    name = "claude"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.model, self._endpoint = model, endpoint
        self._connecting: asyncio.Task[AsyncAnthropic] | None = None

    async def prepare(self) -> None:
        await self._client()

    async def check(self) -> None:
        client = await self._client()
        import anthropic

        try:
            await client.models.retrieve(self.model, timeout=10)
        except anthropic.APIStatusError as error:
            raise self._rejection(error).error from None
        except anthropic.AnthropicError:
            raise ProviderError(_UNREACHABLE) from None

    async def complete(self, prompt: Prompt) -> Completion:
        await self.prepare()
        config: dict[str, Any] = {"format": {"type": "json_schema", "schema": _schema(prompt.shape)}}
        if not self.model.startswith("claude-haiku-4"):
            config["effort"] = "low"  # Thinking cannot be turned off, and a call has 45 seconds.
        message = await self.create(
            prompt.system, [{"role": "user", "content": prompt.user}], prompt.max_tokens, output_config=config
        )
        text = "".join(block.text or "" for block in message.content or () if block.type == "text")
        return Completion(text, _ENDINGS.get(message.stop_reason, "invalid"), tokens_of(message))

    async def create(self, system: str, messages: list[Any], max_tokens: int, **options: Any) -> "Message":
        """One request, with the SDK's own retries off so that each is counted."""
        client = await self._client()
        import anthropic

        try:
            message: object = await client.messages.create(
                model=self.model, system=system, messages=messages, max_tokens=max_tokens, **options
            )
        except anthropic.APIStatusError as error:
            raise self._rejection(error) from None
        except (anthropic.AnthropicError, ValueError) as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
                raise RejectedError(ProviderError(_UNREACHABLE, retry_in=0.5)) from None
            message = None
        if not isinstance(message, anthropic.types.Message):
            raise ProviderError(f"The reply of the model {self.model} was lost on the way. Try again.", retry_in=0.5)
        return message

    async def aclose(self) -> None:
        if self._connecting:
            await (await self._connecting).close()

    def _rejection(self, error: "APIStatusError") -> RejectedError:
        detail, wait = self._endpoint.redact(error.message), retry_after(error.response.headers)
        return rejection("Anthropic", "ANTHROPIC", self.model, error.status_code, detail, wait)

    async def _client(self) -> "AsyncAnthropic":
        self._connecting = self._connecting or asyncio.create_task(asyncio.to_thread(self._connect))
        return await asyncio.shield(self._connecting)

    def _connect(self) -> "AsyncAnthropic":
        from anthropic import AsyncAnthropic

        client = AsyncAnthropic(
            api_key=self._endpoint.key, base_url=self._endpoint.base_url, max_retries=0, timeout=TIMEOUT
        )
        client.messages  # noqa: B018  Its import is slow too.
        return client


def tokens_of(message: "Message") -> tuple[Decimal, int] | None:
    usage = message.usage
    if not (usage and isinstance(usage.input_tokens, int) and isinstance(usage.output_tokens, int)):
        return None
    written, read = usage.cache_creation_input_tokens or 0, usage.cache_read_input_tokens or 0
    return usage.input_tokens + written * Decimal("1.25") + read * Decimal("0.1"), usage.output_tokens


@cache
def _schema(shape: type[Reply]) -> dict[str, Any]:
    from anthropic import transform_schema

    return transform_schema(shape)
