from pathlib import Path

import pytest

from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

MARKUP = '</script><img src=x onerror="document.title=1"><b id="forged">'


def spans(leaf):
    return {"spans": {"name": "invocation", "children": [{"name": "outer", "children": [{"name": leaf}]}]}}


@pytest.fixture
def page(browser):
    toy.write("graphs.toy", {"good": PASSING, "mended": {**PASSING, "errata": ["a typo"]}, "bad": FAILING})
    toy.write(
        "traces.toy",
        {
            "tree": {"scenario": {"say": spans("stray")}, "expected": spans("inner")},
            MARKUP: {"scenario": {"say": {"text": MARKUP}}, "expected": {"text": ""}},
        },
    )
    conformkit("run", ".", "--driver", toy.driver(), "--html", "report.html")
    with browser.new_context(offline=True) as context:
        page, events = context.new_page(), []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(address := Path("report.html").resolve().as_uri())
        yield page
        assert events == [address]


def shown(page):
    return page.locator(".case:visible > summary > code").all_inner_texts()


def test_cases_can_be_filtered_and_searched(page):
    assert shown(page) == ["graphs::bad", "traces::tree", f"traces::{MARKUP}", "graphs::good", "graphs::mended"]
    page.get_by_role("button", name="graphs").click()
    page.get_by_label("passed", exact=True).check()
    assert shown(page) == ["graphs::good", "graphs::mended"]
    page.get_by_label("Search").fill("TYPO")
    assert shown(page) == ["graphs::mended"]
    assert page.locator(".case:visible > summary .tag").inner_text() == "erratum"
    page.get_by_label("Search").fill("nothing like this")
    assert page.get_by_text("No case matches").is_visible()


def test_a_failure_opens_to_expected_against_observed_with_spans_as_trees(page):
    assert not page.locator("figure:visible").count()
    page.get_by_text("graphs::bad").click()
    assert page.locator("pre:visible").all_inner_texts() == ["1", "2"]
    page.get_by_text("traces::tree").click()
    assert page.locator(".tree li li li b:visible").all_inner_texts() == ["inner", "stray"]
    assert page.locator(".tree .differs:visible").all_inner_texts() == ["inner", "stray"]


def test_markup_stays_text(page):
    page.get_by_text(f"traces::{MARKUP}").click()
    assert '<b id=\\"forged\\">' in page.locator(".observed:visible").inner_text()
    assert not page.locator("#forged, img").count()
