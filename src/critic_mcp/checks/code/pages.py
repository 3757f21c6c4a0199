"""Check one page of Markdown or reStructuredText against its project."""

import os
import re
import textwrap
from dataclasses import replace
from pathlib import Path

from critic_mcp.checks.code.context import is_past_page
from critic_mcp.checks.code.links import broken_links, broken_references, missing_paths
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.project import Project
from critic_mcp.checks.code.reading import Reading
from critic_mcp.documents.formats.document import Part
from critic_mcp.documents.markdown import code_spans, read_markdown

_INDENTED_BOX = re.compile(r"^((?:!!!|\?\?\?\+?|===) .*\n)((?:(?: {4}.*|[ \r]*)\n)+)", re.M)
"""A note or a tab of MkDocs, whose text Markdown would take for code."""
_RST_CODE = re.compile(r"``.+?``|^( *)(?:\.\. code.*|(?!\.\.)\S.*::)\r?\n(?:(?:\1 .*|\r)?\n)+", re.M)
_RST_PAST = re.compile(r"^( *)\.\. (?:deprecated|version-?(?:changed|removed))::.*\n(?:(?:\1 .*|\r)?\n)*", re.M)
_RST_TITLED_ROLE = re.compile(r"(:(?:func|meth|class|attr|exc|mod|data):`)[^`<\n]+<([\w.~]+)>")
_RST_VARIABLE = re.compile(r"(?<=\.\. )envvar(?=::)")
_RST_MODULE = re.compile(r"^\.\. (?:py:)?(?:current|auto)?module:: +([\w.]+)", re.M)
_RST_AUTODOC = re.compile(r"^(\.\. auto(?:function|class|exception|data):: +)(\w+)(?![\w.])", re.M)


def check_page(project: Project, path: Path, text: str) -> list[Problem]:
    """What is wrong with a page, in order. A changelog, a migration guide or a plan is left alone."""
    page = path.parent.resolve() / path.name
    place = os.path.relpath(page, project.root) if page.is_relative_to(project.root) else page.name
    if is_past_page(Path(place)):
        return []
    return sorted({*_in_code(project, page, text), *_in_links(project, page, text)})


def _in_code(project: Project, page: Path, text: str) -> list[Problem]:
    """The wrong names, defaults, commands and paths."""
    read, source = _as_markdown(page, text), Part(text)
    if not re.search(r"`|~~~|^(?: {4}|\t|:::|#.*\()|[A-Z]_[A-Z]|[Dd]efault", read.text, re.M):
        return []  # A page with no code spares us reading the project.
    reading = Reading(project.subject, read.text, read_markdown(read.text, "en"))
    found = reading.problems()
    found += [problem for code in reading.shell for problem in missing_paths(project, page, *code)]
    return [_placed(problem, read, source) for problem in found]


def _in_links(project: Project, page: Path, text: str) -> list[Problem]:
    """The broken links, but for those that are shown as code."""
    if page.suffix == ".rst":
        prose = _RST_CODE.sub(lambda code: re.sub(".", "*", code[0]), text)
        return [*broken_links(project, page, prose), *broken_references(project, prose)]
    if not (found := list(broken_links(project, page, text))):
        return []
    unboxed = _INDENTED_BOX.sub(lambda box: re.sub(r"(?m)^ {4}", "..  ", box[0]), text)
    indented = [(line.start, line.end) for line in read_markdown(unboxed, "en") if line.kind == "code"]
    code = [*code_spans(text), *indented]
    return [link for link in found if not any(start <= link.span[0] < end for start, end in code)]


def _as_markdown(page: Path, text: str) -> Part:
    """The page as plain Markdown, without Sphinx's notes on earlier versions."""
    if page.suffix != ".rst":
        return Part(_INDENTED_BOX.sub(lambda box: "\n" + textwrap.dedent(box[2]), text))
    from critic_mcp.documents.formats import rst  # docutils is slow to import.

    text = _RST_PAST.sub(lambda note: "\n" * note[0].count("\n"), text)
    text = _RST_VARIABLE.sub("data", _RST_TITLED_ROLE.sub(r"\1\2", text))
    return rst.read(_qualified(text).encode(errors="replace"), False).parts[0]


def _qualified(text: str) -> str:
    """reStructuredText with the module's name before each name in `.. autofunction:: name` and its like."""
    modules = set(_RST_MODULE.findall(text))
    return _RST_AUTODOC.sub(rf"\1{modules.pop()}.\2", text) if len(modules) == 1 else text


def _placed(problem: Problem, read: Part, source: Part) -> Problem:
    """The problem with its span in the page's own text, which may differ from the Markdown that was read."""
    line = read.line_at(problem.span[0])
    earlier = read.text.count(problem.name, read.starts[line], problem.span[0])
    start = source.starts[min(read.number(line), len(source.starts)) - 1]
    places = [match.start() for match in re.finditer(re.escape(problem.name), source.text[start : start + 5000])]
    start += places[min(earlier, len(places) - 1)] if places else 0
    return replace(problem, span=(start, start + len(problem.name)))
