"""A check's settings: the flags, over `[tool.critic-mcp]` in the nearest pyproject.toml."""

import argparse
import difflib
import math
import os
import time
import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, PrivateAttr, ValidationError

from critic_mcp.cli.arguments import DEFAULT_GROUPS, FailOn, Format, Group
from critic_mcp.errors import InputError
from critic_mcp.requests import Recency, SourceChoice
from critic_mcp.settings import Settings

_OR_JUST_ONE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_CAP = Field(strict=True, ge=0)
CAPS = ("max_searches", "max_reads", "max_cost_usd", "max_seconds")


class Arguments(BaseModel):
    """The settings that are passed on to `verify_claims` for every file."""

    context: str | None = None
    sources: SourceChoice = "auto"
    language: str | None = None
    country: str | None = None
    recency: Recency | None = None
    allowed_domains: Annotated[list[str], _OR_JUST_ONE] = []
    blocked_domains: Annotated[list[str], _OR_JUST_ONE] = []
    max_steps: Annotated[int | None, _CAP] = None


class Config(Arguments):
    """Each field is a setting and a flag. The caps are for the whole run."""

    paths: Annotated[list[Path], _OR_JUST_ONE] = []
    docs: Annotated[list[Path], _OR_JUST_ONE] = []
    exclude: Annotated[list[str], _OR_JUST_ONE] = []
    select: Annotated[list[Group], _OR_JUST_ONE] = DEFAULT_GROUPS
    ignore: Annotated[list[Group], _OR_JUST_ONE] = []
    baseline: Path | None = None
    fail_on: FailOn = "contradicted"
    format: Format = "text"
    max_searches: Annotated[int, _CAP] = 100
    max_reads: Annotated[int, _CAP] = 30
    max_cost_usd: Annotated[float, _CAP, Field(allow_inf_nan=False)] = 2.0
    max_seconds: Annotated[float, _CAP] = math.inf
    _started: float = PrivateAttr(default_factory=time.monotonic)

    @property
    def groups(self) -> set[Group]:
        return set(self.select) - set(self.ignore)

    @property
    def judges_claims(self) -> bool:
        """Whether the `claims` group is selected and has a source."""
        return "claims" in self.groups and bool(self.docs or self.sources != "documents")

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_dump(include=set(Arguments.model_fields))

    def seconds_left(self) -> float:
        return max(0, self.max_seconds - (time.monotonic() - self._started))


def configure(options: argparse.Namespace, written: Config, settings: Settings) -> Config:
    """The settings that are `written`, with the flags over them and the caps lowered to their ceilings."""
    given = {name: value for name in Config.model_fields if (value := getattr(options, name)) not in (None, [])}
    config = _validated(written.model_dump(exclude_unset=True) | given, "among the flags")
    config.docs, config.exclude = config.docs or list(settings.docs), written.exclude + options.exclude
    _choose_groups(config, options)
    # A repository's files are private until their owner says otherwise. A key in the environment does not say so.
    if config.sources == "auto" and not settings.search_is_named:
        config.sources = "documents"
    for cap in settings.ceilings.keys() & set(CAPS):
        setattr(config, cap, min(getattr(config, cap), type(getattr(config, cap))(settings.ceilings[cap])))
    return config


def _choose_groups(config: Config, options: argparse.Namespace) -> None:
    if options.select:  # A setting that ignores a group gives way to a flag that selects it.
        config.ignore = options.ignore or []
    if options.references is not None:
        config.ignore = [group for group in config.ignore if group != "references"]
        (config.select if options.references else config.ignore).append("references")
    if not config.groups:
        raise InputError("Every selected group of rules is ignored too. Change --select or --ignore.")


def read_settings(options: argparse.Namespace) -> tuple[Path, Config]:
    """The folder of the settings file, and its settings, with their paths taken from that folder."""
    file = options.config or _nearest_settings(options.paths)
    table = _our_table(file) if file else {}
    if table is None:
        raise InputError(f"{file} has no [tool.critic-mcp] table. Add one, or leave out --config.")
    root = file.absolute().parent if file else Path.cwd()
    written = _validated({name.replace("-", "_"): value for name, value in table.items()}, f"in {file}")
    for paths in (written.paths, written.docs):
        paths[:] = [root / os.path.expanduser(path) for path in paths]  # noqa: PTH111  It never raises.
    written.baseline = written.baseline and root / written.baseline
    return root, written


def _nearest_settings(paths: list[Path]) -> Path | None:
    """The pyproject.toml with our table that is at or above the first path, or else the working folder."""
    for start in dict.fromkeys(Path(os.path.abspath(path)) for path in (*paths[:1], Path())):  # noqa: PTH100
        for folder in (start, *start.parents):
            if os.path.isfile(file := folder / "pyproject.toml") and _our_table(file) is not None:  # noqa: PTH113
                return file
            if os.path.exists(folder / ".git"):  # noqa: PTH110  These never raise.
                break
    return None


def _our_table(file: Path) -> dict[str, Any] | None:
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Name another file with --config.") from None
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}. Correct it.") from None
    table = tools.get("critic-mcp", tools.get("critic_mcp")) if isinstance(tools, dict) else None
    if not isinstance(table, dict | None):
        raise InputError(f"tool.critic-mcp in {file} is not a table. Write [tool.critic-mcp] on a line of its own.")
    return table


def _validated(values: dict[str, Any], where: str) -> Config:
    try:
        return Config.model_validate(values, extra="forbid")
    except ValidationError as error:
        fault, known = error.errors()[0], [name.replace("_", "-") for name in Config.model_fields]
    name = str(fault["loc"][0]).replace("_", "-")
    if name in known:
        raise InputError(f"`{name}` {where} is {fault['input']!r}. {fault['msg'].replace('Input', 'It')}.")
    close = difflib.get_close_matches(name, known, n=1)
    fix = f"Did you mean `{close[0]}`?" if close else f"The settings are: {', '.join(known)}."
    raise InputError(f"Unknown setting `{name}` under [tool.critic-mcp] {where}. {fix}")
