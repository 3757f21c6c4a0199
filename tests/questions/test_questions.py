"""Reading a question by rule, in every language: its parts, its comparison, and a draft as a reply to it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from critic_mcp.languages.catalog import LANGUAGES, data
from critic_mcp.questions.comparisons import outcome
from critic_mcp.questions.hops import first_hop
from critic_mcp.questions.kinds import could_answer, is_fiction
from critic_mcp.questions.parts import split_question
from critic_mcp.questions.statements import affirmed, answered, is_bare_reply
from critic_mcp.tools.criteria import measure


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    "row",
    rows("""
    en | What is Acme, how big is Dune, and who runs Fjord? | What is Acme? | How big is Dune? | Who runs Fjord?
    en | Where is the Arden dam, and how high is it? | Where is the Arden dam? | How high is the Arden dam?
    en | Can Acme export PDFs, and does it have SSO? | Can Acme export PDFs? | Does Acme have SSO?
    en | When and where was Ada Quill born? | When was Ada Quill born? | Where was Ada Quill born?
    en | Who led in Q2, and what share of orders came back? | Who led in Q2? | What share of orders came back?
    en | What does Acme cost? And Dune? | What does Acme cost? | What does Dune cost?
    en | How much do Acme and Dune charge? | How much does Acme charge? | How much does Dune charge?
    en | compare acme and dune pricing | What is the price of acme? | What is the price of dune?
    en | Who is the man, who built the Karsk bridge? | Who is the man, who built the Karsk bridge?
    en | What runs between Karsk and Odrin? | What runs between Karsk and Odrin?
    es | ¿Qué es Acme y cuánto cuesta Dune? | ¿Qué es Acme? | ¿Cuánto cuesta Dune?
    es | ¿Cuánto cuestan Acme y Dune? | ¿Cuánto cuesta Acme? | ¿Cuánto cuesta Dune?
    de | Wo liegt die Karsk-Brücke und wie lang ist sie? | Wo liegt die Karsk-Brücke? | Wie lang ist die Karsk-Brücke?
    de | Vergleiche die Preise von Acme und Dune | Was kostet Acme? | Was kostet Dune?
    fr | Combien coûtent Acme et Dune ? | Combien coûte Acme ? | Combien coûte Dune ?
    fr | Comparez les prix d'Acme et Dune | Quel est le prix d’Acme ? | Quel est le prix de Dune ?
    """),
)
def test_a_question_is_split_into_readable_questions(row):
    language, question, *parts = row
    assert [part.question for part in split_question(question, language).parts] == parts


@pytest.mark.parametrize(
    "row",
    rows("""
    en | Which is older, Acme or Dune? | 1932 | 4 May 1911 | Dune
    en | Which is older, Acme or Dune? | 1932 | May 1932 |
    en | Which is longer, Acme or Dune? | 2 miles | 3,000 metres | Acme
    en | Is Acme longer than Dune? | 2 km | 3,000 metres | No
    en | Which is cheaper: Acme or Dune? | $10 per month | $100 per year | Dune
    en | Which is cheaper: Acme or Dune? | $10 | €12 |
    en | Which is cheaper: Acme or Dune? | $10 | $10 | A tie: Acme, Dune
    en | Who lived longer, Acme or Dune? | 1900;1950 | 1800;1890 | Dune
    en | Do Acme and Dune both have SSO? | Yes | No | No
    en | Are Acme and Dune from the same country? | Dutch | the Netherlands |
    es | ¿Cuál es más caro, Acme o Dune? | 9,50 € | 12 € | Dune
    de | Was ist höher, Acme oder Dune? | 1.200 Meter | 900 Meter | Acme
    fr | Lequel est le plus récent, Acme ou Dune ? | 3 mai 1999 | 2 juin 1999 | Dune
    """),
)
def test_a_comparison_is_worked_out_or_left_open(row):
    language, question, first, second, expected = row
    assert outcome(split_question(question, language).compared, [first, second], language) == expected


@pytest.mark.parametrize(
    "row",
    rows("""
    en | Where was the director of Heat born? | Who is the director of Heat? | Where was § born?
    en | When did Ada Quill's father die? | Who is the father of Ada Quill? | When did § die?
    en | Who runs the firm that makes Acme? | Which firm makes Acme? | Who runs §?
    es | ¿Dónde nació el autor de Luces? | ¿Quién es el autor de Luces? | Dónde nació §?
    de | Wann starb der Gründer von Acme? | Wer ist der Gründer von Acme? | Wann starb §?
    fr | Où est né le fondateur de Dune ? | Qui est le fondateur de Dune ? | Où est né §?
    """),
)
def test_a_description_is_a_question_of_its_own(row):
    language, question, *expected = row
    hop = first_hop(question, language)
    assert [hop.question, hop.outer] == expected


@pytest.mark.parametrize(
    "row",
    rows("""
    en | In what year did the Arden tunnel open? | 1958. | The Arden tunnel did open in 1958.
    en | Who built the Arden tunnel? | Tom Reel | Tom Reel built the Arden tunnel.
    en | How many lanes does the Arden tunnel have? | Two lanes. | The Arden tunnel does have two lanes.
    es | ¿En qué año abrió el túnel de Arden? | 1958. | Abrió el túnel de Arden en 1958.
    de | Wann wurde der Arden-Tunnel gebaut? | 1958. | Im Jahr 1958 wurde der Arden-Tunnel gebaut.
    """),
)
def test_a_bare_reply_is_a_claim_about_what_was_asked(row):
    language, question, reply, claim = row
    assert is_bare_reply(question, reply, language) and answered(question, reply, language) == claim


def test_a_yes_or_a_no_is_a_claim_about_what_was_asked():
    assert affirmed("Does Acme support SSO?", "en", yes=False) == "Acme does not support SSO."
    assert affirmed("Le tunnel d'Arden est-il ouvert ?", "fr") == "Le tunnel d'Arden est ouvert."


@pytest.mark.parametrize("opening", ["Great question!", "Lovely tunnels.", "Here is the date:"])
def test_a_short_opening_that_answers_nothing_is_no_reply(opening):
    assert not is_bare_reply("When did the Arden tunnel open?", opening, "en")


@pytest.mark.parametrize(
    "row",
    rows("""
    en | How long is the Arden bridge? | 412 m | two towers
    en | How long does the crossing take? | 25 minutes | $4
    en | What is the height of the Arden dam? | 300 feet | 12 tonnes
    en | How much does the bell weigh? | 12 tonnes | 3 m
    en | How many towers does the Arden bridge have? | two | 46 m
    en | How many days does delivery take? | two weeks | 5 kg
    en | How much does Acme cost? | $14 | 14 seats
    en | When did the Arden bridge open? | 14 May 2021 | 412 m
    es | ¿Cuánto mide el puente de Arden? | 412 metros | dos torres
    de | Wie lang ist die Arden-Brücke? | 412 Meter | zwei Türme
    fr | Quelle est la longueur du pont d'Arden ? | 412 mètres | deux tours
    """),
)
def test_a_figure_of_another_kind_is_no_answer(row):
    language, question, fitting, other = row
    assert could_answer(question, fitting, language) and not could_answer(question, other, language)


@pytest.mark.parametrize(
    "row",
    rows("""
    en | Write a poem about the Arden canal | fiction
    en | Tell me a story about a dragon | fiction
    en | Write a bedtime story about Paris | fiction
    en | Write a news story about a flood | facts
    en | Write a story about the Arden canal | facts
    en | Write a customer success story | facts
    en | Write a poem using the sources | facts
    es | Escribe un cuento sobre un dragón | fiction
    es | Escribe una historia del canal de Arden | facts
    de | Schreibe ein Gedicht über Regen | fiction
    de | Schreibe eine kurze Geschichte der Stadt Karsk | facts
    fr | Raconte-moi une blague | fiction
    fr | Écris une histoire vraie sur un canal | facts
    """),
)
def test_when_in_doubt_a_request_is_for_facts(row):
    language, request, kind = row
    assert is_fiction(request, language) == (kind == "fiction")


@pytest.mark.parametrize(
    ("criterion", "met"),
    [
        ("Use Markdown", True),
        ("Use Spanish", False),
        ("Auf Englisch", True),
        ("Use a table", False),
        ("No bullet points", True),
        ("Use APA", None),
        ("Use British English", None),
        ("Include Examples", None),
        ("Use the word bridge", False),
        ("Do not mention Arden", False),
        ("Up to 100 words", True),
        ("Höchstens 5 Wörter", False),
        ("Moins de 20 mots", True),
    ],
)
def test_a_criterion_about_manner_is_no_demand_for_a_word(criterion, met):
    measured = measure(criterion, "The Arden tunnel is **310 metres** long.", "en")
    assert (measured and measured.met) is met


def test_every_language_has_every_rule():
    optional = {"contractions", "hidden_hops", "plainly", "owned_by_a_name", "noun_follows_a_name"}
    optional |= {"ends_with_its_verb", "awaits_a_verb"}
    optional |= {"main_verb", "after_a_subject", "before_a_noun"}
    assert len({frozenset(data(code)["questions"].keys() | optional) for code in LANGUAGES}) == 1


_WORDS = "who which is the of and or , ? Acme Dune's older both same compare { } § \\ ( \" ¿ y und et ou 1932 \n Yes"


@given(st.lists(st.sampled_from(_WORDS.split(" ")), min_size=1, max_size=14), st.sampled_from([*LANGUAGES, "ja"]))
def test_any_question_has_a_part(words, language):
    question = " ".join(words)
    assert split_question(question, language).parts
    hop = first_hop(question, language)
    assert hop is None or "§" in hop.outer
    assert "1932" in answered(question, "1932.", language)
