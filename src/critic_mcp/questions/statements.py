"""A question turned into a statement: what it takes for granted, or what a bare answer to it says."""

import re
from difflib import SequenceMatcher

from critic_mcp.languages.cues import cue
from critic_mcp.languages.phrases import say
from critic_mcp.languages.words import coverage, terms
from critic_mcp.quantities.figures import figures
from critic_mcp.questions.grammar import bare, capitalised, compiled, entry, is_function_word, pattern, rewritten
from critic_mcp.questions.kinds import could_answer, wanted, yes_or_no
from critic_mcp.questions.subjects import name_places, options

_LONGEST_BARE_ANSWER = 8


def assumption(question: str, language: str) -> str:
    """For "Why did the bridge close?": "The bridge did close."."""
    return _sentence(rewritten("assumes", bare(question), language), language)


def affirmed(question: str, language: str, *, yes: bool = True) -> str:
    """What "Yes" or "No" says in reply."""
    denial = "" if yes else entry("denial", language)
    return _sentence(rewritten("affirms", _lowered(bare(question), language), language, denial=denial), language)


def answered(question: str, answer: str, language: str) -> str:
    """What a bare answer says in reply: "The theatre did open in 1958."."""
    answer, text = bare(answer), bare(question)
    if offered := options(text, language):
        text = offered[0]
    answer = _lowered(answer, language)
    placed = answer
    if not pattern("has_preposition", language).match(answer):
        placed = rewritten("adds_preposition", answer, language) or answer
    stated = rewritten("answers", text, language, answer=answer, placed=placed)
    # "Two towers", in reply to "How many towers", would otherwise say them twice.
    return _sentence(re.sub(r"\b(\w+) \1\b", r"\1", stated or f"{text}: {answer}"), language)


def bare_reply(question: str, sentence: str, language: str) -> tuple[str, str] | None:
    """The words of a reply's first sentence that cannot be read without the question, and the claim they make."""
    words = bare(sentence).split()
    if wanted(question, language) == "yes_no" and not options(bare(question), language):
        said = yes_or_no(sentence, language)
        claim = "" if said is None else affirmed(question, language, yes=said)
        whole = len(words) == 1 or pattern("short_reply", language).fullmatch(bare(sentence))
        return (sentence if whole else bare(words[0]), claim) if claim else None
    if not terms(sentence, language) or len(words) > _LONGEST_BARE_ANSWER or sentence.endswith(("?", ":")):
        return None
    if cue("not_a_reply", language).match(bare(sentence)) or not could_answer(
        wanted(question, language), sentence, language
    ):
        return None
    is_option = options(bare(question), language) and coverage(sentence, question, language) == 1
    echoes = len(set(terms(sentence, language)) & set(terms(question, language))) > 1
    if not is_option and (echoes or pattern("has_a_verb", language).search(sentence)):
        return None
    return sentence, answered(question, sentence, language)


def mended_reply(reply: str, claim: str, mended: str | None, language: str) -> str | None:
    """A bare reply, changed as its claim was. A plain yes or no that is wrong becomes the other."""
    if (said := yes_or_no(reply, language)) is not None:
        other = say(language, "answer_no" if said else "answer_yes")
        return (
            f"{other}." if reply != bare(reply) else None
        )  # In "Yes, it opened..." the rest may agree with the "Yes".
    old, new = bare(claim).split(), bare(mended or claim).split()
    changes = [change for change in SequenceMatcher(None, old, new).get_opcodes() if change[0] != "equal"]
    if len(changes) != 1 or changes[0][0] != "replace":
        return None
    _, first, last, start, end = changes[0]
    changed, count = re.subn(
        re.escape(" ".join(old[first:last])), lambda _: " ".join(new[start:end]), reply, flags=re.I
    )
    return changed if count == 1 else None


def _lowered(text: str, language: str) -> str:
    """Without a capital that only marks the start of a sentence."""
    first = text.split(" ")[0]
    plain = is_function_word(first, language) or bool(cue("opening_verb", language).fullmatch(first))
    plain = plain or any(figure.spelled and not figure.start for figure in figures(text, language))
    return first.lower() + text[len(first) :] if plain and first.istitle() else text


def _sentence(text: str | None, language: str) -> str:
    """In a template, `«is» ...` is a verb to be put after the subject that follows it."""
    if not text:
        return ""
    if moved := re.fullmatch(r"«(?P<verb>[^»]+)» (?P<rest>[^¦]+)(?:¦(?P<tail>.*))?", text):
        rest = moved["rest"].strip()
        end = _subject_end(moved["verb"], rest, language, whole=moved["tail"] is not None)
        text = f"{rest[:end]} {moved['verb']} {rest[end:]} {moved['tail'] or ''}"
    return f"{capitalised(' '.join(text.split()))}."


def _subject_end(verb: str, clause: str, language: str, *, whole: bool) -> int:
    """Where the subject of `clause` stops. If `whole`, the clause may be nothing but its subject."""
    names = name_places(f"_ {clause}", language)
    start = names[0][1] - 2 if names else len(clause.split(" ")[0])
    needs_a_verb = compiled("<helping_verb>", language).match(verb)
    for match in pattern("after_a_subject" if not needs_a_verb else "main_verb", language).finditer(clause, start):
        if not whole or needs_a_verb or match.groupdict().get("participle"):
            return match.start()
    if whole and not needs_a_verb:
        return len(clause)
    opens_with_a_name = names and names[0][0] == 2
    return start if opens_with_a_name else max(clause.rfind(" "), start)
