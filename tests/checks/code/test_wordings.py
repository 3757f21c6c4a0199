"""The many ways in which people write docs: stale ones are found, and right ones that look like them are not."""

import pytest

from tests.checks.code.conftest import block

FILES = {
    "tern/extra.py": (
        "import os, typing\nfrom ._client import Reply\n"
        "class Point(typing.NamedTuple):\n    x: int\n"
        "class Pool:\n    def __init__(self): self.last = Reply()\n"
        "    @classmethod\n    def shared(cls): return cls()\n"
        "    def take(self): return Reply()\n"
        "port = int(os.environ.get('TERN_PORT', '8080'))\n"
        "parser.add_argument('--plain', action='store_true')\n"
    ),
    "examples/basic.py": "",
    "docs/setup.rst": "",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (block("from tern.extra import Pool\np = Pool.shared()\np.drain()\np.take().ok\np.last.why"), "drain ok why"),
        (block("from tern.extra import Point\nPoint(x=1, z=2)._asdict()"), "z"),
        (block("c = tern.Client(\n  <your host>,\n  wait=1,\n  ...\n)\nc.shut()"), "wait shut"),
        (block("tern.sennd()", "{code-block} python"), "sennd"),
        ("Call the `shut` method of `Client`. `Client` has a `close()` method.", "shut"),
        ("### Client.shut(now)", "shut"),
        ("Use `Client.shut()` instead of `Client.end()`.", "shut"),
        ("`Client.shut()` fails if the file does not exist.", "shut"),
        ("- **hops** (*int*): How far to go. Default: 60", "60"),
        ("Set `hops` to go further. The default is 60.", "60"),
        ("`hops` says how far to go and defaults to 60.", "60"),
        ("### `hops`\n\nHow far.\n\nDefault: `60`", "60"),
        ("### `tern.send_all(urls, pause_ms=60)`", "60"),
        ("Name | Default\n-|-\nhops | 60", "60"),
        ("| Option | Default |\n|-|-|\n| `-r, --retries <n>` | 60 |\n\n`TERN_PORT` defaults to 80.", "60 80"),
        ("| Option | Default |\n|-|-|\n| `hops` | 20 |\n| `backoff` | 2 |\n| `verify` | True |", "backoff"),
        ("- `--force`: a\n- `--colour`: b\n- `--retries`: c", "--colour"),
        ("Run `tern get`.\n\nPass `--colour` to brighten it.", "--colour"),
        (block("tern --plain sync\npython -m tern.cli get --wet\nusage: tern put [--dry]", "sh"), "sync --wet --dry"),
        ("Set the TERN_URL environment variable." + block("os.environ['TERN_KEY'] = 'a'"), "TERN_URL TERN_KEY"),
        ("See `docs/install.md`. <img src='gone.png'>", "docs/install.md gone.png"),
    ],
)
def test_a_stale_page_is_found_however_it_is_worded(wrong, text, expected):
    assert list(wrong(text, FILES)) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "Use `read_csv()` from pandas, or numpy's `load_txt()`.",
        "Write a function such as `on_done()`.",
        "Wrap it in `run_in_executor()` or `setTimeout()`.",
        "Run `git log` with `--retry`.",
        "Set `hops` and `timeout` together. The default is 60.",
        "Call `tern.send_all(urls, pause_ms=60)`.",
        "We plan to add `tern.sync()`. In version 1, `tern.pull()` did that.",
        "`hops` is capped by the queue's length (default: 60).",
        "It asks first unless `verify` is given. The default is `False`.",
        "Run `tern get`. Use `--rm` with Docker.",
        "Options of pytest:\n\n- `--verbose`: a\n- `--lf`: b",
        "`Client` calls the `write` method of the stream.",
        "The entry point group is `tern.plugins`. Unpack `tern.tar.gz`, and run `tern command --help`.",
        block("try:\n    from tern import Old\nexcept ImportError:\n    Old = None"),
        block("tern.Client(bad=1)  # raises TypeError"),
        "- [ ] Add `tern.sync()`",
        "Create `examples/mine.py`." + block("tern get > examples/out.txt", "sh"),
        "Text\n\n    [a](gone.md)\n\nand \\[a\\](b).",
        block("# Before\ntern.pull()\n# After\ntern.send(url)"),
        block("tern version 1.2\ntern is ready", "text"),
        block("tern/\n  client.py", ""),
        block("TERN_VERSION=1.2\npip install tern==$TERN_VERSION", "sh"),
    ],
)
def test_what_is_not_a_statement_about_todays_code_is_left_alone(wrong, text):
    assert list(wrong(f"Use `tern.new()`.\n\n{text}", FILES)) == ["new"]


def test_sphinxs_directives_are_read_for_what_they_name(wrong):
    page = (
        ".. currentmodule:: tern\n\n.. autofunction:: send\n.. autofunction:: pull\n\n"
        "Use :meth:`this <tern.Client.shut>`.\n\n.. envvar:: TERN_URL\n\n"
        "``hops``\n    How far. Defaults to ``60``.\n\n.. versionchanged:: 1.1\n   Added ``tern.old``.\n\n"
        ".. toctree::\n   :maxdepth: 2\n\n   Set-up <setup>\n   gone\n   self\n"
    )
    assert list(wrong(page, FILES, page="docs/page.rst")) == ["pull", "shut", "TERN_URL", "60", "gone"]


@pytest.mark.parametrize("line", ["const t = require('@sea/tern');", "import * as t from '@sea/tern';"])
def test_a_javascript_library_is_followed_under_any_name(wrong, line):
    files = {"pyproject.toml": "", "package.json": '{"name": "@sea/tern"}', "index.js": "export function sendOne() {}"}
    assert list(wrong(block(f"{line}\nt.sendOne();\nt.drain();", "js"), files, package={})) == ["drain"]


def test_a_setting_that_is_declared_by_its_name_is_not_taken_for_a_parameter_of_that_name(wrong):
    assert wrong("`hops` defaults to 7.") == {"7": "20"}
    assert not wrong("`hops` defaults to 7.", {"tern/settings.py": 'class Hops:\n    name = "hops"\n    usual = 7'})
