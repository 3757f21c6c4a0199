"""The steps of a check, in order."""

import argparse
import asyncio
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from critic_mcp.checks.code.history import Earlier
from critic_mcp.checks.code.project import Project
from critic_mcp.cli.check import accepting, fixing, groups, text
from critic_mcp.cli.check.config import Config, configure, read_settings
from critic_mcp.cli.check.findings import CheckRun, FileReport
from critic_mcp.cli.check.formats import FORMATS
from critic_mcp.cli.check.paths import Filter, display_name, exclusion, expanded, files_to_check
from critic_mcp.errors import InputError
from critic_mcp.settings import Settings


def run(options: argparse.Namespace) -> int:
    """Exit code 0: clean; 1: findings; 2: an error or a partial check."""
    settings, outcome, (root, written) = Settings.from_environment(), CheckRun(), read_settings(options)
    config = configure(options, written, settings)
    _refuse_clashes(options, config)
    baseline = accepting.Baseline(config.baseline, options.update_baseline) if config.baseline else None
    project = _project_of(config, root)
    earlier = Earlier(project, options.since) if options.since else None
    scope = written.paths if options.force_exclude else None
    outcome.reports = list(map(FileReport, _files(config, project, exclusion(config.exclude, root), scope, outcome)))

    if "claims" in config.groups:
        groups.check_claims(outcome, config, settings, use_cache=not options.no_cache)
    if "references" in config.groups:
        asyncio.run(groups.check_references(outcome.reports, settings, config.seconds_left()))
    for report in outcome.reports:
        groups.check_offline(report, config, project, with_arithmetic=not config.judges_claims)
        accepting.set_aside(report, config, earlier)
    outcome.warnings += project.warnings
    if baseline:
        baseline.apply(outcome.reports)
    fixing.withdraw_unsafe_fixes(outcome.reports)
    _finish(outcome, config.format, options)
    return 2 if outcome.errors else int(bool(outcome.findings()))


def _refuse_clashes(options: argparse.Namespace, config: Config) -> None:
    if options.update_baseline and not config.baseline:
        raise InputError("--update-baseline needs a file to write. Add --baseline FILE.")
    if options.update_baseline and options.since:
        raise InputError("A baseline holds the older findings too. Leave out --since to update it.")
    if options.diff and options.format not in (None, "text"):
        raise InputError(f"--diff prints a patch, so it cannot go with --format {options.format}. Leave one out.")


def _project_of(config: Config, root: Path) -> Project:
    """The project that the settings or the working folder are in, unless the first path lies in another."""
    first = next(iter(config.paths), root).resolve()
    here, there = (Project.find(at, config.docs) for at in (root, first if first.is_dir() else first.parent))
    return here if first.is_relative_to(here.root) and (here.is_marked or not there.is_marked) else there


def _files(
    config: Config, project: Project, excluded: Filter, scope: list[Path] | None, outcome: CheckRun
) -> list[Path]:
    """The files to check. Given a `scope`, a named file is skipped if it is excluded or lies outside that."""
    if config.groups == {"code"} and not config.paths and project.pages:
        return files_to_check(list(filterfalse(excluded, project.pages)), config.docs, excluded, outcome)
    paths = list(expanded(config.paths)) or [Path()]
    files = files_to_check(paths, config.docs, excluded, outcome)
    if scope is not None:
        return _within(scope, filterfalse(excluded, files))
    if not (files or outcome.errors):
        named = ", ".join(map(display_name, paths))
        raise InputError(f"There is no document to check in {named}. Name a file, or see what is ignored or excluded.")
    return files


def _within(scope: list[Path], files: Iterable[Path]) -> list[Path]:
    folders = [path.resolve() for path in expanded(scope)]
    return [file for file in files if not scope or any(map(file.resolve().is_relative_to, folders))]


def _finish(outcome: CheckRun, form: str, options: argparse.Namespace) -> None:
    """Make or show the edits, and print. Standard output is for the patch or the format alone, so it can be piped."""
    for report in outcome.reports if options.fix or options.diff else ():
        fixing.mend(report, fixing.write_edits if options.fix else fixing.print_patch)
    outcome.gather_notes()
    print_format = None if options.diff else FORMATS.get(form)
    if print_format:
        print_format(outcome)
    text.print_run(outcome, stderr=options.diff or form != "text", with_findings=not print_format, fixed=options.fix)
