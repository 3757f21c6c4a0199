"""Read a question by rule: its parts, what it assumes, and what sort of answer it wants."""

import re

from critic_mcp.languages.words import name_spans, proper_names

_ASKS = r"who|whom|whose|what|when|where|which|why|how|quién\w*|qué|cuándo|dónde|cuál\w*|cuánt\w+|cómo|por qué"
_BETWEEN_PARTS = re.compile(rf"(?<=\?)\s+(?=[¿A-Z])|(?:[,;]\s*(?:and |y )?|\s(?:and|y)\s)(?=¿?(?:{_ASKS})\b)", re.I)
_OPENS = re.compile(rf"¿?(?:(?:in|on|at|for|en|de) )?(?:{_ASKS})\b", re.I)
_LEANS_BACK = re.compile(r"\b(?:it|its|they|their|them|he|his|him|she|her|that|there|su|sus|él|ella|allí)\b", re.I)
_COMPARES = re.compile(r"\b(?:compar\w+|table|tabla|side by side)\b", re.I)
_FORMAT = re.compile(
    r"\b(?:(?:please )?compar\w+|(?:in|as|make|en) (?:a|una) (?:table|tabla)|(?:with|con) (?:links|sources|enlaces))\b",
    re.I,
)
_CREATIVE = re.compile(
    r"^\W*(?:(?:please|can you|could you) )?(?:(?:write|tell|compose|make up|invent|create|give|draft|escribe|cuenta|"
    r"cuéntame|inventa|escríbeme)(?: me| us)? )?(?:an?|one|two|three|some|una?) (?:[\w-]+,? ){0,3}"
    r"(?:jokes?|poems?|haikus?|limericks?|sonnets?|story|tale|songs?|riddles?|puns?|slogans?|chistes?|poemas?|cuento)\b",
    re.I,
)
_WANTS_FIGURE = re.compile(
    r"^\W*when\b|\b(?:how (?:many|much|long|old|tall|far|high)|(?:what|which) (?:year|date)|prices?|costs?|cuándo|"
    r"cuánt\w+|precios?)\b",
    re.I,
)
_ASSUMES = re.compile(r"(?:why|how|when|where) (?:(?:did|does|do)|(?P<be>is|are|was|were)) (?P<rest>.+?)\?*$", re.I)


def split(question: str) -> list[tuple[str, bool]]:
    """Each part, and whether it leans on the one before."""
    parts = [part.strip() for part in _BETWEEN_PARTS.split(question) if part.strip()]
    # In "the man, who ...", the "who" asks nothing: a split counts only if every piece is a question.
    joined_by_and = all(
        re.search(r"\?|\band\b|\by\b|;", cut[0]) or cut[0].isspace() for cut in _BETWEEN_PARTS.finditer(question)
    )
    if len(parts) < 2 or not joined_by_and or not all(_OPENS.match(part) or part.endswith("?") for part in parts):
        return [(question, False)]
    return [
        (
            part if part.endswith("?") else f"{part}?",
            place > 0 and bool(_LEANS_BACK.search(part) or not proper_names(part)),
        )
        for place, part in enumerate(parts)
    ]


def compared(question: str) -> list[tuple[str, str]]:
    """For "compare the prices of A, B and C": each name, with the question about it alone."""
    spans = name_spans(_FORMAT.sub(lambda match: " " * len(match[0]), question))
    listed = [
        span
        for place, span in enumerate(spans)
        if any(
            re.fullmatch(r"(?:['’]s)?,?(?: (?:and|or|y|vs\.?|versus|with|con))? ", question[left[1] : right[0]])
            for left, right in zip(
                spans[max(0, place - 1) : place + 1], spans[max(0, place - 1) + 1 : place + 2], strict=False
            )
        )
    ]
    if not wants_table(question) or len(listed) < 2:
        return []
    before, after = (_FORMAT.sub("", side) for side in (question[: listed[0][0]], question[listed[-1][1] :]))
    return [(question[start:end], f"{before}{question[start:end]}{after}".strip(" ,.:?")) for start, end in listed]


def topic(question: str) -> str:
    """The question without its requests about the answer's form."""
    return " ".join(_FORMAT.sub("", question).split()).strip(" ,") or question


def wants_table(question: str) -> bool:
    return bool(_COMPARES.search(question))


def wants_figure(question: str) -> bool:
    return bool(_WANTS_FIGURE.search(question))


def is_creative(request: str) -> bool:
    return bool(_CREATIVE.match(request))


def is_question(request: str) -> bool:
    return "?" in request or bool(_OPENS.match(request))


def assumption(question: str) -> str:
    """What a question takes for granted, in grammar good enough for a model: "The bridge close in 2020."."""
    match = _ASSUMES.match(question)
    if not match:
        return ""
    rest = match["rest"]
    if match["be"]:
        rest = re.sub(r" (?=(?:[a-z]+ed|built|born|made|sold|shut)\b)", f" {match['be'].lower()} ", rest, count=1)
    return f"{rest[0].upper()}{rest[1:]}."
