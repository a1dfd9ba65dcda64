"""How an invocation suspended, under the field names of suspension §4 and §5."""

from typing import Any, NotRequired, TypedDict

from conformkit.suites.openarmature.observation import Channel


class Descriptor(TypedDict):
    """What a suspended invocation waits for (suspension §4)."""

    signal_id: str
    metadata: NotRequired[Any]


class Suspension(TypedDict):
    """What a suspended outcome says. A harness need not say which node suspended."""

    descriptor: Descriptor
    node_name: NotRequired[str]
    namespace: NotRequired[list[str]]


class BackendRecord(TypedDict):
    """A record of this invocation, whose `record_type` is `suspended` or `checkpoint`."""

    invocation_id: str
    record_type: str


CHANNELS = [
    Channel("suspension", Suspension, "The suspended outcome's own fields."),
    Channel("middleware_log", list[str], "The markers that middleware and nodes logged."),
    Channel(
        "backend_records",
        list[BackendRecord],
        "What the checkpointer's backend held when the step had ended: `suspended` and `checkpoint` records.",
    ),
]
