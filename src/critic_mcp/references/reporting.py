"""A comparison in the words of the result."""

from typing import NamedTuple

from critic_mcp.languages.phrases import say
from critic_mcp.references.comparison import Comparison
from critic_mcp.results import Record, ReferenceStatus

_AUTHORS_SHOWN = 20


class Outcome(NamedTuple):
    status: ReferenceStatus
    problems: list[str]
    record: Record | None = None


def outcome_of(comparison: Comparison, identifier: str, language: str) -> Outcome:
    work = comparison.work
    authors = work.authors[:_AUTHORS_SHOWN] + ["et al."] * (len(work.authors) > _AUTHORS_SHOWN)
    record = Record.model_validate(work.model_dump() | {"authors": authors})
    if not comparison.same:
        problem = say(language, "reference_other_work", identifier=identifier, title=work.title)
        return Outcome("mismatch", [problem], record)
    fields = record.model_dump() | {"authors": ", ".join(authors).removesuffix(".")}
    problems = [say(language, "reference_differs", value=fields[field]) for field in comparison.wrong]
    if work.notice:
        return Outcome("retracted", [say(language, "reference_notice", notice=work.notice), *problems], record)
    remarks = {"reference_concern": work.concern, "reference_preprint": comparison.unconfirmed}
    notes = [say(language, remark) for remark in filter(remarks.get, remarks)]
    return Outcome("mismatch" if problems else "found", problems + notes, record)
