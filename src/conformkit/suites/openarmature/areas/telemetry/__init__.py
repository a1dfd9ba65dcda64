"""OpenTelemetry spans, logs and metrics (observability §4 to §7, §11)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.telemetry.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.telemetry.checks import (
        call_claims,
        call_laws,
        logs,
        metrics,
        signal_laws,
        spans,
        tree_claims,
        tree_laws,
    )

    modules = (spans, tree_claims, call_claims, logs, metrics, tree_laws, call_laws, signal_laws)
    return [module.CHECKS for module in modules]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.telemetry.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.telemetry.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.telemetry.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
