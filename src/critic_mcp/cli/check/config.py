"""A check's settings: the flags, over `[tool.critic-mcp]` in the nearest pyproject.toml."""

import argparse
import difflib
import math
import os
import time
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from critic_mcp.cli.arguments import CHOICES, DEFAULT_GROUPS, GROUPS
from critic_mcp.errors import InputError
from critic_mcp.settings import Settings

_TEXT, _LIST, _WHOLE, _NUMBER = "text in quotes", "a list of texts in quotes", "a whole number", "a number"
_FITS: dict[str, Callable[[Any], bool]] = {
    _TEXT: lambda value: isinstance(value, str),
    _LIST: lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    _WHOLE: lambda value: type(value) is int,
    _NUMBER: lambda value: type(value) in (int, float) and math.isfinite(value),
}
_OWN = {
    **dict.fromkeys(("paths", "docs", "exclude", "select", "ignore"), _LIST),
    **dict.fromkeys(("baseline", "fail_on", "format"), _TEXT),
}
_PASSED_ON = {
    **dict.fromkeys(("context", "sources", "language", "country", "recency"), _TEXT),
    **dict.fromkeys(("allowed_domains", "blocked_domains"), _LIST),
    **dict.fromkeys(("max_searches", "max_reads", "max_steps"), _WHOLE),
    **dict.fromkeys(("max_seconds", "max_cost_usd"), _NUMBER),
}
_DEFAULTS: dict[str, Any] = {"paths": [], "select": DEFAULT_GROUPS, "ignore": [], "baseline": None}
_DEFAULTS |= {"fail_on": "contradicted", "format": "text", "sources": "auto"}
DEFAULT_CAPS = {"max_searches": 100, "max_reads": 30, "max_cost_usd": 2.0, "max_seconds": math.inf}


@dataclass(frozen=True)
class Config:
    root: Path
    """The folder that `exclude` starts from."""
    paths: list[Path]
    """Those named, or else those of the settings. Empty if there are neither."""
    scope: list[Path]
    """The `paths` of the settings. With --force-exclude, a named file outside them is skipped."""
    docs: list[Path]
    exclude: list[str]
    groups: list[str]
    baseline: Path | None
    fail_on: str
    format: str
    arguments: dict[str, Any]
    """Those of `verify_claims`, for every file."""
    use_cache: bool
    caps: dict[str, float]
    """For the whole run: each as given or by default, and under its ceiling."""
    started: float = field(default_factory=time.monotonic)

    @property
    def has_source(self) -> bool:
        return bool(self.docs) or self.arguments["sources"] != "documents"

    def seconds_left(self) -> float:
        return max(0, self.caps["max_seconds"] - (time.monotonic() - self.started))


def configure(options: argparse.Namespace, settings: Settings) -> Config:
    (root, written), ceilings = _from_settings_file(options), settings.ceilings
    given = {name: value for name in (*_OWN, *_PASSED_ON) if (value := getattr(options, name)) not in (None, [])}
    # A setting that ignores a group gives way to a flag that selects it.
    given |= {"ignore": options.ignore or []} if options.select else {}
    values: dict[str, Any] = {**_DEFAULTS, "docs": list(settings.docs), **written, **given}
    _refuse_clashes(options, values["baseline"])
    # A repository's files are private until their owner says otherwise. A key in the environment does not say so.
    if values["sources"] == "auto" and not settings.search_is_named:
        values["sources"] = "documents"
    return Config(
        root=root,
        scope=written.get("paths", []),
        exclude=[*written.get("exclude", ()), *options.exclude],
        groups=_groups(values["select"], values["ignore"], options.references),
        format="text" if options.diff else values["format"],
        arguments={name: values[name] for name in _PASSED_ON if name in values} | {"references": False},
        caps={
            cap: min(values.get(cap, usual), float(ceilings.get(cap, math.inf))) for cap, usual in DEFAULT_CAPS.items()
        },
        use_cache=not options.no_cache,
        **{name: values[name] for name in ("paths", "docs", "baseline", "fail_on")},
    )


def _refuse_clashes(options: argparse.Namespace, baseline: Path | None) -> None:
    if options.update_baseline and not baseline:
        raise InputError("--update-baseline needs a file to write. Add --baseline FILE.")
    if options.update_baseline and options.since:
        raise InputError("A baseline holds the older findings too. Leave out --since to update it.")
    if options.diff and options.format not in (None, "text"):
        raise InputError(f"--diff prints a patch, so it cannot go with --format {options.format}. Leave one out.")


def _groups(select: Sequence[str], ignore: Sequence[str], references: bool | None) -> list[str]:
    for name in (*select, *ignore):
        if name not in GROUPS:
            raise InputError(f"{name!r} is no group of rules. --select and --ignore take: {', '.join(GROUPS)}.")
    chosen = {group: group in select and group not in ignore for group in GROUPS}
    if references is not None:
        chosen["references"] = references
    if not any(chosen.values()):
        raise InputError("Every selected group of rules is ignored too. Change --select or --ignore.")
    return [group for group in GROUPS if chosen[group]]


def _from_settings_file(options: argparse.Namespace) -> tuple[Path, dict[str, Any]]:
    """The folder of the settings file, and its settings, with their paths taken from that folder."""
    file, table = _settings_file(options.config, options.paths)
    root = file.parent if file else Path.cwd()
    values = {name.replace("-", "_"): _checked(name, value, file) for name, value in table.items()}
    for name in values.keys() & {"paths", "docs"}:
        values[name] = [root / os.path.expanduser(path) for path in values[name]]  # noqa: PTH111  It never raises.
    if values.get("baseline"):
        values["baseline"] = root / values["baseline"]
    return root, {name: value for name, value in values.items() if value or name != "docs"}


def _settings_file(named: Path | None, paths: list[Path]) -> tuple[Path | None, dict[str, Any]]:
    if named:
        table = _our_table(named)
        if table is None:
            raise InputError(f"{named} has no [tool.critic-mcp] table. Add one, or leave out --config.")
        return named.absolute(), table
    for start in dict.fromkeys(Path(os.path.abspath(path)) for path in (*paths[:1], Path())):  # noqa: PTH100
        for folder in (start, *start.parents):
            file = folder / "pyproject.toml"
            if os.path.isfile(file) and (table := _our_table(file)) is not None:  # noqa: PTH113  It never raises.
                return file, table
            if os.path.exists(folder / ".git"):  # noqa: PTH110
                break
    return None, {}


def _our_table(file: Path) -> dict[str, Any] | None:
    try:
        tools = tomllib.loads(file.read_text(encoding="utf-8-sig")).get("tool")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Name another file with --config.") from None
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML in UTF-8: {error}. Correct it.") from None
    table = tools.get("critic-mcp", tools.get("critic_mcp")) if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise InputError(f"tool.critic-mcp in {file} is not a table. Write [tool.critic-mcp] on a line of its own.")
    return table


def _checked(written: str, value: Any, file: Path | None) -> Any:
    name, kinds = written.replace("-", "_"), _OWN | _PASSED_ON
    if name not in kinds:
        known = [known.replace("_", "-") for known in kinds]
        close = difflib.get_close_matches(written, known, n=1)
        fix = f"Did you mean `{close[0]}`?" if close else f"The settings are: {', '.join(known)}."
        raise InputError(f"Unknown setting `{written}` under [tool.critic-mcp] in {file}. {fix}")
    kind = kinds[name]
    value = [value] if kind == _LIST and isinstance(value, str) else value
    if name in CHOICES and value not in CHOICES[name]:
        raise InputError(f"`{written}` in {file} is {value!r}. Set it to one of: {', '.join(CHOICES[name])}.")
    if not _FITS[kind](value):
        raise InputError(f"`{written}` in {file} is {value!r}. Set it to {kind}.")
    return value
