"""A question turned into a statement: what it takes for granted, or what a bare answer to it says."""

import re

from critic_mcp.languages.cues import compiled, cue
from critic_mcp.languages.words import content_words, terms
from critic_mcp.quantities.figures import figures
from critic_mcp.questions.grammar import bare, capitalised, entry, pattern, rewritten
from critic_mcp.questions.kinds import could_answer
from critic_mcp.questions.subjects import name_places, options

_LONGEST_BARE_ANSWER = 8


def assumption(question: str, language: str) -> str:
    """What the question takes for granted: "The bridge did close." for "Why did the bridge close?"."""
    return _sentence(rewritten("assumes", bare(question), language), language)


def affirmed(question: str, language: str, *, yes: bool = True) -> str:
    """What "Yes" or "No" says in reply."""
    denial = "" if yes else entry("denial", language)
    return _sentence(rewritten("affirms", _lowered(bare(question), language), language, denial=denial), language)


def answered(question: str, answer: str, language: str) -> str:
    """What a bare answer says in reply: "The theatre did open in 1958."."""
    answer, offered = _lowered(bare(answer), language), options(question, language)
    text = offered[0] if offered else bare(question)
    has_preposition = pattern("has_preposition", language).match(answer)
    placed = answer if has_preposition else rewritten("adds_preposition", answer, language)
    stated = rewritten("answers", text, language, answer=answer, placed=placed)
    # "Two towers", in reply to "How many towers", would otherwise say them twice.
    return _sentence(re.sub(r"\b(\w+) \1\b", r"\1", stated or f"{text}: {answer}"), language)


def is_bare_reply(question: str, sentence: str, language: str) -> bool:
    """Whether the sentence is a few words, such as "1958.", that say something only in reply to the question."""
    own, asked = set(terms(sentence, language)), set(terms(question, language))
    if not own or len(sentence.split()) > _LONGEST_BARE_ANSWER or sentence.endswith(("?", ":")):
        return False
    if options(question, language) and own <= asked:
        return True
    stands_alone = len(own & asked) > 1 or pattern("has_a_verb", language).search(sentence)
    fits = could_answer(question, sentence, language) and not cue("not_a_reply", language).match(bare(sentence))
    return fits and not stands_alone


def _lowered(text: str, language: str) -> str:
    """The text without a capital that only marks the start of a sentence."""
    first = text.split(" ")[0]
    is_plain = not content_words(first, language) or cue("opening_verb", language).fullmatch(first)
    is_number = any(figure.spelled for figure in figures(first, language))
    return first.lower() + text[len(first) :] if first.istitle() and (is_plain or is_number) else text


def _sentence(text: str, language: str) -> str:
    """A filled template as a sentence. In it, `«is» ...` is a verb to be put after the subject that follows."""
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
    if compiled("<helping_verb>", language).match(verb):
        match = pattern("main_verb", language).search(clause, start)
    elif whole:
        found = pattern("after_a_subject", language).finditer(clause, start)
        return next((match.start() for match in found if match.groupdict().get("participle")), len(clause))
    else:
        match = pattern("after_a_subject", language).search(clause, start)
    if match:
        return match.start()
    opens_with_a_name = names and names[0][0] == 2
    return start if opens_with_a_name else max(clause.rfind(" "), start)
