"""The Langfuse observer (observability §8)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.langfuse.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.langfuse.checks import observations, traces

    return [observations.CHECKS, traces.CHECKS]


def _play() -> Play:
    from conformkit.suites.openarmature.areas.langfuse.play import PLAY

    return PLAY


AREA = Area(_directives, _checks, _play)
