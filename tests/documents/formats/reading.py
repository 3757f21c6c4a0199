"""Shorthands for reading a sample."""

from critic_mcp.documents.formats.registry import read_bytes


def read(data, suffix=""):
    return read_bytes(data.encode() if isinstance(data, str) else data, suffix, with_links=True)


def lines(data, suffix=""):
    """Without blank lines and tables' rules, and with each row as "a|b"."""
    found = [line for line in read(data, suffix).text.split("\n") if line and not line.startswith("| ---")]
    return [line[2:-2].replace(" | ", "|") if line[0] == "|" else line for line in found]


def place(document, words):
    return document.place(document.text.index(words))
