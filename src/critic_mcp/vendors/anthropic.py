"""Anthropic's API, through its SDK. The SDK takes seconds to import, so that waits for the first call."""

import asyncio
import math
from typing import TYPE_CHECKING, Any

from pydantic import AliasPath, BaseModel, Field

from critic_mcp.errors import CriticError, ProviderError, RejectedError, SetupError
from critic_mcp.settings import Endpoint
from critic_mcp.vendors.http import Count
from critic_mcp.vendors.refusals import garbled, refusal_error

if TYPE_CHECKING:
    from anthropic import APIStatusError, AsyncAnthropic

_UNREACHABLE = "Cannot reach Anthropic. Check the network and ANTHROPIC_BASE_URL."


class _Checked(BaseModel, extra="allow"):
    """The fields that we read, checked, which the SDK does not do. The rest are kept, to send a paused turn back."""


class _Citation(_Checked):
    url: str
    title: str | None = None
    cited_text: str


class _Hit(_Checked):
    url: str
    page_age: str | None = None


class Block(_Checked):
    type: str
    text: str | None = None
    citations: list[_Citation] | None = None
    input: dict[str, Any] = {}
    content: list[_Hit] | dict[str, Any] = {}
    """A search's results, or its error."""


class _Usage(_Checked):
    input_tokens: Count = None
    output_tokens: Count = None
    cache_creation_input_tokens: Count = None
    cache_read_input_tokens: Count = None
    searches: Count = Field(default=None, validation_alias=AliasPath("server_tool_use", "web_search_requests"))


class Message(_Checked):
    content: list[Block] | None
    stop_reason: str | None = None
    usage: _Usage | None = None

    @property
    def tokens(self) -> tuple[int, int] | None:
        """Input tokens weighted by their price, and output tokens; None if the reply has no believable counts."""
        usage = self.usage
        if not usage or usage.input_tokens is None or usage.output_tokens is None:
            return None
        cached = 2 * (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0) / 10
        return usage.input_tokens + math.ceil(cached), usage.output_tokens


class Anthropic:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        if not endpoint.key:
            raise SetupError("Claude is selected, but ANTHROPIC_API_KEY is not set. Set it, or choose another.")
        self.model, self.endpoint = model, endpoint
        self._connecting: asyncio.Task[AsyncAnthropic] | None = None

    async def prepare(self) -> "AsyncAnthropic":
        """The client, once the SDK has been imported in a thread."""
        self._connecting = self._connecting or asyncio.create_task(asyncio.to_thread(self._connect))
        return await asyncio.shield(self._connecting)

    async def check(self) -> None:
        client = await self.prepare()
        import anthropic

        try:
            await client.models.retrieve(self.model, timeout=10)
        except anthropic.APIStatusError as error:
            raise self._refusal(error) from None
        except anthropic.AnthropicError:
            raise ProviderError(_UNREACHABLE) from None

    async def create(self, system: str, messages: list[Any], max_tokens: int, **options: Any) -> Message:
        """One request, with the SDK's own retries off so that each is counted."""
        client = await self.prepare()
        import anthropic

        try:
            response = await client.messages.with_raw_response.create(
                model=self.model, system=system, messages=messages, max_tokens=max_tokens, **options
            )
            return Message.model_validate_json(await response.read())
        except anthropic.APIStatusError as error:
            raise RejectedError(self._refusal(error)) from None
        except (anthropic.AnthropicError, ValueError) as error:
            if type(error.__cause__).__name__ in ("ConnectError", "ConnectTimeout"):
                raise RejectedError(ProviderError(_UNREACHABLE, retry_in=0.5)) from None
            raise garbled(f"the model {self.model}") from None

    async def aclose(self) -> None:
        if self._connecting:
            await (await self._connecting).close()

    def _refusal(self, error: "APIStatusError") -> CriticError:
        codes, headers = (error.error_code, error.type), error.response.headers
        message = self.endpoint.redact(error.api_message or error.message)
        return refusal_error("Anthropic", "ANTHROPIC", self.model, error.status_code, codes, message, headers)

    def _connect(self) -> "AsyncAnthropic":
        from anthropic import AsyncAnthropic

        client = AsyncAnthropic(api_key=self.endpoint.key, base_url=self.endpoint.base_url, max_retries=0, timeout=120)
        client.messages  # noqa: B018  Its import is slow too.
        return client
