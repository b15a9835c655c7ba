"""Driving a page in headless Chromium."""

import json
import shutil

from .tools import ROOT, tool, unavailable


def drive(*steps, page="flame.html"):
    """Returns the answers of the steps `read` and `evaluate`. The page must say nothing, and fetch nothing."""
    if not shutil.which("chromium") or not (ROOT / "node_modules" / "playwright-core").exists():
        unavailable("chromium or playwright-core is not installed")
    seen = json.loads(tool("node", ROOT / "tests/browser/drive.js", shutil.which("chromium"), page, json.dumps(steps)))
    assert seen["problems"] == [] and seen["requests"] == []
    return seen["answers"]
