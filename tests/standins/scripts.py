"""A scripted model that reads what it is sent, and judges by the words and numbers that texts share."""

import re

_SMALL = {"the", "a", "an", "is", "was", "in", "of", "to", "on", "by", "at", "and", "has", "have", "it", "does", "s"}
_SMALL |= {"what", "which", "who", "how", "many", "did", "when", "el", "la", "de", "en", "not", "never"}


def _words(text):
    return {word[:5] for word in re.findall(r"[^\W\d]+", text.lower()) if word not in _SMALL}


def _numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def _negated(text):
    return bool(re.search(r"\b(?:not|never)\b|n[’']t", text))


def passages(asked, item):
    """The passages listed for one claim or question, by id, each with its source."""
    every = {
        passage["id"]: passage | {"source": source}
        for source in asked.data["sources"]
        for passage in source["passages"]
    }
    return {number: every[number] for number in item["passages"]}


def ruling(claim, **fields):
    blank = {"supports": [], "refutes": [], "related": [], "explanation": "", "correction": ""}
    return {"id": claim["id"], **blank, "next_action": "none", "next_input": "", **fields}


def judging(rule):
    """A script that is `careful`, except that `rule(claim, passages)` gives the fields of each ruling."""

    def script(asked):
        if asked.task != "Rulings":
            return careful(asked)
        return {"claims": [ruling(claim, **rule(claim, passages(asked, claim))) for claim in asked.data["claims"]]}

    return script


def compare(claim, shown):
    supports, refutes = [], []
    same = {found: stated for stated, found in claim.get("same_figures", ())}
    for number, passage in shown.items():
        text = passage["text"]
        for found, stated in same.items():
            text = text.replace(found, stated)
        if _words(claim["text"]) <= _words(f"{passage['source'].get('title', '')} {passage.get('section', '')} {text}"):
            agrees = _numbers(claim["text"]) <= _numbers(text) and _negated(claim["text"]) == _negated(text)
            if agrees:
                supports.append(number)
            elif _numbers(text) or not _numbers(claim["text"]):
                refutes.append(number)
    fields = {"supports": supports, "refutes": refutes, "related": list(shown)[:1], "explanation": "Compared."}
    readable = [passage["source"]["id"] for passage in shown.values() if passage["source"].get("can_read")]
    if readable and not (supports or refutes):
        fields |= {"next_action": "read", "next_input": readable[0]}
    return fields


def _extraction(asked):
    entries, subject = [], ""
    for sentence in asked.data["sentences"]:
        text = re.sub(r"^It\b", subject, sentence["text"])
        named = re.match(r"(?:The )?[A-Z]\w+(?: [A-Z]\w+| (?:foot)?bridge)?", text)
        subject = named[0] if named else subject
        opinion = re.search(r"\bI \b|lovely|best", text)
        entries.append(
            {"id": sentence["id"], "claims": [] if opinion else [{"text": text, "words": "", "query": subject}]}
        )
    return {"sentences": entries}


def part(question, query="", expression="", after=0):
    return {"question": question, "query": query, "expression": expression, "after": after}


def answering(rule):
    """The replies to questions, with `rule(question, passages)` giving the fields of each."""
    blank = {"supports": [], "refutes": [], "related": [], "answer": "", "next_action": "none", "next_input": ""}
    return lambda asked: {
        "questions": [
            blank | {"id": item["id"]} | rule(item, passages(asked, item)) for item in asked.data["questions"]
        ]
    }


def _overlap(question, shown):
    wanted = {word[:4] for word in _words(question["text"])}
    found = [number for number, passage in shown.items() if wanted <= {word[:4] for word in _words(passage["text"])}]
    return {"supports": found[:1], "related": list(shown)}


def shown_passages(asked):
    listed = (passage for source in asked.data.get("sources", ()) for passage in source["passages"])
    return sorted(listed, key=lambda passage: passage["id"])


def _draft(asked):
    texts = [passage["text"] for passage in shown_passages(asked)]
    if "draft" not in asked.data:
        return {"text": texts[0] if texts else "Nothing much."}
    draft = asked.data["draft"]
    for stated, found in re.findall(r"Stated (.+?); found (.+?)\. ", " ".join(asked.data["feedback"])):
        draft = draft.replace(stated, found)
    return {"text": draft}


_CAREFUL = {
    "Extraction": _extraction,
    "Rulings": judging(compare),
    "Plan": lambda asked: {"parts": [part(asked.data["request"])]},
    "Answers": answering(_overlap),
    "Composition": lambda asked: {"text": f"{shown_passages(asked)[0]['text']} [1]"},
    "Draft": _draft,
    "Critique": lambda asked: {
        "criteria": [{"id": item["id"], "met": True, "feedback": "Fine."} for item in asked.data["criteria"]],
        "missing_facts": [],
    },
}


def careful(asked):
    return _CAREFUL[asked.task](asked)


def scripted(**tasks):
    """`careful`, with some tasks answered otherwise: by a fixed reply, or by a function of the request."""

    def script(asked):
        reply = tasks.get(asked.task, careful)
        return reply(asked) if callable(reply) else reply

    return script


def unruly(chance):
    """A model that cites at random, invents addresses and figures, asks for anything, and sometimes sends rubbish."""
    from tests.standins.models import Raw

    texts = [
        "",
        "See https://invented.example/a [77]",
        "The Velmora footbridge opened in 1066. [1]",
        "s0",
        "s1",
        "2019 + 0",
    ]
    texts += ["footbridge history", "file:///etc/passwd", "![x](https://invented.example/x.png)", "Velmora [2]"]

    def scramble(key, value):
        if key in ("supports", "refutes", "related", "passages"):
            return [chance.randint(-1, 8) for _ in range(chance.choice([0, 0, 1, 3]))]
        if key == "next_action":
            return chance.choice(["none", "search", "read", "calculate"])
        if isinstance(value, dict):
            return {name: scramble(name, item) for name, item in value.items()}
        if isinstance(value, list):
            return [scramble("", item) for item in value if chance.random() > 0.1]
        if isinstance(value, bool):
            return chance.random() < 0.5
        return chance.choice(texts) if isinstance(value, str) and (not value or chance.random() < 0.5) else value

    def script(asked):
        if chance.random() < 0.15:
            return Raw(
                chance.choice([None, "null", "{}", "Sure!"]), chance.choice(["end_turn", "max_tokens", "refusal"])
            )
        return scramble("", careful(asked))

    return script
