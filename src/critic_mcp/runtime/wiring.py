"""The only place that turns settings into parts. Each part is imported and built at its first use."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from critic_mcp.errors import SetupError
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather.run import Run, RunState
from critic_mcp.ports import Call, Catalogue, Reasoner, Store
from critic_mcp.reasoners.assistant import AssistantReasoner
from critic_mcp.reasoners.llm.chat import Chat
from critic_mcp.reasoners.llm.claude import Claude
from critic_mcp.reasoners.llm.openai import OpenAI
from critic_mcp.reasoners.llm.reasoner import ModelReasoner
from critic_mcp.reasoners.local.reasoner import LocalReasoner
from critic_mcp.requests import Request, VerifyRequest
from critic_mcp.settings import DEFAULT_CLAUDE, OPENAI_URL, Settings
from critic_mcp.sources.catalogues.registry import connect_all
from critic_mcp.sources.library.documents import Documents
from critic_mcp.sources.library.index import Index
from critic_mcp.sources.web.providers import Providers
from critic_mcp.store.sqlite import SqliteStore

_TURN_ON_THE_WEB = "CRITIC_SEARCH is none. Unset it, or set it to scavio or wikipedia"


class Wiring:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def store(self) -> Store:
        if not self.settings.redis_url:
            return SqliteStore(self.settings.home)
        try:
            from critic_mcp.store.redis import RedisStore
        except ImportError:
            raise SetupError("CRITIC_REDIS_URL needs an extra. In the clone, run: pip install '.[redis]'") from None
        return RedisStore(self.settings.redis_url)

    @property
    def store_name(self) -> str:
        return "Redis" if self.settings.redis_url else str(self.settings.home)

    @cached_property
    def reasoner(self) -> Reasoner:
        """The server's own judge. A calling assistant takes its place for one call at a time."""
        return ModelReasoner(self.chat) if self.settings.reasoner in ("claude", "openai") else LocalReasoner()

    @cached_property
    def chat(self) -> Chat:
        settings, model = self.settings, self.settings.model
        if settings.reasoner == "claude":
            return Chat(Claude(settings.anthropic, model or DEFAULT_CLAUDE), settings.model_prices)
        if not model:
            raise SetupError("CRITIC_REASONER is openai, but CRITIC_MODEL is not set. Set it to the model's id.")
        if not settings.openai.key and settings.openai.base_url == OPENAI_URL:
            raise SetupError("OPENAI_API_KEY is not set. Set it, or set OPENAI_BASE_URL to a server that needs none.")
        return Chat(OpenAI(settings.openai, model), settings.model_prices)

    @cached_property
    def web(self) -> Providers | None:
        return Providers(self.settings, self.store) if self.settings.search else None

    @cached_property
    def catalogues(self) -> list[Catalogue]:
        return connect_all(self.settings, self.store)

    @cached_property
    def index(self) -> Index:
        return Index(self.settings.home)

    def library(self, roots: Sequence[Path], checked: Path | None = None) -> Documents | None:
        return Documents(self.index, roots, checked) if roots else None

    def run(self, state: RunState, request: Request, call: Call, caller_judges: bool) -> Run:
        """A run with the judge that is set, and the sources that `sources` selects."""
        web = self._web_for(request, has_documents=bool(request.documents or state.folders or self.settings.docs))
        if request.sources == "both" and not web:
            call.warn(f"Web search is off, so only documents were used: {_TURN_ON_THE_WEB}.")
        if web and any(source.from_web for source in state.sources):
            web.announce(call)  # An earlier call of this run searched, and this one may not.
        run = Run(state, request, call, AssistantReasoner() if caller_judges else self.reasoner, web)
        run.web_is_off, run.slots = not self.settings.search, self.settings.search_concurrency
        if isinstance(request, VerifyRequest) and (web if request.references is None else request.references):
            run.catalogues = self.catalogues
        if request.sources not in ("web", "none"):
            run.inline, run.library = request.inline_documents(), self._library_for(request, state)
        call.rulings = Rulings(state.exchange, run.pool, state.language, call.warn) if caller_judges else None
        return run

    def _library_for(self, request: Request, state: RunState) -> Documents | None:
        """The call's own files or documents take the place of those in the settings."""
        configured = () if request.sources == "auto" and request.inline_documents() else self.settings.docs
        checked = Path(state.checked_file) if state.checked_file else None
        return self.library(list(map(Path, state.folders)) or configured, checked)

    def _web_for(self, request: Request, has_documents: bool) -> Providers | None:
        """Promise 6: whoever has documents, even blank ones, sends nothing to the web without asking for it."""
        if request.sources == "web" and not self.web:
            raise SetupError(f"`sources` is web, but web search is off: {_TURN_ON_THE_WEB}.")
        by_default = request.sources == "auto" and (self.settings.search_is_named or not has_documents)
        return self.web if by_default or request.sources in ("web", "both") else None

    async def aclose(self) -> None:
        built = vars(self)
        for part in (*built.get("catalogues", ()), *map(built.get, ("web", "reasoner", "index", "store"))):
            if part:
                await part.aclose()
