"""A third spec, as small as one can be, on which the suite-neutral parts are tested.

A case gives a Scenario and the Observation that it expects. The driver echoes `say`, or misbehaves as `act` says.
"""

import json
import shlex
import sys
from pathlib import Path

import pytest

from conformkit.suites import SPECS
from tests.toy.spec import Toy

SCRIPT = Path(__file__).with_name("driver.py")
PASSING = {"scenario": {"say": {"n": 1}}, "expected": {"n": 1}}
FAILING = {"scenario": {"say": {"n": 2}}, "expected": {"n": 1}}


def acting(act, **details):
    return {"scenario": {"act": act, "say": {"n": 1}, **details}, "expected": {"n": 1}}


def command(*quirks):
    return [sys.executable, "-S", str(SCRIPT), *quirks]


def driver(*quirks):
    return f"exec:{shlex.join(command(*quirks))}"


def write(path, cases):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(cases))
    return path


@pytest.fixture(autouse=True)
def toy_spec(monkeypatch, tmp_path):
    """Import this into a test module to add the spec, and to work in an empty folder."""
    monkeypatch.setitem(SPECS, "toy", Toy())
    monkeypatch.chdir(tmp_path)
