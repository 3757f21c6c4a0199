"""A small project for the command to check."""

from pathlib import Path

RIGHT, WRONG = "The Velmora pier opened in 2021.", "The Velmora pier opened in 2019."
UNKNOWN = "The Karsk lock has 12 gates."


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def places(output):
    return [line.split(": ")[0] for line in output.splitlines() if ": contradicted" in line or ": unverified" in line]
