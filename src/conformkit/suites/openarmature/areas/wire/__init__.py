"""The HTTP between a provider and its mock, which the LLM and retrieval areas share."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Faults, Lowering, Play


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.wire import checks, laws

    return [checks.CHECKS, laws.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.wire.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.wire.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.wire.faults import FAULTS

    return FAULTS


AREA = Area(dict, _checks, _lowering, _play, _faults)
