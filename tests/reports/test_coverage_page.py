import shutil

from tests.running import conformkit


def test_each_must_is_marked_in_the_prose_and_an_open_one_can_be_found_by_address(shared, tmp_path, visit):
    sessions = shutil.copytree(shared / "suites/openarmature/spec/sessions", tmp_path / "spec/sessions")
    with (sessions / "spec.md").open("a") as prose:
        prose.write("\n## 99. Manners\n\nA store MUST say <script>alert('thanks')</script>.\n")
    conformkit("coverage", tmp_path, "--html", tmp_path / "page.html")
    page = visit(str(tmp_path / "page.html"))
    assert page.locator(".prose mark").count() == 16

    page.locator("#filters").get_by_text("open", exact=True).click()
    linked = visit(page.url, width=390)
    [section] = linked.locator("details.case:visible").all()
    section.locator("summary").click()
    assert section.locator(".prose mark.open").inner_text().startswith("MUST")
    assert linked.evaluate("document.documentElement.scrollWidth") <= 390
