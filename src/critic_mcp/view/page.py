"""Assemble the page. It is one file, and its own policy forbids it any request."""

import base64
import hashlib
import json
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from critic_mcp.languages.catalog import LANGUAGES, data, written_in
from critic_mcp.languages.phrases import label
from critic_mcp.results import Result
from critic_mcp.view.resuming import TOOLS, raised_caps, resume_command

URI = "ui://critic-mcp/report.html"
_SCRIPTS = ("elements.js", "markdown.js", "text.js", "evidence.js", "claims.js", "versions.js", "report.js", "host.js")


def meta(result: Result, with_text: bool) -> dict[str, str]:
    """What a reply's `_meta` tells the page. A resumed call needs the text too, as its arguments lack it."""
    language, question, text = result.asked
    caps = "".join(f", {name}={value}" for name, value in raised_caps(result).items())
    told = {"language": language, "question": question, "text": text if with_text else None, "caps": caps}
    told["tool"] = TOOLS[type(result)]
    return {f"critic-mcp/{name}": value for name, value in told.items() if value}


def page(result: Result | None = None, name: str | None = None, command: str | None = None) -> str:
    """The page as HTML. With no result, it asks its MCP host for one.

    `name` is that of the file that was checked, and `command` goes on with a partial result.
    """
    script = "".join(map(_asset, _SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    language = written_in(result.asked.language) if result else "en"
    given = {
        "wording": {code: _labels_of(code) for code in ((language,) if result else LANGUAGES)},
        "result": result and result.model_dump(mode="json"),
        "asked": result and result.asked._asdict() | {"name": name, "command": command or resume_command(result)},
    }
    embedded = json.dumps(given).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; img-src data:; base-uri 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{label(language, "title")}</title>
<style>{_asset("report.css")}</style>
</head>
<body>
<main id="report"><p class="quiet" role="status">{label(language, "checking")}</p></main>
<script type="application/json" id="data">{embedded}</script>
<script>{script}</script>
</body>
</html>
"""


def is_report(path: Path) -> bool:
    """Whether the file is a page that `page` made."""
    with suppress(OSError), path.open("rb") as file:
        return b'<main id="report">' in (start := file.read(100_000)) and b'id="data">{"wording"' in start
    return False


def _labels_of(code: str) -> dict[str, dict[str, str]]:
    """The page's labels, and the phrases, among which are the causes of a partial result."""
    return {section: data(code)[section] for section in ("report", "phrases")}


def _asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")
