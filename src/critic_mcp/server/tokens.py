"""Who may call over HTTP. The file holds only a hash of each token."""

import hashlib
import hmac
import logging
import os
import re
import secrets
import tempfile
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from critic_mcp.errors import InputError, SetupError
from critic_mcp.settings import Allowance, Settings

logger = logging.getLogger(__name__)
_SHARED = "(shared)"
"""The holders of CRITIC_TOKEN. No name in a file can be spelled like this."""
_NAME = r"^[A-Za-z0-9][\w.@-]{0,63}$"


class Member(BaseModel, defer_build=True):
    name: str = Field(pattern=_NAME)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    daily_searches: int | None = Field(default=None, ge=0)
    daily_usd: Decimal | None = Field(default=None, ge=0)

    @property
    def is_named(self) -> bool:
        return self.name not in ("", _SHARED)

    def allowance(self, default: Allowance) -> Allowance:
        searches = default.searches if self.daily_searches is None else self.daily_searches
        return Allowance(searches, default.usd if self.daily_usd is None else self.daily_usd)


ANYONE = Member.model_construct(name="", sha256="")
"""The caller of a server that asks for no token."""


class TokenFile(BaseModel, defer_build=True):
    version: Literal[1] = 1
    tokens: list[Member] = []


def _digest(token: str) -> str:
    """A fast hash will do: tokens are 256 random bits, not passwords."""
    return hashlib.sha256(token.encode()).hexdigest()


def read_tokens(path: Path) -> TokenFile:
    try:
        return TokenFile.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Make it with `critic-mcp token add NAME`.") from None
    except (ValidationError, UnicodeError):
        raise SetupError(f"{path} is damaged, or from a newer critic-mcp. Restore it, or make a new one.") from None


def add_token(path: Path, name: str, searches: int | None, usd: str | None) -> str:
    listed = read_tokens(path) if path.exists() else TokenFile()
    if not re.match(_NAME, name):
        raise InputError("That name will not do. Use up to 64 letters, digits, dots, dashes and @.")
    if any(member.name == name for member in listed.tokens):
        raise InputError(f"{name} has a token already. Remove it first to replace it.")
    token = f"critic_{secrets.token_urlsafe(32)}"
    fields = {"name": name, "sha256": _digest(token), "daily_searches": searches, "daily_usd": usd}
    try:
        listed.tokens.append(Member.model_validate(fields))
    except ValidationError:
        raise InputError("A daily limit must be a number, 0 or more.") from None
    _write(path, listed)
    return token


def remove_token(path: Path, name: str) -> None:
    members = read_tokens(path).tokens
    if all(member.name != name for member in members):
        raise InputError(f"No token is named {name!r}. `critic-mcp token list` shows the names.")
    _write(path, TokenFile(tokens=[member for member in members if member.name != name]))


def _write(path: Path, listed: TokenFile) -> None:
    """Replace the file whole, so that a running server never reads half of it."""
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(listed.model_dump_json(indent=2) + "\n")
        if path.exists():
            Path(draft).chmod(path.stat().st_mode)
        Path(draft).replace(path)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}. Choose another CRITIC_TOKENS_FILE.") from None


def identify(token: str, settings: Settings) -> Member | None:
    """Whose token it is. The file is read again when it changes, so a removal needs no restart."""
    members = [Member.model_construct(name=_SHARED, sha256=_digest(settings.token))] if settings.token else []
    if path := settings.tokens_file:
        stamp = None
        with suppress(OSError):
            stamp = attrgetter("st_ino", "st_mtime_ns", "st_size")(path.stat())
        members += _named_members(path, stamp)
    # Every entry is compared, so the time taken tells nothing of which one matched.
    digest = _digest(token)
    matches = [member for member in members if hmac.compare_digest(member.sha256, digest)]
    return matches[0] if matches else None


@lru_cache(maxsize=1)
def _named_members(path: Path, stamp: object) -> list[Member]:
    try:
        return read_tokens(path).tokens
    except SetupError as error:
        logger.error("No named token is accepted for now. %s", error)
        return []
