"""Nodes that call an LLM or run a tool, so that observers have something to report (§5.1, §5.5)."""

from conformkit.suites.openarmature.areas.area import Area, Directives, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.node_calls.directives import DIRECTIVES

    return DIRECTIVES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.node_calls.play import PLAY

    return PLAY


AREA = Area(_directives, tuple, _play)
