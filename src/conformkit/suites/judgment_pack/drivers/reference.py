"""Plays Judgment Pack scenarios on the built-in engine."""

from itertools import islice

import msgspec

from conformkit import jps
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.observation import Advisory, Diagnostic, Evaluated, Refusal, Validated
from conformkit.suites.judgment_pack.scenario import (
    EVALUATE,
    OLDEST,
    VALIDATE,
    WORK_BUDGET,
    Evaluate,
    Scenario,
    Validate,
)

CAPABILITIES = frozenset({VALIDATE, EVALUATE, WORK_BUDGET})

_MOST_ADVISORIES = 1000


def play(scenario: Json) -> Json:
    task = msgspec.convert(scenario, Scenario)
    return msgspec.to_builtins(validate(task) if isinstance(task, Validate) else evaluate(task))


def validate(task: Validate) -> Validated:
    found = jps.validate(task.pack, supported_extensions=task.supported_extensions, supported_versions=[task.version])
    diagnostics = tuple(Diagnostic(each.code, each.pointer, each.message) for each in found.diagnostics)
    advisories = _advisories(task) if found.valid and task.version != OLDEST else None
    return Validated(found.result, found.layer.value, diagnostics, advisories)


def _advisories(task: Validate) -> tuple[Advisory, ...]:
    overlaps = islice(jps.load_pack(task.pack).overlaps(), _MOST_ADVISORIES)
    return tuple(msgspec.convert(overlap.as_json(), Advisory) for overlap in overlaps)


def evaluate(task: Evaluate) -> Evaluated:
    """The pack is loaded as an application would load it, so that the suites also try its index."""
    limits = jps.Limits(work=task.work_budget) if task.work_budget else jps.Limits()
    try:
        pack = jps.load_pack(task.pack, supported_versions=[task.version], limits=limits)
        disposition = pack.evaluate(task.facts, task.evidence, supported_extensions=task.supported_extensions)
    except jps.EvaluationError as error:
        return Evaluated(error=Refusal(error.error_class.value, error.phase, error.message))
    return Evaluated(disposition.as_json())
