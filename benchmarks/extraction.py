"""How many gold claims one of ours covers."""

import re
from pathlib import Path

from mcp import Client

from critic_mcp.languages.detection import FUNCTION_WORDS
from tests.harness import call, pages
from tests.standins.scavio import read_jsonl

SHARES = (0.7, 0.8)


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w+", text.lower()) if word not in FUNCTION_WORDS["en"]}


async def score(client: Client, answers: Path) -> str:
    """A gold claim is covered if a single claim of ours has a given share of its content words, cut to five letters."""
    best, extracted = [], 0
    for answer in read_jsonl(answers):
        first = await call(client, text=answer["text"], documents=["Unrelated."], max_seconds=600)
        ours = [_words(claim["text"]) for page in await pages(client, first) for claim in page["claims"]]
        extracted += len(ours)
        for gold in (_words(claim["claim"]) for claim in answer["claims"]):
            best.append(max((len(gold & words) / len(gold) for words in ours), default=0))
    rates = (
        f"{sum(found >= share for found in best) / len(best):.1%} with {share:.0%} of their words" for share in SHARES
    )
    return f"Extraction: {extracted} claims for {len(best)} gold; covered {', '.join(rates)}"
