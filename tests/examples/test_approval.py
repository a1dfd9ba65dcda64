"""The approval example works from the command line, across processes."""

import subprocess
import sys

import pytest


@pytest.fixture
def workflow(pytestconfig, tmp_path):
    def run(*arguments):
        command = [sys.executable, pytestconfig.rootpath / "examples/approval/workflow.py", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


@pytest.mark.parametrize(("days", "action"), [("12", "paid"), ("45", "declined")])
def test_the_pack_settles_a_routine_refund(workflow, days, action):
    assert workflow("request", "--amount", "40", "--days", days).stdout == f"{action} 40, decided by policy\n"


def test_a_second_process_resumes_a_handoff_once(workflow):
    status, _, request_id = workflow("request", "--amount", "900", "--days", "12").stdout.strip().partition(": ")
    assert status == "waiting for a person (exception-escalation)"
    assert workflow("answer", request_id, "decline").stdout == "declined 900, decided by person\n"
    again = workflow("answer", request_id, "pay")
    assert (again.returncode, again.stdout) == (1, "")
    assert "not suspended" in again.stderr
