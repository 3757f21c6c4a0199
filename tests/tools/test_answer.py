"""critic_answer."""

import json

import pytest

from tests.harness import ToolFailed, call, pages
from tests.standins.base import Status
from tests.standins.scripts import careful, part, scripted
from tests.world import bridges, opened, page

ASK = {"tool": "critic_answer", "question": "When did the footbridges open?"}
DRAFT = f"{opened('Karsk')} {opened('Velmora', 1990)}"


async def test_a_contradiction_reaches_the_generator_and_unchanged_claims_are_not_paid_for_twice(rig):
    rig.web.serve(bridges())
    result = await rig.call(**ASK, draft=DRAFT)
    [revision] = rig.models.tasks("Draft")
    assert revision.data["draft"] == DRAFT and "Stated 1990; found 2019" in revision.data["feedback"][0]
    assert result["answer"] == f"{opened('Karsk')} [1] {opened('Velmora')} [2]"
    assert [past["accepted"] for past in result["history"]] == [False, True] and result["accepted"]
    assert [result["answer"][slice(*claim["span"])] for claim in result["claims"]] == [
        opened("Karsk"),
        opened("Velmora"),
    ]
    later = rig.models.asked[rig.models.asked.index(revision) + 1 :]
    sent = {item["text"] for asked in later for item in asked.data.get("sentences") or asked.data["claims"]}
    assert sent == {opened("Velmora")}
    assert len(rig.web.queries) == 2


async def test_a_draft_is_written_from_evidence(answering_rig):
    answering_rig.web.serve(bridges())
    result = await answering_rig.call("critic_answer", question="When did the Velmora footbridge open?")
    assert result["accepted"] and opened("Velmora") in result["answer"] and result["answer"].endswith("[1]")
    assert len(answering_rig.web.requests) == 1


async def test_a_joke_loops_on_its_criteria_alone(rig):
    def generator(asked):
        return {"text": "A duck walks in.\n\nIt orders.\n\nBill." if "feedback" in asked.data else "A duck walks in."}

    rig.models.script = scripted(Draft=generator)
    result = await rig.call("critic_answer", question="a joke of more than two paragraphs", sources="none")
    assert "Found in the text: 1 paragraphs" in rig.models.tasks("Draft")[1].data["feedback"][0]
    assert (result["accepted"], result["iterations"], result["claims"]) == (True, 2, [])
    assert [asked.task for asked in rig.models.asked] == ["Draft", "Draft", "Critique"]


async def test_the_critic_sees_only_the_draft_and_evidence_and_its_gaps_are_searched(rig):
    def critic(asked):
        met = "Karsk" in asked.data["draft"]
        gaps = [] if met else ["When did the Karsk footbridge open?"]
        return {"criteria": [{"id": 1, "met": met, "feedback": "Add the other bridge."}], "missing_facts": gaps}

    def generator(asked):
        assert "Add the other bridge." in asked.data["feedback"][0] and opened("Karsk") in json.dumps(
            asked.data["sources"]
        )
        return {"text": f"{asked.data['draft']} {opened('Karsk')}"}

    rig.web.serve(bridges())
    rig.models.script = scripted(Critique=critic, Draft=generator)
    result = await rig.call(**ASK, draft=opened("Velmora"), criteria=["Covers both bridges"])
    assert result["accepted"] and result["criteria"][0]["met"] and len(rig.web.queries) == 2
    assert all(
        asked.data.keys() == {"sources", "request", "draft", "criteria"} for asked in rig.models.tasks("Critique")
    )


async def test_a_known_wrong_statement_is_never_accepted_and_the_best_version_is_returned(rig):
    rig.web.serve(bridges())
    worse = iter([f"{DRAFT} {opened('Odrin', 1800)}", f"{DRAFT} {opened('Odrin', 1801)}"])
    rig.models.script = scripted(Draft=lambda asked: {"text": next(worse)})
    result = await rig.call(**ASK, draft=DRAFT)
    assert (result["accepted"], result["iterations"], result["stop_reason"]) == (False, 3, "max_iterations")
    assert "Odrin" not in result["answer"] and "1990. (contradicted. Stated 1990; found 2019." in result["answer"]


async def test_an_unverifiable_claim_is_marked_and_the_authors_own_markers_are_set_apart(rig):
    rig.web.serve(bridges(1))
    result = await rig.call(**ASK, draft=f"{opened('Velmora')} {opened('Karsk')[:-1]} [7]. I like `a[0]`.")
    assert result["answer"] == f"{opened('Velmora')} [1] {opened('Karsk')[:-1]} (7). (unconfirmed) I like `a[0]`."
    assert not result["accepted"] and "1 verified, 1 unverifiable" in result["summary"]


async def test_a_failed_revision_keeps_the_critique_and_resumes(rig):
    rig.web.serve(bridges())
    rig.models.script = scripted(Draft=Status(500))
    first = await rig.call(**ASK, draft=DRAFT)
    assert (first["stop_reason"], first["accepted"], first["counts"]["contradicted"]) == ("provider_error", False, 1)
    rig.models.script = careful
    second = await rig.call("critic_answer", resume=first["run_id"])
    assert (second["accepted"], second["iterations"], second["usage"]["searches"]) == (True, 2, 0)


async def test_writing_with_no_facts_needs_no_source_but_a_question_of_fact_does(rig):
    rig.models.script = scripted(Extraction={"sentences": [{"id": 1, "claims": []}]})
    note = {
        "question": "Write a thank-you note",
        "draft": "Your help made the week much easier.",
        "criteria": ["Is warm"],
    }
    assert (await rig.call("critic_answer", **note, sources="none"))["accepted"]
    with pytest.raises(ToolFailed, match="no source"):
        await rig.call(**ASK, sources="none")


async def test_nothing_is_written_from_memory_when_nothing_is_found(rig):
    result = await rig.call(**ASK)
    assert (result["accepted"], rig.models.tasks("Draft")) == (False, []) and "No answer was found" in result["answer"]


async def test_a_draft_written_from_documents_is_not_searched_for(rig):
    rig.web.serve([page("a.example", "Nothing of use.")])
    rig.models.script = scripted(
        Plan={"parts": [part("What is the codename?"), part("Who chose the mascot?")]},
        Draft={"text": "Nightjar ships from Odrin in 2031."},
    )
    documents = ["The codename is Nightjar."]
    question = "What is the codename, and who chose the mascot?"
    result = await rig.call("critic_answer", question=question, documents=documents, sources="both")
    assert "Nightjar ships" in result["answer"] and result["counts"]["unverifiable"] == 1
    assert rig.web.queries and "nightjar" not in str(rig.web.queries).lower()


async def test_the_local_reasoner_mends_a_figure_and_says_what_it_cannot_do(local_rig):
    local_rig.web.serve(bridges())
    criteria = ["Under 20 words", 'Mentions "Odrin"', "Has a warm tone"]
    result = await local_rig.call(**ASK, draft=DRAFT, criteria=criteria)
    assert [past["text"] for past in result["history"]] == [DRAFT, f"{opened('Karsk')} {opened('Velmora')}"]
    assert "Stated 1990; found 2019." in result["history"][0]["feedback"] and result["counts"]["verified"] == 2
    assert [criterion["met"] for criterion in result["criteria"]] == [True, False, None] and not result["accepted"]
    assert "needs a language model" in result["criteria"][2]["feedback"] and "cannot rewrite" in result["warnings"][0]
    with pytest.raises(ToolFailed, match="Free writing needs a language model"):
        await local_rig.call("critic_answer", question="Write a poem about rain")


@pytest.mark.extra
async def test_the_local_reasoner_reads_a_draft_with_its_question(local_rig):
    documents = [
        "The Orrin theatre opened in 1932. It was designed by Ada Quill. It is in Tessaly.",
        "The Karsk theatre opened in 1911.",
    ]
    cases = [
        ("In what year did the Orrin theatre open?", "1958.", "1932."),
        ("How many seats does the Orrin theatre have?", "640.", None),
        ("Did the Orrin theatre open in 1958?", "Yes.", "No."),
        ("Did the Orrin theatre open in 1958?", "No.", "No."),
        ("Which is older, the Orrin theatre or the Karsk theatre?", "The Orrin theatre.", "The Karsk theatre."),
        ("Who designed the Orrin theatre?", "It was designed by Ada Quill.", "It was designed by Ada Quill."),
        ("Who designed the Karsk theatre?", "It was designed by Tom Reel.", None),
        ("Who designed the Orrin theatre?", "The Orrin theatre is in Tessaly.", None),
    ]
    async with local_rig.client() as client:
        for question, draft, accepted in cases:
            result = await call(client, "critic_answer", question=question, draft=draft, documents=documents)
            assert (result["history"][-1]["text"] if result["accepted"] else None) == accepted, draft


@pytest.mark.parametrize(
    ("draft", "read", "accepted"),
    [
        (opened("Velmora"), False, True),
        ("The Velmora footbridge has 64 lamps.", False, False),
        ("The Velmora footbridge was repainted in 2021.", True, True),
    ],
)
async def test_a_model_is_asked_whether_a_draft_answers_only_if_its_words_leave_that_open(rig, draft, read, accepted):
    question = "When did the Velmora footbridge open?"
    result = await rig.call("critic_answer", question=question, draft=draft, documents=[draft], max_iterations=1)
    assert (bool(rig.models.tasks("Critique")), result["accepted"]) == (read, accepted)


async def test_a_true_draft_that_does_not_answer_is_sent_back_with_the_answer(rig):
    documents = ["The Velmora footbridge is 412 metres long.", opened("Velmora")]
    rig.models.script = scripted(Draft={"text": opened("Velmora")})
    question = "When did the Velmora footbridge open?"
    result = await rig.call("critic_answer", question=question, draft=documents[0], documents=documents)
    [revision] = rig.models.tasks("Draft")
    assert revision.data["feedback"] == ["The draft does not answer the question."]
    assert opened("Velmora") in json.dumps(revision.data["sources"]) and result["criteria"] == []
    assert [past["accepted"] for past in result["history"]] == [False, True]


async def test_a_news_story_is_checked_and_an_invented_one_is_not_accepted(rig):
    story = {"question": "Write a news story about Velmora", "draft": "Velmora has a new mayor."}
    result = await rig.call("critic_answer", **story, documents=[opened("Velmora")])
    assert (result["accepted"], result["counts"]["unverifiable"]) == (False, 1)


async def test_a_long_answer_runs_on_over_pages(rig):
    draft = "\n\n".join(f"```\n{'x = 1 ' * 200}\n```" for _ in range(80))
    async with rig.client() as client:
        every = await pages(client, await call(client, **ASK, draft=draft), "critic_answer")
    assert len(every) > 2 and "".join(one["answer"] for one in every) == draft
    [past] = [entry for one in every for entry in one["history"]]
    assert past["text"].endswith("…") and draft.startswith(past["text"][:-1]) and len(json.dumps(past)) < 40_000


async def test_there_is_a_prompt_for_each_everyday_use(rig):
    async with rig.client() as client:
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["check_text", "answer_with_critic"]
        message = (await client.get_prompt("check_text", {"text": "Pigs fly."})).messages[0].content.text
    assert "verify_claims" in message and message.endswith("Pigs fly.")


def test_the_commands(rig):
    rig.web.serve(bridges())
    code, output, _ = rig.cli("search", stdin=b"When did the Velmora footbridge open?")
    assert code == 0 and output.startswith(f"{opened('Velmora')} [1]")
    code, output, _ = rig.cli(
        "answer", "When?", "--file", "-", "--max-iterations", "1", "--strict", stdin=DRAFT.encode()
    )
    assert code == 1 and "Not accepted" in output
