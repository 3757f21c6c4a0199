"""reStructuredText is read with Sphinx's markup."""

from tests.documents.formats.reading import lines, place, read


def test_sphinx_markup_is_read_and_nothing_is_included(tmp_path):
    (tmp_path / "other.txt").write_text("Not this.")
    text = (
        "Queue\n=====\n\nUse :class:`~brindle.Queue`\nor ``open``.\n\n.. py:function:: open(name)\n\n   Opens one.\n\n"
    )
    text += f".. code-block:: python\n   :linenos:\n\n   open('a')\n\n.. include:: {tmp_path}/other.txt\n"
    assert lines(text, ".rst") == [
        *("# Queue", "Use `brindle.Queue`", "or `open`.", "###### `open(name)`", "Opens one."),
        *("```python", "open('a')", "```"),
    ]
    document = read(text, ".rst")
    assert [place(document, words).line for words in ("or `", "Opens", "open('a')")] == [5, 9, 14]
    assert "line 16 went unread" in document.warnings[0]


def test_numbers_footnotes_captions_and_tables_are_read():
    text = "3. It cost $40 [1]_.\n4. It sank.\n\n.. [1] Paid in 1998.\n\n.. figure:: a.png\n\n   Sales rose 4%.\n\n"
    text += "===== =====\nSite  Staff\n===== =====\nKarsk 4\n===== =====\n\n:Owner: Ann\n"
    assert lines(text, ".rst") == [
        *("3. It cost $40 ¹.", "4. It sank.", "¹ Paid in 1998.", "Sales rose 4%."),
        *("Site|Staff", "Karsk|4", "- Owner: Ann"),
    ]
