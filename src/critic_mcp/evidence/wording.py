"""Promise 5 for a model's own sentences: no address it invented, and no page's orders passed off as ours."""

import re
from collections.abc import Collection, Iterable

from critic_mcp.evidence.copies import word_runs
from critic_mcp.evidence.passages import Passage
from critic_mcp.languages import cues
from critic_mcp.languages.tokens import tokens

_LINK = re.compile(r"!?\[([^\]\n]{0,300})\]\(\s*([^\s)]{0,2048})[^)\n]{0,300}\)")
_ADDRESS = re.compile(
    r"(?:\b[a-z][a-z0-9+.-]{1,15}://|\bwww\.|\b(?:javascript|mailto):)[^\s<>|\"\]]*[^\s<>|\"\].,;:!?)]", re.I
)
_ECHO = 9
_LONGEST = 500


def without_foreign_links(text: str, known: Collection[str | None]) -> str:
    """`text` with only the addresses in `known`, and no image, which a viewer would fetch unasked."""
    text = _LINK.sub(lambda link: f"[{link[1]}]({link[2]})" if link[2] in known else link[1], text)
    return _ADDRESS.sub(lambda url: url[0] if url[0] in known or f"{url[0]})" in known else "(link removed)", text)


def own_words(
    text: str, claim: str, shown: Iterable[Passage], cited: Collection[Passage] = (), longest: int = _LONGEST
) -> str:
    """A model's remark as one short line, or "" if it gives orders or echoes a passage that it does not cite."""
    remark = " ".join(without_foreign_links(text[: 4 * longest], set(_ADDRESS.findall(claim))).split())
    own = set(word_runs(tokens(remark), _ECHO)) - _echoes_of([claim, *(passage.text for passage in cited)])
    if cues.gives_orders(remark) or (own and own & _echoes_of(passage.text for passage in shown)):
        return ""
    return remark if len(remark) <= longest else remark[: longest - 1] + "…"


def _echoes_of(texts: Iterable[str]) -> set[int]:
    return {run for text in texts for run in word_runs(tokens(text), _ECHO)}
