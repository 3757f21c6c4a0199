"""The steps of a check, in order. A slow group is imported only if it has work to do."""

import argparse
import asyncio
import sys
from functools import cache, partial

from critic_mcp.checks.code.history import Earlier
from critic_mcp.checks.code.project import PAGES, Project
from critic_mcp.cli.check import drift, fixing, output
from critic_mcp.cli.check.baseline import Baseline
from critic_mcp.cli.check.config import Config, configure
from critic_mcp.cli.check.draft import read_draft
from critic_mcp.cli.check.findings import CheckRun, FileReport
from critic_mcp.cli.check.output import text
from critic_mcp.cli.check.paths import files_to_check
from critic_mcp.settings import Settings

_NO_SOURCE = (
    "There is nothing to check claims against. Name your sources with --docs PATH, or allow the web with "
    "--sources web. For the checks that need no source, use --select arithmetic,code."
)


def run(options: argparse.Namespace) -> int:
    settings, outcome = Settings.from_environment(), CheckRun()
    config = configure(options, settings)
    baseline = Baseline(config.baseline, options.update_baseline) if config.baseline else None
    project = drift.project_of(config)
    earlier = Earlier(project, options.since) if options.since else None
    outcome.reports = [FileReport(path) for path in files_to_check(config, project, options.force_exclude, outcome)]
    _run_groups(config, settings, outcome, project, earlier)
    fixing.withdraw_unsafe_fixes(outcome.reports)
    _hide_accepted(outcome, config, earlier, baseline)
    for report in outcome.reports if options.fix else ():
        fixing.fix(report)
    _print(outcome, config, options)
    return 2 if outcome.all_errors() else 1 if outcome.findings() else 0


def _run_groups(
    config: Config, settings: Settings, outcome: CheckRun, project: Project, earlier: Earlier | None
) -> None:
    groups, draft_of = config.groups, cache(read_draft)
    if "claims" in groups and outcome.reports:
        _judge_claims(config, settings, outcome)
    if "arithmetic" in groups and not ("claims" in groups and config.has_source):
        from critic_mcp.cli.check.arithmetic import check_arithmetic

        for draft in filter(None, map(draft_of, outcome.reports)):
            check_arithmetic(draft, config.arguments.get("language"))
    if "references" in groups:
        from critic_mcp.cli.check.references import look_up_all

        asyncio.run(look_up_all(list(filter(None, map(draft_of, outcome.reports))), settings, config.seconds_left()))
    for report in outcome.reports if "code" in groups else ():
        if report.path.suffix.lower() in PAGES:
            drift.check_code(report, project, earlier, outcome)
    outcome.warnings += project.warnings


def _judge_claims(config: Config, settings: Settings, outcome: CheckRun) -> None:
    from critic_mcp.cli.check.cache import Cache

    if not config.has_source:
        outcome.errors.append(_NO_SOURCE)
        return
    kept = Cache(config, settings) if config.use_cache else None
    outcome.reports = [(kept and kept.get(report.path)) or report for report in outcome.reports]
    if waiting := [report for report in outcome.reports if not report.digest]:
        from critic_mcp.cli.check.judging import judge_files

        judge_files(waiting, config, settings, outcome)
        if kept:
            kept.keep(waiting)


def _hide_accepted(outcome: CheckRun, config: Config, earlier: Earlier | None, baseline: Baseline | None) -> None:
    """Count the findings, and leave only those that fail the check, in reading order."""
    for report in outcome.reports:
        report.findings.sort(key=lambda finding: finding.region)
        outcome.found.update(finding.rule for finding in report.findings)
    if config.fail_on != "unverified":
        outcome.hide("unverified", lambda report, finding: finding.rule == "unverified")
    if earlier:
        outcome.hide("older", partial(drift.is_older, earlier))
    if baseline:
        baseline.apply(outcome)


def _print(outcome: CheckRun, config: Config, options: argparse.Namespace) -> None:
    """Standard output is for the chosen format alone, so that it can be piped."""
    for_people = sys.stdout if config.format == "text" and not options.diff else sys.stderr
    if options.diff:
        text.print_patch(line for report in outcome.reports for line in fixing.patch(report))
    text.print_edits(outcome, for_people)
    if config.format == "text":
        text.print_findings(outcome, for_people)
    else:
        output.FORMATS[config.format](outcome)
    text.print_problems(outcome)
    text.print_hints(outcome, for_people, suggest_fix=not options.fix)
    text.print_summary(outcome, for_people)
