"""Invocation metadata and queryable observers (observability §3.4, §9)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.metadata.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.metadata import checks, laws

    return [checks.CHECKS, laws.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.metadata.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.metadata.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.metadata.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
