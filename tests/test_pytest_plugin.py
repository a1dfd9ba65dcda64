import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import toy
from tests.toy import FAILING, PASSING, toy_spec  # noqa: F401

KNOWN = "".join(f'[[failure]]\ncase = "a::{name}"\nassertions = ["n"]\nreason = "why"\n' for name in ("known", "gone"))


def run_pytest(*arguments):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "conformkit.pytest_plugin", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("workers", [[], ["-p", "xdist", "-n", "2"]], ids=["alone", "xdist"])
def test_each_case_is_an_item(workers):
    cases = {"good": PASSING, "bad": FAILING, "known": FAILING, "lacking": toy.acting("decline"), "other": FAILING}
    toy.write("suite/a.toy", cases)
    Path("known.toml").write_text(f"format = 1\n{KNOWN}")
    Path("toy_spec.py").write_text(
        "from conformkit.suites import SPECS\nfrom tests.toy import Toy\nSPECS['toy'] = Toy()"
    )
    Path("test_own.py").write_text("def test_own(): pass")
    options = ["--conformkit=suite", f"--conformkit-driver={toy.driver()}", "--conformkit-known-failures=known.toml"]
    output = run_pytest("-p", "toy_spec", *options, "-k", "not other", *workers).stdout
    outcomes = ["PASSED good", "FAILED bad", "XFAIL known", "FAILED lacking", "FAILED gone"]
    assert all(outcome.replace(" ", " conformkit::a::") in output for outcome in outcomes), output
    assert "3 failed, 2 passed" in output
    assert "expected: 1\n  observed: 2" in output


def test_it_is_inert_until_asked_for():
    toy.write("a.toy", {"bad": FAILING})
    loaded = "{name for name in sys.modules if name.startswith(('conformkit.', 'msgspec'))}"
    Path("test_own.py").write_text(f"import sys\ndef test_own(): assert {loaded} == {{'conformkit.pytest_plugin'}}")
    assert run_pytest().returncode == 0
