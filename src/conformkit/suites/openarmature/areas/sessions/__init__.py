"""Sessions that outlive an invocation (sessions)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.sessions.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.sessions.checks import CHECKS

    return [CHECKS]


def _play() -> Play:
    from conformkit.suites.openarmature.areas.sessions.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.sessions.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _play, _faults)
