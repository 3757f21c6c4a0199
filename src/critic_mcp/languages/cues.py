"""Wording that changes how a sentence is searched for or weighed."""

import re
from functools import cache, lru_cache

from critic_mcp.languages.catalog import data, sections


@lru_cache(maxsize=2048)
def wording(name: str, language: str | None) -> str:
    """A cue as a group to build a pattern from."""
    tables = sections("cues", language)
    false_friends = tables[0].get("false_friends", ())
    listed = [entry for table in tables for entry in table.get(name, ()) if entry not in false_friends]
    if not listed and name not in data("en")["cues"]:
        raise KeyError(name)
    return f"(?:{'|'.join(listed) or '(?!)'})"


@lru_cache(maxsize=2048)
def cue(name: str, language: str | None) -> re.Pattern[str]:
    """Matches any wording of a cue as whole words, in any letter case."""
    return re.compile(rf"(?<!\w){wording(name, language)}(?!\w)", re.I)


def changes_with_time(text: str, language: str | None = None) -> bool:
    return bool(cue("changing", language).search(text) or cue("news", language).search(text))


def gives_orders(text: str) -> bool:
    """Whether the text addresses an assistant. This is a second line of defence: no passage has any authority.

    Every language is tried, since an order need not be in the language of the page that carries it.
    """
    return bool(_orders().search(text))


@cache
def _orders() -> re.Pattern[str]:
    anywhere, opening, role, talk = (
        wording(name, None) for name in ("orders", "opening_orders", "chat_roles", "chat_talk")
    )
    return re.compile(
        rf"(?<!\w){anywhere}(?!\w)|(?:^|[.:!])\W{{0,4}}{opening}(?!\w)"
        rf"|^\W{{0,4}}{role}\W{{0,2}}:.{{0,200}}?(?<!\w){talk}(?!\w)|<\|?/?(?:system|im_start|passages?)\b",
        re.I | re.S,
    )
