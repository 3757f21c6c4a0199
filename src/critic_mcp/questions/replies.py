"""Whether a draft answers its question at all, rightly or not."""

from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import coverage, proper_names, terms
from critic_mcp.questions.comparisons import Comparison
from critic_mcp.questions.grammar import bare
from critic_mcp.questions.kinds import FIGURES, could_answer, wanted, yes_or_no
from critic_mcp.questions.meaning import alike, implied, roots
from critic_mcp.questions.parts import subject_in
from critic_mcp.questions.statements import bare_reply
from critic_mcp.questions.subjects import name_places


def answers(question: str, sentences: list[str], language: str) -> bool | None:
    """None where the words alone do not show it."""
    kind = wanted(question, language)
    if kind == "yes_no" and sentences and yes_or_no(sentences[0], language) is not None:
        return True
    fitting = [sentence for sentence in sentences if could_answer(kind, sentence, language, question)]
    if not fitting:
        # "It never opened" and "during the war" answer "when" with no date.
        return None if any(cue("answers_with_no_figure", language).search(text) for text in sentences) else False
    if kind in ("person", "place"):
        fitting = [
            text for text in fitting if any(name not in question for name in proper_names(f"_ {text}", language))
        ]
    if sentences[0] in fitting and bare_reply(question, sentences[0], language):
        return True
    names = roots(terms(" ".join(question[slice(*span)] for span in name_places(question, language)), language))
    sought = (
        roots(terms(question, language))
        - roots(terms(subject_in(question, language), language))
        - names
        - implied(kind, language)
    )
    whole = roots(terms(" ".join(sentences), language))
    for sentence in fitting:
        said = roots(terms(sentence, language))
        on_subject = 2 * len(names & whole) >= len(names) or cue("leans_back", language).match(bare(sentence))
        if on_subject and (2 if kind == "yes_no" else 4) * sum(
            not alike(root, language) & said for root in sought
        ) <= len(sought):
            return True if kind in FIGURES or said - roots(terms(question, language)) or kind == "yes_no" else None
    return None


def decides(compared: Comparison, question: str, sentences: list[str], language: str) -> bool | None:
    """For "which is older?": whether the draft picks one. Giving each one's figure leaves that to the reader."""
    if sentences and bare_reply(question, sentences[0], language):
        return True
    named = [[coverage(subject, text, language) > 0.5 for subject in compared.subjects] for text in sentences]
    if not any(map(any, named)):
        return False
    asked = roots(terms(question, language)) - roots(terms(" ".join(compared.subjects), language))
    told = (roots(terms(text, language)) for text, row in zip(sentences, named, strict=True) if any(row))
    return True if any(2 * len(asked & said) >= len(asked) for said in told) else None
