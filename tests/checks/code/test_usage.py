"""Names in a page's code are followed to the package, and only those that it lacks are reported."""

import pytest

from tests.checks.code.conftest import block


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from tern import Client, Cleint, post", {"Cleint": "Client"}),
        ("import tern.clii\nfrom tern.cli import parser", {"clii": "cli"}),
        ("import tern as t\nt.Client(timout=3).close()", {"timout": "timeout"}),
        ("with tern.Client() as c:\n    c.get('/é').iter_line()", {"iter_line": "iter_lines"}),
        ("with tern.Client().stream('/') as r:\n    r.statos, r.body", {"statos": "status"}),
        ("def run(c: tern.Client):\n    c.shut()", {"shut": ""}),
        ("async def run():\n    r = await tern.Client().get('/', hops=1)", {"hops": ""}),
        ("tern.Limits(depth=1, open_file=2)", {"open_file": "open_files"}),
        ("partial(tern.send_all, pause_mss=1)", {"pause_mss": "pause_ms"}),
        (">>> tern.Client(\n...     hop=1)\ntern.output", {"hop": "hops"}),
        ("c = tern.Client()\n<your code>\nc.clsoe()\nsee tern.sedn(<url>)", {"clsoe": "close", "sedn": "send"}),
        ("client.clsoe()\nclient.status\nclient.anything()", {"clsoe": "close", "anything": ""}),
        ("tern.Client()['a'].iter_line()", {"iter_line": "iter_lines"}),
    ],
)
def test_a_name_that_the_package_lacks_is_found_with_the_nearest_right_one(wrong, code, expected):
    assert wrong(block(code)) == expected


@pytest.mark.parametrize(
    "code",
    [
        "import numpy as np\nnp.whatever(axes=1)",
        "tern = make()\ntern.anything()",
        "def run(tern):\n    tern.anything()",
        "[tern.anything for tern in birds]",
        "tern.path.join('a')\ntern.Plugin().inherited()\ntern.send('/', colour='red')\ntern.Bag().anything",
        "c = tern.Client()\nc.label = 'mine'\nprint(c.label)",
        "class Mine(tern.Client):\n    def more(self): ...\nMine(extra=1).more()",
        "from other import Client\nClient(colour=1)\nfrom . import tern\ntern.mine",
        "open('tern.missing')  # tern.missing",
        "tern.Client(  <your options>",
        ">>> tern.missing\nAttributeError: missing",
    ],
)
def test_the_readers_own_names_and_other_libraries_raise_nothing(wrong, code):
    assert wrong(block("tern.absent()") + block(code)) == {"absent": "send"}


@pytest.mark.parametrize(
    "files",
    [
        {"tern/extra.py": "def __getattr__(name): ..."},
        {"tern/extra.py": "globals().update(made())"},
        {"tern/extra.py": "from numpy import *"},
        {"tern/extra.py": "from ._fast import *", "tern/_fast.cpython-311.so": ""},
        {"tern/extra.py": "for thing, other in pairs: ..."},
        {"tern/extra.py": "def broken(:"},
        {"tern/extra/thing.py": ""},
        {"tern/extra.pyi": "@overload\ndef thing(): ...", "tern/extra.so": ""},
    ],
)
def test_a_module_whose_names_cannot_all_be_read_may_have_any(wrong, files):
    assert list(wrong(block("from tern.extra import thing\nfrom tern import nothing"), files)) == ["nothing"]


def test_a_class_has_the_names_of_a_standard_base_and_no_more(wrong):
    files = {"tern/maps.py": "from collections.abc import Mapping\nclass Table(Mapping[str, str]): ..."}
    assert list(wrong(block("from tern.maps import Table\nTable().items()\nTable().rows()"), files)) == ["rows"]


def test_a_problem_quotes_the_line_of_its_suggestion(problems):
    [problem] = problems(block("tern.Reply().iter_line()"))
    assert problem.message == "`Reply` has no `iter_line`. Did you mean `iter_lines`?"
    assert [(line.file.name, line.text) for line in problem.cited] == [
        ("_client.py", "def iter_lines(self, size=512): ...")
    ]


def test_an_inherited_suggestion_is_quoted_from_the_package_and_not_from_an_example(problems):
    [problem] = problems(block("tern.Client().clsoe()"), {"examples/a.py": "def close(): ..."})
    assert [line.file.name for line in problem.cited] == ["_client.py"]


def test_another_language_is_checked_by_the_words_of_its_source(wrong):
    source = {"lib/index.js": "export function openQueue(size) {}\nexport class JobQueue { drainAll() {} }"}
    page = block('import { openQueue, closeQueue } from "tern";\nimport { anything } from "fs";', "js")
    page += "Call `openQueue()`, then `flushJobs()` or `fetch()` on a `JobQueeu`.\n"
    assert list(wrong(page, package=source)) == ["closeQueue", "flushJobs", "JobQueeu"]


def test_a_module_that_serves_old_names_has_those_that_it_spells(wrong):
    source = "def __getattr__(name):\n    if name == 'Old':\n        return 1\n    raise AttributeError(name)"
    assert list(wrong(block("from tern.extra import Old, Never"), {"tern/extra.py": source})) == ["Never"]
