import shutil
from pathlib import Path

import pytest

from tests.needs import lacking


@pytest.fixture(scope="module")
def browser():
    """Real Chromium: the one on the PATH, or else the one that `playwright install chromium` brings."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        program = next(filter(None, map(shutil.which, names)), None)
        if program is None:
            lacking("needs Chromium on the PATH")
        with playwright.chromium.launch(executable_path=program, timeout=0) as chromium:
            yield chromium


@pytest.fixture
def visit(browser):
    """Opens a file, with or without a `#view`. The page may ask for nothing else, and log nothing."""
    events = []

    def open_page(name, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 720})
        page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(name if name.startswith("file:") else Path(name).resolve().as_uri())
        return page

    with browser.new_context(offline=True) as context:
        yield open_page
    assert events == []
