"""Build the one-click bundle for Claude Desktop: `python scripts/build_bundle.py [OUT.mcpb]`.

A bundle is a zip archive. It holds the source and the lock file; the host installs the rest.
"""

import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROJECT_FILES = ("pyproject.toml", "uv.lock", ".python-versions", "README.md", "LICENSE")


def build(out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    source = [path for path in sorted((ROOT / "src").rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as bundle:
        bundle.write(ROOT / "packaging" / "manifest.json", "manifest.json")
        for path in (*(ROOT / name for name in PROJECT_FILES), *source):
            bundle.write(path, path.relative_to(ROOT))
    print(out)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist" / "critic-mcp.mcpb")
