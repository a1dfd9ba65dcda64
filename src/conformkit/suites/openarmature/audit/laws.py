"""Can each law be broken? It needs a small change of some case's Observation that breaks it."""

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import cast

from conformkit.audit.results import Survivor, Witness
from conformkit.runner.cases import Case
from conformkit.runner.driver import Driver, Json
from conformkit.runner.playing import observe
from conformkit.suites.openarmature.audit.tracing import trace
from conformkit.suites.openarmature.audit.witnesses import Search, Target
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.expectation import Asserted, Expectation
from conformkit.suites.openarmature.judge.laws import UNREADABLE, StepLaw
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.view import Missing, View
from conformkit.suites.openarmature.observation import Observation
from conformkit.suites.openarmature.scenario import EXPECTED

_CASES_TRIED = 4


def examine_laws(cases: Sequence[Case], driver: Driver) -> Iterator[Witness | Survivor]:
    """For each law a witness among the cases, which pass, or else a survivor."""
    played = [(case, cast(Expectation, case.expectation), observe(case, driver)) for case in cases]
    for law in dict.fromkeys(law for _, expectation, _ in played for law in expectation.rulebook.laws):
        bound = [each for each in played if law in each[1].rulebook.laws]
        # A law is most easily broken where it has most kinds of thing to look at.
        bound.sort(key=lambda each: _interest(law, *each[1:]), reverse=True)
        witnesses = (_witness(law, *each) for each in bound[:_CASES_TRIED])
        case = bound[0][0]
        survivor = Survivor(case.id, case.file, case.line, law.path, "No change of an Observation breaks this law.")
        yield next(filter(None, witnesses), survivor)


def _interest(law: StepLaw, expectation: Expectation, observation: Json) -> tuple[int, int]:
    def check(data: Json) -> object:
        return list(law.breaches(View(expectation.scenario, Observation(data["steps"], data.get("setup", {})))))

    reads = trace(observation, check)
    read = [*reads.seen, *((*path, "items") for path in reads.walked)]
    return len({tuple(key for key in path if isinstance(key, str)) for path in read}), -len(read)


def _witness(law: StepLaw, case: Case, expectation: Expectation, observation: Json) -> Witness | None:
    def is_kept(view: View, _: Json) -> Json:
        breach = next(law.breaches(view), None)
        return Missing(breach) if breach and UNREADABLE in breach else breach is None

    asserted = Asserted(Assertion(law.path, EXPECTED, Query(law.name, is_kept), help=law.help), (law.path,), True, None)
    constants = repr(re.findall(r'"([\w.:/-]+)"', inspect.getsource(law.check)))
    found = Search(expectation, observation).witness(Target(asserted.path, [asserted], [asserted.path], constants))
    return Witness(law.path, case.id, law.path, found.change) if found and found.readable else None
