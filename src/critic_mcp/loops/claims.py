"""Make targets from a list of claims or from a text."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Sequence

from critic_mcp.documents.inline import read_inline
from critic_mcp.documents.statements import Statement, statements, subject_from, subject_of
from critic_mcp.errors import CriticError, ProviderError
from critic_mcp.evidence.queries import as_query
from critic_mcp.languages.detection import UNKNOWN, detect
from critic_mcp.languages.words import content_words, coverage, fingerprint, proper_names, tokens
from critic_mcp.loops.run import Run
from critic_mcp.loops.state import Target
from critic_mcp.ports import Extracted, Sentence, Writer
from critic_mcp.quantities.arithmetic import as_equation
from critic_mcp.quantities.compare import missing, stated_figures
from critic_mcp.requests import ClaimInput

SENTENCES_A_CALL = 12
_MOST_LINKS = 3


def from_list(claims: Sequence[ClaimInput], language: str, fixed: bool, context: str) -> list[Target]:
    """`fixed` means the caller named the language. Otherwise a list may mix several."""
    targets = []
    for claim in claims:
        own = language if fixed else detect(claim.text, language)
        query = " ".join((claim.search_query or "").split())
        own = language if own == UNKNOWN else own
        about = subject_from(context, claim.text, own)
        topic = about or subject_of(claim.text)
        targets.append(Target(text=claim.text, language=own, subject=topic, about=about, query=query))
    return targets


def from_text(text: str, language: str, for_writer: bool, context: str) -> list[Target]:
    """One target for every sentence and cell, so that all are accounted for even if nothing more gets done."""
    found = statements(text, language, context)
    queries = _table_queries(found, language)
    targets: list[Target] = []
    before = ""
    for statement in found:
        block = statement.block
        if statement.skipped == "code" and targets and targets[-1].skipped == "code" and targets[-1].span:
            targets[-1].span = (targets[-1].span[0], block.end)
            continue
        target = Target(
            text=statement.text,
            language=language,
            span=(block.start, block.end),
            subject=statement.topic,
            about=statement.subject,
            skipped=statement.skipped,
            origin=(f"{statement.subject}\n{statement.text}\n{text[block.start : block.end]}", block.start),
            priority=bool(stated_figures(block.text, language)) * 2 + bool(proper_names(block.text)),
            links=dict.fromkeys(block.links[:_MOST_LINKS]) | dict.fromkeys(block.links[_MOST_LINKS:10], "unread"),
        )
        if block.cell:
            target.in_table, target.priority, target.query = (
                True,
                3,
                queries[block.nearest("heading"), statement.topic],
            )
        elif for_writer and block.kind == "sentence" and not as_equation(block.text, language):
            target.sentence = (block.text, block.nearest("lead") or block.nearest("heading"), before)
        before = block.text
        targets.append(target)
    return targets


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


async def refine(run: Run, writer: Writer, text: str, chosen: list[Target]) -> None:
    """Have a language model split the chosen sentences into claims that stand alone."""
    chosen = sorted(chosen, key=lambda target: target.span or (0, 0))
    batches = [chosen[start : start + SENTENCES_A_CALL] for start in range(0, len(chosen), SENTENCES_A_CALL)]
    await asyncio.gather(*(_refine_batch(run, writer, text, batch) for batch in batches))


async def _refine_batch(run: Run, writer: Writer, text: str, batch: list[Target]) -> None:
    extracted: list[list[Extracted] | None] = [None] * len(batch)
    try:
        extracted = await writer.extract([Sentence(*target.sentence) for target in batch if target.sentence], run.call)
    except ProviderError as error:
        run.call.warn(f"Some claims were taken from the text by rule. {error}")
    except CriticError as error:
        for target in batch:
            run.block(target, error)
            target.ended = target.blocked
        run.reasoner_failed(error)
        return
    replacements = {
        id(target): _claims_of(target, claims, text, run) for target, claims in zip(batch, extracted, strict=True)
    }
    run.state.targets[:] = [new for old in run.state.targets for new in replacements.get(id(old), [old])]


def _claims_of(target: Target, claims: list[Extracted] | None, text: str, run: Run) -> list[Target]:
    """The model's claims if they are faithful to the sentence; otherwise the sentence as the rules read it."""
    assert target.sentence and target.span
    sentence, language = target.sentence[0], target.language
    target.sentence = None
    if claims == [] and not target.skipped and target.priority < 3:
        target.skipped = "opinion"
    if not claims:
        return [target]
    start, end = target.span
    said = " ".join(claim.text for claim in claims)
    around = f"{run.call.context} {target.full_text} {text[max(0, start - 3000) : end + 300]}"
    dropped = missing(stated_figures(sentence, language), [(said, language)])
    added = missing(stated_figures(said, language), [(sentence, language)])
    added = added and missing(added, [(read_inline(around)[0], language)])
    faithful = all(
        claim.text.strip() and len(claim.text) < 1000 and coverage(claim.text, around, language) >= 0.5
        for claim in claims
    )
    names_kept = all(coverage(name, said, language) > 0 for name in proper_names(sentence))
    if dropped or added or not (faithful and names_kept) or re.search(r"://|www\.", said):
        return [target]
    if len(claims) == 1:  # The author's words stand. The model's rewording can only tell what they are about.
        named = subject_of(claims[0].text)
        about = named if coverage(named, sentence, language) < 1 and not target.about.endswith(":") else target.about
        update = {"about": about, "subject": named or target.subject, "query": as_query(claims[0].query)}
        return [target.model_copy(update=update | {"skipped": None})]
    refined = []
    for claim in {fingerprint(claim.text): claim for claim in claims[:12]}.values():
        place = text.find(claim.words, start, end) if claim.words.strip() else -1
        split = {
            "about": "",
            "text": " ".join(claim.text.split()),
            "span": (place, place + len(claim.words)) if place >= 0 else target.span,
            "subject": subject_of(claim.text),
            "query": as_query(claim.query),
            "skipped": None,
        }
        refined.append(target.model_copy(update=split, deep=True))
    return sorted(refined, key=lambda target: target.span or (0, 0))
