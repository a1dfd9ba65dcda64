"""The Judgment Pack side of `conformkit compare`."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from random import Random

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from conformkit.compare import (
    ShrinkPass,
    first_difference,
    hoist_children,
    remove_items,
    remove_members,
    simplify_scalars,
)
from conformkit.jps import EvaluationError, validate
from conformkit.runner.driver import Json
from conformkit.suites.judgment_pack import legality
from conformkit.suites.judgment_pack.edition import Edition
from conformkit.suites.judgment_pack.generate import encode, generate_scenario
from conformkit.suites.judgment_pack.judge import comparable
from conformkit.suites.judgment_pack.observation import Evaluated, Validated, read
from conformkit.suites.judgment_pack.scenario import Evaluate, Scenario
from conformkit.suites.judgment_pack.staging import stage_case


class PackComparer:
    """Only what it generates depends on the Edition: a Scenario names its own version."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self.passes = _PASSES

    def generate(self, random: Random) -> Json:
        return msgspec.to_builtins(generate_scenario(random, self._edition))

    def needs(self, scenario: Json) -> frozenset[str]:
        return _task(scenario).needs

    def answer(self, scenario: Json, observation: Json) -> Json:
        return _answer(scenario, observation)

    def overlap(self, first: Json, second: Json) -> tuple[Json, Json]:
        """All that an answer holds is due from every driver."""
        return first, second

    def kind(self, scenario: Json, first: Json, second: Json) -> str:
        answers = _answer(scenario, first), _answer(scenario, second)
        if not any("error" in each or "result" in each for each in answers):
            difference = first_difference(*answers)
            return f"dispositions differ in {difference.path[:2][-1] if difference else 'nothing'}"
        sides = " against ".join(map(_label, answers))
        is_order = all(each.get("error") not in (None, "pack-not-conformant") for each in answers)
        return sides if is_order else sides + _cause(_task(scenario))

    def stage(self, scenario: Json, observation: Json, name: str) -> Mapping[str, bytes]:
        return stage_case(_task(scenario), _answer(scenario, observation), name)


def _answer(scenario: Json, observation: Json) -> Json:
    """Messages, phases, diagnostic codes, advisories and the order of a set are each implementation's own."""
    if scenario["task"] == "validate":
        validated = read(observation, Validated)
        return {"result": validated.result, "layer": validated.layer}
    evaluated = read(observation, Evaluated)
    members = {"error": evaluated.error.error_class} if evaluated.error else {}
    if evaluated.disposition is UNSET:
        return members
    return members | {"disposition": _with_sorted_sets("expectedDisposition", evaluated.disposition)}


def _with_sorted_sets(path: str, value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _with_sorted_sets(f"{path}.{name}", member) for name, member in value.items()}
    return comparable(path, value)


def _label(given: Json) -> str:
    if "result" in given:
        return f"{given['result']} at the {given['layer']} layer"
    return " with ".join(given["error"] if member == "error" else "a disposition" for member in given)


def _cause(task: Scenario) -> str:
    """The first fault of the inputs, which keeps a lax URI check apart from a lax date check."""
    diagnostics = validate(
        task.pack, supported_extensions=task.supported_extensions, supported_versions=[task.version]
    ).diagnostics
    if isinstance(task, Evaluate):
        try:
            legality.admitted_pack(task)
        except EvaluationError as refusal:
            diagnostics = refusal.diagnostics
    return f" ({diagnostics[0].code.removeprefix('JPS-').lower()})" if diagnostics else ""


def _task(scenario: Json) -> Scenario:
    task: Scenario = msgspec.convert(scenario, Scenario)
    return task


def _drop_inputs(task: Scenario) -> Iterator[Scenario]:
    yield replace(task, supported_extensions=())
    if isinstance(task, Evaluate):
        yield from (replace(task, evidence=None), replace(task, work_budget=None))
        yield from (replace(task, **{name: text}) for name in ("facts", "evidence") for text in (b"{}", b"{"))
    yield replace(task, pack=b"{")


def _in_documents(shrink: ShrinkPass, task: Scenario) -> Iterator[Scenario]:
    for name in ("pack", "facts", "evidence"):
        try:
            document = json.loads(getattr(task, name, None) or b"")
        except (ValueError, RecursionError):
            continue
        yield from (replace(task, **{name: encode(variant)}) for variant in shrink(document))


def _flatten_conditions(document: Json) -> Iterator[Json]:
    """Put a literal in the place of a condition, which frees the facts and the evidence that it read."""
    for owner in ("rules", "exceptions"):
        items = document.get(owner) if isinstance(document, dict) else None
        for item in items if isinstance(items, list) else ():
            for value in (True, False) if isinstance(item, dict) else ():
                flat = item | {"when": {"op": "literal", "value": value}}
                yield document | {owner: [flat if each is item else each for each in items or ()]}


def _pass(variants: Callable[[Scenario], Iterable[Scenario]]) -> ShrinkPass:
    """A pack never gains a fault, so a conforming one stays so, and a broken one still fails for its one reason."""

    def shrink(scenario: Json) -> Iterator[Json]:
        task = _task(scenario)
        faults = len(legality.pack_faults(task))
        for variant in variants(task):
            if variant.pack == task.pack or len(legality.pack_faults(variant)) <= faults:
                yield msgspec.to_builtins(variant)

    return shrink


_DOCUMENT_PASSES = {
    "remove members": remove_members,
    "remove items": remove_items,
    "flatten conditions": _flatten_conditions,
    "hoist children": hoist_children,
    "simplify scalars": simplify_scalars,
}
_PASSES = {
    "drop inputs": _pass(_drop_inputs),
    **{name: _pass(partial(_in_documents, shrink)) for name, shrink in _DOCUMENT_PASSES.items()},
}
