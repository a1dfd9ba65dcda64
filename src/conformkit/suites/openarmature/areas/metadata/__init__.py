"""Invocation metadata and queryable observers (observability §3.4, §9)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.metadata.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.metadata.checks import CHECKS

    return [CHECKS]


def _play() -> Play:
    from conformkit.suites.openarmature.areas.metadata.play import PLAY

    return PLAY


AREA = Area(_directives, _checks, _play)
