"""Fan-outs and parallel branches (pipeline-utilities §9, §11)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.concurrency.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.concurrency.checks import CHECKS

    return [CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.concurrency.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.concurrency.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.concurrency.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
