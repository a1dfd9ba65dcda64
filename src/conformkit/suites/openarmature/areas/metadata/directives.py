"""Queryable observers (observability §9), and reading the invocation metadata from outside a graph (§3.4)."""

from typing import Annotated, Any, Literal

from msgspec import Struct

from conformkit.suites.openarmature.areas.observers.directives import repeated_names
from conformkit.suites.openarmature.fixture.entries import Directives, Input, Steps, Structural
from conformkit.suites.openarmature.scenario import CASE, INVOCATION, NODE, position

DIRECT_CALL = "direct_call"
SEQUENCE = "sequential_invocations"


class QueryableObserver(Struct, frozen=True):
    """One observer serves all of a case's invocations, so `persists_across_invocations` can only say so."""

    name: str
    kind: Literal["event_counter", "typed_event_counter", "per_invocation_accumulator"]
    persists_across_invocations: Literal[True] = True


class ObserverCall(Struct, frozen=True):
    """A node's call on one of `queryable_observers`."""

    observer_name: str


class ObserverRead(ObserverCall, frozen=True):
    """A call whose result the node writes to `state_field`."""

    method: Literal["get_count", "get_snapshot", "get_bucket_for_current_invocation"]
    state_field: str


DIRECTIVES: Directives = {
    "observability": [
        Structural("informative", CASE, bool, help="Says that the fixture documents a boundary. It is judged as any."),
        Input(
            "queryable_observers",
            CASE,
            list[QueryableObserver],
            rule=repeated_names,
            help="Observers that a node can read from while the graph runs.",
        ),
        Input(
            "capture_queryable_observer_read_into",
            NODE,
            ObserverRead,
            help="Calls a read method of one of `queryable_observers`, and writes the result to a field.",
        ),
        Input("then_drop_for_current_invocation", NODE, ObserverCall, help="Drops this invocation's bucket."),
        Input(
            "then_assert_bucket_absent_into",
            NODE,
            str,
            help="Reads the dropped bucket again, and writes to this field whether it is gone.",
        ),
        Input(
            "sequential_invocations",
            CASE,
            Annotated[dict[str, Any], position(SEQUENCE)],
            instead_of_invocation=True,
            help="Invocations that share their observers.",
        ),
        Steps("invocations", SEQUENCE, INVOCATION, section="4", help="The invocations, in order."),
        Input("observer_persists_across", SEQUENCE, Literal[True], help="Says that the observers are not made anew."),
        Input(
            "read_context_everywhere",
            CASE,
            Literal[True],
            help="Middleware, an observer and the caller afterwards each read the correlation id and the metadata.",
        ),
        Steps("direct_call", CASE, DIRECT_CALL, help="A call on the implementation, outside any invocation."),
        Input("operation", DIRECT_CALL, Literal["get_invocation_metadata"], help="The function to call."),
    ],
}
