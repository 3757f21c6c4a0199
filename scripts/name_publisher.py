"""Name the publisher before a first release to the MCP registry: `python scripts/name_publisher.py GITHUB_ACCOUNT`.

The registry takes `io.github.NAME/...` only from an owner of that account, and only if the README has that name.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def name_publisher(account: str, root: Path = ROOT) -> None:
    if not re.fullmatch(r"[A-Za-z\d][A-Za-z\d-]{0,38}", account):
        sys.exit("Give the name of your GitHub user or organisation.")
    for file in (root / "server.json", root / "README.md"):
        file.write_bytes(re.sub(rb"io\.github\.[\w-]+/", f"io.github.{account}/".encode(), file.read_bytes()))


if __name__ == "__main__":
    name_publisher(" ".join(sys.argv[1:]))
