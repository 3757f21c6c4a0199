"""Promise 7: an edit never harms, whatever a judge proposes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.evidence.edits import corrected, is_history, safe_edits
from tests.evidence.test_edits import claim, mend
from tests.standins.scripts import judging

NAMES = ["Tarn", "Selm", "Orrel", "Korrin"]
THINGS = ["hall", "ferry", "depot"]
FACTS = ["holds {} crates", "is {} metres long", "is {} metres wide", "cost £{}", "earned £{}", "holds {} barrels"]
FRAMES = {
    "{}": True,
    "# Guide\n\n## 2.1 Sizes\n\n- {}": True,
    '> Well worth it.\n\nSo "they" say. {}': True,
    "> {}": False,
    "> It is large.\n{}": False,
    "She wrote: “It is large. {}”": False,
    "# Release notes\n\n{}": False,
    "## [1.4.0] - 2021-03-04\n\n### Added\n\n- {}": False,
}
"""Where a sentence may stand, and whether it may be edited there."""
facts = st.tuples(st.sampled_from(NAMES), st.sampled_from(THINGS), st.sampled_from(FACTS))


def sentence(fact, number):
    return f"The {fact[0]} {fact[1]} {fact[2].format(number)}."


@settings(max_examples=300)
@given(facts, facts, st.integers(0, 3), st.lists(st.integers(2, 900), min_size=3, max_size=3, unique=True), st.data())
def test_a_sentence_is_edited_exactly_when_that_makes_it_what_its_quote_says(fact, other, differing, numbers, data):
    """The judge always refutes and always corrects. Its quote may be about something else, and its figure invented."""
    stated, true, invented = numbers
    quoted = tuple(other[part] if part == differing else fact[part] for part in range(3))
    quote = sentence(quoted, true)
    mended = sentence(fact, data.draw(st.sampled_from([true, true, true, invented])))
    frame = data.draw(st.sampled_from(list(FRAMES)))
    wrong, control = sentence(fact, stated), "The Anlow bridge has {} arches.\n\n"
    text = control.format(14) + frame.format(wrong)
    start = text.index(wrong)
    claims = [
        claim(1, control.format(14).strip(), (0, len(control.format(14).strip())), control.format(21).strip()),
        claim(2, wrong, (start, start + len(wrong)), quote),
    ]
    result = corrected(text, safe_edits(text, claims, {1: control.format(21), 2: mended}, "en"))
    assert result == control.format(21) + frame.format(quote if FRAMES[frame] and mended == quote else wrong)


@pytest.mark.parametrize(
    ("text", "old", "new", "quote"),
    [
        ("The `depth` option defaults to `40`.", "40", "ASCII", "The `depth` option defaults to ASCII."),
        ("The deck plays 30 audio tracks.", "30", "722", "The deck plays G.722 audio tracks."),
        ("The line flies 12 planes.", "12", "747", "The line flies Boeing 747 planes."),
        ("The pier is 40 metres long.", "40 metres", "55 tonnes", "The pier is 55 tonnes."),
        ("The pier is 40 metres long.", "40", "22", "The pier has 22 moorings."),
        ("Fares rose 5% in May.", "5%", "5 points", None),
        ("The market opens on Monday.", "Monday", "Quay Street", "The market opens on Quay Street."),
        ("Ada Lind built it by hand.", "hand", "Oslo", "Ada Lind built it by Oslo."),
        ("Nantes has 900,000 inhabitants.", "900,000", "220,000", "Rennes, unlike Nantes, has 220,000 inhabitants."),
        ("Nantes has 900 buses.", "900", "220", "Nantes is larger than Rennes, which has 220 buses."),
        ("Nantes has 900 buses.", "900", "220", "Nantes has trams and Rennes has 220 buses."),
        ("A team may have 50 boards.", "50", "8", "A guest may have 8 boards."),
        ("The mast is 58 metres tall.", "58", "64", "The mast was originally 64 metres tall."),
        ("The mast was formerly 58 metres tall.", "58", "64", "The mast is 64 metres tall."),
        ("Renn said the mast is 58 metres tall.", "58", "64", "Renn knows the mast is 64 metres tall."),
        ("The hall does not seat 300 people.", "300", "410", "The hall does seat 410 people."),
        ("The lake had 9,000 visitors.", "9,000", "420", "| Lake | Visitors (thousands) | 420 |"),
        ("It closed on May 14, 2018.", "May 14, 2018", "May 7", None),
        ("It is just 3 miles away.", "3 miles", "about 5 miles", None),
        ("It seats over 500 people.", "over 500", "410", None),
        ("The grant was £95,000.", "95,000", "95,000,000", "| Grant | £95,000 | £95,000,000 |"),
    ],
)
def test_words_of_another_kind_or_about_another_thing_are_not_taken(text, old, new, quote):
    assert mend(text, old, new, quote) == text


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("The vat holds 200 litres (53 gallons).", "The vat holds 300 litres."),
        ("The vat holds 200 litres and has a tap.", "The vat holds 300 litres."),
        ("The vat by Tom Reel holds 200 litres.", "The vat by Ines Okarro holds 300 litres."),
    ],
)
def test_a_sentence_is_not_mended_by_half(text, quote):
    assert mend(text, "200", "300", quote) == text


@pytest.mark.parametrize(
    ("text", "old", "wrong", "right", "quote"),
    [
        ("Sales were £5 million in 2024.", "£5", "£4", "£6", "Sales were £4 million in 2023 and £6 million in 2024."),
        ("The study enrolled 500 adults.", "500", "620", "412", "The study screened 620 adults and enrolled 412."),
        (
            "The firm was founded by Ann Lee.",
            "Ann Lee",
            "Tom Fox",
            "Bob Ray",
            "The firm was founded by Bob Ray and is run by Tom Fox.",
        ),
        ("Acme bought Birch in 2020.", "Acme", "Birch", "Cedar", "Cedar bought Birch in 2020, as Birch bought Acme."),
    ],
)
def test_of_several_figures_or_names_in_a_quote_only_the_one_in_the_same_role_is_taken(text, old, wrong, right, quote):
    assert mend(text, old, wrong, quote) == text and mend(text, old, right, quote) == text.replace(old, right)


def test_no_claim_is_mended_while_another_of_its_sentence_stays_open():
    text = "The pier opened in 2019 and is red."
    opened = claim(1, "The pier opened in 2019.", (0, len(text)), "The pier opened in 2021.")
    for verdict, edits in (("verified", 1), ("unverifiable", 0), ("contradicted", 0)):
        red = claim(2, "The pier is red.", (0, len(text)), "The pier is red.", verdict)
        assert len(safe_edits(text, [opened, red], {1: "The pier opened in 2021."}, "en")) == edits


@pytest.mark.parametrize(
    ("frame", "editable"),
    [
        ('Renn: "Look up. {} Fine."', False),
        ("Renn: ‘It’s ours. {}’", False),
        ("Renn: « Oui. {} »", False),
        ("Renn: „Ja. {}“", False),
        ("“We built it.\n\n“Look up. {}\n\n“Thanks.”", False),
        ("- Item\n\n  > {}", False),
        ("<blockquote>\n\n{}\n\n</blockquote>", False),
        ("## v2.3\n\n{}", False),
        ("## Plover 1.0.0 (May 2021)\n\n{}", False),
        ("## 4 March 2021\n\n{}", False),
        ("# Minutes of the board\n\n{}", False),
        ("Version 1.2:\n\n- {}", False),
        ("# History\n\n{}", True),
        ("## 3.1.2 Masts\n\n{}", True),
        ("# Changelog\n\nNone.\n\n# Sizes\n\n{}", True),
        ("It is Renn's 12\" model. {} The owners' is `\"less`.", True),
        ("Renn: „Ja.“ {}", True),
    ],
)
def test_a_quotation_or_a_record_of_history_is_left_alone(frame, editable):
    text = frame.format("The mast is 58 metres tall.")
    assert mend(text, "58", "64") == (text.replace("58", "64") if editable else text)


def test_files_that_record_history_are_known_by_name():
    records = [
        "CHANGELOG.md",
        "HISTORY.rst",
        "NEWS",
        "docs/release-notes/1.2.md",
        "adr/0003-db.md",
        "minutes-2024-03.md",
    ]
    others = ["README.md", "history-of-tea.md", "docs/making-changes.md", "five-minutes.md", "", "."]
    assert list(filter(is_history, records + others)) == records


@pytest.mark.parametrize(
    ("text", "old", "new", "quote", "expected"),
    [
        ("It has an 8-metre mast.", "8", "12", "The mast is 12 metres.", "It has a 12-metre mast."),
        ("It has a 9-metre mast.", "9", "11", "The mast is 11 metres.", "It has an 11-metre mast."),
        ("It has an 8-metre mast.", "8", "110", "The mast is 110 metres.", "It has a 110-metre mast."),
        ("A 5% fee is due.", "5", "18", "The 18% fee is due.", "An 18% fee is due."),
        ("It has a **$5** fee.", "5", "80", "The fee is $80.", "It has an **$80** fee."),
        ("It has a steel mast.", "steel", "iron", "The mast is iron.", "It has an iron mast."),
        ("It has a steel mast.", "steel", "unique", "The mast is unique.", None),
        ("The inn has 1 lift.", "1", "3", "The inn has 3 lifts.", "The inn has 3 lifts."),
        ("The inn has 3 ferries.", "3", "1", "The inn has 1 ferry.", "The inn has 1 ferry."),
        ("There is 1 lift.", "1", "3", "There are 3 lifts.", None),
        ("Only 2 lifts are open.", "2", "1", "Only 1 lift is open.", None),
        ("It lasts 1 day.", "1", "3", "It lasts 3 days.", "It lasts 3 days."),
        ("It lasts 3 days.", "3", "1", "It lasts 1 day.", "It lasts 1 day."),
    ],
)
def test_articles_and_plurals_still_fit_or_there_is_no_edit(text, old, new, quote, expected):
    assert mend(text, old, new, quote) == (expected or text)


def test_a_french_name_is_not_put_after_a_word_that_would_elide():
    text = "Le pont de Marie est ouvert."
    assert mend(text, "Marie", "Anne", "Le pont d'Anne est ouvert.", "fr") == text
    assert mend(text, "Marie", "Claire", language="fr") == text.replace("Marie", "Claire")


async def test_a_models_correction_is_held_to_the_same_test_and_the_rest_of_its_sentence_is_quoted(rig):
    def refuting(asked, shown):
        word = "deep" if "deep" in asked["text"] else "seats"
        cited = [number for number, passage in shown.items() if word in passage["text"]]
        return {"refutes": cited, "correction": asked["text"].replace("40", "22").replace("300", "410")}

    rig.models.script = judging(refuting)
    text = "The Tarn lake is 40 metres deep.\n\nThe Korrin hall opened in 1932 and seats 300 people."
    sources = [
        "The Selm lake, above the Tarn lake, is 22 metres deep.",
        "The Korrin hall opened in 1932. It seats 410 people.",
    ]
    result = await rig.call(text=text, documents=sources)
    assert result["corrected_text"] == text.replace("300", "410")
    assert result["claims"][0]["correction"].startswith("The source says")
    assert "The Korrin hall opened in 1932." in [item["quote"] for item in result["claims"][1]["evidence"]]
