"""Promise 6: the only module that decides what may go to a web provider.

A query is made of the caller's own words, or of words from a reasoner that has seen nothing of the
user's documents. An address is a search hit, or a link in the checked text. Neither holds a secret.
"""

from collections.abc import Sequence
from typing import TypeVar

from critic_mcp.documents import urls
from critic_mcp.documents.secrets import link_holds_secret, without_words
from critic_mcp.evidence.findings import Move
from critic_mcp.evidence.queries import as_query
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import Task
from critic_mcp.languages.phrases import say
from critic_mcp.ports import Case

AnyTask = TypeVar("AnyTask", bound=Task)


def guard(run: Run, task: AnyTask) -> AnyTask:
    """Mark a task as private if a model wrote its text in a run that has documents, whose words it may hold."""
    if _holds_documents(run):
        task.private, task.query = True, ""
    return task


def saw_documents(run: Run, tasks: Sequence[Task], cases: Sequence[Case] = ()) -> bool:
    """Whether a reply may carry words of the documents. Any case in its request may have shaped all of it."""
    if run.caller_judges:  # The calling assistant remembers the whole exchange, and what it passed in.
        return bool(run.request.documents) or run.has_documents
    only_web = all(passage.source.from_web for case in cases for passage in case.passages)
    saw_tables = run.has_documents and any(case.tables for case in cases)
    return any(task.private for task in tasks) or saw_tables or (not only_web and _holds_documents(run))


def first_query(run: Run, task: Task) -> str:
    """The task's first web query; empty if it cannot be searched for."""
    own_words = "" if task.private else as_query(task.full_text) or task.text[:100]
    return sendable(run, task.query or own_words) if run.web else ""


def later_search(run: Run, task: Task, words: str, from_documents: bool = False) -> list[Move]:
    """A search for `words`, which come from the task's text or from its judge; or none, if they must stay here."""
    query = sendable(run, as_query(words))
    return [Move(action="search", input=query)] if run.web and query and not (task.private or from_documents) else []


def sendable(run: Run, query: str) -> str:
    """`query` without what may be a password or a token."""
    kept = without_words(query, run.secret_words) if run.secret_words and run.web else query
    if kept != query:
        run.call.warn(say(run.state.language, "secret_withheld"))
    return kept


def may_follow(run: Run, link: str) -> bool:
    """Whether a link of the checked text may be read."""
    host = urls.host_of(link)
    if run.web and link_holds_secret(link):
        run.call.warn(say(run.state.language, "secret_withheld"))
        return False
    return bool(run.web and run.web.can_read and host and urls.is_public(host) and run.permits(host))


def may_read(run: Run, task: Task, url: str) -> bool:
    return any(source.url == url for source in run.state.sources) or (url in task.unread_links and may_follow(run, url))


def _holds_documents(run: Run) -> bool:
    return any(source.kind == "document" for source in run.state.sources)
