"""Take claims from a text by rule, in the author's own words, each with what it is about beside it."""

import re
from dataclasses import dataclass

from critic_mcp.documents.framing import unframed
from critic_mcp.documents.model import Block
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.records import key_words
from critic_mcp.documents.skipping import why_skipped
from critic_mcp.documents.subjects import name_in, noun_phrase, opening_pronoun
from critic_mcp.documents.subjects import subject_of as subject_of
from critic_mcp.languages.cues import cue
from critic_mcp.languages.words import proper_names, terms, tokens

_SHORT_TITLE = 4


@dataclass(frozen=True)
class Statement:
    block: Block
    text: str
    """The block's words, without citation marks and framing."""
    subject: str
    """What it is about, if it does not say so itself. A list's lead-in keeps its colon."""
    topic: str
    """The name by which claims share a search: its own subject, or the one it leans on."""
    skipped: str | None
    """Why this is not a claim, if it is not."""


def statements(text: str, language: str, context: str = "") -> list[Statement]:
    """One for every sentence, heading, cell, field and line of code in `text`, in reading order."""
    found: list[Statement] = []
    background = _topic_of(context, language)
    named = antecedent = ""
    written = set(re.findall(r"(?<=[\w,] )[^\W\d]+", text))
    for block in blocks(text, language):
        words = block.text if block.kind == "code" else unframed(block.text, language)
        section = _section_topic(block, language)
        if block.kind == "heading" or (section and found and found[-1].block.group != block.group):
            named = ""  # A new paragraph goes back to what its heading is about.
            antecedent = "" if block.kind == "heading" else antecedent
        around = named or section or background
        own = block.cell.subject if block.cell else subject_of(words, language)
        if words.startswith(own) and not block.cell and _is_common_word(own, written, language):
            own = ""
        skipped = why_skipped(block, words, language)
        if block.kind == "field":
            keys = [key_words(line.text) for line in block.ancestry[:-1] if line.kind == "key"]
            subject, own = " ".join(filter(None, (block.nearest("heading"), *keys))), ""
        elif _completes_its_lead(block, words, language):
            lead = unframed(block.nearest("lead"), language)
            subject, own = f"{lead.rstrip(':. ')}:", subject_of(lead, language) or around
        elif opening_pronoun(words, language):
            subject = antecedent or around
        else:
            subject = "" if own or _mentions(words, around, language) else around
            if block.kind == "sentence" and not skipped:
                # "Curie" after "Marie Curie" is the same subject.
                own = around if own and set(terms(own)) <= set(terms(around)) else own
                named, antecedent = own or named, own or _stands_for(noun_phrase(words, language), around)
        found.append(Statement(block, words, subject, own or named or around, skipped))
    return found


def subject_from(context: str, claim: str, language: str) -> str:
    """What a claim that came alone is about, if only the `context` says so."""
    topic = "" if subject_of(claim, language) else _topic_of(context, language)
    return "" if _mentions(claim, topic, language) else topic


def _is_common_word(word: str, written: set[str], language: str) -> bool:
    """Whether a sentence's first word is no name, going by how the text writes its words in mid-sentence."""
    return word not in written and (word.lower() in written or bool(cue("common_word", language).fullmatch(word)))


def _stands_for(phrase: str, name: str) -> str:
    """ "The bridge" after "the Velmora footbridge" is that bridge."""
    return name if phrase and name.lower().endswith(phrase.split()[-1].lower()) else phrase


def _mentions(words: str, name: str, language: str) -> bool:
    return not name or set(terms(name, language)) <= set(terms(words, language))


def _topic_of(title: str, language: str) -> str:
    first = title.strip().split("\n")[0][:300]
    opening = first.split(". ")[0].rstrip(".?!: ")
    short = len(tokens(opening)) <= _SHORT_TITLE and not first.endswith("?")
    return name_in(opening, language) or (opening if short else name_in(first, language))


def _section_topic(block: Block, language: str) -> str:
    """The nearest heading that names something. "History" under "Velmora footbridge" is about the bridge."""
    headings = [line.text for line in block.ancestry if line.kind == "heading"]
    for heading in reversed(headings):
        if proper_names(heading) and (heading is headings[0] or not heading.istitle() or len(headings) == 1):
            return _topic_of(heading, language)
    return _topic_of(headings[0], language) if headings else ""


def _completes_its_lead(block: Block, words: str, language: str) -> bool:
    """Whether a list item is the end of the sentence that introduces the list, and no sentence of its own."""
    lead = block.nearest("lead")
    if not lead or block.kind != "sentence" or cue("greeting", language).match(unframed(lead, language)):
        return False
    whole = words.endswith((".", "!")) and not words[0].islower() and len(tokens(words)) > 4
    return not whole or (lead.endswith(":") and bool(cue("negation", language).search(lead)))
