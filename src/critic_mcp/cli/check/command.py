"""The steps of a check, in order."""

import argparse
import sys

from critic_mcp.cli.check import fixing, output
from critic_mcp.cli.check.baseline import Baseline
from critic_mcp.cli.check.cache import Cache
from critic_mcp.cli.check.config import Config, configure
from critic_mcp.cli.check.findings import FileReport, Outcome
from critic_mcp.cli.check.output import text
from critic_mcp.cli.check.paths import files_to_check
from critic_mcp.settings import Settings


def run_check(options: argparse.Namespace, settings: Settings) -> int:
    config = configure(options)
    baseline = Baseline(config.baseline, options.update_baseline) if config.baseline else None
    outcome = _check(config, settings, options)
    fixing.withdraw_circular_fixes(outcome.reports)
    for report in outcome.reports:
        failing = [found for found in report.findings if found.rule in ("contradicted", config.fail_on)]
        outcome.hidden["unverified"] += len(report.findings) - len(failing)
        report.findings = failing
    if baseline and options.update_baseline:
        baseline.update(outcome.reports)
    for report in outcome.reports:
        outcome.hidden["baselined"] += baseline.hide_known(report) if baseline else 0
        outcome.hidden["fixed"] += fixing.fix(report) if options.fix else 0
    if options.diff:
        text.print_patch(line for report in outcome.reports for line in fixing.patch(report))
    # Standard output is for the chosen format alone, so that it can be piped.
    if config.format != "text":
        output.FORMATS[config.format](outcome)
    for_people = sys.stdout if config.format == "text" and not options.diff else sys.stderr
    if config.format == "text":
        text.print_findings(outcome, for_people)
    text.print_problems(outcome)
    text.print_summary(outcome, for_people, suggest_fix=not options.fix)
    return 2 if outcome.all_errors() else 1 if outcome.findings() else 0


def _check(config: Config, settings: Settings, options: argparse.Namespace) -> Outcome:
    outcome = Outcome([])
    files = files_to_check(config, options.force_exclude, outcome)
    cache = None if options.no_cache else Cache(config, settings)
    outcome.reports = [(cache and cache.get(path)) or FileReport(path) for path in files]
    if waiting := [report for report in outcome.reports if not report.digest]:
        from critic_mcp.cli.check.judging import judge  # Loading the engine takes longer than all the rest.

        judge(waiting, config, settings, outcome)
        if cache:
            cache.keep(waiting)
    return outcome
