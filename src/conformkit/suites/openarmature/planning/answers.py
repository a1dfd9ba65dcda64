"""A driver's answer to one Plan: what it must look like, and what the kit works out from it."""

from collections.abc import Collection, Mapping
from functools import cache
from types import GenericAlias
from typing import Annotated, NoReturn, get_origin

import msgspec
from msgspec import UNSET, Meta, Struct

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.observation import Channels
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.steps import Invoke
from conformkit.suites.openarmature.planning.derived import Derivation, derivations

ALWAYS = ("compile_error", "outcome", "error")
"""The channels that every driver records. Without them, an error that a case does not expect would go unseen."""


def blank_step(plan: Plan, channels: Channels) -> dict[str, Json]:
    """The channels of a step in which nothing happens."""
    lists = (name for name in plan.record if (each := channels.get(("step", name))) and get_origin(each.type) is list)
    by_name = {
        "observer_events": [each.name for each in plan.observers],
        "collected_events": [each.name for each in plan.collectors],
    }
    return {
        **{name: [] for name in lists},
        **{name: {each: [] for each in by_name[name]} for name in by_name if name in plan.record},
    }


@cache
def answer_type(version: str) -> type[Struct]:
    """An answer, with the whole type of each channel."""

    def record(at: str, summary: str) -> type[Struct]:
        own = (each for each in edition_of(version).channels.values() if each.at == at)
        fields = [(each.name, Annotated[each.whole_type, Meta(description=each.help)], UNSET) for each in own]
        return msgspec.defstruct(f"{at.capitalize()}Channels", fields, namespace={"__doc__": summary})

    steps = GenericAlias(list, record("step", "What happened during one step."))
    setup = record("setup", "What happened while the Plan's graph was built.")
    summary = "What a driver saw. It has an item for each of the Plan's steps, or none if the graph did not compile."
    return msgspec.defstruct("Answer", [("steps", steps), ("setup", setup, UNSET)], namespace={"__doc__": summary})


def admitted(answer: Json, plan: Plan) -> Json:
    """The answer, if it fits the Plan. Otherwise raises `driver_protocol`, with the path of what does not."""
    try:
        msgspec.convert(answer, answer_type(plan.spec_version))
    except msgspec.ValidationError as error:
        hint = (
            ". A member that is optional and has no value is left out, not null" if "got `null`" in str(error) else ""
        )
        _misfit(f"{error}{hint}")
    if "compile_error" in answer.get("setup", {}):
        return answer
    if len(answer["steps"]) != len(plan.steps):
        _misfit(f"The Plan has {len(plan.steps)} step(s), and the answer {len(answer['steps'])} - at `$.steps`")
    for index, step in enumerate(answer["steps"]):
        if absent := [name for name in plan.blank if name not in step]:
            _misfit(f"`{absent[0]}` is due even if it is empty, as in the Plan's `blank` - at `$.steps[{index}]`")
        if not step.keys() & {"outcome", "error", "turn_returned"}:
            _misfit(f"Object missing required field `outcome` - at `$.steps[{index}]`")
        if step.get("outcome") == "errored" and "error" not in step:
            _misfit(f"The outcome `errored` needs its `error` - at `$.steps[{index}]`")
        has_state = isinstance(plan.steps[index], Invoke) and step.get("outcome") in ("completed", "suspended")
        if has_state and "state" in plan.record and "state" not in step:
            _misfit(f"The outcome `{step['outcome']}` needs its `state` - at `$.steps[{index}]`")
    return answer


def _misfit(detail: str) -> NoReturn:
    raise DriverError(Category.DRIVER_PROTOCOL, f"The answer does not fit `conformkit schema answer`: {detail}")


def completed(answer: Json, plan: Plan, wanted: Collection[str]) -> Json:
    """The Observation of one run. Of the channels that are `wanted` and were not recorded, some follow from others."""
    unasked = [name for name in wanted if name not in plan.record]
    derived = {name: derive for name, derive in derivations(plan).items() if name in unasked}
    setup = _without(answer.get("setup", {}), unasked)
    if error := setup.get("compile_error"):
        steps = [{"outcome": "errored", "error": error} for _ in plan.steps]
    else:
        steps = [_completed_step(_without(step, unasked), derived) for step in answer["steps"]]
    unrecorded = [name for name in unasked if name not in derived]
    return {"setup": setup, "steps": steps, **({"unrecorded": unrecorded} if unrecorded else {})}


def _without(record: dict[str, Json], names: Collection[str]) -> dict[str, Json]:
    return {name: value for name, value in record.items() if name not in names}


def _completed_step(step: dict[str, Json], derived: Mapping[str, Derivation]) -> dict[str, Json]:
    if "error" in step:
        step.setdefault("outcome", "errored")
    for name, derive in derived.items():
        if (value := derive(step)) is not None:
            step[name] = value
    return step
