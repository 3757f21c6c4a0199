"""BibTeX entries, written out as the words of an ordinary reference."""

import re
from collections.abc import Iterator

from critic_mcp.references.identifiers import identifiers_in, without_identifiers
from critic_mcp.references.model import Entry

_OPENING = re.compile(r"@[a-zA-Z]+ ?\{\s*([^\s,{}=]+)\s*,")
_FIELD = re.compile(r"[\s,]*+(?:%.*\s*+)*([\w-]+)\s*=\s*")
_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_VALUE = re.compile(rf'(?:(?:{_BRACES}|"(?:\\.|{_BRACES}|[^"{{}}])*+"|\w+)(?:\s*#\s*)?)+')
_CLOSING = re.compile(r"[\s,]*\}")
_LETTER = re.compile(r"\\(ss|[ao]e|aa|[oli]|alpha|beta|gamma|delta|epsilon|kappa|lambda|mu|pi)\b\s?", re.I)
_MARKUP = re.compile(r"\\(?:[a-zA-Z]+\s?|['\"`^~=.]|(?=\W))|[{}$]")


def entries_in(text: str) -> Iterator[Entry]:
    for opening in _OPENING.finditer(text):
        fields, end = {}, opening.end()
        while (name := _FIELD.match(text, end)) and (value := _VALUE.match(text, name.end(), name.end() + 20_000)):
            # A bare word stands for a name that is defined elsewhere.
            fields[name[1].lower()], end = "" if value[0][0].isalpha() else _plain(value[0]), value.end()
        if fields.get("title"):
            closing = _CLOSING.match(text, end)
            yield _written_as_words(fields, (opening.start(), closing.end() if closing else end), opening[1])


def _written_as_words(fields: dict[str, str], span: tuple[int, int], key: str) -> Entry:
    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    people = (" ".join(reversed(name.split(", "))) for name in re.split(r"(?i) and ", first("author", "editor")))
    authors = ", ".join(people).replace(", others", " et al")
    venue, title = first("journal", "journaltitle", "booktitle"), fields["title"]
    words = f"{authors}. {first('year', 'date')[:4]}. “{title}”. {without_identifiers(venue)}".lstrip(". ")
    archive = first("archiveprefix", "eprinttype") or "arXiv"
    named = (
        f"doi:{first('doi')} PMID {first('pmid')} | {archive}:{first('eprint')} {first('url')} {first('note')} {venue}"
    )
    identifiers = list(dict.fromkeys(ask for _, ask in identifiers_in(named)))
    return Entry(span=span, words=words, title=title, identifiers=identifiers, label=key)


def _plain(value: str) -> str:
    return " ".join(_MARKUP.sub("", _LETTER.sub(r"\1", value)).strip('"').replace("~", " ").split())
