import json
from pathlib import Path

import pytest

from conformkit.runner.results import MUST_BE_ABSENT
from tests import toy
from tests.running import conformkit
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

MARKUP = '</script><img src=x onerror="document.title=1"><b id="forged">'


def spans(leaf):
    return {"spans": {"name": "invocation", "children": [{"name": "outer", "children": [{"name": leaf}]}]}}


@pytest.fixture
def page(visit):
    toy.write("graphs.toy", {"good": PASSING, "mended": {**PASSING, "errata": ["a typo"]}, "bad": FAILING})
    toy.write(
        "traces.toy",
        {
            "tree": {"scenario": {"say": spans("stray")}, "expected": spans("inner")},
            MARKUP: {"scenario": {"say": {"text": MARKUP}}, "expected": {"text": ""}},
        },
    )
    conformkit("run", ".", "--driver", toy.driver(), "--html", "report.html")
    return visit("report.html")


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


def opened(page):
    return page.locator(".case[open] > summary > code").all_inner_texts()


def test_a_view_has_an_address_that_a_link_and_a_reload_restore(page, visit):
    page.get_by_label("failed", exact=True).check()
    page.get_by_label("Search").fill("traces")
    page.get_by_text(f"traces::{MARKUP}").click()
    page.wait_for_url("**open=*")
    link = visit(page.url)
    page.reload()
    for restored in (link, page):
        assert (shown(restored), opened(restored)) == (["traces::tree", f"traces::{MARKUP}"], [f"traces::{MARKUP}"])
        assert restored.get_by_label("Search").input_value() == "traces"


def test_a_cases_own_link_opens_it_alone(page, visit):
    page.get_by_text("graphs::good").click()
    other = visit(page.get_by_role("link", name="Link").evaluate("link => link.href"))
    assert (opened(other), other.locator(":focus > code").inner_text()) == (["graphs::good"], "graphs::good")


def test_back_restores_the_list_with_the_controls(page):
    everything = shown(page)
    page.get_by_label("passed", exact=True).check()
    page.get_by_label("Search").press_sequentially("mended")
    page.go_back()
    assert (shown(page), page.get_by_label("Search").input_value()) == (["graphs::good", "graphs::mended"], "")
    page.go_back()
    assert (shown(page), page.get_by_label("passed", exact=True).is_checked()) == (everything, False)


def test_search_looks_only_in_a_cases_own_text_and_one_control_clears_all(page):
    everything = shown(page)
    for word in ("observed", "checked", "toy", "link"):
        page.get_by_label("Search").fill(word)
        assert shown(page) == []
    page.get_by_label("Capability").select_option("graphs")
    page.get_by_label("erratum").check()
    page.get_by_role("button", name="Clear filters").click()
    assert (shown(page), page.url.partition("#")[2]) == (everything, "")


@pytest.fixture
def two_runs():
    for name, second in (("ours", PASSING), ("theirs", FAILING)):
        toy.write(
            "a-capability-with-a-long-name.toy",
            {"same": PASSING, "other": second, **dict.fromkeys("abcdefghijklmnopqrstuvwxyz", PASSING)},
        )
        conformkit("run", ".", f"--json={name}.json")
    conformkit("report", "ours.json", "theirs.json", "--html=both.html")
    return "both.html"


def test_side_by_side_names_its_columns_and_finds_what_differs(two_runs, visit):
    page = visit(two_runs)
    names, pills = page.locator(".columns span"), page.locator(".case").first.locator(".pill")
    assert ["ours.json" in names.nth(0).inner_text(), "theirs.json" in names.nth(1).inner_text()] == [True, True]
    assert [round(names.nth(n).bounding_box()["x"] - pills.nth(n).bounding_box()["x"]) for n in (0, 1)] == [0, 0]
    assert "1 case differs" in page.locator(".lede").inner_text()
    page.get_by_label("differs (1)").check()
    assert [name.partition("::")[2] for name in shown(page)] == ["other"]
    assert page.locator(".case:visible .tag").inner_text() == "differs"


def test_no_score_is_cut_off_on_a_phone(two_runs, visit):
    page = visit(two_runs, width=390)
    edges = page.locator(".cell > span:last-child, .pill, .score").evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert max(edges) <= 378
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("width", [1280, 700])
def test_keyboard_focus_is_never_under_the_filter_bar_or_off_screen(two_runs, visit, width):
    page = visit(two_runs, width=width)
    is_clear = """() => {
        const box = document.activeElement.getBoundingClientRect();
        const seen = [box.top + 2, box.bottom - 2].map(y => document.elementFromPoint(box.left + 4, y));
        return seen.every(element => document.activeElement.contains(element));
    }"""
    page.get_by_role("button", name="a-capability").press("Enter")
    assert page.evaluate(is_clear)
    page.locator(".case > summary").last.focus()
    for _ in range(27):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(is_clear)


def failure_page(visit, **details):
    result = {"id": "case", "file": "a", "line": 1, "verdict": "failed", **details}
    summary = {"passed": 0, "failed": 1, "unchecked": 0, "unsupported": 0, "error": 0}
    Path("run.json").write_text(json.dumps({"format": 1, "summary": summary, "cases": [result]}))
    terminal = conformkit("report", "run.json", "--html=run.html").stdout
    return visit(f"{Path('run.html').resolve().as_uri()}#open=case"), terminal


@pytest.mark.parametrize(
    "around", [lambda end: "x" * 5000 + end + "y" * 5000, lambda end: [*range(900), end, *range(900)]]
)
def test_a_long_value_shows_its_first_difference(visit, around):
    page, terminal = failure_page(
        visit, failures=[{"path": "p", "line": 1, "expected": around("ONE"), "observed": around("TWO")}]
    )
    left, right = page.locator("pre .differs").all_inner_texts()
    assert ["ONE" in left, "TWO" in right, "ONE" in terminal, "TWO" in terminal] == [True] * 4


@pytest.mark.parametrize(
    ("observed", "marked"),
    [({"a": {"key": 1}, "key": 2, "b": "key"}, '"key": 2'), (["a", "key"], '"key"'), ("x" * 5000 + "key", 'xkey"')],
)
def test_what_must_be_absent_is_marked_where_it_is(visit, observed, marked):
    failure = {"path": "p", "line": 1, "expected": "key", "observed": observed, "message": MUST_BE_ABSENT}
    page, _ = failure_page(visit, failures=[failure], unchecked=[{"path": "invariants.odd", "line": 2, "message": ""}])
    assert page.locator("figcaption").all_inner_texts() == ["must be absent", "observed"]
    assert marked in page.locator("pre .differs").inner_text()
    assert page.locator(".where:has-text('invariants.odd') .tag").inner_text() == "unchecked"


def test_an_audit_says_what_it_covered_and_can_be_filtered(visit, shared):
    conformkit("audit", shared / "suites/judgment-pack", "-k", "evaluation:: or staged::", "--html=audit.html")
    page = visit("audit.html")
    assert "25 audited cases" in page.locator("#covered p").inner_text()
    assert page.locator(".listing summary").all_inner_texts() == ["jps released: 20 cases", "jps staged: 5 cases"]
    page.get_by_label("staged or built-in only").check()
    pills = page.locator(".case:visible .pill").all_inner_texts()
    assert {pill.partition(" ")[2] for pill in pills} == {"staged"}
    page.locator(".case:visible > summary").first.click()
    page.wait_for_url("**open=*")
    assert opened(visit(page.url)) == shown(page)[:1]
    page.get_by_label("Search").fill(shown(page)[0])
    assert 0 < len(shown(page)) < len(pills)
