"""Observers, their events and drains (graph-engine §6)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.observers.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.observers.checks import (
        assertions,
        call_laws,
        laws,
        node_events,
        typed_events,
    )

    return [assertions.CHECKS, laws.CHECKS, call_laws.CHECKS, node_events.CHECKS, typed_events.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.observers.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.observers.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.observers.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
