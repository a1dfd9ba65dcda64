"""Sessions that outlive an invocation (sessions)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.sessions.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.sessions.checks import CHECKS

    return [CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.sessions.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.sessions.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.sessions.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
