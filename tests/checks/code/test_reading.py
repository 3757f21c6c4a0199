"""Names and defaults in sentences, lists and tables."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.checks.code.conftest import block


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Catch `tern.Failure`, log to tern.log, or see tern.io.", ["Failure"]),
        ("::: tern.Klient\n\nThen `Reply.lines()` or `Reply.status`.", ["Klient", "lines"]),
        ("Call `send_many()` or `send_all(pause=1)`, never `print()` or `my_helper()`.", ["send_many", "pause"]),
        ("## `Reply`\n\n* `.status`\n* `.reason`\n* `def .iter_lines([size], [keep])`", ["reason", "keep"]),
        ("`Client.get()` fetches a page.\n\nGive it `timeout=1` and `verify=False`.", ["verify"]),
        ("## Reply\n\n- `.status`\n- `.ok`", ["ok"]),
        ("The `pause` argument of `send_all()` slows it down.", ["pause"]),
        ("Give `colour=1` to `plot` or `Client`, or `timout=1`.", ["timout"]),
        ("`tern.Client` takes:\n\n- `timeout`: seconds\n- `retry`: how often\n- `hops`: how far", ["retry"]),
        ("`tern.Client` knows:\n\n- `red`: warm\n- `blue`: cold\n- `hops`: green", []),
        ("!!! note\n    Use `tern.sennd()`:\n\n    ```python\n    tern.posst()\n    ```\n", ["sennd", "posst"]),
        ("> ```python\n> tern.sennd()\n> ```\n", ["sennd"]),
    ],
)
def test_names_in_prose_are_checked_against_their_owner(wrong, text, expected):
    assert list(wrong(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The default `timeout` of `tern.Client` is 9 seconds.", {"9": "5"}),
        ("`Client.get()` waits. Its `timeout` defaults to `5`.", {"5": "30"}),
        ("- `verify`: checks the server. Defaults to `False`.", {"False": "True"}),
        ("`tern.Limits` has:\n\n- `open_files`: at once (default: 32)\n- `depth`: default 2", {"32": "64", "2": "-2"}),
        ("`MAX_HOPS` is 30, and `--retries` defaults to 4.", {"30": "20", "4": "3"}),
        ("`tern` uses its default region, `south`.", {"south": "north"}),
        ("`Client`:\n\n| Name | Default |\n|-|-|\n| `timeout` | 5 |\n| `hops` | `10` |\n| `proxy` | 1 |", {"10": "20"}),
        ("By default, `verify` is `False`.", {"False": "True"}),
        ("`timeout` defaults to 7.", {}),
        ("By default it is checked; set `verify` to `False` to stop that.", {}),
        ("`pause_ms` defaults to 1 second, and `hops` defaults to about 25.", {}),
        ("`size` defaults to 64 on Windows.", {}),
    ],
)
def test_a_default_is_wrong_only_if_the_source_plainly_gives_another(wrong, text, expected):
    assert wrong(text) == expected


@pytest.mark.parametrize(
    "past",
    [
        "`tern.old()` was removed in 2.0.",
        "We don't support `tern.old()`.",
        "Previously you wrote:\n\n```python\ntern.old()\n```\n",
        "## Migrating from 1.x\n\nCall `tern.old()`.",
        "## 1.2.0\n\nAdded `tern.old()`.",
    ],
)
def test_what_tells_of_the_past_is_left_alone(wrong, past):
    assert list(wrong(f"Use `tern.new()`.\n\n{past}")) == ["new"]


@pytest.mark.parametrize("page", ["CHANGELOG.md", "HISTORY.rst", "docs/upgrade-guide.md", "docs/plans/next.md"])
def test_a_page_about_the_past_or_the_future_is_left_alone(wrong, page):
    assert not wrong("Use ``tern.old()``.", page=page)
    assert wrong("Use ``tern.old()``.", page="docs/query-history.md")


def test_restructured_text_is_checked_at_its_own_places(problems):
    text = (
        "Title\n=====\n\nUse :func:`tern.sennd` and\n``tern.Client(hop=1)``::\n\n    tern get --retrys 1\n\n"
        ".. code-block:: python\n\n    hop = tern.Client(hop=hop)\n\n.. autoclass:: tern.Gone\n"
    )
    found = problems(text, page="docs/page.rst")
    places = [(problem.name, text.count("\n", 0, problem.span[0]) + 1) for problem in found]
    assert places == [("sennd", 4), ("hop", 5), ("--retrys", 7), ("hop", 11), ("Gone", 13)]
    assert text[found[3].span[0] - 1] == "("


def test_a_page_saved_on_windows_gives_the_same_problems(wrong):
    text = "# Title\n\n[a](#title) `tern.sennd`\n" + block(">>> tern.Client(\n...  hop=1)") + block("tern gett", "sh")
    assert (
        wrong("\ufeff" + text.replace("\n", "\r\n")) == wrong(text) == {"sennd": "send", "hop": "hops", "gett": "get"}
    )


PIECES = [
    "`",
    "``",
    "```",
    "\n",
    "\n\n",
    " ",
    "    ",
    "# ",
    "- ",
    "|",
    "(",
    ")",
    "=",
    ".",
    "/",
    "#",
    "é",
    "\r",
    "'",
]
PIECES += [
    "tern",
    "Client",
    "get",
    "hops",
    "--retries",
    "default ",
    "5",
    ">>> ",
    "from ",
    " import ",
    "[a](",
    "def ",
    "::",
]


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(["page.md", "page.rst"]))
def test_no_page_hides_a_problem_before_it_or_is_given_a_wrong_place(wrong, pieces, page):
    assert "sennd" in wrong("Use ``tern.sennd``.\n\n" + "".join(pieces), page=page)
