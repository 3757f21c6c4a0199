"""Edits are the least change to the author's own text, and are offered only when they are safe."""

import random

import pytest

from critic_mcp.documents.reading import blocks
from critic_mcp.evidence.edits import corrected, safe_edits
from critic_mcp.results import Claim, Evidence, Span, Verdict


def claim(number: int, text: str, span: Span, quote: str, verdict: Verdict = "contradicted") -> Claim:
    stance = "refutes" if verdict == "contradicted" else "supports"
    evidence = Evidence(
        id=1, quote=quote, url=None, title="", kind="document", stance=stance, published=None, retrieved_at=""
    )
    return Claim(
        id=number, text=text, span=span, verdict=verdict, reason=None, explanation="", correction=None,
        evidence=[evidence],
    )  # fmt: skip


def mend(text: str, old: str, new: str, quote: str | None = None, language: str = "en") -> str:
    """`text` after a reasoner has put `new` for `old` in the claim that has it. By default its quote agrees."""
    block = next(block for block in blocks(text, language) if old in block.text)
    mended = new.join(block.text.rsplit(old, 1))
    found = claim(1, block.text, (block.start, block.end), mended if quote is None else quote)
    return corrected(text, safe_edits(text, [found], {1: mended}, language))


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("It opened in **2019**.", "2019", "2021", "It opened in **2021**."),
        ("It opened in _2019_.", "2019", "2021", "It opened in _2021_."),
        (
            "It [opened in 2019](https://a.example/2019).",
            "2019",
            "2021",
            "It [opened in 2021](https://a.example/2019).",
        ),
        ("It has 12 piers.[12]", "12", "14", "It has 14 piers.[12]"),
        ("It needs `--max-size` set.", "size", "bytes", "It needs `--max-bytes` set."),
        ("Call `read_all()` first.", "read_all", "read_rows", "Call `read_rows()` first."),
        ("Of 12 boats, 12 sank in 2012.", "12 sank", "9 sank", "Of 12 boats, 9 sank in 2012."),
        ("\ufeff# Pier\r\n\r\n- It is 40 m long.\r\n", "40", "55", "\ufeff# Pier\r\n\r\n- It is 55 m long.\r\n"),
        ("- It was built by\r\n  Ada Lind in 1990.", "Ada Lind", "Bo Ek", "- It was built by\r\n  Bo Ek in 1990."),
        ("It was built by the\nfirm of Ada Lind.", "the firm", "a son", "It was built by a\nson of Ada Lind."),
        ("It was built by **Ada** Lind.", "Ada Lind", "Bo Ek", "It was built by **Bo** Ek."),
        ("It was Ada Lind’s design.", "Ada Lind’s", "Bo Ek's", "It was Bo Ek’s design."),
        ("The pier is open to cars.", "is open", "is not open", "The pier is not open to cars."),
        ("The pier is **open** to cars.", "is open", "is not open", "The pier is not **open** to cars."),
        ("The pier is **not** open to cars.", "not ", "", "The pier is open to cars."),
        ("Fares rose 5% in May.", "rose 5%", "fell 3%", "Fares fell 3% in May."),
        ("It was -5 °C there.", "-5", "7", "It was 7 °C there."),
        ("| Plan | Seats |\n|-|-|\n| Pro 2 | 2    |\n", "2", "5", "| Plan | Seats |\n|-|-|\n| Pro 2 | 5    |\n"),
        (
            "| Plan | SSO |\n|-|-|\n| Pro | **Yes** |\n",
            "has",
            "does not have",
            "| Plan | SSO |\n|-|-|\n| Pro | **No** |\n",
        ),
        ("| Plan | SSO |\n|-|-|\n| Pro | ❌ |\n", "does not have", "has", "| Plan | SSO |\n|-|-|\n| Pro | ✅ |\n"),
        ("🌉 橋は2019年に開通した。", "2019", "2021", "🌉 橋は2021年に開通した。"),
    ],
)
def test_only_the_wrong_words_change(text: str, old: str, new: str, expected: str) -> None:
    assert mend(text, old, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected", "language"),
    [
        ("1,100 cars", "1250 cars", "1,250 cars", "en"),
        ("3100 cars", "4,250 cars", "4250 cars", "en"),
        ("900 cars", "4,250 cars", "4,250 cars", "en"),
        ("$1.2 million", "$1,400,000", "$1.4 million", "en"),
        ("$1.2m", "1.4 million dollars", "$1.4m", "en"),
        ("$1.2 million", "$1,412,345", "$1,412,345", "en"),
        ("$950,000", "$1.2 million", "$1.2 million", "en"),
        ("$5.00", "$7", "$7.00", "en"),
        ("12 per cent", "14%", "14 per cent", "en"),
        ("1 day", "3 days", "3 days", "en"),
        ("three piers", "4 piers", "four piers", "en"),
        ("3 piers", "four piers", "4 piers", "en"),
        ("March 3rd, 2019", "22 April 2019", "April 22nd, 2019", "en"),
        ("3 Mar 2019", "April 4, 2021", "4 Apr 2021", "en"),
        ("2019-03-14", "4 April 2021", "2021-04-04", "en"),
        ("14/03/2019", "4 April 2021", "04/04/2021", "en"),
        ("March 2019", "4 April 2021", "April 2021", "en"),
        ("2019", "4 April 2021", "2021", "en"),
        ("8 p.m. daily", "21:30 daily", "9:30 p.m. daily", "en"),
        ("8:00 PM", "9:0", "9:00 AM", "en"),
        ("20:00", "9 pm", "21:00", "en"),
        ("v2.1.0", "2.3.1", "v2.3.1", "en"),
        ("1.100,5 km", "2300,75 km", "2.300,75 km", "es"),
        ("3 de marzo de 2019", "2021-04-14", "14 de abril de 2021", "es"),
        ("drei Pfeiler", "4 Pfeiler", "vier Pfeiler", "de"),
        ("12\u202f500 km", "13400 km", "13\u202f400 km", "fr"),
    ],
)
def test_a_new_figure_is_written_in_the_authors_style(old: str, new: str, expected: str, language: str) -> None:
    text = f"Velmora, total: {old} (net)."
    assert mend(text, " ".join(old.split()), new, language=language) == text.replace(old, expected)


@pytest.mark.parametrize(
    ("text", "old", "new", "quote"),
    [
        ("It opened in 2019.", "2019", "2022", "It opened in 2021."),
        ("Ada Lind built it.", "Ada Lind", "Cy Moor", "Bo Ek built it."),
        ("It closed before the flood.", "before", "after", "It closed in the flood."),
        ("It opened in 2019 with 12 piers.", "2019", "2021", "It opened in 2021 with 14 piers."),
        ("It opened in 2019.", " in 2019", "", "It opened in 2021."),
        ("Fares rose 5% in May.", "Fares rose 5% in May", "In May we saw a cut of 3%", "Fares fell 3% in May."),
        ("It has 1,200 seats.", "1,200", "1200", None),
        ("Ada Lind built it.", "Ada Lind", "[Bo Ek](https://ek.example)", None),
        ("Ada Lind built it.", "Ada Lind", "ek.example", None),
        ("Ada Lind built it.", "Ada Lind", "<b>Ek</b>", None),
        ("Ada Lind built it.", "Ada Lind", "@ek", None),
        ("Ada Lind built it.", "Ada Lind", "Bo\x1b Ek", None),
        ("Ada Lind built it.", "Ada Lind", "Bo\u202e Ek", None),
        ("Ada built it well.", "Ada", "1. Ek", None),
        ("| Pier | By |\n|-|-|\n| East | Ada |\n", "Ada", "Bo | Ek", None),
        ("| Plan | Seats |\n|-|-|\n| Pro | 2 |\n", "Pro", "Team", None),
        ("It is in [Oslo] now.\n\n[Oslo]: https://oslo.example\n", "Oslo", "Bergen", None),
    ],
)
def test_an_unsafe_edit_is_not_offered(text: str, old: str, new: str, quote: str | None) -> None:
    assert mend(text, old, new, quote) == text


def test_a_line_end_inside_a_shortened_name_is_kept() -> None:
    text = "The ferry that runs all year sails to New\r\nHarbour every day."
    found = claim(1, " ".join(text.split()), (0, len(text)), "The ferry sails to Skerry.")
    edits = safe_edits(text, [found], {1: found.text.replace("New Harbour", "Skerry")}, "en")
    assert corrected(text, edits) == "The ferry that runs all year sails to\r\nSkerry every day."


@pytest.mark.parametrize("mended", ["It opened in 2021, not in 2019.", "2021", "The pier opened on 4 May **2021**."])
def test_a_freely_worded_correction_changes_only_the_figure(mended: str) -> None:
    text = "The pier opened in 2019."
    found = claim(1, text, (0, len(text)), "The pier opened on 4 May 2021.")
    assert corrected(text, safe_edits(text, [found], {1: mended}, "en")) == "The pier opened in 2021."


def test_what_a_model_adds_while_it_corrects_is_left_out() -> None:
    text = "It opened in 2019, after long delays."
    mended = "The pier opened to the public on 4 May 2021, after long delays."
    found = claim(1, text, (0, len(text)), "After delays, the pier opened to the public on 4 May 2021.")
    assert corrected(text, safe_edits(text, [found], {1: mended}, "en")) == text.replace("2019", "2021")


def test_a_figure_is_not_swapped_alone_when_its_verb_is_wrong_too() -> None:
    assert mend("Fares rose 5%.", "rose 5%", "fell 3%", "Wages rose, but fares fell 3%.") == "Fares fell 3%."


def test_reworded_claims_of_one_sentence_each_get_their_edit() -> None:
    text = "Opened in 2019, it is *240 m* long."
    claims = [
        claim(1, "The pier opened in 2019.", (0, len(text)), "The pier opened in 2021."),
        claim(2, "The pier has a length of 240 m.", (0, len(text)), "The pier is 260 m long."),
    ]
    edits = safe_edits(text, claims, {1: "The pier opened in 2021.", 2: "The pier has a length of 260 m."}, "en")
    assert [(edit.claim, text[slice(*edit.span)], edit.replacement) for edit in edits] == [
        (1, "2019", "2021"),
        (2, "240", "260"),
    ]


@pytest.mark.parametrize(
    ("verdict", "year", "expected"), [("verified", 2019, 0), ("contradicted", 2020, 0), ("contradicted", 2021, 1)]
)
def test_words_that_two_claims_share_change_only_if_both_agree(verdict: Verdict, year: int, expected: int) -> None:
    text = "The pier and the lock opened in 2019."
    claims = [
        claim(1, "The pier opened in 2019.", (0, len(text)), "The pier opened in 2021."),
        claim(2, "The lock opened in 2019.", (0, len(text)), f"The lock opened in {year}.", verdict),
    ]
    mended = {1: "The pier opened in 2021.", 2: f"The lock opened in {year}."}
    assert len(safe_edits(text, claims, mended, "en")) == expected


def test_a_table_row_backs_a_figure_whose_unit_is_in_its_header() -> None:
    assert mend("Sales were $4.1 million.", "4.1", "4.6", "| Sales | 4.6 |") == "Sales were $4.6 million."


def test_no_correction_adds_markup_or_moves_a_line_end() -> None:
    text = "- The **east** pier, by\r\n  [Ada Lind](https://a.example), has `12` bays & cost $1,200.\r\n"
    (block,) = blocks(text)
    pieces = [*"*_`[]()<>|\\#&;!~\n\r\x00 ", "Bo", "14", "http://b.example", "not", "4 May 2021", "1e999", "-0", "٣"]
    chance, edited = random.Random(1), 0
    for _ in range(1500):
        words = block.text.split(" ")
        words[chance.randrange(len(words))] = "".join(chance.choices(pieces, k=chance.randint(0, 3)))
        mended = " ".join(words)
        result = corrected(
            text, safe_edits(text, [claim(1, block.text, (block.start, block.end), mended)], {1: mended}, "en")
        )
        edited += result != text
        assert all(result.count(mark) <= text.count(mark) for mark in (*"*`[]<>|\\~\x00", "://")), result
        assert result.count("\r\n") == result.count("\n") == 2
    assert edited > 100
