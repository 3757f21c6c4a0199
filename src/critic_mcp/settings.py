"""Settings, read from the environment in one place. An empty value counts as unset."""

import math
import os
import re
from collections.abc import Mapping
from contextlib import suppress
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
_LEAST_CAPS: dict[str, Decimal | int] = {"max_steps": 1, "max_iterations": 1, "max_seconds": Decimal("0.1")}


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


class Settings:
    def __init__(self, read: "_Reader") -> None:
        self.scavio = read.endpoint("SCAVIO", "https://api.scavio.dev")
        self.anthropic = read.endpoint("ANTHROPIC", "https://api.anthropic.com")
        self.openai = read.endpoint("OPENAI", OPENAI_URL)
        self.wikipedia_url = read.address("WIKIPEDIA_BASE_URL", "https://en.wikipedia.org")
        """Replaces the address of every language's Wikipedia."""
        self.catalogue_urls = {name: read.endpoint(name.upper(), url).base_url for name, url in CATALOGUES.items()}
        self.contact = read.contact()

        self.reasoner = read.reasoner(has_key=bool(self.anthropic.key))
        self.model = read.text("CRITIC_MODEL")
        self.model_prices = read.prices()

        named = read.providers()
        self.search = ("scavio" if self.scavio.key else "wikipedia",) if named is None else named
        """The providers to try, in order, whenever a call uses the web."""
        self.search_is_named = bool(named)
        """CRITIC_SEARCH names them, which asks for the web even where there are documents."""
        self.wikipedia_by_default = named is None and not self.scavio.key
        self.search_concurrency = read.count("CRITIC_SEARCH_CONCURRENCY", least=1) or 1
        price = read.number("CRITIC_SEARCH_PRICE")
        self.search_price = Decimal("0.01") if price is None else price

        self.docs = read.paths("CRITIC_DOCS")
        self.roots = read.paths("CRITIC_ROOTS")
        """Further folders whose files a tool call may name."""
        self.project = read.paths("CLAUDE_PROJECT_DIR")
        """The folder that Claude Code works in. It counts as a root over stdio only."""
        self.home = read.path("CRITIC_HOME") or platformdirs.user_cache_path("critic-mcp", False)
        self.ceilings = {cap: limit for cap in CAP_NAMES if (limit := read.ceiling(cap)) is not None}

        self.token = read.secret("CRITIC_TOKEN")
        self.tokens_file = read.path("CRITIC_TOKENS_FILE")
        self.allowed_hosts = read.listed("CRITIC_ALLOWED_HOSTS")
        self.allowance = Allowance(read.count("CRITIC_DAILY_SEARCHES"), read.number("CRITIC_DAILY_USD"))
        self.running_calls = read.count("CRITIC_RUNNING_CALLS", least=1) or 128
        self.redis_url = read.text("CRITIC_REDIS_URL")

    def __repr__(self) -> str:
        return repr({name: value for name, value in vars(self).items() if name not in ("token", "redis_url")})

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] | None = None) -> Self:
        return cls(_Reader(os.environ if environment is None else environment))

    def caps_for(self, request: Request, default_seconds: float | None) -> tuple[Caps, list[str]]:
        """The caps for a call, and a warning for each one that a ceiling lowered."""
        asked = request.model_dump(include=set(CAP_NAMES), exclude_none=True)
        caps = replace(Caps(request.default_searches, max_seconds=default_seconds), **asked)
        wanted = {cap: math.inf if value is None else float(value) for cap, value in vars(caps).items()}
        lowered: dict[str, Any] = {cap: limit for cap, limit in self.ceilings.items() if wanted[cap] > float(limit)}
        warning = "{} was lowered from {} to {}, the CRITIC_{} ceiling."
        warnings = [warning.format(cap, asked[cap], lowered[cap], cap.upper()) for cap in lowered if cap in asked]
        return replace(caps, **lowered), warnings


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
        if (value := self.text(name)) is None:
            return None
        with suppress(InvalidOperation):
            if (number := Decimal(value)).is_finite() and number >= least and not (whole and number % 1):
                return number
        raise SetupError(f"{name} is {value!r}. Set it to a {'whole ' if whole else ''}number, {least} or more.")

    def count(self, name: str, least: int = 0) -> int | None:
        return None if (number := self.number(name, whole=True, least=least)) is None else int(number)

    def listed(self, name: str) -> list[str]:
        return (self.text(name) or "").replace(",", " ").split()

    def path(self, name: str) -> Path | None:
        return Path(value).expanduser() if (value := self.text(name)) else None

    def paths(self, name: str) -> tuple[Path, ...]:
        """An editor leaves a placeholder such as ${workspaceFolder} as it is when no folder is open."""
        parts = (self.text(name) or "").split(os.pathsep)
        return tuple(Path(part).expanduser() for part in parts if part and not part.startswith("${"))

    def reasoner(self, has_key: bool) -> str:
        chosen = self.choice("CRITIC_REASONER", "auto", "claude", "openai", "local", "assistant") or "auto"
        keyless = self.choice("CRITIC_KEYLESS_REASONER", "local", "assistant") or "local"
        return chosen if chosen != "auto" else "claude" if has_key else keyless

    def ceiling(self, cap: str) -> Decimal | None:
        return self.number(f"CRITIC_{cap.upper()}", whole=cap not in _DECIMAL_CAPS, least=_LEAST_CAPS.get(cap, 0))

    def prices(self) -> tuple[Decimal, Decimal] | None:
        read, written = self.number("CRITIC_PRICE_INPUT"), self.number("CRITIC_PRICE_OUTPUT")
        if read is not None and written is not None:
            return read, written
        if read is not None or written is not None:
            raise SetupError("Only one of CRITIC_PRICE_INPUT and CRITIC_PRICE_OUTPUT is set. Set both, or neither.")
        return None

    def providers(self) -> tuple[str, ...] | None:
        names = tuple(dict.fromkeys(map(str.lower, self.listed("CRITIC_SEARCH"))))
        if names == ("none",):
            return ()
        if (value := self.text("CRITIC_SEARCH")) and not (names and set(names) <= set(SEARCH_PROVIDERS)):
            known = f"{', '.join(SEARCH_PROVIDERS)}, none; or to several providers, like scavio,wikipedia"
            raise SetupError(f"CRITIC_SEARCH is {value!r}. Set it to one of: {known}.")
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
        if (url := self.text(name)) is None:
            return None
        with suppress(ValueError):
            if (parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname and parts.port != 0:
                return url.rstrip("/")
        raise SetupError(f"{name} is not an http or https address. Write it like {example}.")

    def endpoint(self, vendor: str, default: str) -> Endpoint:
        return Endpoint(self.address(f"{vendor}_BASE_URL", default) or default, self.secret(f"{vendor}_API_KEY"))
