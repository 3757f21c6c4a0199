"""One metered, stateless question to a language model, whichever vendor serves it."""

import json
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, Protocol

from critic_mcp.errors import BadReplyError, ProviderError
from critic_mcp.ports import Call, now
from critic_mcp.reasoners.llm.replies import AnyReply, Reply, read_reply
from critic_mcp.settings import Endpoint
from critic_mcp.spending.budget import Spend
from critic_mcp.spending.prices import price_of

Ending = Literal["done", "cut off", "refused", "invalid"]
_FRAMING_TOKENS = 500
_LONGEST_CONTEXT = 4_000


class Prompt(NamedTuple):
    system: str
    user: str
    shape: type[Reply]
    max_tokens: int


class Completion(NamedTuple):
    text: str
    ending: Ending
    tokens: tuple[int, int] | None
    """Input tokens, weighted by their price, and output tokens; None if the provider gave no believable counts."""


class Vendor(Protocol):
    name: str
    model: str
    endpoint: Endpoint

    async def prepare(self) -> object: ...

    async def check(self) -> None:
        """Try the key and the model with a call that costs nothing."""

    async def complete(self, prompt: Prompt) -> Completion: ...

    async def aclose(self) -> None: ...


@cache
def _instructions(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.md").read_text(encoding="utf-8")


@cache
def schema_of(shape: type[Reply]) -> dict[str, Any]:
    return shape.model_json_schema()


class Chat:
    def __init__(self, vendor: Vendor, prices: tuple[Decimal, Decimal] | None) -> None:
        self.vendor, self.price = vendor, price_of(vendor.model, vendor.endpoint.base_url, prices)

    async def ask(self, task: str, data: dict[str, Any], shape: type[AnyReply], room: int, call: Call) -> AnyReply:
        """Send the prompt file `task` with `data` as JSON, in which no text can pose as an instruction.

        The reply has `room` for so many tokens.
        """
        system = _instructions(task) + _instructions("tables") * ("tables" in data)
        system = system.replace("{today}", now().date().isoformat())
        if call.context:
            data = {"background": call.context[:_LONGEST_CONTEXT], **data}
            if len(call.context) > _LONGEST_CONTEXT:
                call.warn(f"Only the first {_LONGEST_CONTEXT:,} characters of `context` are shown to the model.")
        user = json.dumps(data, ensure_ascii=False, separators=(",", ":"))

        async def attempt() -> AnyReply:
            nonlocal room
            completion = await self._send(Prompt(system, user, shape, room), call)
            model = self.vendor.model
            if completion.ending == "refused":
                raise ProviderError(f"The model {model} declined to handle this. Try another CRITIC_MODEL.")
            if completion.ending == "done" and (reply := read_reply(shape, completion.text)):
                return reply
            problem = "was empty or not the JSON asked for"
            if completion.ending == "cut off":
                problem, room = "was cut off", room * 2
            raise BadReplyError(f"The reply of the model {model} {problem}. Try another CRITIC_MODEL.", retry_in=0)

        return await call.budget.retry(attempt)

    async def _send(self, prompt: Prompt, call: Call) -> Completion:
        # No tokenizer makes more than one token of a byte.
        size = len(f"{prompt.system}{prompt.user}{schema_of(prompt.shape)}".encode()) + _FRAMING_TOKENS
        worst = self.price(size, prompt.max_tokens) if self.price else Decimal(0)
        async with call.budget.reserve(Spend(model_calls=1, usd=worst)) as hold:
            completion = await self.vendor.complete(prompt)
            if self.price and completion.tokens:
                hold.actual = Spend(model_calls=1, usd=self.price(*completion.tokens))
            return completion
