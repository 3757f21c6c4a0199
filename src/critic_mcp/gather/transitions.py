"""The only module that changes a task's state.

Unsplit, Waiting -> Ready -> Fetching -> Judging -> Ready ... -> Done.
A task that is AwaitingRuling or Held goes on in a later call.
"""

from dataclasses import replace
from typing import Literal

from critic_mcp.errors import CriticError
from critic_mcp.evidence.findings import Finding, Move
from critic_mcp.gather.tasks import (
    AwaitingRuling,
    Done,
    Fetching,
    Held,
    Judging,
    Ready,
    Skipped,
    Task,
    Unsplit,
    Waiting,
)

_SETTLED, _READY = Done("settled"), Ready()


def ready(task: Task) -> None:
    task.state = _READY


def skip(task: Task, reason: str) -> None:
    task.state = Skipped(reason)


def to_fetching(task: Task, *moves: Move) -> None:
    task.state = Fetching(moves)


def to_judging(task: Task, *moves: Move) -> None:
    task.state = Judging(moves)


def send(task: Task) -> None:
    """Mark the task as sent to the reasoner."""
    assert isinstance(task.state, Unsplit | Judging)
    task.state = replace(task.state, sent=True)


def finish(task: Task, ending: Literal["settled", "no_progress", "max_steps"]) -> None:
    task.state = Done(ending)


def record_exact(task: Task, finding: Finding) -> None:
    """Settle the task with an exact check's finding. Any links that it cites are still read."""
    task.finding, task.progress.moves, task.exact = finding, [], True
    task.state = _READY if task.unread_links else _SETTLED


def await_ruling(task: Task) -> None:
    then = _resumable(task)
    assert isinstance(then, Waiting | Judging)
    task.state = AwaitingRuling(then)


def hold(task: Task, error: CriticError) -> None:
    if task.has_verdict and not task.unread_links:
        task.state = Done("no_progress")  # A verdict stands even if a step that would only confirm it is refused.
    else:
        task.state = Held(error.reason, str(error), _resumable(task))


def reopen(task: Task) -> None:
    """Go on from where it stopped: in a later call, or because the pool has something new."""
    if isinstance(task.state, AwaitingRuling | Held):
        task.state = task.state.then
    elif not isinstance(task.state, Skipped) and task.state != _SETTLED:
        task.state = _resumable(task)


def _resumable(task: Task) -> Unsplit | Waiting | Ready | Judging:
    if isinstance(task.state, Unsplit | Judging):
        return replace(task.state, sent=False)
    return task.state if isinstance(task.state, Waiting) else _READY
