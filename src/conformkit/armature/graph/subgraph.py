"""A graph as a node of another, and the projection of state across that boundary (graph-engine §2)."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from conformkit.armature._place import Place
from conformkit.armature.graph.blueprint import Blueprint, Node, Plan
from conformkit.armature.graph.errors import CompileError
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.state import Schema
from conformkit.armature.pipeline import Update


class Projection(Struct, frozen=True):
    """Which fields cross a boundary. Both mappings go from the field written to the field read."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]

    def check(self, parent: Schema[Any], child: Schema[Any], user: str) -> list[str]:
        """Refuse undeclared fields. Returns the parent's fields that go in and come back by the same field."""
        parent.require([*self.inputs.values(), *self.outputs], user)
        child.require([*self.inputs, *self.outputs.values()], user)
        return [field for field, source in self.outputs.items() if self.inputs.get(source) == field]

    def inward(self, parent_state: Any) -> dict[str, Any]:
        return {field: getattr(parent_state, source) for field, source in self.inputs.items()}

    def outward(self, child_values: Mapping[str, Any]) -> dict[str, Any]:
        """A field that the child left out, as a degraded branch may, contributes nothing."""
        return {field: child_values[source] for field, source in self.outputs.items() if source in child_values}


def choose_projection(
    node_name: str,
    shared_fields: Collection[str],
    maps: tuple[Mapping[str, str] | None, Mapping[str, str] | None],
    sets: tuple[Collection[str] | None, Collection[str] | None],
) -> Projection:
    """The projection that the maps or the same-name sets declare. By default nothing goes in, and shared names out."""
    if sets == (None, None):
        inputs, outputs = maps
        return Projection(dict(inputs or {}), _same_names(shared_fields) if outputs is None else dict(outputs))
    if maps != (None, None):
        message = f"node {node_name!r} has both inputs/outputs and projects_in/projects_out; keep one form"
        raise CompileError("conflicting_projection_forms", message)
    return Projection(_same_names(sets[0] or ()), _same_names(sets[1] or ()))


def _same_names(fields: Collection[str]) -> dict[str, str]:
    return {field: field for field in fields}


def scope_fields(graph: Blueprint) -> dict[str, Any]:
    """What a scope says about the graph that runs in it."""
    return {"entry_node": graph.entry, "subgraph_identity": graph.name}


@dataclass(frozen=True, kw_only=True, eq=False)
class SubgraphNode(Node):
    """Runs a graph on its own state, and returns the fields that project out."""

    kind = "subgraph"
    graph: Blueprint
    projection: Projection

    def subgraphs(self) -> Sequence[Blueprint]:
        return (self.graph,)

    def check(self, schema: Schema[Any]) -> Sequence[str]:
        return self.projection.check(schema, self.graph.schema, f"subgraph node {self.name!r}")

    def plan(self, state: Any) -> Plan:
        return Plan(scope_fields=scope_fields(self.graph))

    async def run(self, state: Any, plan: Plan, frame: Frame, place: Place) -> Update:
        # Only the first attempt continues from a saved point. A retry starts the subgraph afresh.
        resume, frame.resume = frame.resume.within_subgraph() if frame.resume else None, None
        first = resume.states[0] if resume else self.graph.schema.build(self.projection.inward(state), self.name)
        inside = Place(place.lineage.descend(None, None, False), place.namespace, place.scope)
        return self.projection.outward(await frame.run_child(self.graph, inside, frame.fork, first, resume))
