"""JSON, YAML and TOML become one tree that knows its lines."""

import json

import pytest

from tests.documents.formats.reading import place, read


@pytest.mark.parametrize(
    ("suffix", "text", "line"),
    [
        (".json", '{"name": "Karsk", // in use\n"plans": [\n{"version": 3.10, "seats": 12},\n]}', 3),
        (".yaml", "base: &base\n  version: 3.10\nname: Karsk\nplans:\n  - seats: 12\n    <<: *base\n", 5),
        (".toml", 'name = """Karsk"""\n\n[[plans]]\n# seats = 9\nseats = 12\nversion = 3.10\n', 5),
    ],
)
def test_records_become_json_that_knows_its_lines(suffix, text, line):
    document = read(text, suffix)
    record = json.loads(document.text, parse_float=str)
    assert (record["name"], record["plans"]) == ("Karsk", [{"version": "3.10", "seats": 12}])
    assert place(document, '"seats"').line == line


def test_a_comment_stays_with_its_key():
    for text, suffix in (("timeout: 30  # in seconds\n", ".yml"), ("# in seconds\ntimeout = 30\n", ".toml")):
        assert json.loads(read(text, suffix).text) == {"timeout": 30, "# timeout": "in seconds"}


def test_toml_tables_and_arrays_keep_their_lines():
    document = read("[mill.site]\npiers = [\n  3,\n  4,\n]\nowner = {name = 'Ann', since = 1998-05-01}\n", ".toml")
    site = {"piers": [3, 4], "owner": {"name": "Ann", "since": "1998-05-01"}}
    assert json.loads(document.text) == {"mill": {"site": site}}
    assert [place(document, words).line for words in ("3,", "4", "Ann")] == [3, 4, 6]


def test_of_several_merged_mappings_the_earlier_wins():
    record = json.loads(read("a: &a {x: 1}\nb: &b {x: 2, y: 2}\nc:\n  <<: [*a, *b]\n", ".yaml").text)
    assert record["c"] == {"x": 1, "y": 2}


def test_a_hash_inside_a_string_is_no_comment():
    for text, suffix in (("a: |\n  # not one\nb: 1\n", ".yml"), ('a = """\n# not one"""\nb = 1\n', ".toml")):
        assert json.loads(read(text, suffix).text) == {"a": "# not one", "b": 1}
