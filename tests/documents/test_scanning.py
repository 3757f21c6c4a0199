"""Finding code and tables in Markdown without reading all of it."""

from critic_mcp.documents.markdown import code_spans, fences, outside_code, pipe_tables, row_cells

TEXT = (
    "A ``b`c`` and \\`d.\n\n- item\n  ```Py x\n  |a|b|\n  |-|-|\n  ```\n\n"
    "| Name | Size |\r\n|--|--|\r\n| a\\|b | **2** |\r\n| c | |\r\n\n~~~\nopen\n"
)


def test_a_fence_is_found_in_a_list_and_when_it_is_never_closed():
    found = [(fence.language, TEXT[slice(*fence.body)]) for fence in fences(TEXT)]
    assert found == [("py", "  |a|b|\n  |-|-|"), ("", "open")]


def test_code_spans_pair_backticks_of_one_length():
    assert [TEXT[start:end].strip()[:7] for start, end in code_spans(TEXT)] == ["``b`c``", "```Py x", "~~~\nope"]
    assert outside_code("a `b` c\n```\nd\n```", str.upper) == "A `b` C\n```\nd\n```"


def test_a_table_inside_code_is_no_table():
    [table] = pipe_tables(TEXT)
    rows = [row_cells(TEXT[start:end]) for start, end in (table.header, *table.rows)]
    assert rows == [["Name", "Size"], ["a|b", "2"], ["c", ""]]
