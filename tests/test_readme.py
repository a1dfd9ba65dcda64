import re

import pytest

from tests.guides import ROOT, blocks
from tests.running import conformkit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_programs_run(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {"__name__": __name__}
    for block in blocks("README.md", "python"):
        exec(block, names)
    assert {"disposition", "graph"} <= names.keys()


def test_the_first_fixture_passes(tmp_path):
    [fixture] = blocks("docs/getting-started.md", "yaml")
    (tmp_path / "first.yaml").write_text(fixture)
    assert conformkit("run", tmp_path / "first.yaml").exit_code == 0


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
