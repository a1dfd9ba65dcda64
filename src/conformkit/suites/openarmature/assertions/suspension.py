"""Assertions on a suspended invocation (§5.6, §5.8)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import DESCRIPTOR
from conformkit.suites.openarmature.assertions.outcomes import state_when
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record
from conformkit.suites.openarmature.judge.sources import channel, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.scenario import EXPECTED


def _outermost_node(suspension: Json) -> Json:
    """Suspension §8.1 to §8.3: the node that holds a subgraph, a fan-out or a branch suspends with it."""
    if suspension["node_name"] != suspension["namespace"][-1]:
        raise ValueError("the outcome's `namespace` does not end with its `node_name`")
    return suspension["namespace"][0]


suspending_node = it["suspension"].map(_outermost_node).named("suspending_node")


def record_types(of: Query) -> Query:
    """The kinds of record that the checkpointer's backend holds for one step's invocation."""
    return of["backend_records"].where(invocation_id=of["invocation_id"]).each("record_type")


def _current_type(types: list[str]) -> str:
    """A pause supersedes the checkpoints of the nodes before it."""
    return "suspended" if "suspended" in types else types[0]


_CHECKPOINTER = Record(
    {
        "paused_invocation_record_exists": Read(it.contains("suspended"), BOOLEAN),
        "record_type": Read(it.map(_current_type), TEXT),
    }
)

DIRECTIVES = {
    "suspension": [
        Assertion("suspended_state", EXPECTED, state_when("suspended"), STATE, section="5.8", help="The paused state."),
        Assertion(
            "descriptor",
            EXPECTED,
            step["suspension"]["descriptor"],
            DESCRIPTOR,
            section="5.8",
            help="The signal that the invocation waits for.",
        ),
        Assertion(
            "suspending_node",
            EXPECTED,
            step.then(suspending_node),
            TEXT,
            section="5.8",
            help="The node of the outermost graph that suspended, by itself or through what it holds.",
        ),
        Assertion(
            "checkpointer_assertions",
            EXPECTED,
            record_types(step),
            _CHECKPOINTER,
            section="5.6",
            help="What the checkpointer's backend holds of the invocation.",
        ),
        Assertion(
            "middleware_log_captured",
            EXPECTED,
            channel("middleware_log"),
            Ordered(TEXT),
            help="Every marker that `wrap_with_middleware` logged.",
        ),
    ]
}
