"""The code in the pages on prompts and harnesses runs, and its assertions hold."""

import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["prompts.md", "harness.md"])
def test_the_pages_example_runs(pytestconfig, page):
    text = (pytestconfig.rootpath / "docs" / page).read_text(encoding="utf-8")
    [program] = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    subprocess.run([sys.executable, "-c", program], check=True)
