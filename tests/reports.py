"""Results built by hand, for tests of how a result is shown."""

from collections import Counter

from critic_mcp.results import (
    AnswerResult,
    Asked,
    Claim,
    Counts,
    Edit,
    Evidence,
    Iteration,
    Limits,
    Record,
    Reference,
    Skipped,
    Usage,
    VerifyResult,
)

DRAFT = """# The Odrin ferry 😀

The ferry first sailed in **1987**. It is *run by* [Odrin Line](https://odrin.example/wiki/Line_(ferry)). What a view!

- It carries 340 cars.
- Tickets are sold by `odrin-cli`.
  1. A return costs $14.

> The captain won the Aldren Prize.

```
odrin --book *now*
```

| Pier | Berths |
|---|--:|
| North | 4 |
"""
COMMON = {
    "run_id": "r1",
    "status": "complete",
    "stop_reason": "done",
    "summary": "",
    "warnings": [],
    "reasoner": "local",
    "checked_at": "2026-03-20T12:00:00+00:00",
    "usage": Usage(),
    "total_usage": Usage(),
    "caps": Limits(max_searches=15, max_reads=5, max_steps=4, max_seconds=None, max_cost_usd=0.5),
    "steps": [],
}


def span(text, words):
    return text.index(words), text.index(words) + len(words)


def evidence(number, quote, stance="supports", **more):
    blank = {"url": None, "title": "Report", "kind": "document", "published": None, "retrieved_at": ""}
    return Evidence(id=number, quote=quote, stance=stance, **blank | more)


def claim(number, text, words, verdict="verified", **more):
    blank = {"reason": None, "explanation": "Explained.", "correction": None, "evidence": []}
    return Claim(id=number, text=words.replace("*", ""), span=span(text, words), verdict=verdict, **blank | more)


def verified(text, claims, language="en", **more):
    counts = Counts(**Counter(one.verdict for one in claims))
    return VerifyResult(counts=counts, claims=claims, asked=Asked(language, None, text), **COMMON | more)


def ferry(language="en"):
    """Two wrong figures with their edits, a claim with no support, and a sentence that is skipped."""
    sailed = evidence(1, "Service began in 1991.", "refutes", file="history.pptx", slide=3)
    cars = evidence(2, "Cars | 280", "refutes", file="fleet.xlsx", sheet="Fleet", cell="B2")
    web = evidence(3, "Returns are $14.", url="https://odrin.example/fares", site="odrin.example", kind="snippet")
    wrong = {1: ("1987", "1991"), 2: ("340", "280")}
    disputed = {number: [span(DRAFT, words)] for number, (words, _) in wrong.items()}
    claims = [
        claim(1, DRAFT, "The ferry first sailed in **1987**.", "contradicted", evidence=[sailed], disputed=disputed[1]),
        claim(2, DRAFT, "It carries 340 cars.", "contradicted", evidence=[cars], disputed=disputed[2]),
        claim(3, DRAFT, "A return costs $14.", evidence=[web], score=0.97),
        claim(4, DRAFT, "The captain won the Aldren Prize.", "unverifiable", reason="partly_supported", score=0.2),
    ]
    claims[0].correction = "Stated 1987; found 1991. The source says: “Service began in 1991.”"
    claims[1].subject = "The Odrin ferry"
    claims[3].disputed = [span(DRAFT, "Aldren Prize")]
    return verified(
        DRAFT,
        claims,
        language,
        skipped=[Skipped(span=span(DRAFT, "What a view!"), reason="opinion")],
        edits=[Edit(claim=number, span=span(DRAFT, was), replacement=now) for number, (was, now) in wrong.items()],
        corrected_text=DRAFT.replace("1987", "1991").replace("340", "280"),
    )


RETRACTED, FOUND = "Vale, A. (2020). Tides. Sea Letters.", "Lind, B. (2019). Piers. Coast Review."


def accounts():
    """A sum with its cells and its edit, an error with no edit, a ruling that was not accepted, and two references."""
    total, wait, fleet = (
        "Sales were 210 in all.",
        "**Note:** It takes 5 minutes, or 45 in winter.",
        "There are 9 boats.",
    )
    text = f"{total} {wait} {fleet}\n\n## References\n\n{FOUND}\n\n{RETRACTED}\n"
    cells = [
        evidence(1, "Q1: 120 + 80 = 200", "refutes", kind="calculation", title="Calculator"),
        evidence(2, "| North | 120 |", "refutes", file="sales.csv", line=2),
        evidence(3, "| A\\|B | 80 |", "refutes", file="sales.csv", line=3),
        evidence(4, "| Region | Q1 |", "context", file="sales.csv", line=1),
    ]
    five = text.index(" 5 ") + 1
    claims = [
        claim(1, text, total, "contradicted", evidence=cells, disputed=[span(text, "210")], page=2),
        claim(2, text, wait, "contradicted", disputed=[(five, five + 1)]),
        claim(3, text, fleet, "unverifiable", reason="insufficient", overruled="No passage gives 9."),
    ]
    claims[1].text = "It takes 5 minutes, or 45 in winter."
    record = Record(title="Tides", authors=["Ada Vale"], year=2020, url="https://doi.example/10.1/tides")
    references = [
        Reference(text=FOUND, span=span(text, FOUND), status="found"),
        Reference(
            text=RETRACTED,
            span=span(text, RETRACTED),
            status="retracted",
            problems=["Retracted in 2022."],
            record=record,
        ),
    ]
    edits = [Edit(claim=1, span=span(text, "210"), replacement="200")]
    return verified(text, claims, references=references, edits=edits, corrected_text=text.replace("210", "200"))


def revised():
    """An answer whose best version is the second of three, and whose first claim cites the second source."""
    answer = "The ferry first sailed in 1991. [2] It is the oldest. [1]"
    sources = [evidence(1, "No ferry is older."), evidence(2, "Service began in 1991.")]
    texts = ("The ferry first sailed in 1987. It is the oldest.", answer, "Nobody knows when the ferry first sailed.")
    return AnswerResult(
        answer=answer,
        accepted=False,
        iterations=3,
        history=[Iteration(iteration=n, accepted=False, feedback="Too short.", text=t) for n, t in enumerate(texts, 1)],
        counts=Counts(verified=2),
        claims=[
            claim(1, answer, "The ferry first sailed in 1991.", evidence=sources[1:]),
            claim(2, answer, "It is the oldest.", evidence=sources[:1]),
        ],
        criteria=[],
        evidence=sources,
        asked=Asked("en", "When did the ferry first sail?"),
        **COMMON,
    )
