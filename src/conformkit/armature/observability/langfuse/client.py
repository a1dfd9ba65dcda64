"""What the observer needs from Langfuse: the entities of observability §8.2, and a client that takes them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias, TypeVar

ObservationType: TypeAlias = Literal["span", "generation", "embedding", "retriever", "tool"]
ObservationLevel: TypeAlias = Literal["DEFAULT", "WARNING", "ERROR"]


@dataclass(frozen=True, slots=True, kw_only=True)
class LangfuseObservation:
    """A unit of work in a trace. `None` is a field left unset; only a recorder fills in `children`."""

    type: ObservationType
    name: str
    metadata: Mapping[str, object] = field(default_factory=dict)
    level: ObservationLevel = "DEFAULT"
    status_message: str | None = None
    input: object = None
    output: object = None
    model: str | None = None
    model_parameters: Mapping[str, object] | None = None
    usage: Mapping[str, int] | None = None
    prompt_entity_link: object = None
    children: tuple[LangfuseObservation, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class LangfuseTrace:
    """One invocation, or one detached part of it. Only a recorder fills in `observations`."""

    id: str
    name: str
    metadata: Mapping[str, object] = field(default_factory=dict)
    input: object = None
    output: object = None
    session_id: str | None = None
    user_id: str | None = None
    observations: tuple[LangfuseObservation, ...] = ()


Entity_contra = TypeVar("Entity_contra", contravariant=True)


class LangfuseHandle(Protocol[Entity_contra]):
    """A trace or an observation that has begun. Times are nanoseconds since the epoch."""

    def start_observation(self, observation: LangfuseObservation, time: int) -> LangfuseHandle[LangfuseObservation]:
        """Open an observation beneath this one."""

    def update(self, entity: Entity_contra) -> None:
        """Replace the entity with a later version of itself."""

    def end(self, time: int) -> None:
        """Finish the entity at `time`, in nanoseconds since the epoch."""


class LangfuseClient(Protocol):
    """Where a `LangfuseObserver` writes. A client may also have any of these:

    - `tracer_provider`: the provider that its observations go through, or `None` if they go through none.
    - `takes_late_calls`: true if its handles accept `start_observation` after their `end`.
    - `masked(data)`: the data with the client's mask applied, for a payload that is about to be cut.
    """

    def start_trace(self, trace: LangfuseTrace, time: int) -> LangfuseHandle[LangfuseTrace]:
        """Open a trace. An id seen before continues that trace, as a resumed suspension does."""

    def start_late_observation(
        self, trace_id: str, observation: LangfuseObservation, time: int
    ) -> LangfuseHandle[LangfuseObservation]:
        """Open an observation at the top of a trace that has ended, and leave the trace's own fields alone."""

    def flush(self) -> None:
        """Block until everything that has ended is sent."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LangfuseCredentials:
    """A Langfuse project and the server that holds it."""

    public_key: str
    secret_key: str = field(repr=False)
    host: str

    def __post_init__(self) -> None:
        # The SDK takes an empty value to mean "use the environment, or Langfuse's cloud".
        for name in ("public_key", "secret_key", "host"):
            if not getattr(self, name):
                raise ValueError(f"Langfuse credentials need a non-empty `{name}`")
