"""The `code` group and `--since`: where the pages have drifted from the project's code, and since when."""

from pathlib import Path

from critic_mcp.checks.code.history import Earlier
from critic_mcp.checks.code.pages import check_page
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.project import Project
from critic_mcp.cli.check.config import Config
from critic_mcp.cli.check.draft import fingerprint_of, ignores_of, read_source
from critic_mcp.cli.check.findings import CheckRun, Diagnostic, FileReport, Lines, SourceQuote
from critic_mcp.documents.escaping import one_line


def project_of(config: Config) -> Project:
    """The project that the settings or the working folder are in, unless the first path lies in another."""
    first = next(iter(config.paths), config.root).resolve()
    here, there = (Project.find(at, config.docs) for at in (config.root, first if first.is_dir() else first.parent))
    return here if first.is_relative_to(here.root) and (here.is_marked or not there.is_marked) else there


def check_code(report: FileReport, project: Project, earlier: Earlier | None, outcome: CheckRun) -> None:
    """Add the page's problems to its report. A fault that the `claims` group found too is reported once."""
    source = read_source(report)
    lines, ignores = Lines(source), ignores_of(report, source, is_markdown=report.path.suffix.lower() != ".rst")
    problems = [p for p in check_page(project, report.path, source) if not ignores.cover(lines.region(*p.span))]
    caused = earlier.caused(report.path, problems) if earlier else problems
    outcome.hidden["older"] += len(problems) - len(caused)
    for finding in (_as_finding(problem, lines) for problem in caused):
        same = {other.rule: other for other in report.findings if other.region.holds(finding.region)}
        if "unverified" in same:
            report.findings.remove(same["unverified"])
        if not (finding.rule == "wrong-default" and "contradicted" in same):
            report.findings.append(finding)


def _as_finding(problem: Problem, lines: Lines) -> Diagnostic:
    quotes = tuple(SourceQuote(at.text.strip(), at.file.name, str(at.file), at.number) for at in problem.cited)
    region, known_by = lines.region(*problem.span), fingerprint_of(problem.rule, problem.name)
    return Diagnostic(problem.rule, problem.name, problem.message, problem.span, region, "", known_by, quotes)


def is_older(earlier: Earlier, report: FileReport, finding: Diagnostic) -> bool:
    """Whether a claim or a reference, and all that is quoted against it, stood so at the earlier commit."""

    if finding.rule == "contradicted" and not any(quote.file or quote.url for quote in finding.quotes):
        from critic_mcp.cli.check.arithmetic import wrong_in

        # A total goes wrong when another line changes.
        return not earlier.changed(report.path) or finding.claim in wrong_in(earlier.text_of(report.path) or "")
    quoted = all(_stood(earlier, Path(quote.file), quote.text) for quote in finding.quotes if quote.file)
    return bool(finding.written) and quoted and _stood(earlier, report.path, finding.written)


def _stood(earlier: Earlier, path: Path, words: str) -> bool:
    return not earlier.changed(path) or one_line(words) in one_line(earlier.text_of(path) or "")
