"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, llama.cpp."""

from typing import Any

import httpx

from critic_mcp.errors import ProviderError, SetupError
from critic_mcp.reasoners.llm.chat import TIMEOUT, Completion, Ending, Prompt, RejectedError, rejection, schema_of
from critic_mcp.settings import OPENAI_URL, Endpoint
from critic_mcp.waiting import retry_after

_ENDINGS: dict[str | None, Ending] = {
    "stop": "finished",
    None: "finished",
    "length": "cut off",
    "content_filter": "refused",
}
_UNREACHABLE = "Cannot reach the model's server. Start it, or check OPENAI_BASE_URL."
_NEW_LIMIT = "max_completion_tokens"


class OpenAI:
    name = "openai"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.model, self._endpoint = model, endpoint
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        # A model on the user's own CPU can be very slow; the call's deadline still holds.
        timeout = httpx.Timeout(5 * TIMEOUT, connect=5)
        self._client = httpx.AsyncClient(base_url=endpoint.base_url, headers=headers, timeout=timeout)
        # OpenAI's newer models refuse the old name for this limit, and other servers may ignore the new one.
        self._limit = _NEW_LIMIT if endpoint.base_url == OPENAI_URL else "max_tokens"

    async def prepare(self) -> None:
        pass

    async def check(self) -> None:
        try:
            response = await self._client.get("models", timeout=10)
            if not response.is_success:
                raise self._rejection(response, {}).error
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
                raise self._rejection(response, body)
            return _completion(response.json())
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise RejectedError(ProviderError(_UNREACHABLE, retry_in=0.5)) from None
        except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            raise ProviderError(
                f"The reply of the model {self.model} was lost on the way. Try again.", retry_in=0.5
            ) from None

    async def aclose(self) -> None:
        await self._client.aclose()

    def _rejection(self, response: httpx.Response, body: dict[str, Any]) -> RejectedError:
        detail = self._endpoint.redact(response.text)
        if response.status_code == 400 and _NEW_LIMIT in detail and _NEW_LIMIT not in body:
            self._limit = _NEW_LIMIT
            return RejectedError(ProviderError(f"The model {self.model} wants {_NEW_LIMIT}. Try again.", retry_in=0))
        return rejection(
            "The model's server", "OPENAI", self.model, response.status_code, detail, retry_after(response.headers)
        )


def _completion(reply: dict[str, Any]) -> Completion:
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    ending = "refused" if choice["message"].get("refusal") else _ENDINGS.get(choice.get("finish_reason"), "invalid")
    counted = "prompt_tokens" in usage and "completion_tokens" in usage
    tokens = (int(usage["prompt_tokens"]), int(usage["completion_tokens"])) if counted else None
    return Completion(str(choice["message"].get("content") or ""), ending, tokens)
