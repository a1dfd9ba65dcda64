"""Why an evaluation gave its disposition. §8.3 keeps all of this outside the disposition."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from conformkit.jps import pointers
from conformkit.jps.conditions import Inputs, Test, Truth, compile_condition
from conformkit.jps.disposition import Disposition
from conformkit.jps.document import children
from conformkit.jps.limits import Limits
from conformkit.jps.program import Part, compile_program
from conformkit.jps.resolution import resolve
from conformkit.jps.values import TYPE_NAMES, Value, describe

Result = Literal["true", "false", "unknown", "skipped"]
_RESULTS: dict[Truth, Result] = {True: "true", False: "false", None: "unknown"}


class Step(Struct, frozen=True):
    """One condition of the pack. `causes` are the facts and evidence that gave it its result.

    A step is `skipped` when it was suppressed, or when resolution ended before it.
    """

    part: Part
    id: str | None
    result: Result
    causes: tuple[str, ...] = ()


class Explanation(Struct, frozen=True):
    """A disposition, and a step for the applicability, the required evidence, and each exception and rule."""

    disposition: Disposition
    steps: tuple[Step, ...]


def explain(pack: Value, limits: Limits, inputs: Inputs) -> Explanation:
    """Resolve as usual, with each test wrapped so that it records its result."""
    steps: dict[tuple[Part, str | None], Step] = {}

    def recording(part: Part, name: str | None, condition: Value) -> Test:
        steps[part, name] = Step(part, name, "skipped")

        def test(inputs: Inputs) -> Truth:
            truth = compile_condition(condition)(inputs)
            steps[part, name] = Step(part, name, _RESULTS[truth], tuple(dict.fromkeys(_causes(condition, inputs))))
            return truth

        return test

    disposition = resolve(compile_program(pack, limits, recording), inputs)
    return Explanation(disposition, tuple(steps.values()))


def _causes(condition: Value, inputs: Inputs) -> Iterator[str]:
    match condition["op"]:
        case "fact":
            yield _fact_cause(condition, inputs)
        case "evidence-present":
            name = condition["evidenceRequirement"]
            yield f"evidence {name} is {inputs.evidence.get(name, 'unknown')}"
        case op:
            truth = compile_condition(condition)(inputs)
            for child in children(condition):
                if op == "not" or compile_condition(child)(inputs) is truth:
                    yield from _causes(child, inputs)


def _fact_cause(condition: Value, inputs: Inputs) -> str:
    value = pointers.select(inputs.facts, pointers.parse(condition["path"]))
    subject = f"fact {describe(condition['path'])}"
    if value is pointers.MISSING:
        return f"{subject} is missing"
    if compile_condition(condition)(inputs) is None:
        return f'{subject} is {describe(value)}, and only a decimal in a string, such as "12.50", can be ordered'
    return f"{subject} is {describe(value)}{_type_hint(condition, value)}"


def _type_hint(comparison: Value, value: Value) -> str:
    """§7.4 never converts a value, so one of another type is just unequal, and nothing else would show the slip.

    A test for `null` is no such slip: it is meant to tell that type from the others.
    """
    operands = comparison["value"] if comparison["operator"] == "in" else [comparison["value"]]
    typed = [operand for operand in operands if operand is not None]
    if not typed or type(value) in map(type, operands):
        return ""
    lookalike = next((each for each in typed if _spelling(each) == _spelling(value)), typed[0])
    return f", whose type cannot match: {TYPE_NAMES[type(value)]} never equals {describe(lookalike)}"


def _spelling(value: Value) -> str:
    return describe(value).removeprefix("the number ").strip('"').lower()
