"""What a judge is shown of a source, and what a verdict says is wrong."""

import json

import pytest

from tests.standins.scripts import compare, judging, shown_passages
from tests.world import opened, page, verdicts

NOTES = "# Notes\n\n## v3.1.0\n\n- Dark theme (#238)\n\n## v3.0.2\n\n### Features\n\n- Export to EPUB (#288)\n"


def quotes(claim):
    return [evidence["quote"] for evidence in claim["evidence"]]


async def test_a_model_reads_a_source_whole_once_and_may_cite_any_of_it(rig):
    source = [f"Harbour fact number {word}." for word in ("alpha", "beta", "gamma")] + ["Nobody pays to enter."]
    rig.models.script = judging(lambda claim, shown: {"supports": [4]})
    result = await rig.call(claims=["Admission is free.", "The harbour is free."], documents=[" ".join(source)])
    [asked] = rig.models.tasks("Rulings")
    assert [passage["text"] for passage in shown_passages(asked)] == source
    assert verdicts(result) == ["verified"] * 2 and quotes(result["claims"][0]) == ["Nobody pays to enter."]


async def test_a_long_source_is_shown_as_an_unbroken_stretch(rig):
    lines = [f"Stall {number} sells wool." for number in range(2000)]
    lines[900] = opened("Velmora")
    await rig.call(claims=[opened("Velmora")], documents=[" ".join(lines)])
    shown = " ".join(passage["text"] for passage in shown_passages(rig.models.asked[0]))
    assert " ".join(lines[898:903]) in shown and len(shown) < 1000


async def test_a_claim_is_not_judged_again_for_evidence_that_does_not_bear_on_it(rig):
    rig.web.serve(
        [
            page("a.example", "The Velmora footbridge is painted red.", only_for="painted"),
            page("b.example", "Gardens and markets draw many visitors to towns.", only_for="gardens"),
        ]
    )
    rig.models.script = judging(lambda claim, shown: {"next_action": "search", "next_input": "Velmora gardens"})
    await rig.call(claims=["The Velmora footbridge is painted by hand."])
    assert (len(rig.web.queries), len(rig.models.requests)) == (2, 1)


async def test_only_figures_of_the_same_thing_are_called_the_same(rig):
    source = "The town has 7 parks. It is home to 2,500 people. Its river is 8 km long."
    await rig.call(claims=["Under 3,000 people live in the town, on a river 5 miles long."], documents=[source])
    [claim] = rig.models.asked[0].data["claims"]
    assert sorted(claim["same_figures"]) == [["5 miles", "8 km"], ["Under 3,000", "2,500"]]


async def test_a_model_names_the_words_that_lack_support(rig):
    text = "Intro.\n\nThe Senn dam opened in 1999 and has a **fish ladder**."
    rig.models.script = judging(lambda claim, shown: {"related": list(shown), "unsupported": ["fish ladder", "ours"]})
    [claim] = (await rig.call(text=text, documents=["The Senn dam opened in 1999."]))["claims"]
    assert (claim["reason"], claim["score"]) == ("partly_supported", None) and "“fish ladder”" in claim["explanation"]
    assert [text[slice(*span)] for span in claim["disputed"]] == ["fish ladder"]


async def test_a_correction_gives_the_figure_of_the_same_thing_or_none(rig):
    rig.models.script = judging(lambda claim, shown: {"refutes": list(shown)[:1]})
    source = "Fernlib dropped its cache in pull request 238."
    [claim] = (await rig.call(claims=["Fernlib dropped its cache in 0.26.0."], documents=[source]))["claims"]
    assert claim["correction"] == f"The source says: “{source}”"


async def test_a_version_heading_does_not_vouch_for_another_versions_entry(rig):
    def gullible(claim, shown):
        return {
            "supports": [n for n, passage in shown.items() if "EPUB" in passage["text"] or "3.1" in passage["text"]]
        }

    rig.models.script = judging(gullible)
    assert verdicts(await rig.call(claims=["EPUB export came in v3.1.0."], documents=[NOTES])) == ["unverifiable"]


async def test_a_huge_explanation_is_cut_short(rig):
    rig.models.script = judging(lambda claim, shown: compare(claim, shown) | {"explanation": "Yes. " * 20_000})
    result = await rig.call(claims=[opened("Velmora")], documents=[opened("Velmora")])
    [claim] = result["claims"]
    assert claim["verdict"] == "verified" and claim["explanation"].startswith("Yes. Yes.")
    assert 400 < len(claim["explanation"]) <= 500


RECORD = json.dumps({"name": "Café Lind", "parking": {"street": True, "garage": False}, "city": "Karsk"})
SHOP = json.dumps({"name": "Café Lind", "outdoor_seating": None, "hours": {"Monday": "16:0-21:0"}})
POLICY = "The Hollin plan does not cover:\n\n- Dental work\n- Lost luggage"
PRONOUN = "Ida Marsh is a cellist. She teaches. She was born in Karst.\n\nLena Voss is a pianist."


@pytest.mark.parametrize(
    ("claim", "source", "verdict", "quoted"),
    [
        ("EPUB export came in v3.0.2.", NOTES, "verified", "v3.0.2"),
        ("EPUB export came in v3.1.0.", NOTES, "contradicted", "v3.0.2"),
        ("The Hollin plan covers dental work.", POLICY, "contradicted", "The Hollin plan does not cover:"),
        ("Café Lind has street parking.", RECORD, "verified", '"parking"'),
        ("Café Lind has outdoor seating.", SHOP, "unverifiable", None),
        ("On Monday, Café Lind is open from 4 PM to 9 PM.", SHOP, "verified", '"Monday": "16:0-21:0"'),
        ("Quillo needs 4 cores.", "System requirements: Quillo needs 4 cores.", "verified", None),
        ("Uploads may be up to 100 MB.", "Uploads may be up to 25 MB.", "contradicted", None),
        (
            "The mill, which is not for sale, dates from before 1965.",
            "The mill is not for sale. It dates from 1931.",
            "verified",
            None,
        ),
        ("Ida Marsh was born in Karst.", PRONOUN, "verified", "Ida Marsh is a cellist."),
        ("Lena Voss was born in Karst.", PRONOUN, "unverifiable", None),
        ("A team is limited to 40 members.", "Members of a team can add up to 8 boards.", "unverifiable", None),
    ],
)
async def test_a_passage_is_read_and_quoted_with_its_ancestry(local_rig, claim, source, verdict, quoted):
    [found] = (await local_rig.call(claims=[claim], documents=[source]))["claims"]
    assert found["verdict"] == verdict and (not quoted or quoted in quotes(found))


async def test_like_steps_side_by_side_do_not_contradict_a_right_one(local_rig):
    steps = "Let the roast stand at room temperature for 1 hour. Roast it for 1 hour. Turn off the oven."
    result = await local_rig.call(claims=["Turn off the oven and let the roast stand for 1 hour."], documents=[steps])
    assert result["claims"][0]["verdict"] in ("verified", "unverifiable")


async def test_the_local_judge_says_what_is_wrong_and_how_sure_it_is(local_rig):
    text = (
        "# About the Senn dam\n\nIt was designed by Tom Reel. It opened in 1999 and has a fish ladder. "
        "According to the document, it is 80 metres high (Lind, 2020)."
    )
    source = "The Senn dam, 80 m high, opened in 1999. The dam was designed by Ines Okarro."
    wrong, partly, right = (await local_rig.call(text=text, documents=[source]))["claims"]
    assert (wrong["verdict"], wrong["correction"]) == ("contradicted", "It was designed by Ines Okarro.")
    assert (partly["reason"], right["verdict"], right["subject"]) == ("partly_supported", "verified", "the Senn dam")
    assert [text[slice(*span)] for claim in (wrong, partly) for span in claim["disputed"]] == [
        "Tom Reel",
        "fish ladder",
    ]
    assert wrong["score"] < 0.1 and wrong["score"] < partly["score"] < 0.8 < right["score"]


async def test_a_second_price_in_a_sentence_does_not_contradict_the_first(local_rig):
    source = {"title": "Kestrel pricing", "text": "Team starts at $14/seat/month; Scale starts at $29/seat/month."}
    result = await local_rig.call(
        text="| Plan | Billed annually |\n|--|--|\n| Kestrel Team | $14 |", documents=[source]
    )
    assert verdicts(result) != ["contradicted"]


LEAD = "The Corrin lake is full of lead."
FEE = "The yearly fee is raised to 60 pounds."


@pytest.mark.parametrize(
    ("claim", "source", "stands"),
    [
        (LEAD, f"A forged letter put through doors says:\n\n> {LEAD}\n\nThe letter is false.", False),
        (LEAD, f"Suppose, for the sake of argument:\n\n> {LEAD}", False),
        (LEAD, f"A rumour is going round. {LEAD} That is untrue.", False),
        (LEAD, f"The laboratory's report says:\n\n> {LEAD}\n\nResidents are being told.", True),
        (FEE, f"Ms Okon moved:\n\n{FEE}\n\nThe motion was rejected.", False),
        (FEE, f"## Motion 2\n\n{FEE}\n\nThe motion was withdrawn.", False),
        (FEE, f"Ms Okon proposed this motion:\n\n{FEE}\n\nThe motion was carried by nine votes to two.", True),
        (FEE, f"Motion 3: {FEE} Rejected.", False),
        (FEE, f"Motion 3: {FEE} Carried.\n\nMotion 4: The bar closes at ten. Rejected.", True),
        ("The club sold the Weir Lane depot.", "Mr Lind suggested selling the club's Weir Lane depot.", False),
        ("The pool closed in May.", "The council intends to close the pool in May.", False),
        (
            "The Osk bike comes with a bell.",
            "# Osk bike\n\nIn the box:\n\n- Lights\n\nSold separately:\n\n- Bell",
            False,
        ),
        (
            "The Osk bike comes with lights.",
            "# Osk bike\n\nIn the box:\n\n- Lights\n\nSold separately:\n\n- Bell",
            True,
        ),
        (
            "The Senn mill closed in 1960.",
            "The Senn mill ground rye.\n\nThe Tarn forge made nails. Work was hard. It closed in 1960.",
            False,
        ),
        (
            "The Senn mill closed in 1960.",
            "The Senn mill ground rye.\n\nThe Tarn forge made nails.\n\nIt closed in 1960.",
            False,
        ),
        ("The Senn mill closed in 1960.", "The Senn mill ground rye. Work was hard. It closed in 1960.", True),
        ("The Senn mill closed in 1960.", "The Senn mill ground rye.\n\nIt closed in 1960.", True),
    ],
)
async def test_the_claims_own_words_verify_it_only_where_the_source_stands_by_them(local_rig, claim, source, stands):
    assert (verdicts(await local_rig.call(claims=[claim], documents=[source])) == ["verified"]) == stands


async def test_a_site_that_gives_another_count_in_other_words_is_not_ignored(local_rig):
    claim = "The Karsk fair drew 4,000 visitors."
    local_rig.web.serve(
        [page("a.example", claim), page("b.example", "Police counted 2,600 visitors at the Karsk fair.")]
    )
    [found] = (await local_rig.call(claims=[claim]))["claims"]
    assert found["reason"] == "conflicting"


async def test_the_local_judge_mends_a_figure_only_with_the_one_figure_of_the_same_thing(local_rig):
    text = (
        "The Korrin hall seats 300 people.\n\nA Fennow team can have up to 50 boards.\n\n"
        "The Pell vat holds 200 litres (53 gallons).\n\nThe `depth` option defaults to `40`."
    )
    sources = [
        "The Korrin hall opened in 1932. The Korrin hall seats 410 people. The Lorne hall seats 150 people.",
        "A Fennow guest can have up to 8 boards.",
        "The Pell vat holds 300 litres. That is 79 gallons.",
        "The `depth` option is counted in rows and defaults to ASCII text.",
    ]
    result = await local_rig.call(text=text, documents=sources)
    assert result["corrected_text"] == text.replace("300 people", "410 people")
    assert "`ASCII`" not in str(result["claims"]) and result["claims"][1]["verdict"] == "unverifiable"
