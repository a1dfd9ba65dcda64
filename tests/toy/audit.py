"""The toy spec's side of `audit`."""

from conformkit.audit.faults import Fault, around
from conformkit.audit.results import Findings, Origin, Survivor, Tally
from tests.toy import engine

FAULTS = (
    Fault("says-nothing", "Echoes nothing.", around(engine, "echo", lambda real, scenario: {})),
    Fault("says-more", "Adds a field.", around(engine, "echo", lambda real, scenario: real(scenario) | {"more": 1})),
)


def examine(case, observation):
    fields = case.expectation.fields
    surviving = [key for key in fields if not case.expectation.judge({**observation, key: "wrong"}).failures]
    survivors = tuple(Survivor(case.id, case.file, case.line, key, "It cannot fail.") for key in surviving)
    return Findings(Tally(cases=1, leaves=len(fields), mutants=len(fields)), survivors)


def origin(case):
    return Origin.OWN


def witnesses_of(claim, cases, driver):
    return ()


def examine_laws(cases, driver):
    return ()
