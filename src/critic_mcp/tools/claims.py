"""Make claim tasks from a list of claims or from a text."""

from collections import defaultdict
from collections.abc import Sequence

from critic_mcp.documents.statements import Statement, statements, subject_from
from critic_mcp.documents.subjects import subject_of
from critic_mcp.evidence.queries import as_query
from critic_mcp.gather.tasks import ClaimTask, Ready, Skipped, State, Unsplit
from critic_mcp.languages.detection import UNKNOWN, detect
from critic_mcp.languages.words import content_words, proper_names, tokens
from critic_mcp.ports import Sentence
from critic_mcp.quantities.compare import stated_figures
from critic_mcp.requests import ClaimInput

_MOST_LINKS = 3


def from_list(claims: Sequence[ClaimInput], language: str, fixed: bool, context: str) -> list[ClaimTask]:
    """`fixed` means the caller named the language. Otherwise a list may mix several."""
    tasks = []
    for claim in claims:
        own = language if fixed else detect(claim.text, language)
        own = language if own == UNKNOWN else own
        subject, query = subject_from(context, claim.text, own), " ".join((claim.search_query or "").split())
        topic = (
            "" if query else subject or subject_of(claim.text, own)
        )  # The caller's own search is not swapped for another.
        tasks.append(ClaimTask(text=claim.text, language=own, subject=subject, topic=topic, query=query))
    return _one_name_a_topic(tasks)


def from_text(text: str, language: str, for_writer: bool, context: str) -> list[ClaimTask]:
    """One task for every sentence and cell, so that all are accounted for even if nothing more gets done."""
    found = statements(text, language, context)
    queries = _table_queries(found, language)
    tasks: list[ClaimTask] = []
    before = ""
    for statement in found:
        block, start = statement.block, statement.block.start
        if statement.skipped == "code" and tasks and tasks[-1].skipped == "code" and tasks[-1].span:
            start = tasks.pop().span[0]  # type: ignore[index]
        state: State = Skipped(statement.skipped) if statement.skipped else Ready()
        if for_writer and block.kind == "sentence" and not block.cell and statement.skipped in (None, "opinion"):
            state = Unsplit(
                Sentence(block.text, block.nearest("lead") or block.nearest("heading"), before), statement.skipped
            )
        telling = (
            3
            if block.cell
            else bool(stated_figures(block.text, language)) * 2 + bool(proper_names(block.text, language))
        )
        task = ClaimTask(
            text=statement.text,
            language=language,
            state=state,
            span=(start, block.end),
            subject=statement.subject,
            topic=statement.topic,
            query=queries[block.nearest("heading"), statement.topic] if block.cell else "",
            priority=telling,
            in_table=bool(block.cell),
            origin=(f"{statement.subject}\n{statement.text}\n{text[start : block.end]}", start),
            links=dict.fromkeys(block.links[:_MOST_LINKS]) | dict.fromkeys(block.links[_MOST_LINKS:10], "unread"),
        )
        before = block.text
        tasks.append(task)
    return _one_name_a_topic(tasks)


def _one_name_a_topic(tasks: list[ClaimTask]) -> list[ClaimTask]:
    """The rules may read a verb into a subject. "Karsk Library cost" must still share a search with "Karsk Library"."""
    topics = {task.group for task in tasks}
    for task in (task for task in tasks if not task.in_table):
        words = task.topic.split()
        if len(words) > 2 and words[-1].islower():
            shorter = " ".join(words[:-1])
            if shorter.casefold() in topics or any(" " in name for name in proper_names(shorter, task.language)):
                task.topic = shorter
    return tasks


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
