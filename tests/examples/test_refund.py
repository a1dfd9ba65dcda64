from tests.guides import ROOT, blocks
from tests.running import run


def test_the_manifest_in_the_docs_passes(tmp_path):
    (tmp_path / "packs").mkdir()
    (tmp_path / "packs/refund.json").write_bytes((ROOT / "examples/refund/pack.json").read_bytes())
    (tmp_path / "cases.json").write_text(blocks("docs/pack-suites.md", "json")[0])
    assert [result.verdict for result in run(tmp_path).values()] == ["passed", "passed"]
