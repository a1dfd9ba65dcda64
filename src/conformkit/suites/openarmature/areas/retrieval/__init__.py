"""Embedding and rerank providers (retrieval-provider)."""

from conformkit.suites.openarmature.areas.area import AllChecks, Area, Directives, Faults, Lowering, Play


def _directives() -> Directives:
    from conformkit.suites.openarmature.areas.retrieval.directives import DIRECTIVES

    return DIRECTIVES


def _checks() -> AllChecks:
    from conformkit.suites.openarmature.areas.retrieval.checks import laws, requests, responses

    return [requests.CHECKS, responses.CHECKS, laws.CHECKS]


def _lowering() -> Lowering:
    from conformkit.suites.openarmature.areas.retrieval.lowering import RULES

    return RULES


def _play() -> Play:
    from conformkit.suites.openarmature.areas.retrieval.play import PLAY

    return PLAY


def _faults() -> Faults:
    from conformkit.suites.openarmature.areas.retrieval.faults import FAULTS

    return FAULTS


AREA = Area(_directives, _checks, _lowering, _play, _faults)
