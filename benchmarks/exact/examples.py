"""The examples in installed libraries' own docs, against their source: `python -m benchmarks.exact.examples`."""

import argparse
import ast
import doctest
import random
import re
import textwrap
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from critic_mcp.checks.code.pages import check_page
from critic_mcp.checks.code.project import Project

_FENCED = re.compile(r"^( *)```(?:python|py|pycon)\b[^\n]*\n(.*?)^ *```", re.M | re.S)
_INDENTED = re.compile(r"^( *)(?:.*[^.\s]::|\.\. code(?:-block)?:: python|Examples?:)\n\n?((?:\1 +\S.*\n|\n)+)", re.M)


def examples(name: str, files: list[Path]) -> list[str]:
    """The blocks that use the library by its name, from its docstrings and its README."""
    texts = [metadata.metadata(name).get_payload() or ""]
    for file in files:
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        kinds = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
        texts += [f"{ast.get_docstring(node) or ''}\n" for node in nodes if isinstance(node, kinds)]
    found = (block for text in texts for block in _blocks(text))
    used = re.compile(rf"(?<![\w.]){name}\.\w|from {name} import")
    return list(dict.fromkeys(block for block in found if used.search(block) and "```" not in block and _tree(block)))


def _blocks(text: str) -> Iterator[str]:
    yield from (
        textwrap.dedent(m[2]).strip() for p in (_FENCED, _INDENTED) for m in p.finditer(text) if ">>>" not in m[2]
    )
    try:
        yield "".join(example.source for example in doctest.DocTestParser().get_examples(text)).strip()
    except ValueError:
        return


def _tree(code: str) -> ast.Module | None:
    try:
        return ast.parse(code)
    except SyntaxError:
        return None


def names_of(library: str, code: str, defined: set[str]) -> list[tuple[int, int, str]]:
    """The line, column and text of each name that the library defines, on an object that the code got from it."""
    tree, theirs, found = _tree(code), {library}, []

    def is_theirs(node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute | ast.Call | ast.Await):
            node = node.func if isinstance(node, ast.Call) else node.value
        return isinstance(node, ast.Name) and node.id in theirs

    for node in sorted(ast.walk(tree), key=lambda node: getattr(getattr(node, "context_expr", node), "lineno", 0)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == library:
            theirs.update(alias.asname or alias.name for alias in node.names)
            found += [(alias.lineno, alias.col_offset, alias.name) for alias in node.names]
        elif isinstance(node, ast.Import):
            theirs.update(alias.asname for alias in node.names if alias.name.split(".")[0] == library)
        elif isinstance(node, ast.Assign) and is_theirs(node.value):
            theirs.update(target.id for target in node.targets if isinstance(target, ast.Name))
        elif isinstance(node, ast.withitem) and is_theirs(node.context_expr):
            theirs.add(getattr(node.optional_vars, "id", ""))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load) and is_theirs(node):
            found.append((node.end_lineno, node.end_col_offset - len(node.attr), node.attr))
        elif isinstance(node, ast.Call) and is_theirs(node):
            found += [(keyword.lineno, keyword.col_offset, keyword.arg) for keyword in node.keywords if keyword.arg]
    return [place for place in found if place[2] in defined and len(place[2]) > 2 and not place[2].startswith("__")]


def misspelt(name: str, words: set[str], chance: random.Random) -> str:
    """One letter dropped, doubled, swapped or replaced, or an "s" added."""
    while True:
        at = chance.randrange(1, len(name))
        head, letter, tail = name[:at], name[at], name[at + 1 :]
        slips = [head + tail, head + letter * 2 + tail, head[:-1] + letter + head[-1] + tail]
        wrong = chance.choice([*slips, head + chance.choice("aeiou") + tail, f"{name}s"])
        if wrong not in words and wrong.isidentifier() and _tree(f"x.{wrong}"):
            return wrong


def score(name: str, options: argparse.Namespace) -> tuple[int, int, int, int]:
    source = Path(find_spec(name).submodule_search_locations[0])
    files = sorted(source.rglob("*.py"))
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    words = set(re.findall(r"\w+", text))
    defined = set(re.findall(r"(?:def |class |self\.|[(,]\s*|^ *)(\w+)(?= ?[(:=,)])", text, re.M))
    chance, blocks = random.Random(options.seed), examples(name, files)
    blocks = chance.sample(blocks, min(len(blocks), options.most))
    flagged = caught = spoilt = 0
    project = Project(source.parent, [source])

    def unknown(code: str) -> list[str]:
        return [problem.name for problem in check_page(project, source.parent / "page.md", f"```python\n{code}\n```\n")]

    for code in blocks:
        found = unknown(code)
        flagged += bool(found)
        if options.show and found:
            print("flagged", name, found, repr(code), sep="\t")
        if code.isascii() and (places := names_of(name, code, defined)):
            line, column, right = chance.choice(places)
            lines, wrong = code.split("\n"), misspelt(right, words, chance)
            lines[line - 1] = lines[line - 1][:column] + wrong + lines[line - 1][column + len(right) :]
            seen = wrong in unknown("\n".join(lines))
            spoilt, caught = spoilt + 1, caught + seen
            if options.show and not seen:
                print("missed", name, right, lines[line - 1].strip(), sep="\t")
    return len(blocks), flagged, spoilt, caught


def main(options: argparse.Namespace) -> None:
    rows = {f"{name} {metadata.version(name)}": score(name, options) for name in options.libraries}
    rows["all"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    print("| Library | Blocks | Flagged | With a name misspelt | Caught |\n|---|---:|---:|---:|---:|")
    for name, (blocks, flagged, spoilt, caught) in rows.items():
        shares = f"{flagged} ({flagged / max(blocks, 1):.1%})", f"{caught} ({caught / max(spoilt, 1):.1%})"
        print(f"| {name} | {blocks} | {shares[0]} | {spoilt} | {shares[1]} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.exact.examples", description=__doc__)
    parser.add_argument("libraries", nargs="*", default=["httpx", "requests", "rich"], metavar="LIBRARY")
    parser.add_argument("--most", type=int, default=60, metavar="N", help="blocks to take from each library")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each block that was flagged or missed")
    main(parser.parse_args())
