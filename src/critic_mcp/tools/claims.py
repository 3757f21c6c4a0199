"""Make claim tasks from a list of claims or from a text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from operator import attrgetter

from critic_mcp import references
from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.model import Block, Span
from critic_mcp.documents.reading import blocks
from critic_mcp.documents.statements import Statement, statements, subject_from
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.queries import as_query
from critic_mcp.gather.tasks import ClaimTask, Ready, Skipped, State, Unsplit
from critic_mcp.languages.detection import UNKNOWN, detect
from critic_mcp.languages.tokens import tokens
from critic_mcp.languages.words import content_words, proper_names
from critic_mcp.ports import Sentence
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.references.identifiers import without_identifiers
from critic_mcp.requests import ClaimInput

_MOST_LINKS = 3
_LEFT_OVER = re.compile(r" ?[(\[][\s,;]*[)\]]| +(?=[.,;])")
_WORDS = re.compile(r"\w(?s:.*\S)?")


def from_list(claims: Sequence[ClaimInput], language: str, fixed: bool, context: str) -> list[ClaimTask]:
    """One task for each claim. `fixed` means the caller named the language. Otherwise a list may mix several."""
    return [_supplied(claim, language, fixed, context) for claim in claims]


def _supplied(claim: ClaimInput, language: str, fixed: bool, context: str) -> ClaimTask:
    if not fixed and (own := detect(claim.text, language)) != UNKNOWN:
        language = own
    subject, query = subject_from(context, claim.text, language), " ".join((claim.search_query or "").split())
    # The caller's own search is not swapped for its topic's.
    topic = "" if query else subject or subject_of(claim.text, language)
    return ClaimTask(text=claim.text, language=language, subject=subject, topic=topic, query=query)


def from_text(text: str, language: str, for_writer: bool, context: str) -> list[ClaimTask]:
    """One task for every sentence, cell and reference, so that all are accounted for even if nothing more gets done."""
    entries = [entry.span for entry in references.find(text) if not entry.in_prose]
    found = _with_code_joined(statements(text, language, context, only=_prose(text, language, entries)))
    queries = _table_queries(found, language)
    tasks = [ClaimTask(text=text[a:b], language=language, state=Skipped("reference"), span=(a, b)) for a, b in entries]
    before = ""
    for statement in found:
        block = statement.block
        query = queries[block.nearest("heading"), statement.topic] if block.cell else ""
        tasks.append(_task(statement, text, language, _first_state(statement, before, for_writer), query))
        before = block.text
    return sorted(tasks, key=attrgetter("span"))


def _prose(text: str, language: str, entries: Sequence[Span]) -> Iterator[Block]:
    """The text's blocks without its bibliography's entries, and without DOIs, whose digits are no figures."""
    for block in blocks(text, language):
        first = bisect_right(entries, block.start, key=lambda span: span[1])
        if inside := entries[first : bisect_left(entries, block.end, key=lambda span: span[0])]:
            yield from _between(inside, block, text)
        elif block.kind == "code" or (words := without_identifiers(block.text)) == block.text:
            yield block
        else:
            yield replace(block, text=_LEFT_OVER.sub("", words).strip())


def _between(entries: Sequence[Span], block: Block, text: str) -> Iterator[Block]:
    """The stretches of a block that have a few words of their own between its entries."""
    edges = [block.start, *chain.from_iterable(entries), block.end]
    for rest in filter(None, map(_WORDS.search, repeat(text), edges[::2], edges[1::2])):
        if len(tokens(words := read_inline(rest[0])[0])) > 2:
            yield replace(block, start=rest.start(), end=rest.end(), text=words)


def _with_code_joined(found: Sequence[Statement]) -> list[Statement]:
    """Lines of code that follow one another make one entry for `skipped`."""
    joined: list[Statement] = []
    for statement in found:
        if joined and statement.skipped == joined[-1].skipped == "code":
            statement = replace(statement, block=replace(statement.block, start=joined.pop().block.start))
        joined.append(statement)
    return joined


def _first_state(statement: Statement, before: str, for_writer: bool) -> State:
    """Where there is a language model, it lists a sentence's claims, and may find one in an opinion."""
    block = statement.block
    if for_writer and block.kind == "sentence" and statement.skipped in (None, "opinion"):
        sentence = Sentence(block.text, block.nearest("lead") or block.nearest("heading"), before)
        return Unsplit(sentence, statement.skipped)
    return Skipped(statement.skipped) if statement.skipped else Ready()


def _task(statement: Statement, text: str, language: str, state: State, query: str) -> ClaimTask:
    block = statement.block
    return ClaimTask(
        text=statement.text,
        language=language,
        state=state,
        span=(block.start, block.end),
        subject=statement.subject,
        topic=statement.topic,
        query=query,
        priority=_priority(block, language),
        in_table=bool(block.cell),
        doubtful=statement.doubtful,
        origin=(f"{statement.subject}\n{statement.text}\n{text[block.start : block.end]}", block.start),
        links=dict.fromkeys(block.links[:_MOST_LINKS]) | dict.fromkeys(block.links[_MOST_LINKS:10], "unread"),
    )


def _priority(block: Block, language: str) -> int:
    """Highest for a cell; then for a sentence with a figure; then for one with a name."""
    if block.cell:
        return 3
    return bool(stated_figures(block.text, language)) * 2 + bool(proper_names(block.text, language))


def _table_queries(found: list[Statement], language: str) -> dict[tuple[str, str], str]:
    """One query for each subject of a table: its name, the table's topic and a few of its attributes."""
    attributes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for statement in found:
        if cell := statement.block.cell:
            attributes[statement.block.nearest("heading"), statement.topic].append(cell.attribute)
    subjects = {word for _, subject in attributes for word in tokens(subject)}
    queries = {}
    for (heading, subject), listed in attributes.items():
        words = dict.fromkeys(content_words(" ".join([heading, *listed[:8]]), language))
        queries[heading, subject] = as_query(" ".join([subject, *[word for word in words if word not in subjects][:8]]))
    return queries
