"""The HTTP between a provider and its mock, which the LLM and retrieval areas share."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Lowering, Play


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.wire.checks import CHECKS

    return [CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.wire.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.wire.play import PLAY

    return PLAY


AREA = Area(dict, _checks, _lowering, _play)
