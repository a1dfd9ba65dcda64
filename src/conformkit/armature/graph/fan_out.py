"""Fan-out: one subgraph, run once for each item (pipeline-utilities §9)."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct

from conformkit.armature._interrupts import Pause
from conformkit.armature._place import Place
from conformkit.armature.checkpoint.records import FanOutInstanceProgress, FanOutKey
from conformkit.armature.events import ErrorPolicy, FanOutEventConfig
from conformkit.armature.graph.blueprint import Blueprint, Node, Plan
from conformkit.armature.graph.concurrency import (
    check_policy,
    error_entry,
    is_collected,
    require_choice,
    run_concurrently,
)
from conformkit.armature.graph.errors import CompileError, FanOutError, NodeException
from conformkit.armature.graph.execution import Frame
from conformkit.armature.graph.recording import Fork
from conformkit.armature.graph.reducers import combine
from conformkit.armature.graph.reporting import ActiveScope
from conformkit.armature.graph.state import Schema, list_depth, plain_type
from conformkit.armature.graph.subgraph import Projection, scope_fields
from conformkit.armature.pipeline import FailureIsolationMiddleware, Middleware, Update
from conformkit.armature.pipeline.middleware import compose

_IN_FLIGHT = FanOutInstanceProgress("in_flight")


class Contribution(Struct, frozen=True):
    """What a finished instance gives its parent: its collected value, or else its error entry."""

    result: Any
    extra_outputs: Mapping[str, Any]
    result_is_error: bool = False

    def as_progress(self) -> FanOutInstanceProgress:
        return FanOutInstanceProgress("completed", self.result, self.result_is_error, (), self.extra_outputs)


@dataclass(frozen=True, kw_only=True, eq=False)
class FanOutNode(Node):
    """The settings of §9. `projection` holds its `inputs` and `extra_outputs`."""

    kind = "fan_out"
    graph: Blueprint
    collect_field: str
    target_field: str
    items_field: str | None
    item_field: str | None
    count: int | Callable[[Any], int] | None
    concurrency: int | Callable[[Any], int | None] | None
    error_policy: ErrorPolicy
    on_empty: Literal["raise", "noop"]
    count_field: str | None
    errors_field: str | None
    projection: Projection
    instance_middleware: tuple[Middleware, ...]

    def subgraphs(self) -> Sequence[Blueprint]:
        return (self.graph,)

    def check(self, schema: Schema[Any]) -> Sequence[str]:
        user = f"fan-out {self.name!r}"
        self._check_mode(user)
        require_choice(f"the on_empty of {user}", self.on_empty, ("raise", "noop"))
        check_policy(self.error_policy, self.errors_field, schema, user)
        self._check_fields(schema, user)
        self._check_degraded_updates(user)
        seed = (
            self.items_field
            if self.item_field == self.collect_field
            else self.projection.inputs.get(self.collect_field)
        )
        collected = [self.target_field] if seed == self.target_field else []
        return [*self.projection.check(schema, self.graph.schema, user), *collected]

    def _check_mode(self, user: str) -> None:
        by_items = self.items_field is not None
        if by_items == (self.count is not None) or by_items != (self.item_field is not None):
            message = f"{user} needs either items_field with item_field, or count alone"
            raise CompileError("fan_out_count_mode_ambiguous", message)

    def _check_fields(self, schema: Schema[Any], user: str) -> None:
        schema.require([self.items_field, self.target_field, self.count_field], user)
        if self.items_field is not None and not list_depth(schema.fields[self.items_field].annotation):
            raise CompileError("fan_out_field_not_list", f"{user} iterates over {self.items_field!r}, not a list field")
        self.graph.schema.require([self.item_field, self.collect_field], user)
        if self.count_field is not None and plain_type(schema.fields[self.count_field].annotation) is not int:
            raise CompileError("mapping_references_undeclared_field", f"the count_field of {user} must be an int field")

    def _check_degraded_updates(self, user: str) -> None:
        """A fixed degraded update has to fill its instance's slot (§9.8)."""
        for layer in self.instance_middleware:
            update = layer.degraded_update if isinstance(layer, FailureIsolationMiddleware) else None
            if isinstance(update, Mapping) and self.collect_field not in update:
                message = f"a degraded_update of {user} does not set its collect_field, {self.collect_field!r}"
                raise CompileError("fan_out_degraded_update_missing_collect_field", message)

    def plan(self, state: Any) -> Plan:
        config = FanOutEventConfig(self._count(state), self._concurrency(state), self.error_policy, self.name)
        return Plan({"fan_out_config": config}, {"fan_out_config": config, **scope_fields(self.graph)})

    def _count(self, state: Any) -> int:
        if self.items_field is not None:
            return len(getattr(state, self.items_field))
        count = self.count(state) if callable(self.count) else self.count
        if type(count) is not int or count < 0:
            raise FanOutError(self.name, "fan_out_invalid_count", f"needs a count of 0 or more, not {count!r}", state)
        return count

    def _concurrency(self, state: Any) -> int | None:
        limit = self.concurrency(state) if callable(self.concurrency) else self.concurrency
        if limit is not None and (type(limit) is not int or limit < 1):
            problem = f"needs a concurrency of 1 or more, or None, not {limit!r}"
            raise FanOutError(self.name, "fan_out_invalid_concurrency", problem, state)
        return limit

    async def run(self, state: Any, plan: Plan, frame: Frame, place: Place) -> Update:
        config: FanOutEventConfig = plan.event_fields["fan_out_config"]
        if config.item_count == 0 and self.on_empty == "raise":
            raise FanOutError(self.name, "fan_out_empty", "has no instances; pass on_empty='noop' to allow that", state)
        instances = _Instances(self, state, frame, place, config.item_count)
        try:
            await run_concurrently(instances.run, instances.unfinished(), config.concurrency)
        except Pause as pause:
            pause.update = self.fan_in(frame.graph.schema, instances.finished) if pause.mark_node_completed else {}
            raise
        except Exception as error:
            raise NodeException(self.name, error, frame.state) from error
        return self.fan_in(frame.graph.schema, instances.finished)

    def fan_in(self, schema: Schema[Any], finished: Mapping[int, Contribution]) -> Update:
        """The instances' contributions as one update, in the order of their indices (§9.3, §9.4)."""
        ordered = [finished[index] for index in sorted(finished)]
        successes = [each for each in ordered if not each.result_is_error]
        update: dict[str, Any] = {self.target_field: [each.result for each in successes]}
        for field, source in self.projection.outputs.items():
            if successes:
                update[field] = self._extra_output(
                    schema, field, [each.extra_outputs.get(source) for each in successes]
                )
        if self.errors_field is not None:
            update[self.errors_field] = [each.result for each in ordered if each.result_is_error]
        if self.count_field is not None:
            update[self.count_field] = len(ordered)
        return update

    def _extra_output(self, schema: Schema[Any], field: str, values: list[Any]) -> Any:
        """A parent field that holds a list of such values gets them as one list. Any other takes them in turn."""
        reducer, source = schema.reducers[field], self.graph.schema.fields[self.projection.outputs[field]]
        if reducer.nested or list_depth(schema.fields[field].annotation) > list_depth(source.annotation):
            return values
        return combine(reducer, [[None] if value is None and reducer.itemwise is list else value for value in values])


class _Instances:
    """The instances of one attempt at a fan-out."""

    def __init__(self, node: FanOutNode, state: Any, frame: Frame, place: Place, count: int) -> None:
        self._node = node
        self._frame = frame
        self._place = place
        self._count = count
        self._inputs = node.projection.inward(state)
        self._items = getattr(state, node.items_field) if node.items_field is not None else ()
        self._sources = tuple(node.projection.outputs.values())
        self._scope_fields = scope_fields(node.graph)
        self._recorder = frame.run.recorder
        self._key: FanOutKey | None = None
        self.finished: dict[int, Contribution] = {}
        if self._recorder is not None:
            self._key, saved = self._recorder.enter_fan_out(place, count, frame.fork)
            self.finished = {index: self._revive(each) for index, each in saved.items()}

    def unfinished(self) -> list[int]:
        return [index for index in range(self._count) if index not in self.finished]

    async def run(self, index: int) -> None:
        node, outer = self._node, self._place
        place = Place(outer.lineage.descend(index, None, node.error_policy == "collect"), outer.namespace, outer.scope)
        if self._recorder is not None and self._key is not None:
            self._recorder.mark(self._key, index, _IN_FLIGHT)
        try:
            result = self._contribution(await self._start(index, place))
        except Pause as pause:
            pause.attribute_to(fan_out_index=index)
            raise
        except Exception as error:
            if not is_collected(node.error_policy, error):
                raise
            result = Contribution(error_entry(error, fan_out_index=str(index)), {}, result_is_error=True)
        self.finished[index] = result
        if self._recorder is not None and self._key is not None:
            self._recorder.mark(self._key, index, result.as_progress())
            await self._recorder.save(place, self._frame.run.next_step - 1, self._fork(index))

    def _start(self, index: int, outside: Place) -> Awaitable[Update]:
        node = self._node
        values = self._inputs if node.item_field is None else {**self._inputs, node.item_field: self._items[index]}
        first = node.graph.schema.build(values, node.name)
        if not (node.instance_middleware or outside.lineage.audience):
            return self._frame.run_child(node.graph, outside, self._fork(index), first)
        scope = ActiveScope(outside, "instance", node.name, first, self._scope_fields)

        def attempt(state: Any) -> Awaitable[Update]:
            return self._frame.run_child(node.graph, scope.place, self._fork(index), state)

        return scope.around(compose(node.instance_middleware, attempt), first)

    def _fork(self, index: int) -> Fork | None:
        if self._recorder is None:
            return None
        return Fork.within(self._frame.fork, self._frame.states, self._key, index)

    def _contribution(self, values: Update) -> Contribution:
        """A field that middleware left out contributes None, so that the slot is kept (§9.3)."""
        extras = {source: values.get(source) for source in self._sources}
        return Contribution(values.get(self._node.collect_field), extras)

    def _revive(self, saved: FanOutInstanceProgress) -> Contribution:
        if saved.result_is_error:
            return Contribution(saved.result, {}, result_is_error=True)
        revive = self._node.graph.schema.revive
        extras = {source: revive(source, saved.extra_outputs.get(source)) for source in self._sources}
        return Contribution(revive(self._node.collect_field, saved.result), extras)
