"""Middleware, retry, timing and failure isolation (pipeline-utilities §2 to §6)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.middleware.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.middleware.checks import CHECKS

    return [CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.middleware.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.middleware.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.middleware.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
