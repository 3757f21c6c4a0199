"""Fail if any function of the source is too complex by radon's count, and print the source's size."""

import sys
from pathlib import Path
from statistics import mean

from radon.complexity import cc_visit
from radon.visitors import Function

MOST = 15
ROOT = Path(__file__).parent.parent


def functions(blocks):
    for block in blocks:
        if isinstance(block, Function):
            yield block
            yield from functions(block.closures)


def main():
    sources = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("src/**/*.py"))}
    found = [(path, function) for path, source in sources.items() for function in functions(cc_visit(source))]
    too_complex = [(path, function) for path, function in found if function.complexity > MOST]
    for path, function in too_complex:
        print(f"{path}:{function.lineno}: {function.fullname} has a complexity of {function.complexity}. Split it.")
    lines = sum(source.count("\n") for source in sources.values())
    print(f"{lines:,} lines; mean complexity {mean(function.complexity for _, function in found):.2f}")
    return bool(too_complex)


if __name__ == "__main__":
    sys.exit(main())
