"""Driving pages in headless browsers. Each is started once, and ends with the tests."""

import atexit
import functools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from .tools import ROOT, unavailable

PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}

in_every_browser = pytest.mark.parametrize("browser", PROGRAMS)


class Page:
    """Its methods are the actions of drive.js. The page must say nothing, and fetch nothing."""

    def __init__(self, browser, program):
        self.driver = subprocess.Popen(["node", ROOT / "tests/browser/drive.js", browser, program], cwd=ROOT,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        atexit.register(self.driver.communicate)

    def __getattr__(self, action):
        def perform(*values):
            print(json.dumps([action, *values]), file=self.driver.stdin, flush=True)
            seen = json.loads(self.driver.stdout.readline())
            assert seen["problems"] == []
            return seen.get("answer")
        return perform

    def text(self, selector="#status"):
        text, = self.read(selector)
        return text


@functools.cache
def page_in(browser):
    program = next(filter(None, map(shutil.which, PROGRAMS[browser])), None)
    if not program or not (ROOT / "node_modules" / "puppeteer-core").exists():
        unavailable(f"{browser} or puppeteer-core is not installed")
    return Page(browser, program)


def open_page(browser, path="flame.html", fragment="", width=1280):
    page = page_in(browser)
    page.open(str(Path(path).resolve()), fragment, width)
    return page
