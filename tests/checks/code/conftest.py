import pytest

from critic_mcp.checks.code.pages import check_page
from critic_mcp.checks.code.project import Project

CLIENT = """
import base
from dataclasses import dataclass, field
from contextlib import contextmanager

MAX_HOPS = 4 * 5
DEFAULT_REGION = "north"

@dataclass
class Limits:
    open_files: int | None = None
    depth: int = field(default=-2)

DEFAULT_LIMITS = Limits(open_files=64)

class Reply:
    def __init__(self):
        self.status = 200
    def load(self):
        self.body, self.size = b"", 0
    def iter_lines(self, size=512): ...

class Closing:
    def close(self): ...

class Client(Closing):
    def __init__(self, timeout=5.0, hops=MAX_HOPS, verify=True, proxy=None, limits=DEFAULT_LIMITS): ...
    def __enter__(self):
        return self
    def get(self, url, *, timeout=30) -> "Reply | None": ...
    @contextmanager
    def stream(self, url) -> "Iterator[Reply]": ...

class Plugin(base.Thing): ...

class Bag:
    def __getattr__(self, name): ...

def send(url, **options): ...
def send_all(urls, pause_ms=250): ...

raise SystemExit("this file was run")
"""
COMMAND_LINE = """
import argparse, os

parser = argparse.ArgumentParser()
parser.add_argument("-v", "--verbose")
commands = parser.add_subparsers()
get = commands.add_parser("get", aliases=["fetch"])
get.add_argument("--retries", default=3)
get.add_argument("--cache", action=argparse.BooleanOptionalAction)
put = commands.add_parser("put")
put.add_argument_group("more").add_argument("--quiet")
put.add_argument("--force")
token = os.environ["TERN_API_TOKEN"]
"""
PACKAGE = {
    "tern/__init__.py": "from ._client import *\nfrom ._client import send as post\nfrom os import path\n",
    "tern/_client.py": CLIENT,
    "tern/cli.py": COMMAND_LINE,
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def block(code, language="python"):
    return f"Some words.\n\n```{language}\n{code}\n```\n"


@pytest.fixture
def problems(tmp_path):
    """Checks a page in a project that has the package and the given files."""

    def check(text, files=(), page="docs/page.md", package=PACKAGE):
        write(tmp_path, {"pyproject.toml": '[project]\nname = "tern"\n', **package, **dict(files), page: text})
        found = check_page(Project.find(tmp_path), tmp_path / page, text)
        assert all(text[slice(*problem.span)] == problem.name for problem in found)
        return found

    return check


@pytest.fixture
def wrong(problems):
    """The wrong words of a page, each with its suggestion."""
    return lambda *given, **named: {problem.name: problem.suggestion for problem in problems(*given, **named)}
