"""What a sentence's citations point to."""

import pytest

from critic_mcp.evidence.findings import Finding, Quote
from critic_mcp.evidence.passages import Source
from critic_mcp.references.citations import citation_warnings, cited_works

HEDGES = "Okonjo, A., & Lind, B. (2021). Hedges slow the wind on farms. Field Ecology, 12, 45."
PONDS = "Vale, I. (2019). Ponds double the number of frogs. Pond Letters, 3, 1."
WHO = "World Health Organization. (2020). Wind and health. Geneva."
DOCUMENTS = [
    Source(id=0, kind="document", retrieved_at="", text="# Hedges slow the wind on farms\n\nHedges cut wind by 30%."),
    Source(id=1, kind="document", retrieved_at="", title="Vale2019.pdf", text="Frogs doubled near Karsk."),
]
BACKED = Finding(verdict="verified", quotes=[Quote(source=0, start=0, end=9, stance="supports")])


def statuses(sentence, bibliography="", finding=BACKED, sources=DOCUMENTS):
    cited = cited_works(finding, sentence, f"{sentence}\n\n## References\n\n{bibliography}", "en", sources)
    return [(citation.text, citation.status) for citation in cited]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Hedges cut wind by 30% (Okonjo & Lind, 2021).", [("(Okonjo & Lind, 2021)", "backs")]),
        ("Okonjo et al. (2021) cut wind by 30%.", [("Okonjo et al. (2021)", "backs")]),
        (
            "Hedges cut wind (see Vale, 2019, p. 4; Okarro, 2021).",
            [("(Vale, 2019)", "silent"), ("(Okarro, 2021)", "unlisted")],
        ),
        ("Hedges cut wind by 30% (Okonjo, 2016).", [("(Okonjo, 2016)", "unlisted")]),
        ("Marwick (2016) showed that hedges cut wind.", [("Marwick (2016)", "unlisted")]),
        ("According to Marwick (2016), hedges cut wind.", [("Marwick (2016)", "unlisted")]),
        ("Hedges cut wind [1, 2] by 30% [7].", [("[1]", "backs"), ("[2]", "silent"), ("[7]", "unlisted")]),
        (
            "Hedges cut wind (See Vale, 2019) (Source: Okonjo, 2021).",
            [("(Vale, 2019)", "silent"), ("(Okonjo, 2021)", "backs")],
        ),
        ("Hedges cut wind (van der Berg & Łuk, 2020).", [("(van der Berg & Łuk, 2020)", "unlisted")]),
        ("Marwick et al. (2016, p. 3) measured the wind.", [("Marwick et al. (2016, p. 3)", "unlisted")]),
        ("Hedges cut wind (Marwick, 1990, as cited in Vale, 2019).", [("(Vale, 2019)", "silent")]),
        ("The trial (Spring 2021) ran on new software (Windows Server 2019).", []),
        ("Hedges cut wind by 30% (WHO, 2020) [4].", []),
        ("Titanic (1997) was filmed (May 2021) with `a[9]` in [0, 9].", []),
    ],
)
def test_a_citation_leads_through_the_bibliography_to_a_document(sentence, expected):
    assert statuses(sentence, f"1. {HEDGES}\n2. {PONDS}\n3. {WHO}\n4. https://a.example/wind") == expected


def test_keys_and_footnotes_are_citations_too():
    bibtex = "@article{ok21, title={Hedges slow the wind on farms}, author={Okonjo, A.}, year=2021}"
    assert [status for _, status in statuses(r"Hedges cut wind \cite{ok21,vale}.", bibtex)] == ["backs", "unlisted"]
    assert [status for _, status in statuses("Hedges cut wind [@ok21; @vale].", bibtex)] == ["backs", "unlisted"]
    notes = f"[^a]: {HEDGES}\n[^b]: In dry years."
    assert statuses("Hedges cut wind.[^a][^b][^c]", notes) == [("[^a]", "backs"), ("[^c]", "unlisted")]


def test_with_no_bibliography_an_author_is_looked_for_in_the_sources():
    sentence = "Hedges cut wind [3] (Marwick, 2016) (Vale, 2019) (Karsk, 2020) (Euro 2020)."
    assert [status for _, status in statuses(sentence)] == ["unknown", "silent", "unread"]
    [warning] = citation_warnings(cited_works(BACKED, sentence, sentence, "en", DOCUMENTS), "en")
    assert "(Marwick, 2016)" in warning


def test_a_work_that_the_judge_passed_over_is_not_called_silent():
    twin = DOCUMENTS[1].model_copy(update={"text": "Hedges cut wind by 30%."})
    assert statuses("Hedges cut wind by 30% (Vale, 2019).", sources=[DOCUMENTS[0], twin])[0][1] in ("backs", "unread")
    refuted = Finding(verdict="contradicted", quotes=[Quote(source=1, start=0, end=9, stance="refutes")])
    assert statuses("Frogs halved (Vale, 2019).", finding=refuted)[0][1] == "contradicts"
