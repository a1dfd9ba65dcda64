"""The steps of `conformkit driver check`, which tell a new driver's author what is wrong."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches

from msgspec import Struct

from conformkit.drivers.reference import open_reference
from conformkit.drivers.stdio.client import StdioDriver
from conformkit.runner.cases import Case
from conformkit.runner.driver import Driver, DriverError, DriverInfo, Unsupported
from conformkit.runner.planner import Planner
from conformkit.runner.playing import run_case
from conformkit.runner.results import Result, Verdict
from conformkit.runner.specs import Spec, Specs


class Diagnosis(Struct, frozen=True):
    """One thing that was tried on a driver, and whether it worked."""

    ok: bool
    title: str
    detail: str = ""


def check_driver(driver: Driver, known: Specs, cases: Sequence[Case], timeout: float) -> Iterator[Diagnosis]:
    """Stop at the first step that fails. Whether the answers are right is for `run` to say."""
    info = driver.info
    yield Diagnosis(True, "starts and shakes hands", f"{info.name} {info.version}")
    yield _declares("specs", info.specs, known)
    specs = [known[name] for name in info.specs]
    yield from (_targets(spec, info.specs[spec.name]) for spec in specs)
    yield _declares("capabilities", info.capabilities, _capabilities_of(specs))
    planners = (
        {spec.name: planner for spec in specs if (planner := spec.planner())} if info.features is not None else {}
    )
    if planners:
        yield _declares_features(info.features or (), [name for each in planners.values() for name in each.features()])
    elif isinstance(driver, StdioDriver) and any(spec.planner() for spec in specs):
        notice = 'Notice: it is sent Scenarios. To be sent Plans, answer `"protocol": 2` in `ready`.'
        yield Diagnosis(True, "speaks protocol 1", notice)
    for sample in _samples(info, [case for case in cases if case.spec not in planners]):
        yield _answers(driver, sample, timeout)
    for name, planner in planners.items():
        yield from _plays_features(driver, planner, [case for case in cases if case.spec == name], timeout)
    if isinstance(driver, StdioDriver):
        yield _exits(driver)


def misdeclared(info: DriverInfo, known: Specs) -> Iterator[str]:
    """A notice for each name in a driver's handshake that the kit does not know, and so unlocks no case."""
    specs = [known[name] for name in info.specs if name in known]
    features = [name for spec in specs if (planner := spec.planner()) for name in planner.features()]
    declarations: dict[str, tuple[Collection[str], Collection[str]]] = {
        "spec": (info.specs, known),
        "capability": (info.capabilities, _capabilities_of(specs)),
        "feature": (info.features or (), features),
    }
    for what, (declared, names) in declarations.items():
        if unknown := [name for name in sorted(declared) if name not in names]:
            yield from (f"The driver's {what} {_unknown(name, names)}" for name in unknown)
            if what == "spec":  # The rest may well be that spec's.
                return


def _capabilities_of(specs: Sequence[Spec]) -> frozenset[str]:
    return open_reference(specs).info.capabilities.union(*(spec.gates for spec in specs))


def _targets(spec: Spec, version: str) -> Diagnosis:
    title, newest = f"targets {spec.name} {version}", spec.versions[-1]
    if not spec.reads(version.removeprefix("v")):
        return Diagnosis(
            True, title, f"Notice: the kit has no edition of that version. It has {', '.join(spec.versions)}."
        )
    return Diagnosis(True, title, "" if version == newest else f"Notice: the kit's newest edition is {newest}.")


def _declares(what: str, declared: Collection[str], known: Collection[str]) -> Diagnosis:
    title = f"declares known {what}"
    unknown = [_unknown(name, known) for name in sorted(declared) if name not in known]
    if unknown or not declared:
        return Diagnosis(False, title, "\n".join([*unknown, f"Declare some of: {', '.join(sorted(known))}."]))
    return Diagnosis(True, title, ", ".join(sorted(declared)))


def _declares_features(declared: Collection[str], known: Collection[str]) -> Diagnosis:
    title = "declares known features"
    unknown = [_unknown(name, known) for name in sorted(declared) if name not in known]
    if unknown or not declared:
        return Diagnosis(False, title, "\n".join([*unknown, "List the `features` in `ready`; docs/plans.md has all."]))
    return Diagnosis(True, title, f"{len(declared)} of {len(known)}, under protocol 2")


def _unknown(name: str, known: Collection[str]) -> str:
    suggestions = "".join(f" Did you mean `{near}`?" for near in get_close_matches(name, known, 1))
    return f"`{name}` is not known.{suggestions}"


def _samples(info: DriverInfo, cases: Sequence[Case]) -> list[Case]:
    """For each capability the two plainest cases: a second shows that the driver carries on after an answer."""
    playable = [case for case in cases if case.spec in info.specs and case.needs <= info.capabilities and not case.gate]
    playable.sort(key=lambda case: len(case.needs))
    chosen = {
        case.id: case
        for capability in sorted(info.capabilities)
        for case in [case for case in playable if capability in case.needs][:2]
    }
    return list(chosen.values())


def _answers(driver: Driver, case: Case, timeout: float) -> Diagnosis:
    result = run_case(case, driver, timeout)
    title = f"answers {case.id}"
    if result.error:
        return Diagnosis(False, title, f"{result.error.category}: {result.error.message}")
    if result.verdict is Verdict.PASSED:
        return Diagnosis(True, title)
    return Diagnosis(True, title, f"well formed, with the verdict `{result.verdict}`; `conformkit run` says why")


def _plays_features(driver: Driver, planner: Planner, cases: Sequence[Case], timeout: float) -> Iterator[Diagnosis]:
    """Play every case that the driver can, the plainest first, and say how each of its features fared."""
    declared = sorted(driver.info.features or ())
    uses: dict[str, frozenset[str]] = {}
    for case in cases:
        with suppress(DriverError, Unsupported):  # A case that has no Plan says nothing of the driver.
            uses[case.id] = planner.features_used(case.scenario)
    results: list[Result] = []
    for case in sorted((case for case in cases if case.id in uses), key=lambda case: len(uses[case.id])):
        result = run_case(case, driver, timeout)
        if result.error:
            first_tried = uses[case.id].intersection(declared).difference(*(uses[each.id] for each in results))
            hint = f"\nIt is the first case with {', '.join(sorted(first_tried))}." if first_tried else ""
            hint += f"\nIts Plan, with a right answer: conformkit driver show {shlex.join(_address(case))}"
            yield Diagnosis(False, f"answers {case.id}", f"{result.error.category}: {result.error.message}{hint}")
            return
        if result.verdict not in (Verdict.UNSUPPORTED, Verdict.INAPPLICABLE):
            results.append(result)
    if not results and any(case.needs <= driver.info.capabilities for case in cases):
        yield Diagnosis(False, "plays a case", "None has only these features. docs/plans.md lists those to begin with.")
        return
    tried = {name: [each for each in results if name in uses[each.id]] for name in declared}
    yield from (_fared(name, own) for name, own in tried.items() if own)
    if untried := [name for name, own in tried.items() if not own]:
        yield Diagnosis(
            True, "has features that no case tried", f"Notice: {', '.join(untried)}. Give --suite for more."
        )


def _address(case: Case) -> list[str]:
    return [case.file, "-k", case.id, f"--spec-version={case.spec_version}"]


def _fared(feature: str, results: Sequence[Result]) -> Diagnosis:
    passed = sum(each.verdict is Verdict.PASSED for each in results)
    detail = "" if passed else f"well formed, but never right; `conformkit run` says why, as for {results[0].id}"
    return Diagnosis(True, f"plays {feature}, and passes {passed} of {len(results)} with it", detail)


def _exits(driver: StdioDriver) -> Diagnosis:
    title = "exits when its input ends"
    status = driver.finish()
    if status == 0:
        return Diagnosis(True, title)
    return Diagnosis(False, title, "it had to be killed" if status is None else f"its exit status was {status}, not 0")
