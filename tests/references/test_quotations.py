"""Quoted words against their source."""

import pytest

from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.references.quotations import with_exact_quotations

SPEECH = (
    '“The council is unable to pay for the **new** [baths](https://a.example/x) this year,” Brandt said, "but we '
    'won’t give up the well-known plan." She wrote The Long Swim.'
)


def checked(claim, text=SPEECH, language="en", verdict="verified"):
    finding = Finding(verdict=verdict, quotes=[Quote(source=0, start=0, end=len(text), stance="supports")])
    return with_exact_quotations(finding, claim, language, [Source(kind="document", text=text, retrieved_at="")])


@pytest.mark.parametrize("credit", ["Brandt conceded that", "Brandt testifies that", "Brandt believes", "Per Brandt,"])
def test_any_verb_of_reporting_credits_a_quotation(credit):
    assert checked(f'{credit} "the council is unwilling to pay".').disputed == ["unwilling"]


@pytest.mark.parametrize(
    "claim",
    [
        'Brandt said: "The council is unable to pay for the new baths."',
        "Brandt said that “we won't give up the well known plan”.",
        "Brandt said ‘[t]he council is unable to pay … this year’.",
        'Brandt said "[Solby] is unable to pay for the new baths this year, but we won\'t give up".',
        "Brandt said that the council cannot afford the baths.",
        'Brandt said the so-called "cheap and quick option" had failed.',
        'Brandt said the "quick fix" had failed.',
        'The plan became a "white elephant of the valley".',
        'Brandt wrote "A Very Long Swim in the Sea".',
        'Brandt wrote the essay "Why we swim at all".',
        "Brandt said the swimmers' club and the divers' club share the 6' pool.",
        'The guide says to set `name = "new baths fund"`.',
    ],
)
def test_faithful_words_paraphrase_titles_and_scare_quotes_stay_verified(claim):
    assert checked(claim).verdict == "verified"


@pytest.mark.parametrize(
    ("claim", "disputed"),
    [
        ('Brandt said: "The council is unwilling to pay for the new baths."', ["unwilling"]),
        ("According to Brandt, the council is “able to pay for the new baths”.", ["able"]),
        ("'We will never give up the well-known plan,' Brandt told reporters.", ["will never"]),
        ('Brandt: "The council is unable to pay this year."', ["The council is unable to pay this year"]),
        ('The council "cannot afford the new baths" (Brandt, 2021).', ["cannot afford"]),
        ('Brandt said "we won\'t give up ... the council is unable".', None),
    ],
)
def test_changed_words_are_disputed_and_the_claim_is_not_verified(claim, disputed):
    finding = checked(claim)
    assert (finding.verdict, [quote.stance for quote in finding.quotes]) == ("unverifiable", ["context"])
    assert finding.disputed == (disputed or finding.disputed) and finding.disputed[0] in finding.explanation


def test_other_languages_marks_are_read_and_a_translation_is_left_to_the_judge():
    german = "Die Bürgermeisterin sagte: „Wir werden das Bad vor dem Sommer öffnen.“"
    assert checked("Sie sagte: »Wir wollen das Bad öffnen.«", german, "de").disputed == ["wollen"]
    assert checked('She said: "We will open the baths before the summer."', german).verdict == "verified"


def test_a_contradicted_claim_stays_contradicted():
    assert checked('Brandt said "the council is able to pay".', verdict="contradicted").verdict == "contradicted"
