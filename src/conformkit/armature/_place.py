"""The context variables that say where in an invocation the running code is. Only the engine sets them."""

from collections.abc import Mapping
from contextvars import ContextVar
from types import MappingProxyType
from typing import TypedDict, TypeVar

from msgspec import Struct

from conformkit.armature._delivery import Audience
from conformkit.armature.events import AttributeValue, Scope
from conformkit.armature.versions import Followed

T = TypeVar("T")


class Identity(TypedDict):
    """The fields that every `Event` takes from its source."""

    invocation_id: str
    correlation_id: str
    node_name: str
    namespace: tuple[str, ...]
    attempt_index: int
    fan_out_index: int | None
    branch_name: str | None
    fan_out_index_chain: tuple[int | None, ...]
    branch_name_chain: tuple[str | None, ...]
    invocation_metadata: Mapping[str, AttributeValue]
    scope: Scope | None


class Lineage(Struct, frozen=True):
    """What all the nodes of one run of one graph have in common."""

    invocation_id: str
    correlation_id: str
    session_id: str | None
    audience: Audience | None
    spec: Followed
    """The spec version that the outermost graph follows."""
    fan_out_index_chain: tuple[int | None, ...] = ()
    branch_name_chain: tuple[str | None, ...] = ()
    collecting: bool = False
    """Whether a fan-out or a parallel-branches node around here has the `collect` policy."""

    def descend(self, fan_out_index: int | None, branch_name: str | None, collecting: bool) -> "Lineage":
        return Lineage(
            self.invocation_id,
            self.correlation_id,
            self.session_id,
            self.audience,
            self.spec,
            (*self.fan_out_index_chain, fan_out_index),
            (*self.branch_name_chain, branch_name),
            self.collecting or collecting,
        )


class Place(Struct, frozen=True):
    """A node, or the invocation itself when `namespace` is empty."""

    lineage: Lineage
    namespace: tuple[str, ...]
    scope: Scope | None
    in_node_body: bool = False
    first_attempt: int = 0
    """Where retries count from: a node that runs again after a suspension keeps its index (suspension §3)."""

    def identity(self) -> Identity:
        lineage = self.lineage
        return Identity(
            invocation_id=lineage.invocation_id,
            correlation_id=lineage.correlation_id,
            node_name=self.namespace[-1] if self.namespace else "",
            namespace=self.namespace,
            attempt_index=ATTEMPT_INDEX.get(),
            fan_out_index=innermost(lineage.fan_out_index_chain),
            branch_name=innermost(lineage.branch_name_chain),
            fan_out_index_chain=lineage.fan_out_index_chain,
            branch_name_chain=lineage.branch_name_chain,
            invocation_metadata=METADATA.get(),
            scope=self.scope,
        )


def innermost(chain: tuple[T | None, ...]) -> T | None:
    """The last link that is set."""
    for link in reversed(chain):
        if link is not None:
            return link
    return None


PLACE: ContextVar[Place | None] = ContextVar("armature.place", default=None)
ATTEMPT_INDEX: ContextVar[int] = ContextVar("armature.attempt_index", default=0)
METADATA: ContextVar[Mapping[str, AttributeValue]] = ContextVar("armature.metadata", default=MappingProxyType({}))
