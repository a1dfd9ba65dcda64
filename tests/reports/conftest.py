import shutil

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
