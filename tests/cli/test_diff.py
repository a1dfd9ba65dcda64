import subprocess

import pytest
from markdown_it import MarkdownIt

from tests.changes.reviewing import diff, sides
from tests.running import conformkit
from tests.suites.openarmature.fixtures import GRAPH, PASSING, write


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


@pytest.fixture
def repository(tmp_path):
    """Its second commit deletes an assertion, and its work tree has a fixture more."""
    git(tmp_path, "init")
    (tmp_path / ".gitattributes").write_text("spec export-ignore\n")
    for content in (PASSING, GRAPH):
        write(tmp_path / "spec", content)
        git(tmp_path, "add", ".")
        git(tmp_path, "commit", "-m", "A change")
    write(tmp_path / "spec", PASSING, name="002-draft.yaml")
    return tmp_path


def test_two_revisions_are_compared_and_the_repository_is_left_alone(repository):
    before = git(repository, "status", "--short")
    [case] = diff("HEAD~", "HEAD", "--repo", repository)["cases"]
    assert (case["weaker"], case["file"]) == (True, "HEAD:spec/graph-engine/conformance/001-case.yaml")
    assert git(repository, "status", "--short") == before


@pytest.mark.parametrize(
    ("folder", "old", "new"), [(".", "HEAD", "."), ("spec", "HEAD", "."), (".", "HEAD:spec/graph-engine", "spec")]
)
def test_a_revision_is_compared_with_the_work_tree(repository, monkeypatch, folder, old, new):
    monkeypatch.chdir(repository / folder)
    assert [(case["id"], case["change"]) for case in diff(old, new)["cases"]] == [("graph-engine/002-draft", "added")]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mian", "no such path, and no revision"),
        ("HEAD:nowhere", "has no `nowhere`"),
        ("HEAD:.gitattributes", "no case"),
    ],
)
def test_a_side_that_is_not_there_is_refused(repository, name, words):
    outcome = conformkit("diff", name, "HEAD", "-C", repository)
    assert outcome.exit_code == 2
    assert words in outcome.stderr
    assert "conformkit-" not in outcome.stderr


def test_the_terminal_names_each_change(tmp_path):
    old, new = sides(tmp_path, PASSING, GRAPH)
    lines = conformkit("diff", old, new).stdout.splitlines()
    assert '    - assertion expected.final_state: {"n": 1}  (weaker)' in lines
    assert lines[-1].startswith("1 case: 1 changed (1 weaker)")
    same = conformkit("diff", old, old)
    assert (same.exit_code, same.stdout.splitlines()[-1]) == (0, "No difference")


def test_nothing_that_a_fixture_says_is_live_in_the_markdown(tmp_path):
    text = "``` @everyone [x](http://example.org) <img src=x>\\n```\\n# big"
    new = PASSING + f'cases: [{{name: "{text}", initial_state: {{"{text}": 1}}, "{text}": 1}}]\n'
    page = MarkdownIt().render(conformkit("diff", *sides(tmp_path, PASSING, new), "--markdown=-").stdout)
    assert "@everyone" in page
    assert not any(tag in page for tag in ("<a ", "<img", "<h1"))


def test_the_markdown_fits_a_comment_and_keeps_what_is_weaker(tmp_path):
    cases = [{"name": f"{'long_' * 20}{number}", "expected": {"outcome": "completed"}} for number in range(400)]
    old, new = sides(tmp_path, PASSING, GRAPH, name="999-last.yaml")
    write(new / "spec", GRAPH + f"cases: {cases}\n")
    comment = conformkit("diff", old, new, "--markdown=-").stdout
    assert len(comment) < 65_536
    assert "**weaker** `graph-engine/999-last`" in comment
    assert "Cut to fit" in comment


def test_a_report_never_replaces_a_fixture(tmp_path):
    old, new = sides(tmp_path, PASSING, GRAPH)
    [fixture] = new.rglob("*.yaml")
    assert conformkit("diff", old, new, "--markdown", fixture).exit_code == 2
    assert fixture.read_text() == GRAPH
