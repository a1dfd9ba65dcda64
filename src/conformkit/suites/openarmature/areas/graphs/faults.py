"""Faults in compiling a graph, merging its state and following its edges (graph-engine §2 to §4)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic.fields import FieldInfo

from conformkit.armature.graph import END, blueprint, builder, execution, state
from conformkit.armature.graph.errors import NodeException, RoutingError
from conformkit.armature.graph.execution import Step
from conformkit.armature.graph.state import Schema
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.audit.stand_ins import Real, always, refuses, skipped, then
from conformkit.suites.openarmature.lowering import graphs
from conformkit.suites.openarmature.lowering.draft import GraphSite, NodeSite
from conformkit.suites.openarmature.scenario import Directive


def _is_conditional(step: Step) -> bool:
    return callable(step._frame.graph.edges.get(step._node.name))


async def _route_on_old_state(execute: Real, step: Step) -> Any:
    frame, name = step._frame, step._node.name
    graph, before = frame.graph, frame.state
    edge: Any = graph.edges[name]
    frame.graph = replace(graph, edges={**graph.edges, name: lambda _: edge(before)})
    try:
        return await execute(step)
    finally:
        frame.graph = graph


def _end_when_lost(route: Real, *arguments: object) -> Any:
    try:
        return route(*arguments)
    except RoutingError:
        return END


def _reducer(name: str, wrong: Callable[[Real, Any, Any], object]) -> Patch:
    """`wrong` gets the canonical reducer, the prior value and the update. What the reducer refuses is still refused."""

    def reduce(real: Real, prior: Any, update: Any) -> object:
        real(prior, update)
        return wrong(real, prior, update)

    def is_declared(_cls: object, _name: str, field: FieldInfo) -> bool:
        return any(getattr(each, "name", None) == name for each in field.metadata)

    return around(
        state, "_declared_reducer", then(lambda real: replace(real, reduce=partial(reduce, real))), is_declared
    )


def _inline_first(declared: Real, site: GraphSite) -> object:
    inline = site.args.values["subgraph"]
    return declared(site) | {inline["name"]: inline}


def _from_scratch(reduce: Real, prior: list[Any], update: list[Any]) -> Any:
    return reduce([], prior + update)


def _updated_last(reduce: Real, prior: list[Any], update: list[Any]) -> list[Any]:
    return sorted(reduce(prior, update), key=lambda item: update.index(item) if item in update else -1)


def _deep_merge(merge: Real, prior: Any, update: Any) -> Any:
    if not (isinstance(prior, dict) and isinstance(update, dict)):
        return update
    return merge(prior, {key: _deep_merge(merge, prior.get(key), value) for key, value in update.items()})


def _leaves(value: object) -> list[Any]:
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list) else [value]


def _without_nulls(merge: Real, schema: object, prior: object, update: Mapping[str, Any], node: str) -> Any:
    return merge(schema, prior, {name: value for name, value in update.items() if value is not None}, node)


def _is_invalid(schema: Schema[Any], prior: Any, values: Mapping[str, Any]) -> bool:
    return refuses(schema.cls.model_validate, {**vars(prior), **values})


def _projection(wrong: Callable[[dict[str, str], Any, Any], tuple[Any, Any]]) -> Patch:
    """`wrong` gets the names that both graphs declare, `inputs` and `outputs`, and returns the last two."""

    def choose(real: Real, node: str, shared: list[str], maps: tuple[Any, Any], sets: object) -> Any:
        return real(node, shared, wrong({name: name for name in shared}, *maps), sets)

    return around(
        builder, "choose_projection", choose, lambda _node, shared, _maps, sets: shared and sets == (None, None)
    )


def _sorted_by_key(operations_of: Real, directives: Sequence[Directive], site: object) -> Any:
    """A prompt is still rendered first, since the call that sorts before it would have nothing to send."""
    return operations_of(sorted(directives, key=lambda each: (not each.name.startswith("renders_"), each.name)), site)


def _is_unsorted(directives: Sequence[Directive], site: NodeSite) -> bool:
    names = [each.name for each in directives if each.name in site.rules.actions]
    return names != sorted(names)


def _without_cause(make: Real, *arguments: object) -> Exception:
    """`raise … from` sets the cause afterwards, so the error must refuse it."""
    error: Exception = make(*arguments)
    error.__class__ = type(make.__name__, (type(error),), {"__cause__": property(always(None), skipped)})
    return error


def _anonymous(make: Real, _field: str, _reducer: str, node: str, cause: Exception, prior: object) -> Any:
    return make("?", "?", node, cause, prior)


def _is_flat(schema: Schema[Any], _prior: object, name: str, update: object, _node: str) -> bool:
    is_flattened = name in schema.reducers and schema.reducers[name].name == "concat_flatten"
    return is_flattened and isinstance(update, list) and not any(isinstance(item, list) for item in update)


def _wrapped(reduce: Real, schema: object, prior: object, name: str, update: object, node: str) -> Any:
    return reduce(schema, prior, name, [update], node)


def _new_keys_unregistered(reduce: Real, schema: Schema[Any], prior: Any, name: str, update: Any, node: str) -> Any:
    held = getattr(prior, name)
    merged = reduce(schema, prior, name, update, node)[: len(held)]
    return merged + [item for item in update if len(reduce(schema, prior, name, [item], node)) > len(held)]


def _is_merged_by_key(schema: Schema[Any], _prior: object, name: str, *_: object) -> bool:
    return name in schema.reducers and schema.reducers[name].name == "merge_by_key"


async def _from_last_visit(
    run_child: Real,
    frame: execution.Frame,
    graph: blueprint.Blueprint,
    place: Any,
    fork: None,
    first: Any,
    *rest: object,
) -> Any:
    left = vars(graph.schema).setdefault("left", {})
    kept = {name: value for name, value in left.items() if name not in first.model_fields_set}
    left |= await run_child(frame, graph, place, fork, first.model_copy(update=kept), *rest)
    return dict(left)


FAULTS = (
    Fault(
        "directives-sorted-by-key",
        "Runs a node's directives in alphabetical order, not as they are written.",
        around(graphs, "operations_of", _sorted_by_key, _is_unsorted),
    ),
    Fault(
        "edge-routed-on-old-state",
        "Gives a conditional edge the state from before its node's update.",
        around(Step, "execute", _route_on_old_state, _is_conditional),
    ),
    Fault(
        "unknown-route-ends-graph",
        "Stops as if at END when an edge names no node.",
        around(
            blueprint.Blueprint, "route", _end_when_lost, lambda graph, source, _: callable(graph.edges.get(source))
        ),
    ),
    Fault(
        "edge-failure-as-node-failure",
        "Reports an edge that raised as node_exception.",
        around(blueprint, "EdgeException", lambda _, *failure: NodeException(*failure)),
    ),
    Fault(
        "reducer-failure-as-node-failure",
        "Reports a reducer that raised as node_exception.",
        around(state, "ReducerError", lambda _, _field, _reducer, *failure: NodeException(*failure)),
    ),
    Fault(
        "failure-loses-state",
        "Raises node_exception without the state that had been reached.",
        around(execution, "NodeException", lambda real, node, cause, _: real(node, cause, None)),
    ),
    Fault(
        "first-node-is-entry",
        "Starts at the first node when no entry is declared.",
        around(
            builder.GraphBuilder,
            "compile",
            lambda real, graph: real(graph.set_entry(next(iter(graph._nodes)))),
            lambda graph: graph._entry is None and graph._nodes,
        ),
    ),
    Fault(
        "second-edge-replaces-first",
        "Keeps the last of a node's outgoing edges, and does not refuse the graph.",
        around(builder, "check_topology", skipped, lambda _entry, _nodes, edges: len(dict(edges)) < len(edges)),
    ),
    Fault(
        "state-not-validated",
        "Takes a value of the wrong type into the state, and returns it.",
        around(Schema, "overlay", lambda _, _schema, prior, values: prior.model_copy(update=values), _is_invalid)
        + around(Schema, "check", skipped, lambda schema, final, _: _is_invalid(schema, final, {})),
    ),
    Fault(
        "null-update-ignored",
        "Takes a field that a node sets to null for one that it left alone.",
        around(Schema, "merge", _without_nulls, lambda _schema, _prior, update, _: None in update.values()),
    ),
    Fault("merge-is-deep", "Merges nested mappings, where `merge` replaces them.", _reducer("merge", _deep_merge)),
    Fault(
        "concat-flatten-is-deep",
        "Flattens every level of an update, where `concat_flatten` takes one.",
        _reducer("concat_flatten", lambda _, prior, update: prior + _leaves(update)),
    ),
    Fault(
        "bounded-append-drops-newest",
        "Keeps the oldest items of a list that overflows.",
        _reducer("bounded_append", lambda real, prior, update: (prior + update)[: len(real(prior, update))]),
    ),
    Fault(
        "bounded-append-trims-on-empty-update",
        "Cuts a list that is too long already, although nothing is added.",
        _reducer("bounded_append", _from_scratch),
    ),
    Fault(
        "dedupe-append-cleans-prior",
        "Removes the duplicates that the list already held.",
        _reducer("dedupe_append", _from_scratch),
    ),
    Fault(
        "merge-by-key-cleans-prior",
        "Collapses the items of one key that the list already held.",
        _reducer("merge_by_key", _from_scratch),
    ),
    Fault(
        "merge-by-key-moves-to-end",
        "Appends a replaced item, and does not leave it in its place.",
        _reducer("merge_by_key", _updated_last),
    ),
    Fault(
        "inline-subgraph-wins",
        "Resolves a name to `subgraph`, though `subgraphs` binds it at the same site.",
        around(graphs, "_declared_subgraphs", _inline_first, lambda site: "subgraph" in site.args.values),
        since="0.114.0",
    ),
    Fault(
        "subgraph-inherits-state",
        "Starts a subgraph that has no `inputs` from the parent's fields of the same names.",
        _projection(lambda shared, inputs, outputs: (shared if inputs is None else inputs, outputs)),
    ),
    Fault(
        "inputs-add-to-name-matching",
        "Fills the fields that `inputs` leaves out from the parent's of the same names.",
        _projection(lambda shared, inputs, outputs: (inputs and shared | inputs, outputs)),
    ),
    Fault(
        "outputs-add-to-name-matching",
        "Returns the fields of the same names as well as those under `outputs`.",
        _projection(lambda shared, inputs, outputs: (inputs, outputs and shared | outputs)),
    ),
    Fault(
        "empty-outputs-as-absent",
        "Matches fields by name when `outputs` is present and empty.",
        _projection(lambda _, inputs, outputs: (inputs, outputs or None)),
    ),
    Fault(
        "initial-state-not-validated",
        "Runs the first node on a state of the wrong type.",
        around(Schema, "check", skipped, lambda _schema, _state, boundary: boundary == "initial"),
    ),
    Fault(
        "validation-error-names-no-field",
        "Says that the state is invalid, and not where.",
        around(state, "StateValidationError", lambda real, _message, _fields, *rest: real("invalid", [], *rest)),
    ),
    Fault(
        "reducer-error-loses-cause",
        "Raises reducer_error without the reducer's own exception.",
        around(state, "ReducerError", _without_cause),
    ),
    Fault(
        "reducer-error-names-no-source",
        "Raises reducer_error without the names of the field and the reducer.",
        around(state, "ReducerError", _anonymous),
    ),
    Fault(
        "edge-failure-loses-state",
        "Raises edge_exception without the state that had been reached.",
        around(blueprint, "EdgeException", lambda real, node, cause, _: real(node, cause, None)),
    ),
    Fault(
        "concat-flatten-takes-a-flat-list",
        "Appends a flat list, which `concat_flatten` must refuse.",
        around(Schema, "_reduce", _wrapped, _is_flat),
    ),
    Fault(
        "new-key-merged-twice",
        "Appends both items when a key that `merge_by_key` has not met comes twice in one update.",
        around(Schema, "_reduce", _new_keys_unregistered, _is_merged_by_key),
    ),
    Fault(
        "subgraph-keeps-its-state",
        "Starts a subgraph from the state in which its last visit left it.",
        around(execution.Frame, "run_child", _from_last_visit, lambda frame, _graph, _place, fork, *_: fork is None),
    ),
)
