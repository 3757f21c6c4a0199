"""`critic-mcp doctor`: what is active and why, checked with free calls only."""

import argparse
import asyncio
import os
from collections.abc import AsyncIterator, Callable
from importlib.util import find_spec

from critic_mcp.cli import terminal
from critic_mcp.cli.progress import progress
from critic_mcp.errors import CriticError, SetupError
from critic_mcp.ports import Call
from critic_mcp.reasoners.local.models import Model, panel_for
from critic_mcp.requests import Caps
from critic_mcp.runtime.wiring import Wiring
from critic_mcp.settings import Settings
from critic_mcp.sources.web.providers import Note
from critic_mcp.spending.budget import Budget


def run(options: argparse.Namespace) -> int:
    """Exit 1 if anything is broken. Having no key is not a problem."""
    try:
        settings = Settings.from_environment()
    except SetupError as error:
        terminal.diagnosis("problem", "Settings", str(error))
        return 1
    return asyncio.run(_examine(Wiring(settings), ["en", *(options.language or ())]))


async def _examine(wiring: Wiring, languages: list[str]) -> int:
    checks: dict[str, Callable[[Call], AsyncIterator[Note]]] = {
        "Store": lambda call: _store(wiring),
        "Reasoner": lambda call: _reasoner(wiring, call, languages),
        "Web search": lambda call: _web(wiring),
        "Documents": lambda call: _documents(wiring, call),
    }
    broken = False
    for topic, check in checks.items():
        notes: list[Note] = []
        with progress() as say:
            call = Call(Budget(Caps()), progress=say)
            try:
                async for note in check(call):
                    notes.append(note)
            except CriticError as error:
                notes.append(("problem", str(error)))
        for level, message in notes + [("note", warning) for warning in call.warnings.values()]:
            terminal.diagnosis(level, topic, message)
            broken = broken or level == "problem"
    await wiring.aclose()
    return int(broken)


async def _store(wiring: Wiring) -> AsyncIterator[Note]:
    await wiring.store.put("doctor", b"", 1)
    yield "ok", f"Searches and runs are kept for 24 hours in {wiring.store_name}."


async def _reasoner(wiring: Wiring, call: Call, languages: list[str]) -> AsyncIterator[Note]:
    settings = wiring.settings
    chosen = os.environ.get("CRITIC_REASONER", "").strip().lower() == settings.reasoner
    why = "ANTHROPIC_API_KEY is " + ("set" if settings.anthropic.key else "not set")
    yield "ok", f"{wiring.reasoner.name}, because {'CRITIC_REASONER says so' if chosen else why}."
    if settings.reasoner == "local":
        async for note in _local_models(wiring, call, languages, chosen):
            yield note
    elif settings.reasoner == "assistant":
        yield "ok", "The calling assistant judges, so no model is downloaded. The command line uses the local judge."
        if settings.anthropic.key:
            yield "note", "ANTHROPIC_API_KEY is set too. Empty CRITIC_REASONER to have Claude judge independently."
    else:
        await wiring.reasoner.prepare(call, languages)
        await wiring.chat.vendor.check()
        yield "ok", "The key is accepted and the model exists."


async def _local_models(wiring: Wiring, call: Call, languages: list[str], chosen: bool) -> AsyncIterator[Note]:
    models = dict.fromkeys(model for language in languages for model in panel_for(language).models)
    if not chosen:
        yield "ok", "In a client set up by `config` or the bundle, the calling assistant judges, and needs no model."
    # `prepare` also gives the reason where the models cannot run at all.
    if chosen or len(languages) > 1 or all(map(_is_downloaded, models)) or not find_spec("onnxruntime"):
        await wiring.reasoner.prepare(call, languages)
        yield "ok", f"These models are downloaded, and load: {', '.join(model.repository for model in models)}."
    else:
        size = sum(model.megabytes for model in models) / 1000
        yield "note", f"The local judge downloads {size:.1f} GB at first use. To do so now: doctor --language en"


def _is_downloaded(model: Model) -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(model.repository, "model.safetensors", revision=model.revision), str)


async def _web(wiring: Wiring) -> AsyncIterator[Note]:
    settings, web = wiring.settings, wiring.web
    if web is None:
        yield "note", "Off, because CRITIC_SEARCH is none. Unset it, or set it to scavio or wikipedia."
        return
    why = "no other source is set up" if settings.wikipedia_by_default else "SCAVIO_API_KEY is set"
    why = "CRITIC_SEARCH says so" if settings.search_is_named else f"{why}; with documents, only when a call asks"
    for provider in web.members:
        try:
            (level, first), *others = await provider.diagnose()
        except CriticError as error:
            yield "problem", str(error)
            continue
        yield level, f"{provider.name}, because {why}. {first}"
        for note in others:
            yield note


async def _documents(wiring: Wiring, call: Call) -> AsyncIterator[Note]:
    if library := wiring.library(wiring.settings.docs):
        await library.refresh(call, only_source=True)
        yield "ok", f"Indexed {', '.join(map(str, wiring.settings.docs))}, because CRITIC_DOCS says so."
    else:
        yield "note", "None, because CRITIC_DOCS is not set. A call can still bring its own."
    for root in wiring.settings.roots:
        if not root.exists():
            raise SetupError(f"{root} does not exist. Correct CRITIC_ROOTS.")
        yield "ok", f"A call may name files in {root}, because CRITIC_ROOTS says so."
