"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, llama.cpp."""

from typing import Any

import httpx
from pydantic import TypeAdapter

from critic_mcp.errors import CriticError, ProviderError, RejectedError, SetupError
from critic_mcp.reasoners.llm.chat import Completion, Ending, Prompt, schema_of
from critic_mcp.settings import OPENAI_URL, Endpoint
from critic_mcp.vendors.http import Count, http_client
from critic_mcp.vendors.refusals import garbled, refusal_error

_ENDINGS: dict[str | None, Ending] = {"stop": "done", None: "done", "length": "cut off", "content_filter": "refused"}
_COUNTS = TypeAdapter(tuple[Count, Count])
_UNREACHABLE = "Cannot reach the model's server. Start it, or check OPENAI_BASE_URL."
_NEW_LIMIT = "max_completion_tokens"
_SMALL_WINDOWS = (2048, 4096, 8192)
_MOST_CHARACTERS_A_TOKEN = 5


class OpenAI:
    name = "openai"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.model, self.endpoint = model, endpoint
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        # A model on the user's own CPU can be very slow; the call's deadline still holds.
        self._client = http_client(600, base_url=endpoint.base_url, headers=headers)
        # OpenAI's newer models refuse the old name for this limit, and other servers may ignore the new one.
        self._limit = _NEW_LIMIT if endpoint.base_url == OPENAI_URL else "max_tokens"

    async def prepare(self) -> None:
        pass

    async def check(self) -> None:
        try:
            response = await self._client.get("models", timeout=10)
            if not response.is_success:
                raise self._refusal(response, {})
            served = [str(model["id"]) for model in response.json()["data"]]
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            raise ProviderError(_UNREACHABLE) from None
        # A server with one model, such as llama.cpp, answers to any name.
        if len(served) != 1 and not {self.model, f"{self.model}:latest"} & set(served):
            raise SetupError(f"The server has no model {self.model}. Set CRITIC_MODEL to one such as {served[:3]}.")

    async def complete(self, prompt: Prompt) -> Completion:
        shape = {"name": prompt.shape.__name__, "strict": True, "schema": schema_of(prompt.shape)}
        body = {
            "model": self.model,
            "messages": [{"role": "system", "content": prompt.system}, {"role": "user", "content": prompt.user}],
            "response_format": {"type": "json_schema", "json_schema": shape},
            self._limit: prompt.max_tokens,
        }
        try:
            response = await self._client.post("chat/completions", json=body)
            if not response.is_success:
                raise RejectedError(self._refusal(response, body))
            completion = _completion(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise RejectedError(ProviderError(_UNREACHABLE, retry_in=0.5)) from None
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise garbled(f"the model {self.model}") from None
        if completion.tokens and self.endpoint.base_url != OPENAI_URL and _was_cut(prompt, completion.tokens[0]):
            raise SetupError(
                f"The model's server read only {completion.tokens[0]:,} tokens of a longer request. Give it a context "
                "of 16,384 tokens or more: for Ollama, start it with OLLAMA_CONTEXT_LENGTH=16384."
            )
        return completion

    async def aclose(self) -> None:
        await self._client.aclose()

    def _refusal(self, response: httpx.Response, body: dict[str, Any]) -> CriticError:
        try:
            error = response.json()["error"]
        except (ValueError, LookupError, TypeError, RecursionError):
            error = response.text
        details = error if isinstance(error, dict) else {"message": error}
        message = self.endpoint.redact(details.get("message") or "")
        if response.status_code == 400 and _NEW_LIMIT in message and _NEW_LIMIT not in body:
            self._limit = _NEW_LIMIT
            return ProviderError(f"The model {self.model} wants {_NEW_LIMIT}. Try again.", retry_in=0)
        status, codes = response.status_code, (details.get("code"), details.get("type"))
        return refusal_error("The model's server", "OPENAI", self.model, status, codes, message, response.headers)


def _completion(reply: dict[str, Any]) -> Completion:
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    ending = "refused" if choice["message"].get("refusal") else _ENDINGS.get(choice.get("finish_reason"), "invalid")
    read, written = _COUNTS.validate_python((usage.get("prompt_tokens"), usage.get("completion_tokens")))
    text, tokens = choice["message"].get("content"), None if read is None or written is None else (read, written)
    return Completion(text if isinstance(text, str) else "", ending, tokens)


def _was_cut(prompt: Prompt, read: int) -> bool:
    """Whether the server read only part of the prompt, as Ollama does without saying so when its window is full."""
    fills_a_window = any(abs(read - window) <= 8 for window in _SMALL_WINDOWS)
    return fills_a_window and len(prompt.system + prompt.user) > read * _MOST_CHARACTERS_A_TOKEN
