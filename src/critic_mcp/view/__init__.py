"""How a result is shown: as Markdown, and as the report page (an MCP App, and the file that `--html` writes)."""
