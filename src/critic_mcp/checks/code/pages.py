"""Check one page of Markdown or reStructuredText against its project."""

import os
import re
import textwrap
from dataclasses import replace
from pathlib import Path

from critic_mcp.checks.code.links import broken_links, broken_references, missing_paths
from critic_mcp.checks.code.problems import Problem, is_history
from critic_mcp.checks.code.project import Project
from critic_mcp.checks.code.reading import Reading
from critic_mcp.documents.formats.document import Part
from critic_mcp.documents.markdown import code_spans, read_markdown

_INDENTED_BOX = re.compile(r"^((?:!!!|\?\?\?\+?|===) .*\n)((?:(?: {4}.*|[ \r]*)\n)+)", re.M)
"""A note or a tab of MkDocs, whose text Markdown would take for code."""
_RST_CODE = re.compile(r"``.+?``|^( *)(?:\.\. code.*|(?!\.\.)\S.*::)\r?\n(?:(?:\1 .*|\r)?\n)+", re.M)


def check_page(project: Project, path: Path, text: str) -> list[Problem]:
    """What is wrong with a page, in order. A changelog, a migration guide or a plan is left alone."""
    page = path.parent.resolve() / path.name
    place = os.path.relpath(page, project.root) if page.is_relative_to(project.root) else page.name
    if is_history(Path(place)):
        return []
    read, source, found = _as_markdown(page, text), Part(text), []
    if re.search(r"`|~~~|^(?: {4}|\t|:::)", read.text, re.M):  # Only a page with code needs the project's source.
        reading = Reading(project.subject, read.text, read_markdown(read.text, "en"))
        found = reading.problems()
        found += [problem for code, start in reading.shell for problem in missing_paths(project, page, code, start)]
    prose = list(text)
    for start, end in code_spans(text) if page.suffix != ".rst" else map(re.Match.span, _RST_CODE.finditer(text)):
        prose[start:end] = re.sub(".", "*", text[start:end])
    links = [
        *broken_links(project, page, "".join(prose)),
        *(broken_references(project, "".join(prose)) if page.suffix == ".rst" else ()),
    ]
    return sorted({*(_placed(problem, read, source) for problem in found), *links})


def _as_markdown(page: Path, text: str) -> Part:
    if page.suffix != ".rst":
        return Part(_INDENTED_BOX.sub(lambda box: "\n" + textwrap.dedent(box[2]), text))
    from critic_mcp.documents.formats import rst  # docutils is slow to import.

    return rst.read(text.encode(errors="replace"), False).parts[0]


def _placed(problem: Problem, read: Part, source: Part) -> Problem:
    """The problem with its span in the page's own text, which may differ from the Markdown that was read."""
    line = read.line_at(problem.span[0])
    earlier = read.text.count(problem.name, read.starts[line], problem.span[0])
    start = source.starts[min(read.number(line), len(source.starts)) - 1]
    places = [match.start() for match in re.finditer(re.escape(problem.name), source.text[start : start + 5000])]
    start += places[min(earlier, len(places) - 1)] if places else 0
    return replace(problem, span=(start, start + len(problem.name)))
