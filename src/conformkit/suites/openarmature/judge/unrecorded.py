"""Telling whether a check asks for a channel that the driver was never told to record."""

import copy
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from conformkit.suites.openarmature.observation import Observation


def watched(observation: Observation) -> tuple[Observation, set[str]]:
    """The Observation, and a set that receives each of its `unrecorded` channels that a reader then asks for."""
    asked: set[str] = set()
    if not observation.unrecorded:
        return observation, asked
    setup, *steps = (_Watched(each, observation.unrecorded, asked) for each in (observation.setup, *observation.steps))
    return replace(observation, setup=setup, steps=steps), asked


class _Watched(dict[str, Any]):
    def __init__(self, channels: dict[str, Any], unrecorded: Collection[str], asked: set[str]) -> None:
        super().__init__(channels)
        self._unrecorded = unrecorded
        self._asked = asked

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Watched":
        return _Watched(copy.deepcopy(dict(self.items()), memo), self._unrecorded, self._asked)

    def __contains__(self, name: object) -> bool:
        if isinstance(name, str) and name in self._unrecorded:
            self._asked.add(name)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        return super().__getitem__(name) if name in self else default
