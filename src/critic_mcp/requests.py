"""The tools' arguments: their limits, their defaults and the messages for bad ones."""

import difflib
import json
import os
import re
from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic.dataclasses import dataclass

from critic_mcp.errors import InputError

MAX_TEXT = 200_000
MAX_CLAIMS = 500
MAX_DOCUMENTS = 2_000_000
MAX_STATEMENT = 5_000
MAX_CONTEXT = 20_000
MAX_CRITERIA = 20
TOOL_SECONDS = 45.0

SourceChoice = Literal["auto", "web", "documents", "both", "none"]
Recency = Literal["day", "week", "month", "year"]
CAP_NAMES = ("max_searches", "max_reads", "max_steps", "max_seconds", "max_cost_usd", "max_iterations")
_CHANGEABLE = {*CAP_NAMES, "references", "rulings"}
"""What a call may change when it resumes a run."""
_LISTS = ("claims", "documents", "docs", "criteria", "rulings", "allowed_domains", "blocked_domains")
_SURROGATE = re.compile("[\ud800-\udfff]")


def not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("is empty; write something or leave it out")
    return value


def _domain(value: str) -> str:
    written = value.strip().removeprefix("*").lstrip(".")
    try:
        host = (urlsplit(written if "//" in written else f"//{written}").hostname or "").encode("idna").decode()
    except ValueError:
        host = ""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?", host):
        raise ValueError("is not a domain; write it like docs.python.org")
    return host.rstrip(".")


Statement = Annotated[str, Field(max_length=MAX_STATEMENT), AfterValidator(not_blank)]
Prose = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(not_blank)]
FileName = Annotated[str, Field(max_length=4096), AfterValidator(not_blank)]
Domains = Annotated[list[Annotated[str, AfterValidator(_domain)]], Field(max_length=200)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class ClaimInput(_Strict):
    text: Statement
    search_query: str | None = Field(default=None, max_length=500)


class DocumentInput(_Strict):
    text: str
    title: str | None = Field(default=None, max_length=500)


class Ruling(_Strict):
    id: int = Field(description="The id of a pending item, a skipped sentence, or a claim to rule on again.")
    supports: list[int] = Field(
        default=[], max_length=200, description="Passages that establish the whole claim, or answer the question."
    )
    refutes: list[int] = Field(
        default=[],
        max_length=200,
        description="Passages that cannot be true if the claim or the question's premise is.",
    )
    partly: bool = Field(default=False, description="True if `supports` back only some of the claim.")
    not_a_claim: bool = Field(default=False, description="True if the sentence states no fact to check.")
    explanation: str = Field(default="", max_length=MAX_STATEMENT, description="One short sentence, with no ids.")
    correction: str = Field(
        default="", max_length=MAX_STATEMENT, description="A refuted claim, with the least change that makes it true."
    )
    answer: str = Field(
        default="", max_length=MAX_TEXT, description="For a question, the bare answer. For a draft, its whole text."
    )
    met: bool | None = Field(default=None, description="For a criterion: whether the latest draft meets it.")
    search: str = Field(default="", max_length=500, description="Key words for one more search, if it is unsettled.")
    calculate: str = Field(
        default="",
        max_length=MAX_STATEMENT,
        description="Arithmetic on the passages' figures, such as (412-380)/380, or one SQLite SELECT over `tables`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


@dataclass(frozen=True, config=ConfigDict(defer_build=True))
class Caps:
    """What one call may spend."""

    max_searches: int = 15
    max_reads: int = 5
    max_steps: int = 4
    max_seconds: float | None = None
    max_cost_usd: Decimal = Decimal("0.50")
    max_iterations: int = 3


class Arguments(_Strict):
    """What every tool takes."""

    tool: ClassVar[str]

    docs: list[FileName] | None = Field(
        default=None, max_length=1000, description="Files or folders to use as evidence, by path or relative name."
    )
    resume: str | None = Field(
        default=None, max_length=100, description="The run_id of a partial result. Enough alone."
    )
    cursor: str | None = Field(
        default=None, max_length=100, description="A result's next_cursor. Enough alone, and free."
    )


class ReadRequest(Arguments):
    tool = "read_sources"

    resume: str | None = Field(
        default=None, max_length=100, description="A run_id: read that run's sources, and cite them in its rulings."
    )
    source: FileName | None = Field(default=None, description="The id or title of a source to read, or to look in.")
    section: FileName | None = Field(default=None, description="The id or heading of a section to read.")
    find: Statement | None = Field(default=None, description="A phrase or some key words to find.")


class Request(Arguments):
    """The arguments of the three tools that make a run."""

    default_searches: ClassVar[int] = Caps.max_searches

    context: str | None = Field(
        default=None, max_length=MAX_CONTEXT, description="Background, such as the topic. It is never evidence."
    )
    documents: list[str | DocumentInput] | None = Field(
        default=None,
        max_length=10_000,
        description="Texts to use as evidence: the content itself. Name files in `docs`.",
    )
    sources: SourceChoice = Field(
        default="auto", description="auto: the documents alone if there are any, given or configured; else the web."
    )
    allowed_domains: Domains | None = Field(default=None, description="Use only these domains and their subdomains.")
    blocked_domains: Domains | None = Field(default=None, description="Never use these domains or their subdomains.")
    language: str | None = Field(default=None, description="A language code such as en or es. Detected if left out.")
    country: str | None = Field(default=None, description="A two-letter country code for the search, such as us.")
    recency: Recency | None = Field(default=None, description="Use only pages from the last day, week, month or year.")
    max_searches: int | None = Field(default=None, ge=0, description="Paid searches. Default 15; 5 for bounded_search.")
    max_reads: int | None = Field(default=None, ge=0, description="Page reads. Default 5.")
    max_steps: int | None = Field(
        default=None, ge=1, le=100, description="Rounds for each claim or question. Default 4."
    )
    max_seconds: float | None = Field(default=None, gt=0, description="Seconds until a partial result. Default 45.")
    max_cost_usd: float | None = Field(
        default=None, ge=0, description="Dollars for searches and the model. Default 0.50."
    )
    rulings: list[Ruling] | None = Field(
        default=None,
        max_length=10_000,
        description="Your rulings. A later one on an item replaces the earlier. Give `resume` too.",
    )

    @field_validator("language")
    @classmethod
    def _language_code(cls, value: str | None) -> str | None:
        if value and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,4})*", value):
            raise ValueError("is not a language code; write it like en, es or pt-BR")
        return value and value.replace("_", "-").lower()

    @field_validator("country")
    @classmethod
    def _country_code(cls, value: str | None) -> str | None:
        if not value:
            return value
        from babel import Locale

        code = "gb" if value.lower() == "uk" else value.lower()  # The providers want ISO 3166.
        if not (re.fullmatch(r"[a-z]{2}", code) and code.upper() in Locale("en").territories):
            raise ValueError("is not a country code; write it as in ISO 3166, like us or gb")
        return code

    @model_validator(mode="after")
    def _usable(self) -> Self:
        size = sum(len(document.text) for document in self.inline_documents())
        if size > MAX_DOCUMENTS:
            raise ValueError(
                f"`documents` has {size:,} characters and the limit is {MAX_DOCUMENTS:,}; "
                "send the relevant ones, or put the files in CRITIC_DOCS"
            )
        if self.resume and self.cursor:
            raise ValueError("give `resume` or `cursor`, not both")
        if self.rulings and not self.resume:
            raise ValueError("`rulings` needs `resume`; set it to the run_id of the result that asked for them")
        if not (self.resume or self.cursor):
            self._require_input()
        return self

    def _require_input(self) -> None:
        raise NotImplementedError

    def subject_text(self) -> str:
        """The caller's own words, from which the language is detected."""
        raise NotImplementedError

    def own_words(self) -> str:
        """All the text that the caller wrote, of which queries are made."""
        written = self.model_dump(include={"context", "claims", "text", "question", "draft", "criteria"})
        return "\n\n".join(_texts_in(written))

    def checked_text(self) -> str | None:
        """Prose under review. A web page that reproduces it is a copy, not evidence."""
        return None

    def inline_documents(self) -> list[DocumentInput]:
        given = (DocumentInput(text=item) if isinstance(item, str) else item for item in self.documents or ())
        return [document for document in given if document.text.strip()]

    def resumed_with(self, later: "Request") -> Self:
        """This request with the caps and rulings that `later` gives. Its inputs must not have changed."""
        given = later.model_fields_set - {"resume", "docs"}  # The engine compares `docs` as paths.
        for name in sorted(given - _CHANGEABLE):
            if getattr(later, name) not in (getattr(self, name), type(self).model_fields[name].default):
                raise InputError(
                    f"`{name}` differs from the run being resumed. "
                    "Pass `resume` alone to go on, or leave it out to start a new run."
                )
        return self.model_copy(update={name: getattr(later, name) for name in given & _CHANGEABLE})


class VerifyRequest(Request):
    tool = "verify_claims"

    claims: list[Statement | ClaimInput] | None = Field(
        default=None, max_length=MAX_CLAIMS, description="Statements to check. Each should make sense alone."
    )
    text: Prose | None = Field(
        default=None, description="Prose or Markdown to take the claims from, instead of `claims`."
    )

    file: FileName | None = Field(
        default=None, description="A file to check, by path or relative name, instead of `text`."
    )
    references: bool | None = Field(
        default=None, description="Look up cited works in public catalogues. By default, whenever the web may be used."
    )

    def _require_input(self) -> None:
        if self.claims and (self.text or self.file):
            raise ValueError(f"give `claims` or `{'text' if self.text else 'file'}`, not both")
        if not (self.claims or self.text or self.file):
            raise ValueError("there is nothing to check, as `claims` and `text` are both empty; give one, or `file`")

    def supplied_claims(self) -> list[ClaimInput]:
        return [ClaimInput(text=item) if isinstance(item, str) else item for item in self.claims or ()]

    def subject_text(self) -> str:
        return self.text or "\n".join(claim.text for claim in self.supplied_claims())

    def checked_text(self) -> str | None:
        return self.text


class SearchRequest(Request):
    tool = "bounded_search"
    default_searches = 5

    question: Statement | None = Field(default=None, description="What to find out. It may have several parts.")

    def _require_input(self) -> None:
        if not self.question:
            raise ValueError("`question` is empty; say what you want to know")

    def subject_text(self) -> str:
        return self.question or ""


class AnswerRequest(SearchRequest):
    tool = "critic_answer"
    default_searches = Caps.max_searches

    question: Statement | None = Field(default=None, description="A question, or a request for a piece of writing.")
    draft: Prose | None = Field(default=None, description="Your own answer, to be checked and revised.")
    criteria: list[Statement] | None = Field(
        default=None, max_length=MAX_CRITERIA, description="What the answer must meet, such as 'under 100 words'."
    )
    max_iterations: int | None = Field(default=None, ge=1, le=20, description="Versions to critique. Default 3.")

    def subject_text(self) -> str:
        return self.draft or self.question or ""

    def checked_text(self) -> str | None:
        return self.draft


AnyRequest = TypeVar("AnyRequest", bound=Arguments)


def parse(kind: type[AnyRequest], arguments: dict[str, Any]) -> AnyRequest:
    """Validate a call's arguments, or raise an `InputError` that says what to change."""
    for name in sorted(arguments.keys() - kind.model_fields.keys()):
        close = difflib.get_close_matches(name, kind.model_fields, n=1)
        fix = f"Did you mean `{close[0]}`?" if close else f"The arguments are: {', '.join(kind.model_fields)}."
        raise InputError(f"Unknown argument {name[:60]!r} for {kind.tool}. {fix}")
    given = {name: _as_meant(name, value) for name, value in arguments.items()}
    try:
        return kind.model_validate({name: value for name, value in given.items() if value not in (None, "", [])})
    except ValidationError as error:
        raise InputError(f"Bad arguments for {kind.tool}: {_explain(error)}.") from None


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts_in(item)]
    return [value] if isinstance(value, str) else []


def _as_meant(name: str, value: Any) -> Any:
    if name in CAP_NAMES and isinstance(value, bool):
        raise InputError(f"`{name}` must be a number, not true or false.")
    if name == "docs" and isinstance(value, str | os.PathLike) and value and not str(value).startswith("["):
        value = [value]
    if name in _LISTS and isinstance(value, str) and value:  # Claude Desktop sends lists as JSON strings.
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise InputError(f'`{name}` must be a list, such as ["first", "second"].') from None
    return _encodable(value)


def _encodable(value: Any, depth: int = 2) -> Any:
    """Replace halves of surrogate pairs, which UTF-8 cannot carry. Offsets stay as they were."""
    if isinstance(value, str | os.PathLike):
        return _SURROGATE.sub("\ufffd", os.fsdecode(value))
    if isinstance(value, list | tuple) and depth:
        return [_encodable(item, depth - 1) for item in value]
    if isinstance(value, dict) and depth:
        return {key: _encodable(item, depth - 1) for key, item in value.items()}
    return value


def _explain(error: ValidationError) -> str:
    # A value that fits no branch of a union fails once a branch; the branch of its own type says why.
    details = [item for item in error.errors() if item["type"] not in ("string_type", "model_type")] or error.errors()
    problems = []
    for item in details[:3]:
        place = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part}"
            for part in item["loc"]
            if isinstance(part, int) or (re.fullmatch(r"[a-z_]{1,40}", part) and part != "str")
        ).lstrip(".")
        message = item["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if item["type"] in ("string_too_long", "too_long"):
            unit = "characters" if item["type"] == "string_too_long" else "items"
            limit = item["ctx"]["max_length"]
            message = f"has {len(item['input']):,} {unit} and the limit is {limit:,}; split it over several calls"
        problems.append(f"`{place}` {message}" if place else message)
    return "; ".join(dict.fromkeys(problems))
