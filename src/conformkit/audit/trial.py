"""The audit of one case: it is played as it is, and then with each fault that it can notice."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial

from msgspec import Struct

from conformkit.audit.entry_points import EntryPoints
from conformkit.audit.examiner import Examiner
from conformkit.audit.faults import Fault, Patch
from conformkit.audit.results import Findings, Unaudited
from conformkit.reports.details import headline
from conformkit.runner.cases import AnyCase, Case
from conformkit.runner.driver import Driver, Json
from conformkit.runner.playing import describe_crash, run_case
from conformkit.runner.results import Verdict

# A fault that makes a case hang is caught by the time limit, which need not be waited out in full.
_LEAST_PATIENCE_SECONDS = 3.0
_PATIENCE_FACTOR = 30


class Trial(Struct, frozen=True):
    """The outcome of playing one case under each planted fault, and of trying to make its checks fail.

    `passes_without` says, for each entry point that the case calls, whether it still passes when that one only raises.
    """

    findings: Findings | None
    caught: tuple[str, ...]
    passes_without: dict[str, bool] = {}


class _Keeping:
    """A driver that keeps the last Observation."""

    def __init__(self, driver: Driver) -> None:
        self.info, self.close, self._play = driver.info, driver.close, driver.play
        self.observation: Json = None

    def play(self, spec: str, scenario: Json, timeout: float) -> Json:
        self.observation = self._play(spec, scenario, timeout)
        return self.observation


def try_case(
    case: AnyCase,
    driver: Driver,
    faults: Sequence[Fault],
    timeout: float,
    examiner: Examiner | None,
    entry_points: EntryPoints | None = None,
) -> Trial | Unaudited:
    keeping, reached = _Keeping(driver), set[str]()
    with ExitStack() as stack:
        called = stack.enter_context(entry_points.watched()) if entry_points else set()
        for fault in faults:
            if isinstance(fault.apply, Patch):
                stack.enter_context(fault.apply.harmless(partial(reached.add, fault.name))())
            else:
                reached.add(fault.name)
        result = run_case(case, keeping, timeout)
    if result.verdict is not Verdict.PASSED or not isinstance(case, Case):
        return Unaudited(case.id, f"{result.verdict}: {headline(result)}")
    patience = min(timeout, max(_LEAST_PATIENCE_SECONDS, _PATIENCE_FACTOR * result.seconds))
    caught = _caught(case, driver, [fault for fault in faults if fault.name in reached], patience)
    passes_without = dict(_without_each(case, driver, entry_points, sorted(called), patience)) if entry_points else {}
    try:
        findings = examiner.examine(case, keeping.observation) if examiner else None
    except Exception as crash:  # A fault of the judge or of a plug-in must not cost the other cases their audit.
        return Unaudited(case.id, f"a check raised {describe_crash(crash)}")
    return Trial(findings, tuple(caught), passes_without)


def _caught(case: Case, driver: Driver, faults: Sequence[Fault], timeout: float) -> Iterator[str]:
    for fault in faults:
        with fault.apply():
            verdict = run_case(case, driver, timeout).verdict
        if verdict is not Verdict.PASSED:
            yield fault.name


def _without_each(
    case: Case, driver: Driver, entry_points: EntryPoints, names: Sequence[str], timeout: float
) -> Iterator[tuple[str, bool]]:
    for name in names:
        with entry_points.broken(name):
            verdict = run_case(case, driver, timeout).verdict
        yield name, verdict is Verdict.PASSED
