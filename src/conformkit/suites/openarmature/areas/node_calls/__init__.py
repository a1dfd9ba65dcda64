"""Nodes that call an LLM or run a tool, so that observers have something to report (§5.1, §5.5)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Lowering


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.node_calls.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.node_calls.checks import CHECKS

    return [CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.node_calls.lowering import RULES

    return RULES


AREA = Area(_directives, _checks, _lowering)
