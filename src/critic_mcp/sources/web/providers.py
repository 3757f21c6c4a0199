"""The web providers that are set up, as one: each is tried when the one before fails or finds nothing."""

import pkgutil
from decimal import Decimal
from itertools import zip_longest
from typing import Literal, Protocol

from critic_mcp.documents import urls
from critic_mcp.errors import CriticError, StoppedError, UnreadableError
from critic_mcp.evidence.passages import Source, SourceKind
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Call, Query, Store, Web, now
from critic_mcp.settings import SEARCH_PROVIDERS, Settings

Note = tuple[Literal["ok", "note", "problem"], str]


class Provider(Web, Protocol):
    name: str

    def may_find(self, query: Query) -> bool:
        """False if the query's domain filters rule out all that it has."""
        return True

    def may_read(self, url: str) -> bool:
        return self.can_read

    async def diagnose(self) -> list[Note]:
        """What `doctor` should say, learnt from free requests only."""


class Providers:
    def __init__(self, settings: Settings, store: Store) -> None:
        kinds = (pkgutil.resolve_name(f"{__package__}.{name}:{SEARCH_PROVIDERS[name]}") for name in settings.search)
        self.members: list[Provider] = [kind(settings, store) for kind in kinds]
        self._names = ", ".join(provider.name for provider in self.members)
        self.can_read = any(provider.can_read for provider in self.members)
        self.has_news = any(provider.has_news for provider in self.members)
        self._by_default = settings.wikipedia_by_default

    def announce(self, call: Call) -> None:
        """Warn that Wikipedia is being used, if it is only the default."""
        if self._by_default:
            call.warn(
                "No search provider is set up, so Wikipedia was used. Set SCAVIO_API_KEY to search the whole web, "
                "or CRITIC_SEARCH=none to send no queries."
            )

    async def search(self, query: Query, call: Call) -> list[Source]:
        if not (able := [provider for provider in self.members if provider.may_find(query)]):
            problem = f"The domain filters rule out {self._names}, and there is no other search provider."
            raise StoppedError("no_source", f"{problem} Change the filters, or set SCAVIO_API_KEY.")
        self.announce(call)
        looked = False
        for provider, following in zip_longest(able, able[1:]):
            if query.news and not provider.has_news:
                continue
            try:
                if hits := await provider.search(query, call):
                    return hits
                looked = True
            except CriticError as error:
                if looked and isinstance(error, StoppedError):
                    break
                _fall_back(error, provider, following, call)
        return []

    async def read(self, url: str, call: Call, *, fresh: bool, keep: Decimal) -> Source:
        able = [provider for provider in self.members if provider.may_read(url)]
        for provider, following in zip_longest(able, able[1:]):
            self.announce(call)
            try:
                return await provider.read(url, call, fresh=fresh, keep=keep)
            except CriticError as error:
                _fall_back(error, provider, following, call)
        raise UnreadableError(say(call.language, "unread_no_provider", providers=self._names))

    async def aclose(self) -> None:
        for provider in self.members:
            await provider.aclose()


def web_source(kind: SourceKind, text: str, title: str, url: str, published: str | None = None) -> Source:
    """A page or snippet that has just been retrieved."""
    site, time = urls.host_of(url), now().isoformat()
    return Source(kind=kind, text=text, title=title[:300], url=url, site=site, published=published, retrieved_at=time)


def _fall_back(error: CriticError, failed: Provider, following: Provider | None, call: Call) -> None:
    """Raise `error`, unless the next provider may do better."""
    if following is None or (isinstance(error, StoppedError) and error.reason != "max_cost"):
        raise error
    if not isinstance(error, UnreadableError):
        cause = str(error) or "The dollar cap was reached."
        call.warn(f"{following.name} was used in place of {failed.name}. {cause}", f"in place of {failed.name}")
