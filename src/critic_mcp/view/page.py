"""Assemble the page. It is one file, and its own policy forbids it any request."""

import base64
import hashlib
import json
from importlib.resources import files

from critic_mcp.results import Result

URI = "ui://critic-mcp/report.html"
TEXT_KEY = "critic-mcp/text"
"""Where a result's `_meta` carries the checked text, for a resumed call whose arguments lack it."""


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def page(result: Result | None = None, text: str | None = None) -> str:
    """With no result, the page asks its MCP host for one."""
    script = _read("report.js") + _read("host.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps(result and {"result": result.model_dump(mode="json"), "text": text}).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; img-src data:; base-uri 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Critic report</title>
<style>{_read("report.css")}</style>
</head>
<body>
<main id="report"><p class="quiet" role="status">Checking…</p></main>
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</body>
</html>
"""
