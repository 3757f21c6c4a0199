"""The only place that turns settings into parts. Each part is imported and built at its first use."""

import asyncio
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from critic_mcp.errors import SetupError
from critic_mcp.gather.run import Adapters
from critic_mcp.ports import Call, Reasoner, Store
from critic_mcp.reasoners.llm.chat import Chat, Vendor
from critic_mcp.reasoners.llm.claude import Claude
from critic_mcp.reasoners.llm.openai import OpenAI
from critic_mcp.reasoners.llm.reasoner import ModelReasoner
from critic_mcp.reasoners.local.reasoner import LocalReasoner
from critic_mcp.requests import Request
from critic_mcp.settings import DEFAULT_CLAUDE, OPENAI_URL, Settings
from critic_mcp.sources.library.index import Documents
from critic_mcp.sources.web.providers import Providers
from critic_mcp.spending.prices import price_of
from critic_mcp.store.sqlite import SqliteStore

_TURN_ON_THE_WEB = "Set SCAVIO_API_KEY or CRITIC_SEARCH=wikipedia"


class Wiring:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._libraries: dict[tuple[Path, ...], Documents] = {}

    @cached_property
    def store(self) -> Store:
        if not self.settings.redis_url:
            return SqliteStore(self.settings.home)
        try:
            from critic_mcp.store.redis import RedisStore
        except ImportError:
            raise SetupError(
                "CRITIC_REDIS_URL needs the redis extra. In the clone, run: pip install '.[redis]'"
            ) from None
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
        settings = self.settings
        vendor: Vendor = self.claude if settings.reasoner == "claude" else self._openai()
        endpoint = settings.anthropic if settings.reasoner == "claude" else settings.openai
        return Chat(vendor, price_of(vendor.model, endpoint.base_url, settings.model_prices))

    @cached_property
    def claude(self) -> Claude:
        return Claude(self.settings.anthropic, self.settings.model or DEFAULT_CLAUDE)

    def _openai(self) -> OpenAI:
        settings = self.settings
        if not settings.model:
            raise SetupError("CRITIC_REASONER is openai, but CRITIC_MODEL is not set. Set it to the model's id.")
        if not settings.openai.key and settings.openai.base_url == OPENAI_URL:
            raise SetupError("OPENAI_API_KEY is not set. Set it, or set OPENAI_BASE_URL to a server that needs none.")
        return OpenAI(settings.openai, settings.model)

    @cached_property
    def web(self) -> Providers | None:
        """The providers that are set up, or else the default."""
        settings = self.settings
        names = ("wikipedia",) if settings.wikipedia_by_default else settings.search
        return Providers(names, settings, self.store) if names else None

    def library(self, roots: Sequence[Path]) -> Documents | None:
        if not roots:
            return None
        if tuple(roots) not in self._libraries:
            self._libraries.setdefault(tuple(roots), Documents(roots, self.settings.home))
        self._libraries[tuple(roots)].check()  # Now, and not after a model has been downloaded.
        return self._libraries[tuple(roots)]

    async def parts(self, request: Request, folders: Sequence[Path], call: Call, used_web: bool = False) -> Adapters:
        """The sources that `sources` selects. `folders` are the call's own documents, like `documents`."""
        inline, choice = bool(request.inline_documents()), request.sources
        own_only = choice == "auto" and (inline or bool(folders))
        documents = choice in ("auto", "documents", "both")
        # Whoever has given only documents has not agreed to send queries.
        unasked = self.settings.wikipedia_by_default and bool(request.documents or folders)
        web = self.web if choice in ("auto", "web", "both") and not (own_only or unasked) else None
        if web and used_web:  # An earlier call of this run searched, and this one may not.
            web.announce(call)
        roots = folders or (() if own_only else self.settings.docs)
        library = await asyncio.to_thread(self.library, roots) if documents and roots else None
        if choice == "web" and not web:
            raise SetupError(f"`sources` is web, but web search is off. {_TURN_ON_THE_WEB}, or use documents.")
        if choice == "both" and not web:
            call.warn(f"Web search is off, so only documents were used. {_TURN_ON_THE_WEB} to use both.")
        return Adapters(self.reasoner, web, library, inline and documents)

    async def aclose(self) -> None:
        built = [vars(self).get(name) for name in ("web", "reasoner", "claude")]
        for part in (*built, *self._libraries.values(), vars(self).get("store")):
            if part:
                await part.aclose()
