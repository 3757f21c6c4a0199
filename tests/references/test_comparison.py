"""A reference against a catalogue's record."""

import pytest

from critic_mcp.references import find
from critic_mcp.references.comparison import compare_with_record
from critic_mcp.references.venues import names_venue
from critic_mcp.sources.catalogues.client import work
from tests.references.test_entries import STYLES, TITLE

PEOPLE = [("Ada", "Okonjo"), ("Bo J.", "van der Lind"), ("Cy", "Müller")]
RECORD = work(TITLE.title(), PEOPLE, [2021], ["Field Ecology"])
NAMES = "Okonjo, A., van der Lind, B., & Müller, C."


def compared(text, record=RECORD, identified=False):
    [entry] = find(f"References\n\n- {text}")
    return compare_with_record(entry, record, identified)


@pytest.mark.parametrize("style", STYLES)
def test_a_sound_reference_agrees_in_any_style_and_a_wrong_year_does_not(style):
    text = STYLES[style]
    people = [person for person in PEOPLE if "et al" in text or person[1][-4:] in text]
    record = work(TITLE.title(), people, [2021], [] if "book" in style else ["Field Ecology"])
    assert (compared(text, record).same, compared(text, record).wrong) == (True, [])
    assert compared(text.replace("2021", "2018"), record).wrong == ["year"]


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (f"{NAMES} (2021). Hedges slow the wind on inland farms. Field Ecology.", ["title"]),
        (f"{NAMES} (2021). Tall hedges slow the wind on coastal farms. Field Ecology.", ["title"]),
        (f"{NAMES} (2021). Hedges slow the wind on coastal farms too. Field Ecology.", ["title"]),
        (f"Okonjo, A., & Müller, C. (2021). {TITLE}. Field Ecology.", ["authors"]),
        (f"Okonjo, A., Vale, I., Lind, B., & Müller, C. (2021). {TITLE}. Field Ecology.", ["authors"]),
        (f"Lind, B., et al. (2021). {TITLE}. Field Ecology.", ["authors"]),
        (f"Vale, I., & Marwick, J. (2021). {TITLE}. Field Ecology.", ["authors"]),
        (f"{NAMES} (2021). {TITLE}. Pond Letters, 3, 1–9.", ["venue"]),
        (f"“{TITLE}” by Vale et al. (2021)", ["authors"]),
        (f"**{TITLE}** – Okonjo et al., 2021, Field Ecology", []),
        (f"Okonjo, Adaeze, Bob van der Lind, and Cy Mueller. “{TITLE}.” Field Ecology (2021).", []),
        (f"Okonjo, A., … Müller, C. (2021, March 3). {TITLE}: A trial. Field Ecology, 1998–2005.", []),
        (f"Okonjo A, et al. {TITLE}. arXiv preprint, 2020.", []),
        (f"{NAMES} (2021). {TITLE}.", []),
        (f"Okonjo, A., Lind, B., Jr., Müller, C., & The Hedge Group. (2021). {TITLE}. Field Ecology.", []),
        (f"Hedge Trial Collaborators. {TITLE}. Field Ecol. 2021;12:45.", []),
        (f"Okonjo, A. et. al. (2021). {TITLE}. Field Ecology.", []),
        ("A. Okonjo, B. Lind, and C. Müller, Field Ecol. 12, 45 (2021).", []),
    ],
)
def test_each_field_that_differs_is_named(text, wrong):
    assert (compared(text).same, compared(text).wrong) == (True, wrong)


@pytest.mark.parametrize(
    ("label", "wrong"),
    [
        ("The first trial of windbreaks:", []),
        ("Windbreak Trial Report. Available at", []),
        ("The windbreak paper (Okonjo et al., 2021):", []),
        ("The windbreak paper (Vale et al., 2021):", ["authors"]),
    ],
)
def test_words_that_describe_an_identifier_are_not_taken_for_its_title(label, wrong):
    assert compared(f"{label} https://doi.org/10.1234/fe.1", identified=True).wrong == wrong


@pytest.mark.parametrize(
    "text",
    [
        f"{NAMES} (2021). Ponds double the number of frogs. Field Ecology.",
        f"{NAMES} (2024). Hedges slow the wind on inland farms. Pond Letters.",
        "Vale, I. (2021). Hedges slow the wind on inland farms. Field Ecology.",
        f"Vale, I. (2020). {TITLE}. Karsk: Coast Press.",
    ],
)
def test_a_near_miss_or_a_review_of_the_book_is_another_work(text):
    assert not compared(text).same


@pytest.mark.parametrize(
    ("title", "written", "agrees"),
    [
        ("Hedges: how <i>they</i> work", "Hedges", True),
        ("Hedges: how they work", "Hedges: Why we need them", False),
        ("β-carotene &amp; co-operation", "Beta carotene and cooperation", True),
    ],
)
def test_a_title_may_lose_its_subtitle_and_its_typography(title, written, agrees):
    record = work(title, PEOPLE, [2021], ["Field Ecology"])
    assert ("title" not in compared(f"{NAMES} (2021). {written}. Field Ecology.", record, True).wrong) is agrees


@pytest.mark.parametrize(
    ("written", "venue", "agrees"),
    [
        ("In NeurIPS. Curran Associates.", "Advances in Neural Information Processing Systems", True),
        ("British Medical Journal, 3.", "BMJ", True),
        ("N Engl J Med. 2020;3:4", "The New England Journal of Medicine", True),
        ("Proc. Natl. Acad. Sci. U.S.A. 3", "Proceedings of the National Academy of Sciences", True),
        ("Heart Lung Circ. 2020", "Heart, Lung and Circulation", True),
        ("In A. Oh (Ed.), The Ninth Conference on Robot Learning (pp. 1-9).", "Conference on Robot Learning", True),
        ("Machine Learning. Springer", "Machine Learning", True),
        ("In ICML.", "International Conference on Learning Representations", False),
        ("In Proc. IEEE Conference on Robotics", "IEEE Conference on Computer Vision", False),
        ("Nat. Med. 3, 4", "Nature", False),
        ("Nature 3, 4", "Nature Communications", False),
        ("J. Mach. Learn. Res. 3", "Machine Learning", False),
        ("vol. 3, pp. 1-9, Jun. 2020", "Nature", None),
    ],
)
def test_a_venue_is_known_by_its_short_forms(written, venue, agrees):
    assert names_venue(written, [venue]) is agrees
