"""The code in the runtime's pages runs, and its assertions hold."""

import subprocess
import sys

import pytest

from tests.guides import blocks, run_guide


async def test_the_guide_to_the_graph_runtime_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (await run_guide("docs/runtime.md"))["done"].outcome == "completed"


@pytest.mark.parametrize("page", ["docs/prompts.md", "docs/harness.md"])
def test_the_pages_program_runs(page):
    [program] = blocks(page, "python")
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
