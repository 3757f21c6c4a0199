"""Take claims from a text by rule. A language model may refine them; the local reasoner uses them as they are."""

import re
from dataclasses import dataclass

from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.languages import cues
from critic_mcp.languages.detection import FUNCTION_WORDS, base
from critic_mcp.languages.words import name_spans, names, proper_names, terms, tokens
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.compare import stated_figures

_PRONOUN = re.compile(
    r"(?P<opening>(?:[^,]{1,50}, |In \d{4} )?)(?:(?P<subject>it|he|she|they|él|ella|ellos)"
    r"|(?P<owner>its|his|her|their))\b"
    r"(?! (?:is|was|['’]s) (?:\w+ly )?(?:\w+) (?:that|to)\b)",
    re.I,
)
_DEFINITE = re.compile(r"(?:[^,]{1,50}, )?(?:the|this|these|el|la|los|las|este|esta|su|sus) (?P<noun>\w+)", re.I)
_CONNECTIVE = re.compile(
    r"(?:however|moreover|furthermore|additionally|in addition|also|overall|finally|meanwhile|in fact|for example"
    r"|yes|no|sin embargo|además|por último),\s+|(?:but|and|pero)\s+",
    re.I,
)
_NO_SUBJECT = re.compile(
    r"(?:[^\W\d]+ed|Built|Born|Made|Written|Won|Has|Is|Was|[^\W\d]+(?:ad|id)[oa]s?|Se|Fue|Es|Tiene|Mide)\b(?! [A-Z])"
)
_VERB = re.compile(
    r"(?:\w+ed|is|are|was|were|has|have|had|can|will|does|did|won|became|built|took|made|\w{2,}[^s]s|\w+ó)"
)
_NAME_THEN_VERB = re.compile(
    rf"['’]s|[,:]| v?\d| \(|$| (?:\w+ly |also |now )?(?:{_VERB.pattern}|es|fue|era|tiene|mide|se)\b"
    r"(?! (?:are|were|have|include)\b)"
)
_OPENS_WITH_A_PLURAL = re.compile(r"[A-Z][a-z]+s (?:are|were|have)\b")
"""As in "Cars are banned": no name, so later sentences are not about it."""
_OPENING = re.compile(
    r"(?:In|On|At|By|As|Since|After|Before|During|Until|From|According to|En|Desde|Hasta|Durante|Según) [^,]{1,50}, "
)
_CLAUSE = re.compile(r"; |,? (?:and|but|y|pero) (?=(?:also |later |then )?(\w+))|, (?=which |where |while )")


@dataclass(frozen=True)
class Statement:
    block: Block
    text: str
    """The sentence, made to stand alone."""
    subject: str
    topic: str
    skipped: str | None
    """Why this is not a claim, if it is not."""


def statements(text: str, language: str, context: str = "") -> list[Statement]:
    """One for every sentence, heading, cell and code block of `text`, in reading order."""
    found: list[Statement] = []
    topic = heading = ""
    for block in blocks(text, language):
        words = _CONNECTIVE.sub("", block.text, 1) if _CONNECTIVE.match(block.text) else block.text
        skipped = _why_skipped(block, words, language)
        if block.cell:
            subject = block.cell.subject or subject_of(block.nearest("heading")) or block.nearest("heading")
            words = words if block.cell.subject else f"{subject}: {words}".lstrip(": ")
        elif block.kind == "sentence":
            if heading and found and found[-1].block.group != block.group and not _PRONOUN.match(words):
                topic = heading
            words, subject = _standing_alone(words, block, topic, heading, language)
            topic = topic if _OPENS_WITH_A_PLURAL.match(words) else subject or topic
        else:
            subject = subject_of(words)
            if block.kind == "heading" and (proper_names(words) or not heading):
                topic = heading = words if len(words) <= 60 and skipped else subject
        found.append(Statement(block, words, "", subject, skipped))
    return found


def subject_from(context: str, claim: str, language: str) -> str:
    return ""


def subject_of(sentence: str) -> str:
    """The first name in a sentence, with the noun after it when it has an article: "the Velmora footbridge"."""
    opening = _OPENING.match(sentence)
    rest = sentence[opening.end() :] if opening else sentence
    for start, end in name_spans(rest)[:2]:
        before = rest[:start].lower().split()
        if len(before) > 3 or _NO_SUBJECT.match(rest) or (before and _VERB.fullmatch(before[0])):
            break
        if start == 0 and rest[:end].istitle() and " " not in rest[:end] and not _NAME_THEN_VERB.match(rest, end):
            continue  # The capital only marks the start of the sentence.
        noun = re.match(r" ([a-z]{3,})\b", rest[end:])
        if before == ["the"] and noun and not _VERB.fullmatch(noun[1]) and noun[1] not in FUNCTION_WORDS["en"]:
            end += noun.end()
        return rest[0 if before[:1] in (["the"], ["el"], ["la"], ["los"], ["las"]) else start : end]
    return ""


def clauses(claim: str, language: str) -> list[str]:
    """The parts of a compound claim, each with the subject. A simple claim is its own only part."""
    cuts = [cut for cut in _CLAUSE.finditer(claim) if not cut[1] or cut[0][0] == "," or _VERB.fullmatch(cut[1])]
    edges = [0, *(edge for cut in cuts for edge in cut.span()), len(claim)]
    parts = [claim[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    subject = subject_of(claim)
    if not subject or any(len(terms(part, language)) < 2 for part in parts):
        return [claim]
    later = (re.sub(r"^(?:it|he|she|they) ", "", part) for part in parts[1:])
    return [parts[0], *(f"{subject} {part}" if _VERB.fullmatch(part.split()[0]) else part for part in later)]


def _why_skipped(block: Block, words: str, language: str) -> str | None:
    if block.kind in ("code", "cell"):
        return "code" if block.kind == "code" else None
    figures = [figure for figure in stated_figures(words, language) if not figure.spelled]
    size = len(tokens(words))
    if block.kind == "heading":
        return None if figures and size >= 5 and any(map(_VERB.fullmatch, words.split()[1:-1])) else "heading"
    if as_equation(words, language):
        return None
    if words.rstrip("\"”')").endswith(("?", "？")):
        return "question"
    measured = any(figure.kind != "identifier" for figure in figures)
    if not measured and (cues.STANCE.search(words) or (cues.TASTE.search(words) and len(proper_names(words)) < 3)):
        return "opinion"
    chat = cues.SMALL_TALK.match(words) and not (proper_names(words) and size > 6 and words[-1] != ":")
    fragment = size < (1 if block.nearest("lead") else 2 if figures else 3)
    return "no claim" if fragment or (not figures and (chat or words.endswith(":"))) else None


def _standing_alone(words: str, block: Block, topic: str, heading: str, language: str) -> tuple[str, str]:
    """The sentence with its pronoun or missing subject filled in, and that subject."""
    pronoun = _PRONOUN.match(words)
    if pronoun and topic:
        name = re.sub(r"^The ", "the ", topic) if pronoun["opening"] else topic
        return pronoun["opening"] + name + ("'s" if pronoun["owner"] else "") + words[pronoun.end() :], topic
    own = subject_of(words)
    if block.nearest("lead") and (not own or len(tokens(words)) < 5):
        return f"{block.nearest('lead').rstrip(':.')}: {words}", subject_of(block.nearest("lead")) or topic
    if own and (proper_names(own) or not topic or not re.match(r"[^:]{1,30}: ", words)):
        # "Curie" after "Marie Curie" is the same subject.
        return words, topic if topic and set(terms(own)) <= set(terms(topic)) else own
    about = topic or heading
    if not about or set(terms(about, language)) & {term for name in names(words) for term in terms(name, language)}:
        return words, about
    definite = _DEFINITE.match(words)
    if definite and definite.start("noun") < 7 and about.lower().endswith(definite["noun"].lower()):
        follows = words[definite.end() :].split()[:1]
        if follows not in (["of"], ["de"]) and base(language) in ("en", "es"):
            return about + words[definite.end() :], about
    return f"{about}: {words}", about
