"""Office files are ZIP archives of XML entries that link to each other. Their size is checked before any is parsed."""

import io
import posixpath
import zipfile
from functools import cached_property, lru_cache
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, parse

from critic_mcp.errors import UnreadableError

MOST_TEXT = 20_000_000
MOST_SHEET_TEXT = 400_000_000
_MOST_IN_ALL = 500_000_000


def open_archive(data: bytes, most_xml: int) -> zipfile.ZipFile:
    """The archive, if it is small enough. `zipfile` never unpacks more than an entry declares."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries = archive.infolist()
    xml = sum(entry.file_size for entry in entries if entry.filename.lower().endswith((".xml", ".rels")))
    for size, limit in ((xml, most_xml), (sum(entry.file_size for entry in entries), _MOST_IN_ALL)):
        if size > limit:
            raise UnreadableError(f"it is too large once unpacked (over {limit // 1_000_000} MB); split it")
    return archive


def main_entry(data: bytes, most_xml: int) -> "Entry":
    """The entry that holds the document, deck or workbook."""
    archive, entries = open_archive(data, most_xml), dict[str, Entry]()
    entries.update((name.lower(), Entry(archive, name, entries)) for name in archive.namelist())
    return Entry(archive, "", entries).related("officeDocument")[0]


def without_namespaces(root: Element) -> Element:
    """The element with short names throughout, so that Strict Open XML reads like the usual kind. "r:id" stays."""
    for element in root.iter():
        element.tag = _local_name(element.tag)
        if element.keys():
            element.attrib = {_local_name(name): value for name, value in element.items()}
    return root


@lru_cache(maxsize=1024)
def _local_name(name: str) -> str:
    namespace, _, short = name.rpartition("}")
    return f"r:{short}" if namespace.endswith("relationships") and "officeDocument" in namespace else short


def value_at(element: Element, path: str, attribute: str = "val") -> str | None:
    """A property's value: "" if it is only present, None if it is absent."""
    found = element.find(path)
    return None if found is None else found.get(attribute, "")


def text_at(element: Element, path: str, attribute: str = "val") -> str:
    return value_at(element, path, attribute) or ""


def number_at(element: Element, path: str, attribute: str = "val", default: int = 0) -> int:
    return int(float(value_at(element, path, attribute) or default))


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class Entry:
    def __init__(self, archive: zipfile.ZipFile, name: str, entries: dict[str, "Entry"]) -> None:
        self._archive, self._name, self._entries = archive, name, entries

    def open(self) -> IO[bytes]:
        return self._archive.open(self._name)

    @cached_property
    def xml(self) -> Element:
        with self.open() as file:
            return without_namespaces(parse(file).getroot())

    def target(self, link: str | None) -> str:
        """The address or path that the link with this id points to; empty if there is no such link."""
        return self._links[link].get("Target", "") if link in self._links else ""

    def linked(self, link: str | None) -> "Entry":
        """The entry that the link with this id points to. Raises `KeyError` if it is missing."""
        return self._entries[self._path(link)]

    def related(self, kind: str) -> list["Entry"]:
        """The linked entries of one kind, such as "styles". Links that lead nowhere are passed over."""
        links = (link for link, about in self._links.items() if about.get("Type", "").endswith(f"/{kind}"))
        return [self.linked(link) for link in links if self._path(link) in self._entries]

    def find_in(self, kind: str, path: str) -> list[Element]:
        """The elements at `path` in the linked entries of one kind."""
        return [found for entry in self.related(kind) for found in entry.xml.iterfind(path)]

    @cached_property
    def _links(self) -> dict[str | None, Element]:
        folder, name = posixpath.split(self._name.lower())
        listing = self._entries.get(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {link.get("Id"): link for link in listing.xml} if listing else {}

    def _path(self, link: str | None) -> str:
        path = posixpath.join(posixpath.dirname(self._name), unquote(self.target(link)))
        return posixpath.normpath(path).lstrip("/").lower()
