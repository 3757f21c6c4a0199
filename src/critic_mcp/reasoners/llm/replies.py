"""The shapes a model must reply in.

They are fixed, have no optional or bounded fields, and never ask for the model's reasoning:
providers cache a schema, reject those features, and may refuse such a request.
"""

import re
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from critic_mcp.requests import not_blank

Action = Annotated[Literal["none", "search", "read", "calculate"], BeforeValidator(lambda value: str(value).lower())]


def _closed(schema: dict[str, Any]) -> None:
    schema |= {"additionalProperties": False, "required": list(schema["properties"])}


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_closed)


class ClaimInSentence(Reply):
    text: str
    words: str
    query: str


class SentenceClaims(Reply):
    id: int
    claims: list[ClaimInSentence]


class Extraction(Reply):
    sentences: list[SentenceClaims]


class Citing(Reply):
    id: int
    supports: list[int]
    refutes: list[int]
    related: list[int]


class Ruling(Citing):
    unsupported: list[str] = Field(default_factory=list)
    explanation: str
    correction: str
    next_action: Action
    next_input: str


class Rulings(Reply):
    claims: list[Ruling]


class PartOfQuestion(Reply):
    question: str
    query: str
    expression: str
    after: int


class Plan(Reply):
    parts: list[PartOfQuestion]


class PartAnswer(Citing):
    answer: str
    next_action: Action
    next_input: str


class Answers(Reply):
    questions: list[PartAnswer]


class Composition(Reply):
    text: Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(not_blank)]


class Draft(Composition):
    pass


class CriterionVerdict(Reply):
    id: int
    met: bool
    feedback: str


class Critique(Reply):
    criteria: list[CriterionVerdict]
    missing_facts: list[str]


AnyReply = TypeVar("AnyReply", bound=Reply)


def read_reply(shape: type[AnyReply], text: str) -> AnyReply | None:
    """Small models wrap their JSON in a code fence or in prose, which is forgiven."""
    text = re.sub(r"(?s)^\s*<think>.*?</think>", "", text)
    try:
        return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        return None
