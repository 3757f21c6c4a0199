"""A file that cannot be read is refused with its cause."""

import re

import pytest

from critic_mcp.documents.formats.registry import FORMATS
from critic_mcp.errors import UnreadableError
from tests.documents.formats.reading import read
from tests.samples import PICTURE, archive, pdf, saved, workbook

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
REFUSED = {
    "not supported (Word 97-2003); save it as DOCX": (OLD_OFFICE + "WordDocument".encode("utf-16-le"), ".docx"),
    "protected by a password": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), ".xlsx"),
    "not supported (OpenDocument)": (archive({"mimetype": "application/vnd.oasis.opendocument.text"}), ""),
    "not supported (an archive)": (archive({"a.txt": "a"}), ""),
    "not supported (an image)": (b"\x89PNG\r\n", ".pdf"),
    "too large once unpacked (over 20 MB)": (archive({"word/document.xml": " " * 21_000_000}), ".docx"),
    "spans over 10,000,000 cells": (saved(workbook([{"A": 1, "XFD": 2}] + [[]] * 700 + [[3]])), ".xlsx"),
    "its aliases make it over": (ALIASES, ".yaml"),
    "nested too deeply": ("[" * 100_000, ".json"),
    "not valid JSON at line 2": ('{"a":\n}', ".json"),
    "line 2 opens a quotation mark": ('a,b\n"x,1\ny,2\n', ".csv"),
    "it may be a scan": (pdf([PICTURE]), ".pdf"),
    "not text": (bytes(range(256)), ".txt"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(UnreadableError, match=re.escape(cause)):
        read(*REFUSED[cause])


def test_no_suffix_belongs_to_two_formats():
    suffixes = [suffix for each in FORMATS for suffix in each.suffixes.split()]
    assert len(suffixes) == len(set(suffixes))
