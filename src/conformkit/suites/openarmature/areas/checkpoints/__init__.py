"""Checkpoints, resumes and state migrations (pipeline-utilities §10)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.checkpoints.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.checkpoints.checks import CHECKS

    return [CHECKS]


def _play() -> Play:
    from conformkit.suites.openarmature.areas.checkpoints.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.checkpoints.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _play, _faults)
