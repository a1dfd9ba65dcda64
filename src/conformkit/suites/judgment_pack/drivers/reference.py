"""Plays Judgment Pack scenarios on the built-in engine."""

import msgspec

from conformkit import jps
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack.observation import Diagnostic, Evaluated, Refusal, Validated
from conformkit.suites.judgment_pack.scenario import EVALUATE, VALIDATE, WORK_BUDGET, Evaluate, Scenario, Validate

CAPABILITIES = frozenset({VALIDATE, EVALUATE, WORK_BUDGET})


def play(scenario: Json) -> Json:
    task = msgspec.convert(scenario, Scenario)
    return msgspec.to_builtins(validate(task) if isinstance(task, Validate) else evaluate(task))


def _versions(task: Scenario) -> list[str]:
    return [task.spec_version or jps.SPEC_VERSION]


def validate(task: Validate) -> Validated:
    found = jps.validate(task.pack, supported_extensions=task.supported_extensions, supported_versions=_versions(task))
    diagnostics = tuple(Diagnostic(each.code, each.pointer, each.message) for each in found.diagnostics)
    return Validated(found.result, found.layer.value, diagnostics)


def evaluate(task: Evaluate) -> Evaluated:
    limits = jps.Limits(work=task.work_budget) if task.work_budget else jps.Limits()
    try:
        disposition = jps.evaluate(
            task.pack,
            task.facts,
            task.evidence,
            supported_extensions=task.supported_extensions,
            supported_versions=_versions(task),
            limits=limits,
        )
    except jps.EvaluationError as error:
        return Evaluated(error=Refusal(error.error_class.value, error.phase, error.message))
    return Evaluated(disposition.as_json())
