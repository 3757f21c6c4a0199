"""What a sentence's words say of the names in it: that they are gone, or are someone else's."""

import argparse
import asyncio
import builtins
import contextlib
import functools
import logging
import os
import re
import sys
import time
from collections.abc import Collection
from pathlib import Path

from critic_mcp.documents.model import Block
from critic_mcp.languages.cues import cue

SPAN = re.compile(r"(`+) ?([^`]{1,300}?) ?\1(?!`)")
"""A code span. Its second group is the code."""
_STANDARD_LIBRARY = (builtins, str, os, os.path, sys, time, Path, functools, contextlib, logging, logging.Logger)
_STANDARD_NAMES = {
    name
    for holder in (*_STANDARD_LIBRARY, asyncio, asyncio.AbstractEventLoop, argparse.ArgumentParser)
    for name in dir(holder)
}
_NEVER_OURS = re.compile(
    r"(?i:my|your).*|use[A-Z].*|(?:set|clear)(?:Timeout|Interval|Immediate)|\w+Listener|querySelector\w*|\w+Element\w*"
    r"|to(?:String|JSON)|forEach|parse(?:Int|Float)|\w+Sync"
)
"""The reader's example names, and those that JavaScript's platforms bring."""
_POSSESSOR = re.compile(r"(\w+)(?:['’]s|(?<=s)['’]) `|` (?:\w+ )?from (?!the |an? )(\w+)")
_CONDITION = re.compile(r"\b(?:if|when|once|unless) (?:(?!you|version|release)[^`,.\d])+(?:[,.]|$)", re.I)
"""A clause such as "if the file does not exist", which says nothing of any name."""


def is_well_known(name: str) -> bool:
    """Whether a name with no owner beside it is likely to be the language's or the reader's."""
    return name in _STANDARD_NAMES or bool(_NEVER_OURS.fullmatch(name))


def is_about_others(sentence: str, ours: Collection[str], language: str | None) -> bool:
    """Whether a sentence gives an example, asks the reader to write code, or names an owner that is not in `ours`."""
    owners = ("".join(found).lower() for found in _POSSESSOR.findall(sentence))
    return any(owner not in ours for owner in owners) or says("code_example", sentence, language)


def is_past(block: Block, sentence: str, language: str | None) -> bool:
    """Whether a sentence, or a line above it, tells of the past, the future or another library."""
    above = (("code_history" if line.kind == "heading" else "code_past", line.text) for line in block.ancestry)
    return (
        not block.asserted
        or says("code_past", _CONDITION.sub("", sentence), language)
        or any(says(name, text, language) for name, text in above)
    )


def is_past_page(path: Path) -> bool:
    """Whether a path names a changelog, a migration guide or a plan, which tell of the past or the future."""
    return says("code_history", re.sub(r"[_-]", " ", path.with_suffix("").as_posix()), None)


def before_contrast(sentence: str, language: str | None) -> str:
    """The sentence up to "instead of" or its like, after which a name may be an old one."""
    contrast = cue("code_contrast", language).search(sentence)
    return sentence[: contrast.start()] if contrast else sentence


def names_a_default(text: str, language: str | None = None) -> bool:
    return bool(cue("exact_default", language).search(text))


@functools.lru_cache(maxsize=64)
def says(name: str, text: str, language: str | None) -> bool:
    """Whether the text has a wording of the cue outside its code spans."""
    return bool(cue(name, language).search(SPAN.sub("", text)))
