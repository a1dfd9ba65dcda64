"""The Langfuse observer (observability §8)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.langfuse.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.langfuse.checks import back_ends, calls, isolation, laws, lineage, traces

    return [traces.CHECKS, calls.CHECKS, lineage.CHECKS, back_ends.CHECKS, isolation.CHECKS, laws.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.langfuse.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.langfuse.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.langfuse.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
