"""The tokeniser, the stemmer and the word diff."""

from critic_mcp.languages.tokens import diff, singular, stem, tokenize, tokens, words_in


def test_tokens_have_offsets_and_markup_makes_none():
    text = "It **doesn’t** cost -3.5 at 8:30, `max_size`."
    found = tokenize(text)
    assert [token.key for token in found] == ["it", "doesn't", "cost", "-3.5", "at", "8:30", ",", "max_size", "."]
    assert [text[token.start : token.end] for token in found] == [token.text for token in found]
    assert [token.text for token in found if token.is_punctuation] == [",", "."]


def test_a_hyphenated_word_is_one():
    assert [word.text for word in words_in("Jean-Luc's (AT&T)")] == ["Jean-Luc", "s", "AT&T"]


def test_a_footnote_mark_is_no_digit_of_the_number_before_it():
    assert tokens("$40² for 3 km² in 東京都") == ["40", "2", "for", "3", "km2", "in", "東京", "京都"]


def test_a_diff_passes_over_typography():
    before, after = tokenize("The “old” mill shut in 1931"), tokenize('the "old" mill shut in May 1932')
    assert diff(before, after) == [(range(7, 8), range(7, 9))]


def test_the_strict_stem_drops_only_a_plural():
    assert stem("directed") == stem("directs") and stem("1,200") == "1200"
    assert [singular(word) for word in ("Cafés", "Cities", "glass", "directed")] == [
        "cafe",
        "city",
        "glass",
        "directed",
    ]
