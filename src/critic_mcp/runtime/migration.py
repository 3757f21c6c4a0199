"""Open the runs that earlier releases stored. Each step brings a run from one format to the next."""

from typing import Any

from critic_mcp.evidence.rulings import digest

_PROGRESS = ("moves", "tried", "hits", "seen", "looked", "searched", "steps")
_KEPT = ("text", "language", "query", "priority", "finding", "moves", "tried", "hits", "seen", "searched")


def upgraded(run: dict[str, Any], version: int) -> dict[str, Any]:
    for step in (_from_format_1, _from_format_2)[version - 1 :]:
        run = step(run)
    return run


def _from_format_2(run: dict[str, Any]) -> dict[str, Any]:
    """Format 2 counted items and passages apart, and knew a task's item by its words. The ids given out still hold."""
    old = run.get("exchange") or {"items": [], "passages": []}
    items = {one["id"]: one | {"shown": True, "offered": list(map(_new_key, one["offered"]))} for one in old["items"]}
    passages = dict(enumerate(map(_new_key, old["passages"]), 1))
    ids = {item["about"]: number for number, item in items.items()}
    claims = [*run["claims"], *(claim for version in run["earlier"] for claim in version["claims"])]
    for kind, tasks in (("claim", claims), ("question", run["questions"])):
        for task in tasks:
            _regroup(task, kind, ids)
            items.get(task["judging"]["item"], {})["kind"] = kind
    ids_given = {"last_id": max([0, *items, *passages]), "sent": list(passages)}
    return run | {"exchange": old | ids_given | {"items": items, "passages": passages}}


def _regroup(task: dict[str, Any], kind: str, ids: dict[str, int]) -> None:
    """Format 2 kept all of a task's fields side by side, and held a task that awaited a ruling as if it had failed."""
    subject, text = task.get("subject", ""), task["text"]
    item = ids.get(digest(kind, text if subject in text else f"[{subject.rstrip(':')}] {text}"), 0)
    task["judging"] = {"item": item, "turns": task.get("judged", 0)}
    task["progress"] = {name: task[name] for name in _PROGRESS if name in task}
    if task["state"].get("reason") == "needs_rulings":
        task["state"] = {"name": "awaiting_ruling", "then": task["state"]["then"]}


def _new_key(passage: list[int]) -> tuple[int, int]:
    source, _, start = passage
    return source, start


def _from_format_1(run: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one record type for both claims and questions."""
    earlier = [version | {"claims": list(map(_old_claim, version["targets"]))} for version in run["earlier"]]
    tasks = {"claims": list(map(_old_claim, run["targets"])), "questions": list(map(_old_question, run["parts"]))}
    return run | tasks | {"earlier": earlier, "begun": True}


def _old_claim(old: dict[str, Any]) -> dict[str, Any]:
    kept = {name: old[name] for name in ("span", "origin", "in_table", "links")}
    return _old_task(old) | kept | {"topic": old["subject"], "unless_copied": old.get("pending")}


def _old_question(old: dict[str, Any]) -> dict[str, Any]:
    public_answer = "" if old["answer_is_private"] else old["answer"]
    kept = {name: old[name] for name in ("subject", "expression", "answer")}
    return _old_task(old) | kept | {"public_answer": public_answer}


def _old_task(old: dict[str, Any]) -> dict[str, Any]:
    task = {name: old[name] for name in _KEPT}
    task |= {"private": old["private"] or old["first_search_only"], "query": "" if old["private"] else old["query"]}
    return task | {"state": _old_state(old), "looked": 0 if old["looked"] else None, "checked": old["settled"]}


def _old_state(old: dict[str, Any]) -> dict[str, Any]:
    if old["sentence"]:
        sentence = dict(zip(("text", "heading", "before"), old["sentence"], strict=True))
        return {"name": "unsplit", "sentence": sentence, "skipped": old["skipped"]}
    if old["skipped"]:
        return {"name": "skipped", "reason": old["skipped"]}
    if old["after"] is not None:
        return {"name": "waiting", "place": old["after"]}
    finished = old["settled"] and None not in old["links"].values()
    return {"name": "done", "ending": "settled"} if finished else {"name": "ready"}
