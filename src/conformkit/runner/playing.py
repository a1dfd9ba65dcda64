"""Playing cases on drivers, and giving each its verdict."""

import time
from collections.abc import Sequence
from typing import Any

from conformkit.runner.cases import AnyCase, BrokenCase, Case, Listing
from conformkit.runner.deadline import DeadlineExceeded, call_within
from conformkit.runner.driver import Driver, DriverError, DriverInfo, Json, Unsupported
from conformkit.runner.results import CaseError, Category, Judgment, Result, Verdict

DEFAULT_TIMEOUT = 20.0

# A short limit for a driver should not cut an ordinary judgment short.
_LEAST_JUDGING_SECONDS = 2.0


def run_case(case: AnyCase, driver: Driver, timeout: float = DEFAULT_TIMEOUT) -> Result:
    """Play a case and judge it. Whatever goes wrong is in the Result, and is not raised."""
    if isinstance(case, BrokenCase):
        if case.is_unsupported:
            return _result(case, Verdict.UNSUPPORTED, unsupported=case.error.message)
        return _result(case, Verdict.ERROR, error=case.error)
    started = time.perf_counter()
    try:
        if not applies(case, driver):
            return _result(case, Verdict.INAPPLICABLE, inapplicable=f"it is for a driver {case.gate}")
        require_version(case, driver, timeout)
        judgment = _judge(case, observe(case, driver, timeout), max(timeout, _LEAST_JUDGING_SECONDS))
    except Unsupported as lack:
        return _result(case, Verdict.UNSUPPORTED, unsupported=str(lack), lacks=lack.lacks)
    except DriverError as error:
        return _result(case, Verdict.ERROR, error=CaseError(error.category, str(error)), seconds=_since(started))
    return _result(
        case,
        judgment.verdict,
        failures=judgment.failures,
        unchecked=judgment.unchecked,
        remarks=(*judgment.remarks, *filter(None, [case.caveats.get(judgment.verdict)])),
        seconds=_since(started),
    )


def applies(case: Case, driver: Driver) -> bool:
    """Whether the case's gate admits the driver.

    Raises `Unsupported` if the driver could not play the case anyway, or if the cases that stand in for it do not
    apply either: a gate chooses between cases, and excuses no driver from all of them.
    """
    require_capabilities(driver, case.spec, case.needs)
    declared = driver.info.capabilities
    if case.gate is None or case.gate.admits(declared):
        return True
    if case.gate.others and not any(other.admits(declared) for other in case.gate.others):
        raise Unsupported(f"it is for a driver {case.gate}, and no case that stands in for it applies either")
    return False


def require_version(case: Case, driver: Driver, timeout: float) -> None:
    """Raises `Unsupported` if a driver that targets another version than the case's fails its control."""
    if (control := case.control) and (target := _other_target(driver.info, case.spec, case.spec_version)):
        observation = driver.play(case.spec, control.scenario, timeout)
        if control.expectation.judge(observation).verdict is not Verdict.PASSED:
            raise Unsupported(f"the driver targets {target}, and gets the plainest input of {case.spec_version} wrong")


def _other_target(driver: DriverInfo, spec: str, version: str) -> str | None:
    target = driver.specs.get(spec, version)
    return None if target.removeprefix("v") == version or spec in driver.follows else target or "no version"


def notices_of(cases: Sequence[Listing], driver: DriverInfo) -> tuple[str, ...]:
    """What a report says at its head: how the suites were read, and where the driver targets another version."""
    notices = [case.notice for case in cases if case.notice]
    for spec, version in dict.fromkeys((case.spec, case.spec_version) for case in cases):
        if target := _other_target(driver, spec, version):
            notices.append(f"The driver targets {spec} {target}, and these cases are of {version}.")
    return tuple(dict.fromkeys(notices))


def observe(case: Case, driver: Driver, timeout: float = DEFAULT_TIMEOUT) -> Json:
    """Play a case without judging it. Raises `Unsupported` or `DriverError`."""
    require_capabilities(driver, case.spec, case.needs)
    return driver.play(case.spec, case.scenario, timeout)


def require_capabilities(driver: Driver, spec: str, needs: frozenset[str]) -> None:
    if spec not in driver.info.specs:
        raise Unsupported(f"the driver does not play {spec}")
    if lacking := needs - driver.info.capabilities:
        raise Unsupported.for_lack_of(lacking)


def unplayed(case: Listing, error: CaseError) -> Result:
    """The entry of a case that was never finished. It stays in the total."""
    return _result(case, Verdict.ERROR, error=error)


def _judge(case: Case, observation: Json, timeout: float) -> Judgment:
    try:
        return call_within(timeout, lambda: case.expectation.judge(observation)).enforced(laws=case.held_to_laws)
    except DeadlineExceeded:
        message = f"judging took more than {timeout:g} s. Does a pattern in the fixture backtrack without end?"
        raise DriverError(Category.INTERNAL, message) from None
    except (DriverError, Unsupported):
        raise
    except Exception as crash:  # A fault of the judge or of a plug-in must not cost the other cases their run.
        raise DriverError(Category.INTERNAL, f"the judge raised {describe_crash(crash)}") from crash


def describe_crash(crash: BaseException) -> str:
    """The exception, and the last few calls that led to it."""
    import traceback

    headline = traceback.format_exception_only(crash)[0].strip()
    frames = traceback.extract_tb(crash.__traceback__)[:-5:-1]
    return "\n".join([headline, *(f"  in {frame.name} ({frame.filename}:{frame.lineno})" for frame in frames)])


def _result(case: Listing, verdict: Verdict, remarks: tuple[str, ...] = (), **details: Any) -> Result:
    return Result(
        id=case.id,
        file=case.file,
        line=case.line,
        verdict=verdict,
        spec=case.spec,
        spec_version=case.spec_version,
        remarks=case.remarks + remarks,
        group=case.group,
        errata=case.errata,
        **details,
    )


def _since(started: float) -> float:
    return round(time.perf_counter() - started, 4)
