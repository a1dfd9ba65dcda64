"""The HTTP between a provider and its mock, which the LLM and retrieval areas share."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Play


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.wire.checks import CHECKS

    return [CHECKS]


def _play() -> Play:
    from conformkit.suites.openarmature.areas.wire.play import PLAY

    return PLAY


AREA = Area(dict, _checks, _play)
