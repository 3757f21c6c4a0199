"""Settings, read from the environment in one place. An empty value counts as unset."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import platformdirs

from critic_mcp.errors import SetupError
from critic_mcp.requests import CAP_NAMES, Caps, Request

DEFAULT_CLAUDE = "claude-sonnet-5-6"
OPENAI_URL = "https://api.openai.com/v1"
SEARCH_PROVIDERS = {"scavio": "Scavio", "anthropic": "AnthropicSearch", "wikipedia": "Wikipedia"}
"""Each module of `sources/web` that CRITIC_SEARCH may name, and its `Provider`."""
CATALOGUES = {
    "crossref": "https://api.crossref.org",
    "doi": "https://doi.org",
    "arxiv": "https://export.arxiv.org",
    "pubmed": "https://eutils.ncbi.nlm.nih.gov",
    "openalex": "https://api.openalex.org",
}
"""Where references are looked up. `<NAME>_BASE_URL` replaces an address."""
_DECIMAL_CAPS = ("max_seconds", "max_cost_usd")


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str | None = field(repr=False)

    def redact(self, message: object) -> str:
        """A provider's words as one short line without our key, which some providers echo."""
        line = " ".join(str(message).split())
        return (line.replace(self.key, "[key]") if self.key else line)[:300]


@dataclass(frozen=True)
class Allowance:
    """What one caller may spend in a day."""

    searches: int | None = None
    usd: Decimal | None = None


@dataclass(frozen=True)
class Settings:
    scavio: Endpoint
    anthropic: Endpoint
    openai: Endpoint
    wikipedia_url: str | None
    """Replaces the address of every language's Wikipedia."""
    catalogue_urls: Mapping[str, str]
    """For each name in `CATALOGUES`, the scheme and host to ask."""
    contact: str | None
    reasoner: str
    model: str | None
    model_prices: tuple[Decimal, Decimal] | None
    search: tuple[str, ...]
    """The providers to try, in order, whenever a call uses the web."""
    search_is_named: bool
    """CRITIC_SEARCH names them, which asks for the web even where there are documents."""
    wikipedia_by_default: bool
    """No provider is named or has a key, so the web means Wikipedia."""
    search_concurrency: int
    search_price: Decimal
    docs: tuple[Path, ...]
    roots: tuple[Path, ...]
    """Further folders whose files a tool call may name."""
    project: tuple[Path, ...]
    """The folder that Claude Code works in. It counts as a root over stdio only."""
    home: Path
    ceilings: Mapping[str, Decimal]
    token: str | None = field(repr=False)
    tokens_file: Path | None
    allowed_hosts: tuple[str, ...]
    allowance: Allowance
    running_calls: int
    redis_url: str | None = field(repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] | None = None) -> Self:
        read = _Reader(os.environ if environment is None else environment)
        scavio = read.endpoint("SCAVIO", "https://api.scavio.dev")
        anthropic = read.endpoint("ANTHROPIC", "https://api.anthropic.com")
        search = read.providers()
        price = read.number("CRITIC_SEARCH_PRICE")
        tokens, daily = read.text("CRITIC_TOKENS_FILE"), read.number("CRITIC_DAILY_SEARCHES", whole=True)
        return cls(
            scavio=scavio,
            anthropic=anthropic,
            openai=read.endpoint("OPENAI", OPENAI_URL),
            wikipedia_url=read.address("WIKIPEDIA_BASE_URL", "https://en.wikipedia.org"),
            catalogue_urls={name: read.endpoint(name.upper(), url).base_url for name, url in CATALOGUES.items()},
            contact=read.contact(),
            reasoner=read.reasoner(has_key=bool(anthropic.key)),
            model=read.text("CRITIC_MODEL"),
            model_prices=read.prices(),
            search=("scavio" if scavio.key else "wikipedia",) if search is None else search,
            search_is_named=bool(search),
            wikipedia_by_default=search is None and not scavio.key,
            search_concurrency=int(read.number("CRITIC_SEARCH_CONCURRENCY", whole=True, least=1) or 1),
            search_price=Decimal("0.01") if price is None else price,
            docs=read.paths("CRITIC_DOCS"),
            roots=read.paths("CRITIC_ROOTS"),
            project=read.paths("CLAUDE_PROJECT_DIR"),
            home=Path(read.text("CRITIC_HOME") or platformdirs.user_cache_dir("critic-mcp", False)).expanduser(),
            ceilings=read.ceilings(),
            token=read.secret("CRITIC_TOKEN"),
            tokens_file=Path(tokens).expanduser() if tokens else None,
            allowed_hosts=tuple((read.text("CRITIC_ALLOWED_HOSTS") or "").replace(",", " ").split()),
            allowance=Allowance(None if daily is None else int(daily), read.number("CRITIC_DAILY_USD")),
            running_calls=int(read.number("CRITIC_RUNNING_CALLS", whole=True, least=1) or 128),
            redis_url=read.text("CRITIC_REDIS_URL"),
        )

    def caps_for(self, request: Request, default_seconds: float | None) -> tuple[Caps, list[str]]:
        """The caps for a call, and a warning for each one that a ceiling lowered."""
        defaults = Caps(max_searches=request.default_searches, max_seconds=default_seconds)
        chosen: dict[str, Any] = {}
        warnings = []
        for name in CAP_NAMES:
            asked, ceiling = getattr(request, name, None), self.ceilings.get(name)
            value = getattr(defaults, name) if asked is None else Decimal(str(asked))
            if ceiling is not None and (value is None or value > ceiling):
                value = ceiling
                if asked is not None:
                    warnings.append(f"{name} was lowered from {asked} to {ceiling}, the CRITIC_{name.upper()} ceiling.")
            if value is not None:
                chosen[name] = {"max_seconds": float, "max_cost_usd": Decimal}.get(name, int)(value)
        return replace(defaults, **chosen), warnings


def _least(cap: str) -> Decimal | int:
    least: dict[str, Decimal | int] = {"max_steps": 1, "max_iterations": 1, "max_seconds": Decimal("0.1")}
    return least.get(cap, 0)


class _Reader:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def text(self, name: str) -> str | None:
        value = self._environment.get(name, "").strip()
        # A bundle's host may leave the placeholder of a setting that the user skipped.
        return value if value and not value.startswith("${user_config.") else None

    def secret(self, name: str) -> str | None:
        value = self.text(name)
        if value and not (value.isascii() and value.isprintable() and " " not in value):
            raise SetupError(f"{name} holds a space or a character that no key has. Copy the key again.")
        return value

    def choice(self, name: str, *options: str) -> str | None:
        value = self.text(name)
        if value and value.lower() not in options:
            raise SetupError(f"{name} is {value!r}. Set it to one of: {', '.join(options)}.")
        return value and value.lower()

    def number(self, name: str, *, whole: bool = False, least: Decimal | int = 0) -> Decimal | None:
        value = self.text(name)
        if value is None:
            return None
        try:
            number = Decimal(value)
            if number.is_finite() and number >= least and not (whole and number % 1):
                return number
        except InvalidOperation:
            pass
        raise SetupError(f"{name} is {value!r}. Set it to a {'whole ' if whole else ''}number, {least} or more.")

    def paths(self, name: str) -> tuple[Path, ...]:
        """An editor leaves a placeholder such as ${workspaceFolder} as it is when no folder is open."""
        parts = (self.text(name) or "").split(os.pathsep)
        return tuple(Path(part).expanduser() for part in parts if part and not part.startswith("${"))

    def reasoner(self, has_key: bool) -> str:
        chosen = self.choice("CRITIC_REASONER", "auto", "claude", "openai", "local", "assistant") or "auto"
        keyless = self.choice("CRITIC_KEYLESS_REASONER", "local", "assistant") or "local"
        return chosen if chosen != "auto" else "claude" if has_key else keyless

    def ceilings(self) -> dict[str, Decimal]:
        found = {
            name: self.number(f"CRITIC_{name.upper()}", whole=name not in _DECIMAL_CAPS, least=_least(name))
            for name in CAP_NAMES
        }
        return {name: value for name, value in found.items() if value is not None}

    def prices(self) -> tuple[Decimal, Decimal] | None:
        read, written = self.number("CRITIC_PRICE_INPUT"), self.number("CRITIC_PRICE_OUTPUT")
        if read is not None and written is not None:
            return read, written
        if read is not None or written is not None:
            raise SetupError("Only one of CRITIC_PRICE_INPUT and CRITIC_PRICE_OUTPUT is set. Set both, or neither.")
        return None

    def providers(self) -> tuple[str, ...] | None:
        value = self.text("CRITIC_SEARCH")
        names = tuple(dict.fromkeys((value or "").lower().replace(",", " ").split()))
        if names == ("none",):
            return ()
        if value and not (names and set(names) <= set(SEARCH_PROVIDERS)):
            raise SetupError(
                f"CRITIC_SEARCH is {value!r}. Set it to one of: {', '.join(SEARCH_PROVIDERS)}, none; "
                "or to several providers, like scavio,wikipedia."
            )
        return names or None

    def contact(self) -> str | None:
        """It goes between brackets in a header, so it may hold nothing that would end either."""
        value = self.text("CRITIC_CONTACT")
        if value and not (re.fullmatch(r"[ -'*-\[\]-~]{1,200}", value) and re.search(r"\w@\w|\w\.\w", value)):
            raise SetupError(
                f"CRITIC_CONTACT is {value!r}. Set it to an e-mail address or a URL, in ASCII and without brackets."
            )
        return value

    def address(self, name: str, example: str) -> str | None:
        url = self.text(name)
        if url is None:
            return None
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise SetupError(f"{name} is not an http or https address. Write it like {example}.")
        return url.rstrip("/")

    def endpoint(self, vendor: str, default: str) -> Endpoint:
        return Endpoint(self.address(f"{vendor}_BASE_URL", default) or default, self.secret(f"{vendor}_API_KEY"))
