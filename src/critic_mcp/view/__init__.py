"""The report page: an MCP App, and the file that `--html` writes."""
