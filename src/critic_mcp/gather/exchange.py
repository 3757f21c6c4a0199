"""The loop's side of the exchange with a calling assistant: each task's id, and what a new ruling sets going again."""

from collections.abc import Sequence

from critic_mcp.errors import InputError
from critic_mcp.evidence.rulings import Rulings
from critic_mcp.gather import transitions
from critic_mcp.gather.run import Run
from critic_mcp.gather.tasks import AwaitingRuling, ClaimTask, JudgeRecord, QuestionTask, Task
from critic_mcp.languages.phrases import say
from critic_mcp.requests import Ruling

_MOST_REFERRALS = 500
"""More items than one reply can hold."""


def number_tasks(run: Run) -> None:
    """Give an id to each task that has none of its own, the claims before the skipped sentences."""
    if rulings := run.call.rulings:
        taken = {0}
        for task in sorted(run.state.tasks, key=lambda task: bool(task.skipped)):
            task.judging.item = rulings.new_item() if task.judging.item in taken else task.judging.item
            taken.add(task.judging.item)


def accept_rulings(run: Run, given: Sequence[Ruling]) -> None:
    if not given:
        return
    if not (rulings := run.call.rulings):
        raise InputError("This server has its own judge and takes no `rulings`. Pass `resume` alone.")
    tasks = {task.judging.item: task for task in run.state.tasks}
    decided = [number for number, item in rulings.exchange.items.items() if item.ruling and item.used]
    for number, ruling in rulings.accept(given).items():
        if number in tasks:
            _take_up(run, rulings, tasks[number], ruling)
        elif number in decided:
            _undo_stage(run, rulings, number)


def is_put_off(run: Run, task: Task) -> bool:
    """Whether the task has no ruling and cannot be asked about in this call, so it needs no passages yet."""
    if not (rulings := run.call.rulings) or task.judging.item in rulings.referrals:
        return False
    return len(rulings.referrals) >= _MOST_REFERRALS and not rulings.exchange.items[task.judging.item].ruling


def rehear(run: Run, task: Task, note: str = "") -> None:
    """Put the task before its judge again, even if no passage is new."""
    task.judging.note, task.progress.seen = note, set()
    if run.call.rulings:
        run.call.rulings.withdraw(task.judging.item)
    transitions.to_judging(task)


def _take_up(run: Run, rulings: Rulings, task: Task, ruling: Ruling) -> None:
    if ruling.not_a_claim and isinstance(task, ClaimTask):
        rulings.withdraw(task.judging.item)
        task.finding, task.exact = None, False
        transitions.skip(task, "no claim")
    elif task.skipped and not (ruling.supports or ruling.refutes or ruling.calculate):
        rulings.withdraw(task.judging.item)  # It asks to have the sentence checked, and has not seen its passages yet.
        task.checked, task.judging.turns = False, 0
        transitions.ready(task)
    elif task.exact and task.finding:
        task.finding.overruled = say(task.language, "overruled_exact")
        run.call.warn(f"#{task.judging.item}: {task.finding.overruled}")
    elif not isinstance(task.state, AwaitingRuling):
        _start_afresh(task)
        run.state.composed = None


def _start_afresh(task: Task) -> None:
    """Forget the task's finding and judge it again, because a new ruling replaces the one that was acted on."""
    task.finding, task.progress.moves, task.progress.seen, task.progress.steps = None, [], set(), 0
    task.judging = JudgeRecord(item=task.judging.item, turns=max(task.judging.turns, 1))
    if isinstance(task, ClaimTask):
        task.links = {url: "unread" if status == "unread" else None for url, status in task.links.items()}
    elif isinstance(task, QuestionTask):
        task.answer = task.public_answer = ""
    transitions.to_judging(task)


def _undo_stage(run: Run, rulings: Rulings, number: int) -> None:
    """Step back to before a criterion was judged or the last draft was written, so that the new ruling is read."""
    state, items = run.state, rulings.exchange.items
    drafts = [other for other, item in items.items() if item.kind == "draft" and item.ruling]
    if items[number].kind == "criterion":
        state.critiques, state.criteria = state.critiques - (state.criteria is not None), None
    elif [number] == drafts[-1:]:
        state.critiques -= state.criteria is not None
        state.draft, state.claims, state.criteria = None, [], None
        if state.earlier:
            last = state.earlier.pop()
            state.draft, state.claims, state.criteria = last.text, last.claims, last.criteria
    else:
        run.call.warn(say(state.language, "unknown_items", ids=number))
