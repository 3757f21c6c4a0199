"""Anthropic's Messages API and OpenAI's chat completions, answered by a script."""

import json
from dataclasses import dataclass, field
from decimal import Decimal

from tests.standins.base import StandIn, Status
from tests.standins.scripts import careful

KEY = "sk-ant-standin0123456789"
MODELS = ("claude-sonnet-5-6", "claude-haiku-4-5", "claude-unpriced-9", "small-model", "gpt-4o-mini")
_ALLOWED = {"model", "system", "messages", "max_tokens", "output_config", "tools", "tool_choice"}
_UNSUPPORTED = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "nullable", "oneOf"}


@dataclass
class Asked:
    """One request, as a script sees it. `task` is the title of the reply's schema."""

    task: str
    data: dict
    system: str


@dataclass
class Raw:
    """A reply given as it goes on the wire."""

    text: str | None
    stop_reason: str = "end_turn"
    blocks: list = field(default_factory=list)
    searches: int = 0


class Models(StandIn):
    def reset(self):
        super().reset()
        self.script = careful
        self.asked = []
        self.usd = Decimal(0)
        self.input_tokens = []
        self.wasteful = False
        """Bill the most that a request could cost: a token a byte, and all of `max_tokens`."""

    def tasks(self, name):
        return [asked for asked in self.asked if asked.task == name]

    def check(self, request, seen):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return _error(401, f"invalid key {request.headers.get('Authorization')}")
        model = seen.body.get("model") or seen.path.removeprefix("/v1/models/")
        if model not in (*MODELS, "/v1/models"):
            return _error(404, f"model: {model}")
        if request.method == "GET":
            return None
        problem = _anthropic_problem(request, seen.body) if seen.path == "/v1/messages" else _openai_problem(seen)
        return problem and _error(400, problem)

    def answer(self, seen):
        body = seen.body
        if seen.path.startswith("/v1/models"):
            return {"id": seen.path.rpartition("/")[2], "type": "model", "data": [{"id": name} for name in MODELS]}
        anthropic = seen.path == "/v1/messages"
        if "tools" in body:
            asked = Asked("web_search", {"query": body["messages"][0]["content"], **body["tools"][0]}, body["system"])
        else:
            schema = (body["output_config"]["format"] if anthropic else body["response_format"]["json_schema"])[
                "schema"
            ]
            system = body["system"] if anthropic else body["messages"][0]["content"]
            asked = Asked(schema["title"], json.loads(body["messages"][-1]["content"]), system)
        self.asked.append(asked)
        reply = self.script(asked)
        if isinstance(reply, Status):
            return reply
        reply = reply if isinstance(reply, Raw) else Raw(json.dumps(reply))
        size = len(f"{asked.system}{body['messages'][-1]['content']}".encode())
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        read = size if self.wasteful else len(json.dumps(body, ensure_ascii=False).encode()) // 3
        written = limit if self.wasteful else min(limit, len(reply.text or "") // 3 + 50)
        self.input_tokens.append(read)
        self.usd += Decimal(read * 2 + written * 10) / 1_000_000
        seen.usd = (read * 2 + written * 10) / 1e6
        return (_message if anthropic else _completion)(body, reply, read, written)


def _message(body, reply, read, written):
    text = [] if reply.text is None else [{"type": "text", "text": reply.text}]
    usage = {"input_tokens": read, "output_tokens": written, "cache_read_input_tokens": None}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [{"type": "thinking", "thinking": "{not the answer}", "signature": "s"}, *reply.blocks, *text],
        "stop_reason": reply.stop_reason,
        "usage": usage | {"server_tool_use": {"web_search_requests": reply.searches, "web_fetch_requests": 0}},
    }


def _completion(body, reply, read, written):
    reason = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}[reply.stop_reason]
    choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": reason}
    return {"model": body["model"], "choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": written}}


def anthropic_error(status, kind, message, code=None):
    details = {"details": {"error_code": code}} if code else {}
    return Status(status, {"type": "error", "error": {"type": kind, "message": message, **details}})


def openai_error(status, kind, message, code=None):
    return Status(status, {"error": {"message": message, "type": kind, "param": None, "code": code}})


def _error(status, message):
    return anthropic_error(status, "invalid_request_error", message)


def _anthropic_problem(request, body):
    config = body.get("output_config", {})
    if request.headers.get("anthropic-version") != "2026-10-21":
        return "anthropic-version"
    if body.keys() - _ALLOWED or body.get("tool_choice", {}).get("type") in ("tool", "any"):
        return f"not supported: {body.keys() - _ALLOWED or 'forced tool_choice'}"
    if body["messages"][-1]["role"] == "assistant" and "tools" not in body:
        return "prefill is not supported"
    if "effort" in config and body["model"] == "claude-haiku-4-5":
        return "this model has no effort setting"
    for tool in body.get("tools", ()):
        if "format" in config or tool["max_uses"] < 1 or ("allowed_domains" in tool and "blocked_domains" in tool):
            return "bad web_search tool"
        if tool.get("user_location", {}).get("country") == "UK":
            return "Country code UK is not supported."
    return _schema_problem(config["format"]["schema"]) if "format" in config else None


def _openai_problem(seen):
    if seen.path != "/v1/chat/completions":
        return "unknown path"
    return _schema_problem(seen.body["response_format"]["json_schema"]["schema"])


def _schema_problem(node):
    if node.keys() & _UNSUPPORTED:
        return f"unsupported schema keyword: {node.keys() & _UNSUPPORTED}"
    properties = node.get("properties", {})
    if node.get("type") == "object":
        if node.get("additionalProperties") is not False or set(node["required"]) != properties.keys():
            return "objects must be closed, with every property required"
        if properties.keys() & {"thought", "thinking", "reasoning"}:
            return "reasoning_extraction"
    children = [*properties.values(), *node.get("$defs", {}).values(), *node.get("anyOf", ()), node.get("items", {})]
    return next((problem for child in children if child and (problem := _schema_problem(child))), None)
