"""A model's SELECT runs read-only, within limits, and proves only what it computes."""

import sqlite3
from contextlib import closing

import pytest

from critic_mcp.errors import InputError
from critic_mcp.tables import sandbox
from critic_mcp.tables.reading import tables_in
from critic_mcp.tables.sql import run_select

CSV = "Depot,Year,Unit price ($),Crates\nAue,2030,4,100\nAue,2031,5,150\nEms,2030,2,40\nEms,2031,3,N/A\nTotal,,,290\n"
TABLES = {"stock": tables_in(CSV, "stock", "en")[0], "long": tables_in("a,b\n" + "1,2\n" * 2000, "", "en")[0]}


@pytest.mark.parametrize(
    ("sql", "rows", "used"),
    [
        ("SELECT sum(crates) FROM stock;", [[290]], [0, 1, 2, 3]),
        ("SELECT avg(Crates) FROM stock s WHERE s.depot = 'ems' -- not 20", [[40]], [2, 3]),
        ('SELECT median("Unit price ($)") FROM "stock" WHERE year = \'2030\'', [[3]], [0, 2]),
        ("SELECT 100 * count(crates) / 8 FROM stock", [[37.5]], [0, 1, 2, 3]),
        ("SELECT crates FROM stock_totals", [[290]], [4]),
        ("SELECT round(sum(crates > 75) * 1e2) FROM stock WHERE year IN (2030, 2031)", [[200]], [0, 1, 2, 3]),
        ("SELECT sum(CASE WHEN year = 2031 THEN crates ELSE 0 END) AS y2031 FROM stock", [[150]], [0, 1, 2, 3]),
        (
            "SELECT (SELECT crates FROM stock WHERE rowid = 1) - min(crates) FROM stock WHERE crates < 50",
            [[110]],
            [1, 2],
        ),
        (
            "WITH s AS (SELECT depot, sum(crates) FROM stock WHERE year = 2030 GROUP BY 1) SELECT * FROM s ORDER BY 2",
            [["Ems", 40], ["Aue", 100]],
            [0, 2],
        ),
    ],
)
def test_a_select_gives_its_result_and_the_rows_that_it_used(sql, rows, used):
    result = run_select(sql, TABLES)
    assert (result.rows, result.uses[0].rows) == (rows, used)
    assert result.computed == [value for row in rows for value in row]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 7531",
        "SELECT 7531 FROM stock",
        "SELECT 100 FROM stock",
        "SELECT 7000 + 531",
        "SELECT 12 * 52 FROM stock",
        "SELECT sum(crates) * 0 + 100 FROM stock",
        "SELECT sum(crates) + 7241 FROM stock",
        "SELECT CAST('7531' AS INT) FROM stock",
        "SELECT 'There are 7,531 crates' FROM stock",
        "SELECT 0x1d6b FROM stock",
        "SELECT coalesce(crates, 7531) FROM stock WHERE crates IS NULL",
        "SELECT CASE WHEN crates > 0 THEN 7531 END FROM stock",
        "WITH n(x) AS (VALUES (7530)) SELECT x + 1 FROM n, stock",
    ],
)
def test_a_figure_that_the_query_supplies_is_not_computed(sql):
    result = run_select(sql, TABLES)
    assert result.rows and not result.computed


def test_a_figure_from_the_evidence_may_take_part_and_a_label_spoils_nothing():
    assert run_select("SELECT sum(crates) * 19 FROM stock", TABLES, known={19}).computed == [5510]
    assert run_select("SELECT 2031, sum(crates) FROM stock WHERE year = 2031", TABLES).computed == [150]


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT sum("Profit") FROM stock',
        "DELETE FROM stock",
        "SELECT 1 FROM stock; DROP TABLE stock",
        "PRAGMA table_info(stock)",
        "SELECT * FROM stock, sqlite_master",
        "SELECT load_extension('x') FROM stock",
        "SELECT (1 FROM stock",
    ],
)
def test_a_bad_query_gets_the_error_and_the_columns(sql):
    with pytest.raises(InputError, match=r'The query failed: .* stock \("Depot" text, .*"Unit_price" number USD'):
        run_select(sql, TABLES)


def test_a_query_reaches_no_file(tmp_path):
    for sql in (f"ATTACH '{tmp_path}/other.db' AS other", f"VACUUM INTO '{tmp_path}/other.db'"):
        with pytest.raises(InputError, match="authoriz"):
            run_select(sql, TABLES)
    assert not list(tmp_path.iterdir())


def test_rows_length_and_memory_are_limited():
    result = run_select("SELECT a FROM long", TABLES)
    assert result.is_cut and len(result.rows) == sandbox.MOST_ROWS
    with pytest.raises(InputError, match="characters long"):
        run_select("SELECT " + "1 + " * 600, TABLES)
    with pytest.raises(InputError, match="memory"):
        run_select("SELECT printf('%900000d', x.a) AS wide FROM long x, long y ORDER BY wide, y.b", TABLES)


def test_a_query_that_runs_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(sandbox, "SECONDS", 0)
    with closing(sandbox.new_database()) as db:
        sandbox.add_table(db, "t", {"n": "number"}, [range(1000), range(1000)])
        assert (
            "took over"
            in sandbox.read_only(db, "SELECT count(*) FROM t a, t b, t c WHERE a.n + b.n = c.n", [])["error"]
        )


def test_the_sandbox_reads_but_does_not_write():
    with closing(sandbox.new_database()) as db:
        sandbox.add_table(db, "t", {"n": "number", "s": "text"}, [(0, 1, 2), (4, 9, None), "abc"])
        filters = [("t", "SELECT _rowid_ FROM t WHERE n > 5"), ("t", "SELECT _rowid_ FROM t WHERE outer.n")]
        reply = sandbox.read_only(db, "SELECT median(n), max(sqrt(n)), max(power(n, 2)), min(s) FROM t", filters)
        assert (reply["rows"], reply["used"]) == ([[6.5, 3, 81, "a"]], [("t", [1]), ("t", None)])
        with pytest.raises(sqlite3.DatabaseError, match="not authorized"):
            db.execute("UPDATE t SET n = 0")
