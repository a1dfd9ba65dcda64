import re
from pathlib import Path

from tests.running import run

ROOT = Path(__file__).parents[2]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)[1]


def test_the_python_in_the_docs_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(block("packs.md", "python"), names)
    assert names["disposition"].kind == "outcome"


def test_the_manifest_in_the_docs_passes(tmp_path):
    (tmp_path / "packs").mkdir()
    (tmp_path / "packs/refund.json").write_bytes((ROOT / "examples/refund/pack.json").read_bytes())
    (tmp_path / "cases.json").write_text(block("pack-suites.md", "json"))
    assert [result.verdict for result in run(tmp_path).values()] == ["passed", "passed"]
