"""The code in the runtime's pages runs, and its assertions hold."""

import subprocess
import sys

import pytest

from tests.guides import blocks, run_guide


@pytest.mark.parametrize("page", ["docs/runtime.md", "docs/durability.md"])
async def test_the_guide_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (await run_guide(page))["done"].outcome == "completed"


def test_the_store_in_the_guide_keeps_the_contract_in_a_project_with_no_settings(tmp_path):
    [program] = blocks("docs/stores.md", "python")
    (tmp_path / "test_store.py").write_text(program)
    ran = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "6 passed, 8 skipped" in ran.stdout, ran.stdout


@pytest.mark.parametrize("page", ["docs/prompts.md", "docs/harness.md"])
def test_the_pages_program_runs(page):
    [program] = blocks(page, "python")
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
