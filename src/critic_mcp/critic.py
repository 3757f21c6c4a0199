"""The Python API."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NotRequired, Self, TypedDict, TypeVar, Unpack

from critic_mcp.requests import (
    AnswerRequest,
    ReadRequest,
    Recency,
    Request,
    SearchRequest,
    SourceChoice,
    VerifyRequest,
    parse,
)
from critic_mcp.results import AnswerResult, Result, SearchResult, SourcesResult, VerifyResult
from critic_mcp.runtime.engine import Caller, Engine
from critic_mcp.settings import Settings

AnyResult = TypeVar("AnyResult", bound=Result)


class _Claim(TypedDict):
    text: str
    search_query: NotRequired[str]


class _Document(TypedDict):
    text: str
    title: NotRequired[str]


class _Options(TypedDict, total=False):
    context: str
    documents: Sequence[str | _Document]
    docs: Sequence[str | os.PathLike[str]]
    sources: SourceChoice
    allowed_domains: Sequence[str]
    blocked_domains: Sequence[str]
    language: str
    country: str
    recency: Recency
    max_searches: int
    max_reads: int
    max_steps: int
    max_seconds: float
    max_cost_usd: float
    resume: str
    rulings: Sequence[Mapping[str, Any]]


class _Reading(TypedDict, total=False):
    docs: Sequence[str | os.PathLike[str]]
    resume: str
    source: str
    section: str
    find: str
    cursor: str


class Critic:
    """The tools as coroutines. They take the tools' arguments, and `file` and `docs` may name any path.

    Results are never paged, and there is no deadline unless `max_seconds` gives one. Settings come
    from `environment`, or from the process's own. Every error raised is a `CriticError`.

        async with Critic() as critic:
            result = await critic.verify_claims(["The bridge opened in 2019."], docs=["notes/"])
    """

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        self._engine = Engine(Settings.from_environment(environment))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._engine.aclose()

    async def verify_claims(
        self,
        claims: Sequence[str | _Claim] | None = None,
        *,
        text: str | None = None,
        file: str | os.PathLike[str] | None = None,
        references: bool | None = None,
        **options: Unpack[_Options],
    ) -> VerifyResult:
        """Check a list of claims, or the claims made in a text or a file."""
        arguments = {"claims": claims, "text": text, "file": file, "references": references}
        return await self._call(VerifyRequest, VerifyResult, {**arguments, **options})

    async def read_sources(self, **arguments: Unpack[_Reading]) -> SourcesResult:
        """List the sources with their sections and tables, read one, or find a phrase. This one is paged."""
        return await self._engine.read(parse(ReadRequest, dict(arguments)), Caller(is_command=False))

    async def bounded_search(self, question: str | None = None, **options: Unpack[_Options]) -> SearchResult:
        """Answer a question from evidence, within the caps."""
        return await self._call(SearchRequest, SearchResult, {"question": question, **options})

    async def critic_answer(
        self,
        question: str | None = None,
        *,
        draft: str | None = None,
        criteria: Sequence[str] | None = None,
        max_iterations: int | None = None,
        **options: Unpack[_Options],
    ) -> AnswerResult:
        """Write an answer, or take `draft`, and revise it until its facts and the criteria hold."""
        arguments = {"question": question, "draft": draft, "criteria": criteria, "max_iterations": max_iterations}
        return await self._call(AnswerRequest, AnswerResult, {**arguments, **options})

    async def _call(self, request: type[Request], kind: type[AnyResult], arguments: dict[str, Any]) -> AnyResult:
        result = await self._engine.call(parse(request, arguments), Caller(is_command=False))
        assert isinstance(result, kind)
        return result
