"""The Observation: what a driver saw, as plain JSON data in named channels."""

from collections.abc import Mapping
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

from conformkit.runner.driver import DriverError, Json
from conformkit.runner.results import Category


class Channel(Struct, frozen=True):
    """One kind of record. A driver leaves out a channel that it did not watch; an empty one means "none seen".

    Where protocol 1 admits less than the whole type, as it does of events, `exact` is the whole one.
    """

    name: str
    type: Any
    help: str
    at: Literal["step", "setup"] = "step"
    exact: Any = None

    @property
    def whole_type(self) -> Any:
        return self.exact or self.type


Channels: TypeAlias = Mapping[tuple[str, str], Channel]
"""Every channel, by where it is recorded and its name."""


class Observation(Struct, frozen=True, omit_defaults=True):
    """`steps` has one mapping of channels for each step of the Scenario; `setup` has those outside any step.

    With `run_count`, the whole Scenario is played again, and `reruns` holds the Observations after the first. The
    other two come of Plans. `unrecorded` are channels that the driver was not asked for, and `unprobed` is one more
    run, in which the graph had no middleware or observer but the case's own.
    """

    steps: list[dict[str, Any]]
    setup: dict[str, Any] = {}
    reruns: "list[Observation]" = []
    unrecorded: list[str] = []
    unprobed: "Observation | None" = None


def read_observation(data: Json, steps: int, channels: Channels) -> Observation:
    """Admit a driver's answer to a Scenario of so many steps. Channels that only a plug-in knows pass as they are."""
    observation: Observation = _convert(data, Observation, "The Observation")
    for run in (observation, *observation.reruns, *filter(None, [observation.unprobed])):
        if len(run.steps) != steps:
            message = f"The Scenario has {steps} step(s), but the Observation has {len(run.steps)}."
            raise DriverError(Category.DRIVER_PROTOCOL, message)
        for at, record in (("setup", run.setup), *(("step", step) for step in run.steps)):
            for name, value in record.items():
                if channel := channels.get((at, name)):
                    _convert(value, _holder(channel.type), f"The channel `{name}`", held=True)
    return observation


def observation_type(channels: Channels) -> type[Struct]:
    """An Observation with each channel spelt out, from which msgspec derives the schema."""

    def record(at: str) -> type[Struct]:
        own = (each for each in channels.values() if each.at == at)
        fields = [(each.name, Annotated[each.type, msgspec.Meta(description=each.help)], msgspec.UNSET) for each in own]
        return msgspec.defstruct(f"{at.capitalize()}Channels", fields)

    steps = GenericAlias(list, record("step"))
    fields: list[Any] = [("steps", steps), ("setup", record("setup"), msgspec.UNSET), ("reruns", list[Any], [])]
    return msgspec.defstruct("Observation", fields)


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
