"""Auditing many cases, in one process or in several."""

import gc
import signal
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from conformkit.audit.results import Audit, EntryPoint, Kills, Origin, Survivor, Tally, Unaudited, Witness
from conformkit.audit.trial import Trial, try_case
from conformkit.builtin import BUILTIN, is_builtin
from conformkit.drivers.reference import open_reference
from conformkit.runner.cases import AnyCase, Case, LoadOptions
from conformkit.runner.collection import collect
from conformkit.runner.errors import CannotRun
from conformkit.runner.playing import DEFAULT_TIMEOUT, notices_of
from conformkit.runner.selection import select
from conformkit.runner.specs import Spec

# Below this, a worker takes longer to start than to do its share.
_CASES_PER_WORKER = 50


class Brief(Struct, frozen=True, kw_only=True):
    """What to audit.

    `checks` asks for mutants and witnesses, `faults` for the kill matrix, and `entry_points` for the cases that pass
    although something that they call only raises.
    """

    specs: tuple[Spec, ...]
    paths: tuple[Path, ...] = ()
    options: LoadOptions = LoadOptions()
    keywords: tuple[str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT
    checks: bool = True
    faults: bool = True
    entry_points: bool = False


class Auditor:
    """Loads the cases of a brief, tries each, and sums up."""

    def __init__(self, brief: Brief) -> None:
        self._brief = brief
        known = {spec.name: spec for spec in brief.specs}
        selected = select(collect(brief.paths or [BUILTIN], known, brief.options), brief.keywords)
        specs = {case.spec: known[case.spec] for case in selected}
        self._driver = open_reference(specs.values())
        self._inapplicable = [case.id for case in selected if not self._applies(case)]
        self.cases = [case for case in selected if self._applies(case)]
        self._examiners = {name: spec.examiner() for name, spec in specs.items()}
        self._faults = {name: spec.faults() if brief.faults else () for name, spec in specs.items()}
        self._entry_points = {name: spec.entry_points() if brief.entry_points else None for name, spec in specs.items()}

    def trial(self, index: int) -> Trial | Unaudited:
        case, brief = self.cases[index], self._brief
        examiner = self._examiners[case.spec] if brief.checks else None
        faults = [fault for fault in self._faults[case.spec] if fault.stands_in(case.spec_version)]
        return try_case(case, self._driver, faults, brief.timeout, examiner, self._entry_points[case.spec])

    def trials(self, jobs: int = 1) -> Generator[Trial | Unaudited, None, None]:
        """One for each case, in order. A fault patches a whole process, so the workers are processes."""
        indices = range(len(self.cases))
        if (count := min(jobs, len(indices) // _CASES_PER_WORKER)) < 2:
            yield from map(self.trial, indices)
            return
        pool = ProcessPoolExecutor(count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_DFL))
        try:
            yield from pool.map(_trial_in_worker, [self._brief] * len(indices), indices, chunksize=4)
        except BrokenProcessPool:
            raise CannotRun("a worker of the audit died. Run with --jobs 1 to see why.") from None
        finally:
            pool.shutdown(cancel_futures=True)

    def audit(self, trials: Iterable[Trial | Unaudited]) -> Audit:
        outcomes = list(zip(self.cases, trials, strict=True))
        tried = [(case, trial) for case, trial in outcomes if isinstance(case, Case) and isinstance(trial, Trial)]
        examined = [(case, trial.findings) for case, trial in tried if trial.findings]
        tallies: dict[str, Tally] = {}
        for case, findings in examined:
            tallies[case.group] = tallies.get(case.group, Tally()) + findings.tally
        brief, groups = self._brief, dict.fromkeys(case.group for case, _ in tried)
        laws = list(self._laws([case for case, _ in examined]))
        return Audit(
            versions=tuple(dict.fromkeys(f"{case.spec} {case.spec_version}" for case in self.cases)),
            notices=notices_of(self.cases, self._driver.info),
            selection=(
                *([str(path) for path in brief.paths] or ["the built-in suite"]),
                *(f"-k {each}" for each in brief.keywords),
            ),
            covered={group: tuple(case.id for case, _ in tried if case.group == group) for group in groups},
            inapplicable=tuple(self._inapplicable),
            tallies=tallies,
            unaudited=tuple(trial for _, trial in outcomes if isinstance(trial, Unaudited)),
            survivors=(
                *(survivor for _, findings in examined for survivor in findings.survivors),
                *(each for each in laws if isinstance(each, Survivor)),
            ),
            faults=tuple(row for spec in self._faults for row in self._matrix(spec, tried)),
            entry_points=tuple(row for spec in self._entry_points for row in self._broken(spec, tried)),
            witnesses=(
                *(witness for _, findings in examined for witness in findings.witnesses),
                *(each for each in laws if isinstance(each, Witness)),
            ),
        )

    def _laws(self, cases: Sequence[Case]) -> Iterable[Witness | Survivor]:
        """Laws are examined with the whole built-in suite, which is meant to give each something to look at."""
        paths = [path.resolve() for path in self._brief.paths or [BUILTIN]]
        if not self._brief.keywords and any(BUILTIN.resolve().is_relative_to(path) for path in paths):
            for spec, examiner in self._examiners.items():
                own = [case for case in cases if case.spec == spec and is_builtin(Path(case.file))]
                yield from examiner.examine_laws(own, self._driver)

    def _applies(self, case: AnyCase) -> bool:
        return not (isinstance(case, Case) and case.gate) or case.gate.admits(self._driver.info.capabilities)

    def _origin(self, case: Case) -> Origin:
        return Origin.BUILT_IN if is_builtin(Path(case.file)) else self._examiners[case.spec].origin(case)

    def _matrix(self, spec: str, tried: list[tuple[Case, Trial]]) -> Iterable[Kills]:
        placed = [(self._origin(case), case.id, trial.caught) for case, trial in tried if case.spec == spec]
        origins = [origin for origin in Origin if any(origin is each for each, _, _ in placed)]
        versions = {case.spec_version for case in self.cases if case.spec == spec}
        for fault in (fault for fault in self._faults[spec] if any(map(fault.stands_in, versions))):
            caught_by = {
                origin: tuple(name for each, name, caught in placed if each is origin and fault.name in caught)
                for origin in origins
            }
            yield Kills(spec, fault.name, fault.description, caught_by)

    def _broken(self, spec: str, tried: list[tuple[Case, Trial]]) -> Iterable[EntryPoint]:
        entry_points = self._entry_points[spec]
        for name in entry_points.names if entry_points else ():
            passes = {case.id: trial.passes_without[name] for case, trial in tried if name in trial.passes_without}
            yield EntryPoint(spec, name, len(passes), tuple(case for case in passes if passes[case]))


@cache
def _worker(brief: Brief) -> Auditor:
    """Cases hold closures, which cannot be sent to another process, so each worker loads its own."""
    for plugin in brief.options.plugins:
        import_module(plugin)
    auditor = Auditor(brief)
    gc.freeze()
    return auditor


def _trial_in_worker(brief: Brief, index: int) -> Trial | Unaudited:
    return _worker(brief).trial(index)
