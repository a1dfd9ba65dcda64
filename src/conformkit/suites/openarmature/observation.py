"""The Observation: what a driver saw, as plain JSON data in named channels."""

from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category
from conformkit.suites.openarmature.areas import modules_of


class Channel(Struct, frozen=True):
    """One kind of record. A driver leaves out a channel that it did not watch; an empty one means "none seen"."""

    name: str
    type: Any
    help: str
    at: Literal["step", "setup"] = "step"


class Observation(Struct, frozen=True, omit_defaults=True):
    """`steps` has one mapping of channels for each step of the Scenario; `setup` has those outside any step.

    With `run_count`, the whole Scenario is played again, and `reruns` holds the Observations after the first.
    """

    steps: list[dict[str, Any]]
    setup: dict[str, Any] = {}
    reruns: "list[Observation]" = []


@cache
def channels() -> dict[tuple[str, str], Channel]:
    """Every channel, by where it is recorded and its name."""
    modules = modules_of("conformkit.suites.openarmature.channels")
    return {(channel.at, channel.name): channel for module in modules for channel in module.CHANNELS}


def read_observation(data: Json, steps: int) -> Observation:
    """Admit a driver's answer to a Scenario of so many steps. Channels that only a plug-in knows pass as they are."""
    observation: Observation = _convert(data, Observation, "The Observation")
    for run in (observation, *observation.reruns):
        if len(run.steps) != steps:
            message = f"The Scenario has {steps} step(s), but the Observation has {len(run.steps)}."
            raise DriverError(Category.DRIVER_PROTOCOL, message)
        for at, record in (("setup", run.setup), *(("step", step) for step in run.steps)):
            for name, value in record.items():
                if channel := channels().get((at, name)):
                    _convert(value, _holder(channel.type), f"The channel `{name}`", held=True)
    return observation


@cache
def _holder(annotation: Any) -> type[Struct]:
    # msgspec keeps what it learns of a Struct, and would study any other type again on each call.
    return msgspec.defstruct("Holder", [("value", annotation)])


def _convert(data: Json, annotation: Any, what: str, *, held: bool = False) -> Any:
    try:
        return msgspec.convert({"value": data} if held else data, annotation)
    except msgspec.ValidationError as error:
        detail = str(error).replace("`$.value", "`$") if held else error
        raise DriverError(Category.DRIVER_PROTOCOL, f"{what} is malformed: {detail}") from None
