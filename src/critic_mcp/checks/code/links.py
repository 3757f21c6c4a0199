"""Relative links, heading anchors and paths in the repository."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from critic_mcp.checks.code.codebase import nearest
from critic_mcp.checks.code.context import says
from critic_mcp.checks.code.problems import Problem
from critic_mcp.checks.code.project import Project, text_of
from critic_mcp.checks.code.usage import NOT_CODE
from critic_mcp.documents.inline import blanked, read_inline
from critic_mcp.documents.markdown import fences
from critic_mcp.documents.model import Span

_LINK = re.compile(
    r"(?<!\\)\]\(\s*(?:<([^<>\n]+)>|([^\s()<>]+)(?=\)|\s+[\"']))"
    r"|^ {0,3}\[[^\]^]+\]: +(\S+)(?= +[\"'(]|\s*$)|<(?:a|img) [^<>]*?(?:href|src)=[\"']([^\"']+)",
    re.M,
)
_RST_LINK = re.compile(
    r"^ *\.\. (?:(?:literal)?include|image|figure):: +(\S+)|<([^\s<>]+[^_\s<>])>`_"
    r"|:(?:doc|download):`(?:[^`<]*<)?([^`<>]+)>?`",
    re.M,
)
_TOCTREE = re.compile(r"^\.\. toctree::.*\n((?:(?: .*|\r)?(?:\n|$))+)", re.M)
_TOCTREE_ENTRY = re.compile(r"^ +(?:[^:<\n][^<\n]*<)?(?!(?:self|genindex|modindex|search)\b)([\w./-]+)>?\s*$", re.M)
_RST_REFERENCE = re.compile(
    r":ref:`(?:[^`<]*<)?(?!(?:gen|mod)index|search)([\w .-]+)>?`|(?<![^\s(])`([\w][^`<]*)`_(?!\w)"
)
_RST_TARGET = re.compile(r"^ *(\S.*)\n *[=~^*#+\"'`-]{3,}\r?$|\.\. _`?([^:`]+)|`([^`<]+)<[^`]+`_|_`([^`\n]+)`", re.M)
_BRINGS_LABELS = re.compile(r"intersphinx|autosectionlabel|rst_(?:epi|pro)log")
_ELSEWHERE = re.compile(r"^[/~@]|[:{}$*|]|^www\.")
_HEADING = re.compile(r"^[ >]*#{1,6} +(.+)|^(.+)\n(?:=+|-+) *$|<h\d[^>]*>(.+?)</h", re.M)
_ANCHOR = re.compile(r"\{:? *#([^\s}]+)|\b(?:id|name)=[\"']?([^\s\"'>]+)|^\((.+)\)=", re.M)
_GENERATED = re.compile(r"^ *(?::::|--8<--|\{[!%]|`+\{(?:include|eval-rst|auto))", re.M)
_PATH = re.compile(
    r"(?<!> )(?<!-o )(?<!-output.)(?<!mkdir )(?<!touch )(?!\S*/(?:my|your)[_-])"  # Not one that the reader makes.
    r"(?<![^\s=])(?:\./)?((?:[\w.-]+/)+[\w.-]*)(?![^\s:])"
)
_ANYONES = re.compile(r"\..*|docs?|tests?|src|app|lib|bin|data|config|static|templates|build|dist")


def broken_links(project: Project, page: Path, text: str) -> Iterator[Problem]:
    """Each link that leads nowhere."""
    in_sphinx = _is_myst(project, page)
    for match in _links_in(page, blanked(text)):
        written, span = _last_group(match)
        name, _, anchor = map(unquote, written.partition("#"))
        if (
            _may_lead_to_a_file(written, name, in_sphinx)
            and (right := _mended(project, page, name, anchor)) is not None
        ):
            yield Problem(span, "broken-link", written, page.name, right)


def _is_myst(project: Project, page: Path) -> bool:
    """Whether a page is Markdown that Sphinx builds."""
    folders = (folder for folder in page.parents if folder.is_relative_to(project.root))
    return page.suffix != ".rst" and any(_exists(folder / "conf.py") for folder in folders)


def _may_lead_to_a_file(written: str, name: str, in_sphinx: bool) -> bool:
    """In Sphinx, a link that names no file may name a label or an object."""
    is_label = in_sphinx and "/" not in name and not NOT_CODE.fullmatch(name.rpartition(".")[2])
    return not (is_label or _ELSEWHERE.search(written))


def _last_group(match: re.Match[str]) -> tuple[str, Span]:
    return match[match.lastindex or 0], match.span(match.lastindex or 0)


def _links_in(page: Path, text: str) -> Iterator[re.Match[str]]:
    """The page's links and table of contents. The last group of each match is where it leads."""
    yield from (_RST_LINK if page.suffix == ".rst" else _LINK).finditer(text)
    for contents in _TOCTREE.finditer(text):
        yield from _TOCTREE_ENTRY.finditer(text, *contents.span(1))


def _mended(project: Project, page: Path, name: str, anchor: str) -> str | None:
    """For a broken link, the nearest sound one or else "". None if the link is sound, or we cannot tell."""
    wanted = Path(os.path.normpath(page.parent / name.partition("?")[0])) if name else page
    # `../../issues` leads out of the repository, to its host's other pages.
    if not wanted.is_relative_to(project.root) or project.ignores(wanted):
        return None
    if target := next(filter(_exists, _files_meant(page, wanted, name)), None):
        return _mended_anchor(target, name, anchor)
    # A source distribution leaves out whole folders.
    is_left_out = _exists(project.root / "PKG-INFO") and not _exists(wanted.parent)
    return None if is_left_out else _near(project, wanted, page.parent)


def _mended_anchor(target: Path, name: str, anchor: str) -> str | None:
    slugs = _anchors(text_of(target)) if anchor and target.suffix == ".md" else None
    # A heading that is there twice gets a number.
    if slugs is None or {_anchor_key(anchor), _anchor_key(re.sub(r"[-_]\d+$", "", anchor))} & set(
        map(_anchor_key, slugs)
    ):
        return None
    return (close := nearest(anchor, slugs)) and f"{name}#{close}"


def broken_references(project: Project, text: str) -> Iterator[Problem]:
    """Each `:ref:` to no label, and each reference to a title or target that a reStructuredText page lacks."""
    # Sphinx's extensions and included files bring labels and targets that we cannot see.
    borrows = ".. include::" in text or _BRINGS_LABELS.search(project.subject.code.text)
    targets = {" ".join("".join(found).lower().split()) for found in _RST_TARGET.findall(text)}
    for match in _RST_REFERENCE.finditer(text):
        written, span = _last_group(match)
        known, name = project.labels if match[1] else targets, " ".join(written.lower().split())
        if name not in known and ((close := nearest(name, known, misspelt=True)) or not borrows):
            yield Problem(span, "broken-link", written, "page", close)


def _files_meant(page: Path, wanted: Path, name: str) -> Iterator[Path]:
    """The files that a link may mean. Site builders drop or change the ending, and make each page a folder."""
    yield wanted
    if wanted.suffix not in (".md", ".rst"):
        for path in (wanted, Path(os.path.normpath(page.with_suffix("") / name))):
            stem = str(path).removesuffix(".html")
            yield from (path, *(Path(stem + ending) for ending in (".md", ".mdx", ".rst")))


@lru_cache(maxsize=256)
def _anchors(text: str) -> list[str] | None:
    """The anchors of a Markdown page, or None if a site builder adds more."""
    if _GENERATED.search(text):
        return None
    for fence in reversed(fences(text)):
        text = text[: fence.start] + text[fence.end :]
    headings = (read_inline(re.sub(r"\{.*\}|:\w+:", "", "".join(found)))[0] for found in _HEADING.findall(text))
    slugs = [re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-") for heading in headings]
    return [*slugs, *map("".join, _ANCHOR.findall(text)), "top", "readme"]


def _anchor_key(anchor: str) -> str:
    """Equal for the anchors that GitHub, MkDocs and Sphinx make of one heading."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", anchor.lower()))


def missing_paths(project: Project, page: Path, code: str, start: int, sentence: str) -> Iterator[Problem]:
    """Each path in a command or code span that starts in one of the repository's folders and leads nowhere."""
    for match in _PATH.finditer(code):
        name, at = match[1].rstrip("."), start + match.start(1)
        if base := _base_that_lacks(project, page, name):
            is_ours = _is_ours(base, name, sentence)
            close = _near(project, base / name, base, misspelt=not is_ours)
            if (is_ours or close) and ".." not in name and name not in project.subject.code.text:
                yield Problem((at, at + len(name)), "missing-path", name, "", close)


def _base_that_lacks(project: Project, page: Path, name: str) -> Path | None:
    """The folder that has the path's first part, if no such folder has all of it."""
    bases = [base for base in (project.root, project.root / "src", page.parent) if _exists(base / name.split("/")[0])]
    return (
        None if any(_exists(base / name) or project.ignores(base / name) for base in bases) else next(iter(bases), None)
    )


def _is_ours(base: Path, name: str, sentence: str) -> bool:
    """Whether a path must be in this repository. The reader's own has `docs/` and `tests/` too."""
    is_example, is_pointed_at = (says(name, sentence, None) for name in ("code_example", "code_pointer"))
    first = name.partition("/")[0]
    if is_example != is_pointed_at or not _names_in_folder(base / first):
        return is_pointed_at and bool(_names_in_folder((base / name).parent))
    return not _ANYONES.fullmatch(first)


def _exists(path: Path) -> bool:
    """In this very letter case, as the site's server will need it."""
    return path.name in _names_in_folder(path.parent)


def _names_in_folder(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208
    except (OSError, ValueError):
        return []


def _near(project: Project, wanted: Path, base: Path, *, misspelt: bool = False) -> str:
    """The file beside `wanted` with the most alike name, or else a page of that name elsewhere, as seen from `base`."""
    moved = [page for page in project.pages if page.name == wanted.name and not misspelt]
    stems = {Path(name).stem: name for name in _names_in_folder(wanted.parent) if Path(name).suffix == wanted.suffix}
    close = nearest(wanted.stem, stems, misspelt=misspelt)
    found = moved[0] if len(moved) == 1 else close and wanted.with_name(stems[close])
    return Path(os.path.relpath(found, base)).as_posix() if found else ""
