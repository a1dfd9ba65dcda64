"""The workflow's own scripts, run on a small repository."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.cli.test_diff import repository  # noqa: F401
from tests.guides import ROOT

WORKFLOW = yaml.safe_load((ROOT / "examples" / "spec-review.yml").read_text(encoding="utf-8"))
STEPS = {step.get("name"): step for step in WORKFLOW["jobs"]["review"]["steps"]}


def test_a_weaker_case_is_summarized_and_fails_the_job_unless_it_is_meant(repository, tmp_path_factory):  # noqa: F811
    scratch = tmp_path_factory.mktemp("runner")

    def run(name, **variables):
        shell = [sys.executable] if STEPS[name].get("shell") == "python" else ["bash", "-e"]
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        variables |= {"PATH": path, "RUNNER_TEMP": str(scratch), "GITHUB_STEP_SUMMARY": str(scratch / "summary")}
        script = STEPS[name]["run"]
        return subprocess.run([*shell, "-c", script], cwd=repository, env=os.environ | variables, capture_output=True)

    assert [run(name).returncode for name in ("Compare", "Lint")] == [0, 0]
    assert "**weaker** `graph-engine/001-case`" in (scratch / "summary").read_text(encoding="utf-8")
    assert b"asserts less" in run("Decide", ON_PURPOSE="false").stderr
    assert run("Decide", ON_PURPOSE="true").returncode == 0
