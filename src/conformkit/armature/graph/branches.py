"""Parallel branches: different subgraphs or functions, run side by side (pipeline-utilities §11)."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from conformkit.armature._interrupts import Pause
from conformkit.armature._place import PLACE, Place
from conformkit.armature.events import ErrorPolicy, ParallelBranchesEventConfig
from conformkit.armature.graph.blueprint import Blueprint, Node, Plan
from conformkit.armature.graph.concurrency import check_policy, error_entry, is_collected, run_concurrently
from conformkit.armature.graph.errors import CompileError, NodeException, ParallelBranchesBranchFailed
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.functions import NodeFunction, as_async
from conformkit.armature.graph.recording import Fork
from conformkit.armature.graph.reducers import Reducer, append, combine, last_write_wins
from conformkit.armature.graph.reporting import ActiveScope, EventPair
from conformkit.armature.graph.state import Schema
from conformkit.armature.graph.subgraph import Projection, scope_fields
from conformkit.armature.pipeline.middleware import Middleware, Update, compose

if TYPE_CHECKING:
    from conformkit.armature.graph.compiled import CompiledGraph


@dataclass(frozen=True, slots=True, kw_only=True)
class BranchSpec:
    """One branch: a `subgraph` with its `inputs` and `outputs`, or a `call` on the parent's state.

    It is skipped if `when` is false of the parent's state.
    """

    subgraph: "CompiledGraph[Any] | None" = None
    call: NodeFunction | None = None
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    middleware: Sequence[Middleware] = ()
    when: Callable[[Any], bool] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class ParallelBranchesNode(Node):
    """Runs its branches, and returns their contributions in the order in which they were declared."""

    kind = "parallel_branches"
    branches: Mapping[str, BranchSpec]
    error_policy: ErrorPolicy
    errors_field: str | None

    def subgraphs(self) -> Sequence[Blueprint]:
        return [spec.subgraph._blueprint for spec in self.branches.values() if spec.subgraph is not None]

    def named_branches(self) -> Mapping[str, Blueprint | None]:
        return {name: spec.subgraph._blueprint if spec.subgraph else None for name, spec in self.branches.items()}

    def check(self, schema: Schema[Any]) -> Sequence[str]:
        if not self.branches:
            raise CompileError("parallel_branches_no_branches", f"node {self.name!r} has no branches")
        check_policy(self.error_policy, self.errors_field, schema, f"node {self.name!r}")
        return [field for name, spec in self.branches.items() for field in self._check_branch(name, spec, schema)]

    def _check_branch(self, name: str, spec: BranchSpec, schema: Schema[Any]) -> Sequence[str]:
        user = f"branch {name!r} of node {self.name!r}"
        if name and spec.subgraph is not None and spec.call is None:
            return Projection(spec.inputs, spec.outputs).check(schema, spec.subgraph._blueprint.schema, user)
        if name and spec.call is not None and not (spec.subgraph or spec.inputs or spec.outputs):
            return ()
        message = f"{user} needs a name, and either a subgraph or a call; a call takes no inputs or outputs"
        raise CompileError("parallel_branches_invalid_branch_spec", message)

    def plan(self, state: Any) -> Plan:
        dispatched = tuple(name for name, spec in self.branches.items() if spec.when is None or spec.when(state))
        config = ParallelBranchesEventConfig(tuple(self.branches), len(dispatched), self.error_policy, self.name)
        fields = {"parallel_branches_config": config}
        return Plan(fields, fields, dispatched)

    async def run(self, state: Any, plan: Plan, frame: Frame, place: Place) -> Update:
        finished: dict[str, Update] = {}

        async def run_branch(name: str) -> None:
            finished[name] = await self._under_policy(name, state, frame, place)

        try:
            await run_concurrently(run_branch, plan.branches, None)
        except Pause as pause:
            pause.update = self.fan_in(frame.graph.schema, finished) if pause.mark_node_completed else {}
            raise
        return self.fan_in(frame.graph.schema, finished)

    def fan_in(self, schema: Schema[Any], finished: Mapping[str, Update]) -> Update:
        """The contributions as one update, in the order of declaration and not of completion (§11.4)."""
        updates: dict[str, list[Any]] = defaultdict(list)
        for name in self.branches:
            for target, value in finished.get(name, {}).items():
                updates[target].append(value)
        return {name: combine(self._reducer(schema, name), each) for name, each in updates.items()}

    def _reducer(self, schema: Schema[Any], field: str) -> Reducer:
        """Every failure is recorded (§11.5), so the last must not replace the others in a field without a reducer."""
        reducer = schema.reducers.get(field, last_write_wins)
        return append if field == self.errors_field and reducer is last_write_wins else reducer

    async def _under_policy(self, name: str, state: Any, frame: Frame, outer: Place) -> Update:
        lineage = outer.lineage.descend(None, name, self.error_policy == "collect")
        try:
            return await _run_branch(
                name, self.branches[name], state, frame, Place(lineage, outer.namespace, outer.scope)
            )
        except Pause as pause:
            pause.attribute_to(branch_name=name)
            raise
        except Exception as error:
            if not is_collected(self.error_policy, error):
                raise ParallelBranchesBranchFailed(self.name, error, frame.state, branch_name=name) from error
            return {} if self.errors_field is None else {self.errors_field: [error_entry(error, branch_name=name)]}


async def _run_branch(name: str, spec: BranchSpec, state: Any, frame: Frame, outside: Place) -> Update:
    if spec.subgraph is None:
        scope = ActiveScope(outside, "branch", name, state, {})
        attempt = partial(_call, spec.call and as_async(spec.call), frame, scope.place, frame.run.take_step())
        return dict(await scope.around(compose(spec.middleware, attempt), state))
    graph, projection = spec.subgraph._blueprint, Projection(spec.inputs, spec.outputs)
    first = graph.schema.build(projection.inward(state), outside.namespace[-1])
    scope = ActiveScope(outside, "branch", name, first, scope_fields(graph))

    def run_subgraph(state: Any) -> Awaitable[Update]:
        return frame.run_child(graph, scope.place, Fork.within(frame.fork, frame.states, None, None), state)

    return projection.outward(await scope.around(compose(spec.middleware, run_subgraph), first))


async def _call(function: Any, frame: Frame, branch: Place, step: int, state: Any) -> Update:
    """One attempt at a callable branch, which stands in for a node of the branch's name (graph-engine §6)."""
    name = str(branch.lineage.branch_name_chain[-1])
    place = Place(branch.lineage, (*frame.namespace, name), branch.scope, in_node_body=True)
    events = None
    if audience := place.lineage.audience:
        events = EventPair(audience, place.identity(), step=step, pre_state=state, parent_states=frame.parent_states)
    token = PLACE.set(place)
    try:
        update: Update = await function(state)
    except BaseException as error:
        if events is not None:
            events.close(NodeException(name, error, state) if isinstance(error, Exception) else error)
        raise
    finally:
        PLACE.reset(token)
    if events is not None:
        events.close(*frame.graph.schema.preview(state, update, name))
    return update
