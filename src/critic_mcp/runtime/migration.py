"""Open the runs that format 1 stored, in which one record type served both claims and questions."""

from typing import Any

_KEPT = ("text", "language", "query", "priority", "finding", "moves", "tried", "hits", "seen", "searched")


def from_format_1(run: dict[str, Any]) -> dict[str, Any]:
    earlier = [version | {"claims": list(map(_claim, version["targets"]))} for version in run["earlier"]]
    tasks = {"claims": list(map(_claim, run["targets"])), "questions": list(map(_question, run["parts"]))}
    return run | tasks | {"earlier": earlier, "begun": True}


def _claim(old: dict[str, Any]) -> dict[str, Any]:
    kept = {name: old[name] for name in ("span", "origin", "in_table", "links")}
    return _task(old) | kept | {"topic": old["subject"], "unless_copied": old.get("pending")}


def _question(old: dict[str, Any]) -> dict[str, Any]:
    public_answer = "" if old["answer_is_private"] else old["answer"]
    kept = {name: old[name] for name in ("subject", "expression", "answer")}
    return _task(old) | kept | {"public_answer": public_answer}


def _task(old: dict[str, Any]) -> dict[str, Any]:
    task = {name: old[name] for name in _KEPT}
    task |= {"private": old["private"] or old["first_search_only"], "query": "" if old["private"] else old["query"]}
    return task | {"state": _state(old), "looked": 0 if old["looked"] else None, "checked": old["settled"]}


def _state(old: dict[str, Any]) -> dict[str, Any]:
    if old["sentence"]:
        sentence = dict(zip(("text", "heading", "before"), old["sentence"], strict=True))
        return {"name": "unsplit", "sentence": sentence, "skipped": old["skipped"]}
    if old["skipped"]:
        return {"name": "skipped", "reason": old["skipped"]}
    if old["after"] is not None:
        return {"name": "waiting", "place": old["after"]}
    finished = old["settled"] and None not in old["links"].values()
    return {"name": "done", "ending": "settled"} if finished else {"name": "ready"}
