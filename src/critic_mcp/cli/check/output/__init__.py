"""One file for each `--format`. `text` also writes the summary that goes with the others."""

from critic_mcp.cli.check.output.github import print_annotations
from critic_mcp.cli.check.output.json import print_json
from critic_mcp.cli.check.output.sarif import print_sarif

FORMATS = {"json": print_json, "sarif": print_sarif, "github": print_annotations}
