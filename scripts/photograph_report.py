"""Retake docs/report.png: check the README's example with the local judge, and open the report in Chromium."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder) / "report.html"
    check = ["verify", "--file", "examples/draft.md", "--docs", "examples/sources", "--html", report]
    settings = os.environ | {"CRITIC_REASONER": "local", "CRITIC_SEARCH": "none"}
    subprocess.run([sys.executable, "-m", "critic_mcp", *check], cwd=ROOT, env=settings, check=True)
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    tab = browser.new_page(viewport={"width": 1180, "height": 1050})
    tab.goto(report.as_uri())
    tab.screenshot(path=ROOT / "docs/report.png")
