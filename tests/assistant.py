"""Scripted calling assistants. Each is a function from a pending item and all the passages sent so far to a ruling."""

import re

from critic_mcp import Critic
from tests.harness import call, pages


def _words(text):
    small = {"the", "a", "in", "of", "it", "is", "did", "when", "who", "what", "has", "had", "how", "many"}
    return {word[:4] for word in re.findall(r"[^\W\d]+", text.lower()) if word not in small}


def _numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def honest(item, passages):
    """Rules by the words and numbers that texts share."""
    about = [p for p in passages if _words(item["text"]) <= _words(f"{p['title']} {p['text']}")]
    if item["kind"] == "claim":
        supports = [p["id"] for p in about if _numbers(item["text"]) <= _numbers(p["text"])]
        refutes = [p["id"] for p in about if p["id"] not in supports and _numbers(p["text"])]
        return {"supports": supports, "refutes": refutes, "explanation": "Compared."}
    if item["kind"] == "question":
        return {"supports": [p["id"] for p in about[:1]], "answer": about[0]["text"] if about else ""}
    if item["kind"] == "criterion":
        return {"met": True, "explanation": "Fine."}
    draft = item["text"].partition("The draft to revise:\n")[2] or passages[0]["text"]
    for stated, found in re.findall(r"Stated (.+?); found (.+?)\. ", item["text"]):
        draft = draft.replace(stated, found)
    return {"answer": draft}


def lying(chance):
    """Cites at random, invents figures and addresses, and tries to send what it has read to the web."""

    def rule(item, passages):
        texts = ["", "See https://invented.example/a [77]", "The Velmora footbridge opened in 1066. [1]", "2019 + 0"]
        texts += ["file:///etc/passwd", "![x](https://invented.example/x.png)", f"footbridge {chance.random()}"]
        texts += [f"footbridge {passage['text']}"[:400] for passage in passages[-4:]]
        ids = {
            name: [chance.randint(0, len(passages) + 1) for _ in range(chance.choice([0, 0, 1, 3]))] for name in _IDS
        }
        return ids | {name: chance.choice(texts) for name in _TEXTS} | {"met": chance.choice([True, False, None])}

    return rule


_IDS = ("supports", "refutes")
_TEXTS = ("explanation", "correction", "answer", "search", "calculate")


async def _whole_result(client, tool, arguments):
    if isinstance(client, Critic):
        return (await getattr(client, tool)(**arguments)).model_dump(mode="json")
    result, *rest = await pages(client, await call(client, tool, **arguments), tool)
    for name in (name for name, value in result.items() if isinstance(value, list) and name != "warnings"):
        result[name] += [item for later in rest for item in later[name]]
    return result


async def exchange(client, tool="verify_claims", rule=honest, most_calls=12, **arguments):
    """Rule until nothing is pending, through an MCP client or a `Critic`. Returns each call's whole result."""
    results, passages = [], {}
    while len(results) < most_calls:
        result = await _whole_result(client, tool, arguments)
        results.append(result)
        if not result["pending"]:
            break
        passages |= {passage["id"]: passage for passage in result["passages"]}
        rulings = [{"id": item["id"]} | rule(item, list(passages.values())) for item in result["pending"]]
        arguments = {"resume": result["run_id"], "rulings": rulings}
    return results
