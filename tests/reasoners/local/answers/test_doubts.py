"""What keeps an answer back when the reader is sure of it, and the judge believes anything."""

from types import SimpleNamespace

import pytest

from critic_mcp.evidence.passages import Source, cut
from critic_mcp.ports import Case
from critic_mcp.reasoners.local.answers.explorer import explore


def answer(question, documents, guess):
    sources = [Source(kind="document", text=text, retrieved_at="", id=n) for n, text in enumerate(documents)]
    pages = [cut(source, "en")[0] for source in sources]
    models = SimpleNamespace(
        relevance=lambda query, text: 5.0,
        guesses=lambda query, text: [(12.0, at, at + len(guess)) for at in [text.find(guess)] if at >= 0],
        infer=lambda premise, claim: SimpleNamespace(entailment=1.0, contradiction=0.0),
    )
    passages = [passage for page in pages for passage in page]
    return explore(Case(question, "en", passages, lambda term: 1.0, page=lambda s: pages[s.id]), models).answer


@pytest.mark.parametrize(("firm", "expected"), [("Senn Works", "Tom Reel"), ("Karsk Steel", "")])
def test_quotes_from_two_sources_make_one_answer_only_if_they_share_a_name(firm, expected):
    documents = [f"The engineer at {firm} was Tom Reel.", "Work on the Arden tunnel was done by Senn Works."]
    assert answer("Who was engineer on the Arden tunnel?", documents, "Tom Reel") == expected


@pytest.mark.parametrize(("name", "expected"), [("Tom Lee Marsh", "Tom Lee Marsh"), ("Ada Quill Lee Marsh", "")])
def test_a_name_is_not_cut_short_so_a_piece_of_the_subjects_own_is_no_answer(name, expected):
    assert answer("Who taught Ada Quill?", [f"Ada Quill was taught music, as was {name}."], "Lee Marsh") == expected
