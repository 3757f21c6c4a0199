"""Every sentence of a text is a claim or is skipped with a reason."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critic_mcp.documents.statements import statements


def reasons(text, language="en"):
    return [found.skipped for found in statements(text, language)]


PLACES = [
    "{}",
    "## {}",
    "{}\n---",
    "- {}",
    "1. Intro:\n   - {}",
    "> {}",
    "> > {}",
    "- [ ] {}",
    "- [x] {}",
    "☐ {}",
    "• {}",
    "[^a]: {}",
    "[^b]: Ibid.\n[^c]: {}",
    "[^d]: First.\n\n    {}",
    "A line.[^e]\n[^e]: {}",
    "[1] {} https://a.example/p",
    "² {}",
    "*Figure 1: {}*",
    "![{}](a.png)",
    "It is old. [{}](https://a.example)",
    "<figcaption>{}</figcaption>",
    "    {}",
    "```\n{}\n```",
    "| Note |\n|--|\n| {} |",
    "| A | B |\n|--|--|\n| x | {} |",
    "| A | B |\n|--|--|\n| x | 1 | {} |",
    "| A | B |\n|--|--|\n| {} | |\n| x | 1 |",
    "| A | B |\n|--|--|\n| {} | – |\n| x | 1 |",
    "| A | B |\n|--|--|\n| x | 1† |\n† {}",
    "| A | B |\n|--|--|\n| x | 1* |\n\n\\* {}",
    "| A | B |\n|--|--|\n| x | " + "It runs on. " * 60 + "{} |",
    "| A | B |\n|--|--|\n| " + "It runs on. " * 12 + "{} | 1 |",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PLACES), min_size=1, max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_every_sentence_is_accounted_for_once_wherever_it_stands(places, line_end):
    filled = (place.format(f"Tunnel{number} is 9 km long.") for number, place in enumerate(places))
    text = "\n\n".join(filled).replace("\n", line_end)
    spans = [text[found.block.start : found.block.end] for found in statements(text, "en")]
    assert re.findall(r"Tunnel(\d) is 9 km long", "\n".join(spans)) == [str(number) for number in range(len(places))]


@pytest.mark.parametrize("note", ["[^1]: {}", "² {}", "| A | B |\n|--|--|\n| x | 1² |\n\n² {}", "See:\n\n[^1]: {}"])
def test_a_footnote_is_a_claim_without_its_label(note):
    last = statements(note.format("The Maren tunnel is 9 km long."), "en")[-1]
    assert (last.text, last.skipped, last.block.ancestry) == ("The Maren tunnel is 9 km long.", None, ())


@pytest.mark.parametrize("case", [str, str.title, str.upper, str.lower])
@pytest.mark.parametrize(
    ("heading", "language", "reason"),
    [
        ("Storm sinks 14 boats", "en", None),
        ("Rents up 12% in Solby", "en", None),
        ("300 dead in Lanner flood", "en", None),
        ("2.1 The bridge cost $4 million", "en", None),
        ("Maren tunnel opened in 1998", "en", None),
        ("Une crue détruit 300 maisons", "fr", None),
        ("Hochwasser zerstört 300 Häuser", "de", None),
        ("Part 2: what came next", "en", "heading"),
        ("The top 10 tips", "en", "heading"),
        ("7 ways to save money", "en", "heading"),
        ("Key events in 2024", "en", "heading"),
        ("Results for the year 2024", "en", "heading"),
        ("3.2 Methods used in the survey", "en", "heading"),
        ("Did it cost $4 million?", "en", "heading"),
    ],
)
def test_a_heading_that_states_a_figure_is_a_claim_in_any_capitals(heading, language, reason, case):
    assert reasons(f"## {case(heading)}", language) == [reason]


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("There isn't enough detail in these notes for me to say.", "en"),
        ("I have no way of knowing when the Orrin theatre opened.", "en"),
        ("That cannot be determined from the material you gave.", "en"),
        ("Sadly I couldn't locate anything about the fare.", "en"),
        ("It is hard to say.", "en"),
        ("Nothing in the attached documents answers this.", "en"),
        ("The sources are too vague to tell.", "en"),
        ("I'm sorry, but that is beyond my knowledge.", "en"),
        ("Passage 1 is about ferries, but it does not give the fare.", "en"),
        ("The notes say nothing about the 2019 season.", "en"),
        ("No dispongo de datos suficientes para responder.", "es"),
        ("Es imposible saberlo con estos apuntes.", "es"),
        ("Das lässt sich anhand der Unterlagen nicht sagen.", "de"),
        ("Dazu fehlen mir die Informationen.", "de"),
        ("Aus dem Text geht das nicht hervor.", "de"),
        ("Ces notes ne permettent pas de répondre.", "fr"),
        ("Il n’y a pas assez de détails pour le dire.", "fr"),
    ],
)
def test_a_refusal_is_no_claim(sentence, language):
    assert reasons(sentence, language) == ["refusal"]


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("The police could not say how the fire began.", "en"),
        ("Charles I did not answer the charge.", "en"),
        ("They do not offer outdoor seating.", "en"),
        ("The firm did not provide the information to regulators.", "en"),
        ("The notes were not legal tender.", "en"),
        ("I can't tell you the fare, but the ferry leaves from Solby harbour.", "en"),
        ("The passage does not give the cost, but it says the bridge is 9 km long.", "en"),
        ("El ministro no quiso responder a la prensa.", "es"),
        ("Die Polizei machte keine Angaben zum Täter.", "de"),
        ("Le maire n’a pas voulu répondre.", "fr"),
    ],
)
def test_a_fact_about_who_does_not_tell_is_a_claim(sentence, language):
    assert reasons(sentence, language) == [None]


@pytest.mark.parametrize(
    ("sentence", "doubtful"),
    [
        ("You should book well ahead for Solby.", True),
        ("There is a lot to weigh up here.", True),
        ("# Storm sinks 14 boats", True),
        ("The Solby ferry carries cars.", False),
        ("The crossing takes 40 minutes.", False),
        ("Ida Marsh said “you are all welcome”.", False),
    ],
)
def test_advice_and_talk_are_kept_as_doubtful_claims(sentence, doubtful):
    assert [(found.skipped, found.doubtful) for found in statements(sentence, "en")] == [(None, doubtful)]


@pytest.mark.parametrize(
    "form",
    [
        "- [x] The flat has an alarm.\n- [ ] The flat has a lift. It is new.",
        "☒ The flat has an alarm\n☐ The flat has a lift",
        "☐ The flat has a lift. ☒ The flat has an alarm.",
        "The flat has an alarm. ☑\n\nThe flat has a lift. ☐",
        "The flat has ☐ a lift ☒ an alarm",
    ],
)
def test_an_unticked_box_asserts_nothing(form):
    found = statements(form, "en")
    assert [each.text.rstrip(".") for each in found if each.block.asserted] == ["The flat has an alarm"]
    assert all(each.skipped for each in found if not each.block.asserted)


@pytest.mark.parametrize("step", ["Click Sync to copy the files.", "You should descale the kettle every month."])
def test_a_step_of_instructions_is_a_claim(step):
    assert reasons(step) == [None]
