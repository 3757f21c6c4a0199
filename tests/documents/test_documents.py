"""The document model, and the claims and passages that are taken from it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.documents.reading import blocks
from critic_mcp.documents.statements import statements, subject_from
from critic_mcp.documents.subjects import subject_of, whole_names
from critic_mcp.evidence.edits import located


def claims(text, language="en", context=""):
    return [(found.text, found.subject) for found in statements(text, language, context) if not found.skipped]


def above(block):
    return [(line.kind, line.text) for line in block.ancestry]


def test_an_entry_keeps_its_headings_and_an_item_its_lead_in():
    text = "# Notes\n\n## v2.0\n\n### Fixes\n\n- Old\n\n## v1.9\n\nNot covered:\n\n- Luggage\n  - Skis\n\nThe end."
    found = {block.text: above(block) for block in blocks(text)}
    assert found["Old"] == [("heading", "Notes"), ("heading", "v2.0"), ("heading", "Fixes")]
    assert found["Skis"] == [("heading", "Notes"), ("heading", "v1.9"), ("lead", "Not covered:"), ("lead", "Luggage")]
    assert found["The end."] == [("heading", "Notes"), ("heading", "v1.9")]


@pytest.mark.parametrize(
    "items", ["\n• Skis\n• Boots", "\n\n• Skis\n\n• Boots", "\nSkis\nBoots", "\n1) Skis\n2) Boots"]
)
def test_a_list_in_plain_text_keeps_its_lead_in(items):
    found = [(block.text, block.nearest("lead")) for block in blocks(f"We never insure:{items}")]
    assert found[1:] == [("Skis", "We never insure:"), ("Boots", "We never insure:")]


def test_a_row_keeps_its_header_and_its_note_on_units():
    [cell] = [block for block in blocks("(In millions)\n\n| Item | 2025 |\n|--|--|\n| Sales | 9 |") if block.cell]
    assert above(cell) == [("caption", "(In millions)"), ("header", "| Item | 2025 |")]


def test_a_json_value_keeps_its_keys_and_the_name_of_its_record():
    text = json.dumps({"plans": [{"plan": "Basic", "limits": {"maxSeats": 3, "audit_log": False, "sso": None}}]})
    _, seats, log, sso = blocks(text)
    assert (seats.text, log.text, sso.text) == ("max seats: 3.", "audit log: no.", "sso: unknown.")
    assert above(seats) == [("key", "plans"), ("heading", "Basic"), ("key", "limits"), ("key", "maxSeats")]
    assert text[seats.start : seats.end] == '"maxSeats": 3'


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just("A long note.\nIt runs on. " * 40),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=8), inner, max_size=4),
    max_leaves=12,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(VALUES, max_size=4), st.sampled_from([None, 1]), st.booleans())
def test_any_json_gives_blocks_in_order(value, indent, escaped):
    text, end = json.dumps([*value, 7], indent=indent, ensure_ascii=escaped), 0
    for block in blocks(text):
        assert end <= block.start < block.end <= len(text)
        end = block.end
    assert block.text == "7."


@pytest.mark.parametrize("gone", ["~~It is in Lisbon. It is free.~~", "<del>It is in Lisbon.</del>", "<!-- Lisbon -->"])
def test_what_is_struck_out_is_not_read(gone):
    assert [block.text for block in blocks(f"{gone} The venue is open.")] == ["The venue is open."]


@pytest.mark.parametrize(
    "sentence",
    [
        "It runs on Microsoft .NET and on Java.",
        "The debate starts at 8 p.m. ET on Tuesday.",
        "Doors close at 9 P.M. Eastern Time each day.",
        "Lind et al. (2021) counted them on p. 4 of the report.",
    ],
)
def test_a_sentence_is_not_cut_at_a_stop_inside_it(sentence):
    assert [block.text for block in blocks(f"{sentence} More follows here.")] == [sentence, "More follows here."]


@pytest.mark.parametrize(
    "written",
    [
        "Ferries carry 340 cars (Aldous & Menck, 2021).",
        "Ferries carry 340 cars (see Aldous et al., 2021, p. 4; Menck, 2019).",
        "Ferries carry 340 cars [1, 3].",
        "Ferries carry 340 cars.[2–4]",
        "Ferries carry 340 cars.¹²",
        "Ferries carry 340 cars【4†source】.",
        "Ferries carry 340 cars [@aldous2021].",
        "Ferries carry 340 cars (Passages 1 and 2).",
        "Ferries carry 340 cars [doc3].",
        "Ferries carry 340 cars (Source: harbour office, 2020).",
        "According to passage 2, Ferries carry 340 cars.",
        "Based on the information provided above, Ferries carry 340 cars.",
        "The article also states that Ferries carry 340 cars.",
        "Ferries carry 340 cars, as mentioned in the second document.",
    ],
)
def test_citation_marks_and_framing_are_not_part_of_a_claim(written):
    assert claims(written) == [("Ferries carry 340 cars.", "")]


@pytest.mark.parametrize(
    "sentence",
    [
        "According to the police, 900 people came.",
        "The ferry was refitted (March 2021).",
        "The hall covers 400 m².",
        "A Beautiful Harbour was directed by Tom Reel.",
        "The stunning viaduct is the tallest in the country.",
        "By 1990 the mill had closed.",
        "I think the mill was built by Tom Reel.",
        "The pilot said “I don't know” and left the deck.",
        "The policy does not provide dental cover.",
        "Visit numbers fell to 300 a day.",
    ],
)
def test_a_fact_is_kept_whole(sentence):
    assert [text for text, _ in claims(sentence)] == [sentence]


@pytest.mark.parametrize(
    ("sentence", "language", "reason"),
    [
        ("I don't know.", "en", "refusal"),
        ("Unable to answer based on given passages.", "en", "refusal"),
        ("Unfortunately, passage 2 does not mention the fare.", "en", "refusal"),
        ("I hope this helps you out!", "en", "opinion"),
        ("Let me know if you need more.", "en", "greeting"),
        ("For more details, read the [guide](./guide.md).", "en", "pointer"),
        ("(Passage 2)", "en", "pointer"),
        ("[^1]: Harbour office annual report 2020, https://a.example/r", "en", "pointer"),
        ("By Marta Lind, 2 March 2026", "en", "byline"),
        ("Last updated: 2026-03-02", "en", "byline"),
        ("Here are 5 things that you can do:", "en", "lead-in"),
        ("![The Arden mill in 1931](mill.png)", "en", "no claim"),
        ("The view is really beautiful.", "en", "opinion"),
        ("Lo siento, no tengo ese dato.", "es", "refusal"),
        ("Weitere Informationen finden Sie im Handbuch.", "de", "pointer"),
        ("Je ne sais pas.", "fr", "refusal"),
    ],
)
def test_what_claims_nothing_is_skipped_with_its_reason(sentence, language, reason):
    assert [found.skipped for found in statements(sentence, language)] == [reason]


def test_the_subject_stands_beside_the_authors_words():
    text = (
        "# A guide to the Harlow Quay Library\n\nIt employs 52 staff. The reading room seats 80. It has oak desks.\n\n"
        "Ida Marsh runs the archive. She joined in 2004.\n\n## Opening hours\n\nThe doors open at 9.\n\n"
        "Members may not borrow:\n\n- Maps"
    )
    assert claims(text) == [
        ("It employs 52 staff.", "the Harlow Quay Library"),
        ("The reading room seats 80.", "the Harlow Quay Library"),
        ("It has oak desks.", "The reading room"),
        ("Ida Marsh runs the archive.", ""),
        ("She joined in 2004.", "Ida Marsh"),
        ("The doors open at 9.", "the Harlow Quay Library"),
        ("Maps", "Members may not borrow:"),
    ]


def test_the_question_or_the_context_can_give_the_subject():
    assert claims("It opened in 1932.", context="When did the Orrin theatre open?")[0][1] == "the Orrin theatre"
    assert subject_from("Kestrel", "The free tier has 8 seats.", "en") == "Kestrel"
    assert subject_from("Kestrel", "Marlow has 8 seats.", "en") == ""


def test_disputed_words_are_found_through_markup_and_line_ends():
    text = "Intro 2019. It has a **fish**\nladder since [2019](https://a.example)."
    spans = located(["fish ladder", "2019"], text, (12, len(text)), "")
    assert [text[slice(*span)] for span in spans] == ["fish**\nladder", "2019"] and spans[1][0] > 12


@pytest.mark.parametrize(
    "text",
    [
        "A leaflet says:\n\n> The well is dry.",
        "A false rumour went round.\n\n> The well is dry.",
        "Mr Ade proposed this motion:\n\nThe well is dry.",
        "The following are myths.\n\n- The well is dry.",
    ],
)
def test_what_is_set_out_keeps_its_lead_in_and_what_follows_does_not(text):
    lead, inside, after = blocks(f"{text}\n\nThe pump works.")
    assert (inside.nearest("lead"), after.ancestry) == (lead.text, ())


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("It costs $40².", "It costs $40."),
        ("It rose 5%<sup>3</sup> in 2019⁴.", "It rose 5% in 2019."),
        ("It has 74¹ beds.", "It has 74 beds."),
        ("12² is 144 and 10¹² is more.", "12² is 144 and 10¹² is more."),
    ],
)
def test_a_footnote_mark_is_no_part_of_a_figure_but_a_power_is(written, read):
    assert [block.text for block in blocks(written)] == [read]


def test_a_box_in_a_cell_is_a_yes_or_a_no():
    found = blocks("| Flat | Lift |\n|--|--|\n| Upper | ☒ |\n| Lower | [ ] |")
    assert [block.text for block in found] == ["Upper has Lift.", "Lower does not have Lift."]


@pytest.mark.parametrize(
    ("sentence", "subject"),
    [
        ("Apollo 11 landed in 1969.", "Apollo 11"),
        ("The Boeing 747 has four engines.", "The Boeing 747"),
        ("3M was founded in 1902.", "3M"),
        ("The Boeing 747 first flew in 1969.", "The Boeing 747"),
        ("The flood struck Lanner in March.", ""),
        ("Yesterday 300 people marched.", ""),
        ("Python 3.10 is old.", "Python"),
    ],
)
def test_a_number_that_is_part_of_a_name_stays_in_the_subject(sentence, subject):
    assert subject_of(sentence, "en") == subject


def test_a_pronoun_stands_for_the_subject_of_its_own_paragraph():
    text = "The Wexley library lends old maps.\n\nThe cinema seats 200. Films run every night. It opened in 1911."
    assert claims(text)[-1] == ("It opened in 1911.", "The cinema")


def test_a_note_under_a_table_stands_under_the_tables_heading():
    found = blocks("# Fares\n\n| Trip | Fare |\n|--|--|\n| Day | 4† |\n† Children pay half.\n\n# Times")
    assert [(block.text, block.nearest("heading")) for block in found[1:3]] == [
        ("Day: Fare is 4 (Children pay half).", "Fares"),
        ("† Children pay half.", "Fares"),
    ]


def test_every_name_keeps_its_number_but_no_count_or_day():
    text = "On May 4 Ida flew a Boeing 747 to Solby 300 miles from Route 66."
    assert [text[start:end] for start, end in whole_names(text, "en")][-3:] == ["Boeing 747", "Solby", "Route 66"]
