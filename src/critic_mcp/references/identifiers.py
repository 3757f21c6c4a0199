"""DOIs, arXiv ids and PMIDs, as texts write them."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from critic_mcp.references.model import Ask
from critic_mcp.results import Span

ARXIV_ID = r"(?:\d{4}\.\d{4,5}|[a-z-]{2,16}(?:\.[A-Z]{2})?/\d{7})(?:v\d{1,2})?"
_RATIO = r"(?<![/=])10\.\d+/(?:\d{1,2}\.\d+|[^\W\d]+)(?![\w/-]|\.\w)"
"""With no "doi" before it, 10.2500/day is a rate and 10.1234/2.5 a division."""
_WRAP = r"(?<=[/._-])(?: ?\r?\n[ \t]*| )(?!10\.\d+/)(?=[\w.()-]*\d[\w.()-]*[ \t]*(?![^\r\n]))"
"""Where a line's end has cut a DOI: after punctuation, with only its last part left on the line."""
_IDENTIFIER = re.compile(
    rf"(?:(?:https?://\s*)?(?:dx\.|www\.)?doi\.\s*org/\s*|\bdoi(?::\s*| )|(?<![\w.,$€£-])(?!{_RATIO}))"
    r"(?P<doi>10\.\d{4,9}(?:/|%2F)"
    rf"(?:[\w.:/+%\\-]|;(?=\S)|\([\w.:-]{{1,30}}\)|<\d[\w.:-]{{1,60}}>|{_WRAP}){{1,200}}(?<![.:;/\\_\s]))"
    rf"|(?:(?:https?://)?(?:www\.)?arxiv\.org/(?:abs|pdf|html)/|\barxiv(?: id| preprint)?:?\s*|\babs/)"
    rf"(?P<arxiv>{ARXIV_ID})(?!\d)(?:\.pdf| \[[\w.-]{{2,20}}\])?"
    r"|(?:(?:https?://)?(?:www\.|pubmed\.)ncbi\.nlm\.nih\.gov/(?:pubmed/)?|\b(?:pmid|pubmed id|pubmed(?=:)):?\s*)"
    r"(?P<pmid>\d{1,9})\b",
    re.I,
)
_PAGE_OF_A_WORK = re.compile(r"(?:(?<=\d{6})v\d+)?(?:[./](?:full|abstract|pdf|epdf|html|meta))*$")
"""What a publisher's link has after the DOI."""


def identifiers_in(text: str) -> Iterator[tuple[Span, Ask]]:
    return ((match.span(), _ask_for(match)) for match in _IDENTIFIER.finditer(text))


def _ask_for(match: re.Match[str]) -> Ask:
    if not match["doi"]:
        return Ask("arxiv", match["arxiv"]) if match["arxiv"] else Ask("pmid", str(int(match["pmid"])))
    doi = re.sub(r"[\\\s]", "", unquote(match["doi"])).lower()
    in_link = match.string[match.start() - 1 : match.start()] in ("/", "=")
    return Ask("doi", _PAGE_OF_A_WORK.sub("", doi) if in_link else doi)


def with_whole_identifiers(text: str) -> str:
    """`text` without the line ends that cut its DOIs."""
    return _IDENTIFIER.sub(lambda match: re.sub(r"(?<=[/._-])\s+", "", match[0]), text)


def without_identifiers(text: str) -> str:
    return _IDENTIFIER.sub("", text)


def ways_to_ask(identifier: Ask) -> list[Ask]:
    """arXiv knows its own DOIs best, and a paper's first version there may have had another title."""
    if identifier.kind == "doi" and (own := re.fullmatch(rf"10\.48550/arxiv\.({ARXIV_ID})", identifier.value)):
        return [*ways_to_ask(Ask("arxiv", own[1])), identifier]
    latest = re.sub(r"v\d+$", "", identifier.value)
    others = [Ask("arxiv", latest), Ask("arxiv", f"{latest}v1")] if identifier.kind == "arxiv" else []
    return list(dict.fromkeys([identifier, *others]))


def written(identifier: Ask) -> str:
    return {"doi": "DOI ", "arxiv": "arXiv:", "pmid": "PMID "}[identifier.kind] + identifier.value
