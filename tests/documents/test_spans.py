"""A block is an exact stretch of its text, whatever the text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.documents.statements import statements

PIECES = [
    *("Word ", "word ", "It ", "😀", "é", "。", "桥", ". ", "3.10", "$1,250", "☐ ", "☒ ", "[ ] "),
    *("\n", "\r\n", "\n\n", "\r", "    ", "\t", "\x00", "\u2028", "- ", "> ", "# ", "---"),
    *("| ", "|--|--|", "\n|a|b|\n|--|--|\n", "\\|", "`", "```", "**", "[a](https://a.example/b.c)", "[^1]", "[^1]: "),
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(["en", "es", "de", "fr"]))
def test_spans_are_in_order_and_never_overlap(opening, language):
    text, end = f"{opening}\n\nThe end.", 0
    for statement in statements(text, language):
        assert end <= statement.block.start < statement.block.end <= len(text)
        end = statement.block.end
    assert end == len(text)


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "- ", "> ", "1. ", "> - "]), st.sampled_from([" ", "\n\n", "\r\n\r\n"])),
        min_size=1,
        max_size=8,
    )
)
def test_every_sentence_is_found_exactly(layout):
    sentences = [f"Dr. Ruiz 😀 paid **${n}.50** for `a.b` in the U.S. in {1990 + n}." for n in range(len(layout))]
    text = ""
    for sentence, (opener, gap) in zip(sentences, layout, strict=True):
        text += ("" if text.endswith(" ") else opener) + sentence + gap
    assert [text[s.block.start : s.block.end] for s in statements(text, "en")] == sentences


def test_a_deeply_nested_list_and_one_huge_line_lose_nothing():
    nested = "".join(f"{'  ' * depth}- Item {depth} weighs 3 kg.\n" for depth in range(200))
    assert len(statements(nested, "en")) == 200
    line = "word " * 20_000
    assert sum(len(line[s.block.start : s.block.end].split()) for s in statements(line, "en")) == 20_000
