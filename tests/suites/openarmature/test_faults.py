import re
import warnings
from collections import defaultdict
from contextlib import ExitStack
from functools import partial

import pytest

from conformkit.runner import LoadOptions
from conformkit.runner.results import Verdict
from conformkit.suites import BUILTIN, SPECS, load_cases
from conformkit.suites.openarmature.drivers.reference import play

SLIP = re.compile(r"\b(AttributeError|IndexError|NameError|TypeError|UnboundLocalError)\b")

FAULTS = SPECS["openarmature"].faults()


@pytest.fixture(scope="module")
def reaching(shared):
    """The cases that call what each fault patches, the built-in ones first."""
    loaded = [
        *load_cases([BUILTIN / "openarmature", shared / "suites/openarmature-0.118.2"]),
        *load_cases([BUILTIN / "openarmature"], LoadOptions(spec_version="0.109.0")),
    ]
    cases, reached = defaultdict(list), set()
    with ExitStack() as stack:
        for fault in FAULTS:
            stack.enter_context(fault.apply.harmless(partial(reached.add, fault))())
        for case in loaded:
            reached.clear()
            play(case.scenario)
            for fault in reached:
                cases[fault.name] += [case] if fault.stands_in(case.spec_version) else []
    return cases


def verdict(case, observation):
    return case.expectation.judge(observation).enforced(laws=True).verdict


def first_caught(cases):
    for case in cases:
        if verdict(case, observation := play(case.scenario)) is Verdict.FAILED:
            return case, observation
    pytest.fail("no case catches the fault")


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_case_fails_under_each_fault_and_not_for_a_slip_in_its_patch(fault, reaching, monkeypatch):
    warned = []  # An observer that raises only causes a warning.
    monkeypatch.setattr(warnings, "warn", lambda message, *_, **__: warned.append(message))
    with fault.apply():
        case, observation = first_caught(reaching[fault.name])
    monkeypatch.undo()
    sound = play(case.scenario)

    assert verdict(case, sound) is Verdict.PASSED
    assert set(SLIP.findall(repr([observation, warned]))) <= set(SLIP.findall(repr(sound)))


def test_faults_have_distinct_names():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS)
