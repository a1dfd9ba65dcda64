"""What a fixture says of a case, its state, its graph and what each node does (§4, §5.1 to §5.4, §5.7)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct, UnsetType, field

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.entries import (
    MAX_REPEATS,
    Block,
    Complaint,
    Directives,
    Input,
    Steps,
    Structural,
    each_item,
)
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.scenario import (
    BRANCH,
    CASE,
    EXPECTED,
    FAN_OUT,
    GRAPH,
    INVOCATION,
    NODE,
    RESUME,
    Graph,
    NodeBody,
)

INVOKING = (CASE, INVOCATION, RESUME)
"""The positions that may describe an invocation."""

Seconds = Annotated[float, Meta(ge=0)]


class Versions(Struct, frozen=True):
    """The first version of the spec that a case holds for, and the first that it no longer holds for."""

    since: str | None = None
    until: str | None = None


class Drain(Struct, frozen=True):
    timeout_seconds: Seconds | None = None


PRIMITIVES: dict[str, Any] = {"string": str, "str": str, "int": int, "float": float, "bool": bool, "any": Any}
_ARITIES = {"list": (0, 1), "dict": (0, 2)}
_MAX_TYPE_LENGTH = 200
_RESERVED = re.compile(
    r"Config|model_(?:dump.*|validate.*|config|construct|copy|extra|fields|fields_set|computed_fields|json_schema"
    r"|parametrized_name|post_init|rebuild)",
    re.DOTALL,
)


class BoundedAppend(Struct, frozen=True):
    max_len: int


class Keyed(Struct, frozen=True):
    key: str | None = None


class ReducerFactory(Struct, frozen=True):
    bounded_append: BoundedAppend | None = None
    dedupe_append: Keyed | None = None
    merge_by_key: Keyed | None = None


Reducer: TypeAlias = Literal["last_write_wins", "append", "merge", "concat_flatten", "merge_all"] | ReducerFactory


class Field(Struct, frozen=True):
    """`alt_reducer` declares a second reducer, which a graph must refuse."""

    type: str
    default: Any | UnsetType = UNSET
    required: bool = False
    reducer: Reducer | None = None
    alt_reducer: Reducer | None = None


class StateSchema(Struct, frozen=True):
    fields: dict[str, Field]
    schema_version: str | None = None


class FieldType(Struct, frozen=True):
    """A parsed type such as `list<dict<string,int>>`. A name that is no primitive or container is a record type."""

    name: str
    arguments: "tuple[FieldType, ...]" = ()

    def admits(self, value: Json) -> bool:
        if self.name == "list":
            return type(value) is list and all(each.admits(item) for each in self.arguments for item in value)
        if self.name == "dict":
            return type(value) is dict and all(each.admits(v) for each in self.arguments[1:] for v in value.values())
        kind = PRIMITIVES.get(self.name, Any)
        return kind is Any or type(value) is kind or (kind, type(value)) == (float, int)


@lru_cache(maxsize=256)
def parse_type(text: str) -> FieldType:
    """Raises ValueError. Square brackets may stand for angle brackets."""
    tokens = re.findall(r"\w+|\S", text.replace("[", "<").replace("]", ">"))[::-1]

    def parse() -> FieldType:
        name, arguments = tokens.pop(), list[FieldType]()
        while tokens and tokens[-1] == ("," if arguments else "<"):
            tokens.pop()
            arguments.append(parse())
        closed = not arguments or tokens.pop() == ">"
        if not closed or not name.isidentifier() or len(arguments) not in _ARITIES.get(name, (0,)):
            raise ValueError(text)
        return FieldType(name, tuple(arguments))

    try:
        if len(text) <= _MAX_TYPE_LENGTH and (parsed := parse()) and not tokens:
            return parsed
    except IndexError:
        pass
    raise ValueError(text)


def ill_typed(state: dict[str, Json], fields: dict[str, Field]) -> Iterator[str]:
    """The declared fields whose values in the state are not of their types."""
    for name, value in state.items():
        if (declared := fields.get(name)) and not (value is None and declared.default is None):
            yield from () if parse_type(declared.type).admits(value) else (name,)


def _faults(state: Json) -> Iterator[Complaint]:
    for name, declared in state["fields"].items():
        yield from ((("fields", name), message) for message in _field_faults(name, declared))


def _field_faults(name: str, field: Json) -> Iterator[str]:
    if name.startswith("_"):
        yield f"The field `{name}` must not begin with an underscore."
    if _RESERVED.fullmatch(name):
        yield f"The name `{name}` is reserved by the state classes of Python implementations. Rename the field."
    factories = (field[key] for key in ("reducer", "alt_reducer") if isinstance(field.get(key), dict))
    if any(len(factory) != 1 or None in factory.values() for factory in factories):
        yield f"The reducer of `{name}` must name exactly one factory, with a mapping of its arguments."
    yield from _type_faults(name, field)


def _type_faults(name: str, field: Json) -> Iterator[str]:
    try:
        declared = parse_type(field["type"])
    except ValueError:
        yield f"The field `{name}` has the type `{field['type']}`; write one such as `int` or `dict<string,int>`."
        return
    default = field.get("default")
    if default is None:
        return
    if declared.name not in (*PRIMITIVES, *_ARITIES) and not isinstance(default, dict):
        hint = did_you_mean(declared.name, (*PRIMITIVES, *_ARITIES))
        yield f"The field `{name}` has the record type `{declared.name}`, but its default is no record.{hint}"
    elif not declared.admits(default):
        yield f"The default of `{name}`, `{default!r}`, is not of its type `{field['type']}`."


GRAPHS = (CASE, GRAPH)


class Condition(Struct, frozen=True):
    """Either `if_field`, `equals`, `then` and `else`, or a `callable`.

    `state_field_read` routes to the node that `field` names, and `edge_raises` raises with `message`.
    """

    if_field: str | None = None
    equals: Any | UnsetType = UNSET
    then: str | None = None
    otherwise: str | None = field(default=None, name="else")
    callable: Literal["state_field_read", "edge_raises"] | None = None
    message: str = ""
    field: str | None = None


class Edge(Struct, frozen=True):
    source: str = field(name="from")
    to: str | None = None
    condition: Condition | None = None


class Projection(Struct, frozen=True):
    inputs: dict[str, str] | None = None
    outputs: dict[str, str] | None = None


class SubgraphCall(Projection, frozen=True, kw_only=True):
    subgraph: str


_CONDITION_KEYS = {
    None: ("if_field", "equals", "then", "else"),
    "state_field_read": ("field",),
    "edge_raises": (),
}


def _edge_faults(edge: Json) -> Iterator[str]:
    condition = edge.get("condition")
    if condition is None and edge.get("to") is None:
        yield f"The edge from `{edge['from']}` needs `to` or `condition`."
    elif condition and edge.get("to") is not None and "callable" not in condition:
        yield f"The edge from `{edge['from']}` is routed by `then` and `else`, so its `to` has no effect."
    elif condition is not None:
        lacking = (key for key in _CONDITION_KEYS[condition.get("callable")] if key not in condition)
        yield from (f"The condition on the edge from `{edge['from']}` needs `{key}`." for key in lacking)


def _nameless(graph: Json) -> Iterator[str]:
    if "name" not in graph:
        yield "A subgraph that is declared alone needs a `name`."


Count = Annotated[int, Meta(ge=0)]
Milliseconds = Annotated[float, Meta(ge=0)]
ExceptionKind = Literal["Exception", "KeyError", "RuntimeError", "TimeoutError", "TypeError", "ValueError"]


class MockFailure(Struct, frozen=True):
    """An error for a mock to raise. `cause` is chained to it as the language chains exceptions."""

    message: str | None = None
    category: str | None = None
    transient: bool | None = None
    exception_kind: ExceptionKind | None = None
    cause: "MockFailure | None" = None


def _from_field_faults(mapping: Json) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, str) == (key == "multiplier"):
            yield f"`update_from_field.{key}` must be {'a number' if key == 'multiplier' else 'the name of a field'}."


def _attempt_faults(attempts: Json) -> Iterator[str]:
    numbers = [attempt.get("attempt") for attempt in attempts]
    if None in numbers or len(set(numbers)) < len(numbers):
        yield "Each item of `per_attempt_behavior` needs an `attempt` of its own."


_CONTAINER = "The case's graph. It is only compiled, unless there is an `initial_state` or an assertion on how it ran."

DIRECTIVES: Directives = {
    "graph-engine": [
        Structural("name", (CASE, INVOCATION), str, section="4", help="Names the case or the invocation."),
        Structural("description", (CASE, INVOCATION), str, section="4", help="Says what the case is for."),
        Structural("conformance_version", CASE, str, section="4", help="The oldest adapter version that can run it."),
        Structural(
            "spec_versions", CASE, Versions, section="4", help="The kit's own mark of the versions it holds for."
        ),
        Structural(
            "requires_capability",
            CASE,
            dict[str, bool],
            since="0.110.0",
            section="5.17",
            help="The case applies only to a driver that declares each capability marked true, and none marked false.",
        ),
        Block("expected", INVOKING, EXPECTED, section="4", help="The assertions on the case or on this step."),
        Steps("invocations", CASE, INVOCATION, section="4", help="Invocations of one graph, made in this order."),
        Steps("invoke", CASE, INVOCATION, section="5.7", help="How the case's one invocation is made."),
        Steps("invoke_with", CASE, INVOCATION, section="5.7", help="Another spelling of `invoke`."),
        Input(
            "run_count",
            CASE,
            Annotated[int, Meta(ge=1, le=MAX_REPEATS)],
            section="5.7",
            lifted="0.120.0",
            help="Plays the case this many times from scratch. The assertions must hold each time.",
        ),
        Input("initial_state", INVOKING, dict[str, Any], section="5.2", help="Overrides the fields' defaults."),
        Input("drain", INVOCATION, Drain, section="5.7", help="Drains the observers after the invocation."),
        Input("caller_metadata", INVOKING, dict[str, Any], section="5.7", help="The caller's invocation metadata."),
        Input("caller_invocation_id", INVOKING, str, section="5.7", help="An invocation id that the caller supplies."),
        Input("caller_correlation_id", INVOKING, str, section="5.7", help="A correlation id that the caller supplies."),
        Input("correlation_id", INVOCATION, str, section="5.7", help="A correlation id that the caller supplies."),
        Input("session_id", INVOKING, str, section="5.7", help="Binds the invocation to a session."),
        Input("resume_invocation", INVOCATION, str, section="5.7", help="The id to resume, or a placeholder for one."),
        Input(
            "signal_payload", INVOCATION, dict[str, Any], section="5.7", help="Resumes a suspension with these fields."
        ),
        Input(
            "state",
            (CASE, GRAPH),
            StateSchema,
            rule=_faults,
            section="5.2",
            help="The graph's fields, each with a type, a default and a reducer.",
        ),
        Input("graph", CASE, Graph, until="0.114.0", help=_CONTAINER),
        Input("graph", CASE, Graph, since="0.114.0", section="4", help=_CONTAINER),
        Input("name", GRAPH, str, section="5.4", help="The name by which nodes refer to the subgraph."),
        Input("entry", GRAPHS, str, section="4", help="The node that runs first."),
        Input("nodes", GRAPHS, dict[str, NodeBody], section="4", help="Each node's directives, in running order."),
        Input(
            "edges",
            GRAPHS,
            list[Edge],
            rule=each_item(_edge_faults),
            section="5.3",
            help="Static and conditional edges.",
        ),
        Input("subgraph", GRAPHS, Graph, rule=_nameless, section="5.4", help="Declares one subgraph."),
        Input("subgraphs", GRAPHS, dict[str, Graph], section="5.4", help="Declares subgraphs by name."),
        Input("subgraph", (NODE, FAN_OUT, BRANCH), str, section="5.4", help="Runs the subgraph of this name."),
        Input("inputs", (NODE, FAN_OUT, BRANCH), dict[str, str], help="Each subgraph field's source in the parent."),
        Input(
            "outputs", (NODE, BRANCH), dict[str, str], section="5.4", help="Each parent field's source in the subgraph."
        ),
        Input("projects_in", NODE, list[str], help="Fields copied into the subgraph under the same name."),
        Input("projects_out", NODE, list[str], help="Fields merged back from the subgraph under the same name."),
        Input("update", NODE, dict[str, Any], section="5.1", help="Returns this partial update."),
        Input("update_pure", NODE, dict[str, Any], section="5.1", help="Returns this partial update, verbatim."),
        Input(
            "update_from_field",
            NODE,
            dict[str, str | int | float],
            rule=_from_field_faults,
            section="5.1",
            help="Sets each target to a field of the node's input state, times `multiplier` if one is given.",
        ),
        Input("raises", NODE, str | MockFailure, section="5.1", help="Raises an error with this message."),
        Input("cause", NODE, MockFailure, section="5.1", help="What the error that it `raises` is chained to."),
    ],
    "pipeline-utilities": [
        Input("subgraph_with_idx", CASE, Graph, rule=_nameless, help="Declares a second subgraph."),
        Input("error_category", NODE, str, help="The category of the error that the node `raises`."),
        Input(
            "raises_in_a_cycle",
            NODE,
            MockFailure,
            help="As `raises`, but the last cause of the error has the error itself as its cause.",
        ),
        Input("sleep_ms", NODE, Milliseconds, help="Waits, so that concurrent work can overtake the node."),
    ],
    "sessions": [
        Input("mapping", NODE, Projection, help="A subgraph node's `inputs` and `outputs`."),
    ],
    "observability": [
        Input("inner_subgraphs", CASE, dict[str, Graph], help="Another spelling of `subgraphs`."),
        Input("subgraph_call", NODE, SubgraphCall, help="A `subgraph` with its `inputs` and `outputs`."),
        Input("noop", NODE, Literal[True], help="Does nothing."),
        Input(
            "update_pure_from_state",
            NODE,
            dict[str, Literal["input_times_two"]],
            section="5.1",
            help="Sets each field by a named operation: `input_times_two` doubles the field `input`.",
        ),
        Input(
            "augment_metadata",
            (NODE, BRANCH),
            dict[str, Any],
            section="5.1",
            help="Adds these entries to the invocation metadata.",
        ),
        Input(
            "augment_metadata_from_field",
            (NODE, FAN_OUT),
            dict[str, str],
            section="5.1",
            help="Adds metadata entries from state fields; on a fan-out, also from the fields of each item.",
        ),
        Input(
            "capture_invocation_metadata_into",
            NODE,
            str,
            section="5.1",
            help="Writes the invocation metadata, as it is at this point, to this field.",
        ),
        Input(
            "per_attempt_behavior",
            NODE,
            list[NodeBody],
            rule=_attempt_faults,
            help="Directives for each attempt at the node. They too run in document order.",
        ),
        Input("attempt", NODE, Count, help="Which attempt an item of `per_attempt_behavior` is for, from 0."),
        Input("succeeds", NODE, Literal[True], help="Says that this attempt raises nothing."),
    ],
}
