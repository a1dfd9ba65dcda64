"""Cases, state, nodes, edges and subgraphs (graph-engine §2 to §5)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.graphs.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.graphs import checks, laws

    return [checks.CHECKS, laws.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.graphs.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.graphs.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.graphs.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
