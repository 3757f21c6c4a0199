"""A file's own text stays text."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from critic_mcp.documents.formats.writing import Markdown, escape


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"*_`~#>|-+=[]()<&\\!:. a1", "~~", "<b>", "&amp;", "](x)", "```", "12. "]), max_size=8)
)
def test_text_in_a_file_never_becomes_markup(pieces):
    text = " ".join(f"{''.join(pieces)}z".split())
    out = Markdown()
    out.wrapped(escape(text), 1)
    out.heading(1, escape(text), 2)
    out.item(escape(text), 3)
    out.table([[escape(text)] * 2], [4])
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(out.part().text)
    inline = [(child.type, child.content) for token in tokens for child in token.children or ()]
    assert inline == [("text", text)] * 5


def test_items_keep_their_numbers_and_stay_nested():
    out = Markdown()
    for words, depth, label in (
        ("Rent", 0, "10."),
        ("Pay monthly.", 1, "10.1"),
        ("By bank.", 2, ""),
        ("Keys", 0, "11."),
    ):
        out.item(words, 1, depth, label)
    assert out.part().text == "10. Rent\n    - 10.1 Pay monthly.\n      - By bank.\n11. Keys"
