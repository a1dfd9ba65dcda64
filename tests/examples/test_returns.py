"""The guide to packs shows what its commands really print."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.guides import ROOT, blocks

GUIDE = "docs/packs.md"
SESSIONS = [
    each for block in blocks(GUIDE, "console") for each in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
]


@pytest.mark.parametrize(("command", "output"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_a_command_prints_what_the_guide_shows(command, output):
    script = f'conformkit() {{ {shlex.quote(sys.executable)} -m conformkit "$@"; }}; {command}'
    finished = subprocess.run(
        ["sh", "-c", script], cwd=ROOT / "examples/returns", capture_output=True, encoding="utf-8"
    )
    assert (finished.stdout, finished.stderr) == (output, "")


def test_the_guides_python_runs(monkeypatch):
    monkeypatch.chdir(ROOT / "examples/returns")
    names = {}
    exec(blocks(GUIDE, "python")[0], names)
    assert names["change"].new.outcome_id == "credit"
