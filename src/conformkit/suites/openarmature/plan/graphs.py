"""Graphs: their state, nodes, edges and middleware.

A graph may be ill-formed on purpose, so build it as it is given.
"""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, UnsetType

from conformkit.suites.openarmature.plan.features import Record, feature
from conformkit.suites.openarmature.plan.operations import Operation
from conformkit.suites.openarmature.plan.values import Expression

END = "END"
MAX_INSTANCES = 100_000
ErrorPolicy: TypeAlias = Literal["fail_fast", "collect"]
ReducerName: TypeAlias = Literal[
    "last_write_wins",
    "append",
    "merge",
    "concat_flatten",
    "merge_all",
    "bounded_append",
    "dedupe_append",
    "merge_by_key",
]


class FieldType(Record):
    """A type. The `arguments` of a `list` are its item's type, and those of a `dict` its key's and its value's.

    Without them, it holds anything. A `chat_message` is a message of the implementation's chat harness.
    """

    name: Literal["string", "int", "float", "bool", "any", "list", "dict", "chat_message"]
    arguments: "list[FieldType]" = []


class Reducer(Record):
    """A reducer of graph-engine §2.

    `bounded_append` takes `max_len`. `dedupe_append` and `merge_by_key` take a function that reads an item's `key`.
    """

    name: Annotated[ReducerName, feature("reducer:{}")]
    max_len: int | None = None
    key: str | None = None


class StateField(Record):
    """A field without a `default` is required, and one whose default is null may be null.

    Declare all of its `reducers`: none leaves the default one, and two must not compile. When one run of a node writes
    the field twice, the later value `combines` with the earlier by replacing it, as lists concatenate, or as mappings
    merge. If one of the two is no list or mapping, that one stands, for the reducer to refuse.
    """

    type: FieldType
    default: Any | UnsetType = UNSET
    reducers: list[Reducer] = []
    combines: Literal["replace", "concatenate", "merge"] = "replace"


class State(Record):
    """A graph's state schema."""

    fields: dict[str, StateField]
    schema_version: str | None = None


class _Middleware(Record, tag_field="kind"):
    family = "middleware"


class Script(_Middleware, tag="script"):
    """Runs the operations, and returns their update. Without a `next` among them, the rest of the chain never runs."""

    body: list[Operation]


class Classifier(Record):
    """Which errors to retry, by the one member that is not null.

    Those whose category, read through any carriers, is among `categories`; those whose message begins with
    `message_prefix`; or any, while the state's field `while_positive` is above 0.
    """

    categories: list[str] | None = None
    message_prefix: str | None = None
    while_positive: str | None = None


class Retry(_Middleware, tag="retry"):
    """The implementation's retry middleware, with a constant backoff. A null `classifier` leaves the default one.

    With `default_attempts`, `max_attempts` is not passed. One that is `watched` has an `on_retry` hook that adds to
    `retry_notices`, and its backoff adds to `retry_backoffs`.
    """

    max_attempts: int
    backoff_seconds: float = 0
    classifier: Annotated[Classifier | None, feature("retry:classifier")] = None
    default_attempts: Annotated[bool, feature("retry:default_attempts")] = False
    watched: Annotated[bool, feature("retry:watched")] = False


class Timing(_Middleware, tag="timing"):
    """The implementation's timing middleware, which reports to `timing_records`.

    With `tick_ms`, it has a clock of its own that advances so far each time that it is read. One that is
    `unbound` is the form for a whole graph, which is given no `node_name` and finds each node's.
    """

    node_name: str
    tick_ms: float | None = None
    unbound: Annotated[bool, feature("timing:unbound")] = False


class Tally(Record):
    """The fields that receive how many errors have been caught, and the last one's message."""

    count_into: str
    message_into: str


class Isolation(_Middleware, tag="isolation"):
    """The implementation's failure isolation. With `category`, its predicate holds for errors of that category.

    Its degraded update is the values of `degraded`: a constant, or if `derived` a function that adds the state that it
    is given to `degraded_from`. With `on_caught`, that hook adds each error to `caught_errors`. With `tally` too, once
    there is such an error, a middleware just outside sets the tally's fields in each update.
    """

    event_name: str
    degraded: dict[str, Expression]
    derived: bool = False
    catch: list[str] | None = None
    category: str | None = None
    on_caught: bool = False
    tally: Tally | None = None


class Recorder(_Middleware, tag="recorder"):
    """Adds each pass to `trace_records`, under `name`.

    Unless both are empty, it then puts `before` and `after` around the items of the update's field `trace`.
    """

    name: str
    before: list[str] = []
    after: list[str] = []


Middleware: TypeAlias = Script | Retry | Timing | Isolation | Recorder


class _Node(Record, tag_field="kind", kw_only=True):
    family = "node"

    name: str
    middleware: list[Middleware] = []


class FunctionNode(_Node, tag="function", kw_only=True):
    """A node that runs its `body`, and returns the update."""

    body: list[Operation]


class SubgraphNode(_Node, tag="subgraph", kw_only=True):
    """A node that runs a graph. Pass each projection that is not null, even one that is empty or clashes with another.

    `inputs` maps the subgraph's fields to the parent's, and `outputs` the parent's to the subgraph's.
    """

    graph: "Graph"
    inputs: dict[str, str] | None = None
    outputs: dict[str, str] | None = None
    projects_in: list[str] | None = None
    projects_out: list[str] | None = None


class FanOutNode(_Node, tag="fan_out", kw_only=True):
    """A fan-out (pipeline-utilities §9). A null setting is not passed, and an expression is a function of the state."""

    graph: "Graph"
    collect_field: str
    target_field: str
    items_field: str | None = None
    item_field: str | None = None
    count: Annotated[int | Expression | None, feature("fan_out:count")] = None
    concurrency: int | Expression | Literal["unbounded"] | None = None
    inputs: dict[str, str] | None = None
    extra_outputs: Annotated[dict[str, str] | None, feature("fan_out:extra_outputs")] = None
    error_policy: ErrorPolicy | None = None
    errors_field: Annotated[str | None, feature("fan_out:errors_field")] = None
    on_empty: Annotated[Literal["raise", "noop", "unknown"] | None, feature("fan_out:on_empty")] = None
    count_field: Annotated[str | None, feature("fan_out:count_field")] = None
    instance_middleware: Annotated[list[Middleware], feature("fan_out:middleware")] = []


class Branch(Record):
    """Runs a `graph`, or is a function with a `body`.

    With `when`, it is dispatched only if that is not false, null, 0 or empty.
    """

    name: str
    graph: "Graph | None" = None
    body: Annotated[list[Operation] | None, feature("branch:function")] = None
    inputs: dict[str, str] | None = None
    outputs: dict[str, str] | None = None
    when: Annotated[Expression | None, feature("branch:when")] = None
    middleware: Annotated[list[Middleware], feature("branch:middleware")] = []


class BranchesNode(_Node, tag="branches", kw_only=True):
    """Parallel branches (pipeline-utilities §11), in the order of their declaration."""

    branches: list[Branch]
    error_policy: ErrorPolicy = "fail_fast"
    errors_field: Annotated[str | None, feature("branches:errors_field")] = None


Node: TypeAlias = FunctionNode | SubgraphNode | FanOutNode | BranchesNode


class Edge(Record):
    """Static if `to` is a node's name or `END`. Otherwise it is conditional, and the expression gives such a name."""

    source: str
    to: str | Expression


class Attachment(Record):
    """Attaches the Plan's observer of this name to the compiled graph. It then ignores nodes other than `only_node`."""

    observer: str
    only_node: str | None = None


class Graph(Record):
    """A graph, whose `name` is its identity as a subgraph. Each use of a subgraph is a graph of its own.

    Its `middleware` wraps every node, outside the node's own. Every list of middleware has the outermost first.
    """

    name: str | None
    state: State
    entry: str | None
    nodes: list[Node]
    edges: list[Edge]
    middleware: Annotated[list[Middleware], feature("graph:middleware")] = []
    observers: list[Attachment] = []
