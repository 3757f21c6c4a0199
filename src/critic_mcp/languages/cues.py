"""Cues: the lists of wordings in the language files, as patterns."""

import re
from functools import lru_cache

from critic_mcp.languages.catalog import data, sections

_ORDERS = (
    r"(?s)(?<!\w)<orders>(?!\w)|(?:^|[.:!])\W{0,4}<opening_orders>(?!\w)"
    r"|^\W{0,4}<chat_roles>\W{0,2}:.{0,200}?(?<!\w)<chat_talk>(?!\w)|<\|?/?(?:system|im_start|passages?)\b"
)


@lru_cache(maxsize=2048)
def wording(name: str, language: str | None) -> str:
    """A cue as a group to build a pattern from. "news|changing" stands for the wordings of both cues."""
    listed = [entry for each in name.split("|") for entry in _cue_entries(each, language)]
    return f"(?:{'|'.join(listed) or '(?!)'})"


def _cue_entries(name: str, language: str | None) -> list[str]:
    if name not in data("en")["cues"]:
        raise KeyError(name)
    tables = sections("cues", language)
    false_friends = tables[0].get("false_friends", ())
    return [entry for table in tables for entry in table.get(name, ()) if entry not in false_friends]


@lru_cache(maxsize=4096)
def compiled(template: str, language: str | None, flags: int = re.I) -> re.Pattern[str]:
    """A pattern in which `<name>` stands for any wording of that cue. Letter case is ignored unless `flags` is 0."""
    return re.compile(re.sub(r"(?<!\?P)<([a-z][\w|]*)>", lambda name: wording(name[1], language), template), flags)


def cue(name: str, language: str | None) -> re.Pattern[str]:
    """Matches any wording of a cue as whole words, in any letter case."""
    return compiled(rf"(?<!\w)<{name}>(?!\w)", language)


def changes_with_time(text: str, language: str | None = None) -> bool:
    return bool(cue("changing|news", language).search(text))


def gives_orders(text: str) -> bool:
    """Whether the text addresses an assistant. This is a second line of defence: no passage has any authority.

    Every language is tried, since an order need not be in the language of the page that carries it.
    """
    return bool(compiled(_ORDERS, None).search(text))
