"""The groups of rules. Each adds its findings to the files' reports, and loads what is slow only when it has work."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import aclosing

from critic_mcp.checks.code.pages import check_page
from critic_mcp.checks.code.project import PAGES, Project
from critic_mcp.cli.check.cache import Cache
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import CheckedFile, read_draft, read_page
from critic_mcp.cli.check.findings import CheckRun, FileReport, SourceQuote
from critic_mcp.cli.check.paths import display_name
from critic_mcp.documents.reading import blocks
from critic_mcp.languages.detection import detect
from critic_mcp.requests import Caps
from critic_mcp.results import Reference
from critic_mcp.settings import Settings
from critic_mcp.spending.budget import Budget

_NO_SOURCE = (
    "There is nothing to check claims against. Name your sources with --docs PATH, or allow the web with "
    "--sources web. For the checks that need no source, use --select arithmetic,code."
)


def check_claims(outcome: CheckRun, config: Config, settings: Settings, use_cache: bool) -> None:
    """Judge each file that the cache does not have. This covers the `arithmetic` group too."""
    if not config.judges_claims:
        outcome.errors += [_NO_SOURCE] * bool(outcome.reports)
        return
    cache = Cache(config, settings) if use_cache else None
    if cache:
        outcome.reports = [cache.get(report.path) or report for report in outcome.reports]
    if waiting := [report for report in outcome.reports if not report.digest]:
        from critic_mcp.cli.check.judging import Judging

        asyncio.run(Judging(config, settings, outcome).judge(waiting))
        if cache:
            cache.keep(waiting)


def check_offline(report: FileReport, config: Config, project: Project, with_arithmetic: bool) -> None:
    """Run the selected groups that need neither a judge nor the network."""
    if with_arithmetic and "arithmetic" in config.groups and (draft := read_draft(report)):
        from critic_mcp.cli.check.arithmetic import settled_claims

        draft.add_claims(*settled_claims(draft, config.language), sources=())
    if "code" in config.groups and report.path.suffix.lower() in PAGES and (page := read_page(report)):
        _check_code(page, project)


def _check_code(page: CheckedFile, project: Project) -> None:
    """Add the page's problems. A fault that the `claims` group found too is reported once."""
    findings = page.report.findings
    for problem in check_page(project, page.report.path, page.text):
        place = page.region(problem.span)[:2]
        same = {other.rule: other for other in findings if other.region[:2] <= place < other.region[2:]}
        if page.is_exempt(problem.span) or (problem.rule == "wrong-default" and "contradicted" in same):
            continue
        if "unverified" in same:
            findings.remove(same["unverified"])
        quotes = (SourceQuote(line.text.strip(), line.file.name, str(line.file), line.number) for line in problem.cited)
        page.add(problem.rule, problem.span, problem.name, problem.message, quotes)


async def check_references(reports: Sequence[FileReport], settings: Settings, seconds: float) -> None:
    """Look up each file's cited works, and report its citations that have no entry. An exempted entry still counts."""
    from critic_mcp.gather.references import looked_up
    from critic_mcp.ports import Call
    from critic_mcp.runtime.wiring import Wiring

    call = Call(Budget(Caps(max_seconds=seconds if seconds < math.inf else None)))
    async with aclosing(Wiring(settings)) as wiring:
        for draft in filter(None, map(read_draft, reports)):
            for reference in await looked_up(draft.text, "en", wiring.catalogues, call):
                _add_reference(reference, draft)
            _add_unlisted(draft)


def _add_unlisted(draft: CheckedFile) -> None:
    from critic_mcp.references.citations import unlisted_warnings

    language = detect(draft.text)
    for block in (block for block in blocks(draft.text, language) if block.kind != "code"):
        for why in unlisted_warnings(draft.text[block.start : block.end], draft.document.text, language):
            draft.add("reference-unlisted", (block.start, block.end), block.text, why)


def _add_reference(reference: Reference, draft: CheckedFile) -> None:
    span, record, why, report = reference.span or (0, 0), reference.record, " ".join(reference.problems), draft.report
    place = f"{display_name(report.path)}:{draft.region(span).line}"
    report.counts["references"] += 1
    if reference.status == "unchecked":
        report.errors.append(f"{place}: The reference was not checked. {why}")
    elif reference.status != "found":
        quotes = [SourceQuote(record.title, record.venue or "", url=record.url)] if record else []
        draft.add(f"reference-{reference.status.replace('_', '-')}", span, reference.text, why, quotes)
    elif why:
        report.warnings.append(f"{place}: {why}")
