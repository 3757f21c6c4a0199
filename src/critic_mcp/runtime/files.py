"""The files that a call names: keep them to the allowed folders, and read the one to check."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from critic_mcp.documents.formats.document import Document
from critic_mcp.documents.formats.registry import is_known, why_not_read
from critic_mcp.documents.secrets import is_key, is_secret_file, masked
from critic_mcp.errors import InputError, UnreadableError
from critic_mcp.gather.run import Place, RunState
from critic_mcp.requests import MAX_TEXT, Request, VerifyRequest
from critic_mcp.sources.library.worker import read_within

_READING_SECONDS = 300
_FROM_A_ROOT = re.compile(r"(?:\.{1,2}[/\\]|~[/\\]|/\w|[A-Za-z]:[/\\]|\\\\|file://)[^\n]{0,500}(?<![.!?:])")
_LONGEST_BARE_NAME = 4
"""In words. A longer line that ends in a file's name is a sentence about it."""


def allowed_path(name: str, roots: Sequence[Path] | None) -> Path:
    """The file or folder that a call means by `name`. With no `roots`, it may be anywhere.

    Every refusal reads the same, so that a caller learns nothing of what exists.
    """
    if roots is None:
        return Path(name).expanduser().resolve()
    allowed = [root.resolve() for root in roots]
    for path in _meanings(name, allowed):
        if any(_is_open_to_calls(path, root) for root in allowed):
            return path
    folders = ", ".join(root.name for root in allowed) or "none is set"
    raise InputError(
        f"{name[:200]!r} is not a file or folder that this server may read. It must lie in a folder of CRITIC_ROOTS or "
        f"CRITIC_DOCS ({folders}), and be neither hidden nor a file of keys. Check the name, ask the user to add its "
        "folder to CRITIC_ROOTS, or pass the content as `text` or `documents`."
    )


def _meanings(name: str, roots: Sequence[Path]) -> Iterator[Path]:
    """The paths that a name may mean: within each root, or starting with the root's own name, as in results."""
    given = Path(os.path.expanduser(name))  # noqa: PTH111  `Path.expanduser` raises for an unknown user.
    if "\0" not in name and not is_secret_file(given):
        bases = [*roots, *(root.parent for root in roots)]
        yield from (Path(os.path.realpath(base / given)) for base in bases)


def _is_open_to_calls(path: Path, root: Path) -> bool:
    if not path.is_relative_to(root) or any(part.startswith(".") for part in path.relative_to(root).parts):
        return False
    return os.path.isdir(path) or (os.path.isfile(path) and not is_secret_file(path))  # noqa: PTH112, PTH113  These never raise.


def with_text_of_file(request: VerifyRequest, state: RunState, roots: Sequence[Path] | None) -> VerifyRequest:
    """`request` with its `file` read into `text`. `state` learns the file's places, and what could not be read."""
    name = request.file or ""
    if request.text:
        raise InputError("Give `file` or `text`, not both.")
    path = allowed_path(name, roots)
    document = _readable_document(path, name)
    text = masked(document.text)
    state.checked_file, state.places, state.notices = str(path), _line_places(document), document.notices(name)
    state.notices += [f"In {name}, passwords or tokens were blacked out."] * (text != document.text)
    return request.model_copy(update={"text": text})


def _readable_document(path: Path, name: str) -> Document:
    if os.path.isdir(path):  # noqa: PTH112  `Path.is_dir` may raise.
        raise InputError(f"{name} is a folder. Give one of its files as `file`, or the folder in `docs`.")
    try:
        document = read_within(path, _READING_SECONDS, with_links=True)
    except UnreadableError as error:
        raise InputError(f"Cannot read {name}: {error}.") from None
    if is_key(document.text):
        raise InputError(f"{name} holds a private key, so it is not read, even in a folder of CRITIC_ROOTS.")
    if not document.text.strip():
        raise InputError(f"There is nothing to check: {name} is empty.")
    if len(document.text) > MAX_TEXT:
        size = f"{len(document.text):,} characters and the limit is {MAX_TEXT:,}"
        raise InputError(f"{name} has {size}. Split it, or run: critic-mcp check {name}")
    return document


def _line_places(document: Document) -> list[Place]:
    places: list[Place] = []
    for start in (0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", document.text))):
        at = document.place(start)
        if not places or places[-1][1:] != (at.line, at.page, at.slide):
            places.append(Place(start, at.line, at.page, at.slide))
    return places


def refuse_paths_given_as_text(request: Request) -> None:
    """Raise `InputError` for a path given as text, which would be checked in place of the file's content."""
    given = [("`documents`", "`docs` (--docs)", document.text) for document in request.inline_documents()]
    if isinstance(request, VerifyRequest):
        given += [("`claims`", "`file` (--file)", claim.text) for claim in request.supplied_claims()]
        given += [("`text`", "`file` (--file)", request.text or "")]
    else:
        given += [("`draft`", "`file` to verify_claims, or pass its content", request.checked_text() or "")]
    for argument, instead, text in given:
        if _is_a_path(text.strip().strip("\"'`")):
            raise InputError(f"{argument} takes text, but {text.strip()!r} is a file's path. Give it as {instead}.")


def _is_a_path(text: str) -> bool:
    if len(text) > 500 or "\n" in text or re.match("https?://", text):
        return False
    path, words = Path(text), len(text.split())
    names_a_file = bool(path.suffix) and (is_known(path) or bool(why_not_read(path.suffix)))
    if _FROM_A_ROOT.fullmatch(text):
        return words == 1 or names_a_file
    return names_a_file and words <= (_LONGEST_BARE_NAME if re.search(r"\.(?:pdf|docx?|xlsx?|pptx?)$", text) else 1)
