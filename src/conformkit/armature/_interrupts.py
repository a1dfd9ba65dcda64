"""The engine's own control flow. These are not `Exception`s, so no middleware or error policy catches them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from conformkit.armature.errors import ArmatureError
from conformkit.armature.events import SignalDescriptor


class Abort(BaseException):
    """Takes an error straight to the caller of the invocation: a broken store is not a node's failure."""

    def __init__(self, error: ArmatureError) -> None:
        self.error = error


class Pause(BaseException):
    """Unwinds the invocation from a call of `suspend`, and learns on the way where it will continue."""

    def __init__(
        self, descriptor: SignalDescriptor, mark_node_completed: bool, accepts: tuple[str, ...] | None
    ) -> None:
        self.descriptor = descriptor
        self.mark_node_completed = mark_node_completed
        self.accepts = accepts
        self.update: Mapping[str, Any] = {}
        """What the siblings of a suspended instance or branch had contributed."""
        self.namespace: tuple[str, ...] = ()
        self.states: tuple[BaseModel, ...] = ()
        self.step = 0
        self.attempt_index = 0

    def attribute_to(self, **source: int | str) -> None:
        """Name the suspending instance or branch in the descriptor's metadata (suspension §8.2, §8.3)."""
        metadata = self.descriptor.metadata
        if isinstance(metadata, BaseModel):
            metadata = metadata.model_dump()
        elif not isinstance(metadata, Mapping):
            metadata = {} if metadata is None else {"value": metadata}
        self.descriptor = replace(self.descriptor, metadata={**metadata, **source})
