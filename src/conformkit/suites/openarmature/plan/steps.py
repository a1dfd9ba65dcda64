"""Steps: the calls that a Plan makes on the implementation, one after another. Each has its own channels."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from conformkit.suites.openarmature.plan.features import Record, feature
from conformkit.suites.openarmature.plan.graphs import Graph
from conformkit.suites.openarmature.plan.operations import PromptKey
from conformkit.suites.openarmature.plan.providers import Message


class Earlier(Record):
    """The `invocation_id` of the first of these `steps` to have ended with one of the `outcomes`. Empty means any."""

    steps: list[int]
    outcomes: list[str] = []

    def invocation_id(self, records: Sequence[Mapping[str, Any]]) -> str | None:
        """The id, given the channels of the steps so far, if there was such an invocation."""
        fitting = (
            records[index]
            for index in self.steps
            if records[index].get("outcome") in self.outcomes or not self.outcomes
        )
        return next((record.get("invocation_id") for record in fitting), None)


class Drain(Record):
    """A drain of the graph's observers. Null `timeout_seconds` means no limit."""

    timeout_seconds: float | None = None


class Stop(Record):
    """Ends a run right after the checkpoint that completes `node`, or with `instance`, that instance of the fan-out.

    In a `crash` that save and all later ones raise, and the step's outcome is `crashed`, with no error. If the save
    never comes, the step errs. In an `abort` later saves are dropped, and the fan-out node fails whatever its error
    policy.
    """

    how: Literal["crash", "abort"]
    node: str
    instance: int | None = None


class Deletion(Record):
    """A call of `delete` on the checkpointer or on the session store."""

    store: Literal["checkpoints", "sessions"]
    id: str


class _Step(Record, tag_field="kind"):
    family = "step"


class Invoke(_Step, tag="invoke"):
    """Invokes the Plan's graph, or a `graph` that is compiled for this step alone. A null argument is not passed.

    `state` has the fields that differ from their defaults, and is null where a resume ignores it. The step errs if
    there is no such invocation as it should `resume`. With `drain`, it ends with that drain, whose summary goes to the
    channel `drain`. Before it, `warm_up_runs` invocations are made and not recorded, and the fields of `overwrite` are
    set in the checkpoint to resume, in each of its states that has them.

    With `invalid_state`, a value is of the wrong type on purpose: build the state without checking it, for the engine
    to refuse. With `invalid_timeouts`, both drains are then called with -1 and with NaN, into `timeouts_refused`. Last
    come the `deletions`, before the stores are listed. The step errs if one of them raises.
    """

    state: dict[str, Any] | None
    graph: Graph | None = None
    metadata: Annotated[dict[str, Any] | None, feature("invoke:metadata")] = None
    invocation_id: Annotated[str | None, feature("invoke:invocation_id")] = None
    correlation_id: Annotated[str | None, feature("invoke:correlation_id")] = None
    session_id: Annotated[str | None, feature("invoke:session_id")] = None
    label: Annotated[str | None, feature("invoke:label")] = None
    resume: Annotated[str | Earlier | None, feature("invoke:resume")] = None
    signal_payload: Annotated[dict[str, Any] | None, feature("invoke:signal_payload")] = None
    drain: Annotated[Drain | None, feature("invoke:drain")] = None
    warm_up_runs: Annotated[int, feature("invoke:warm_up")] = 0
    stops: Annotated[list[Stop], feature("invoke:stops")] = []
    overwrite: Annotated[dict[str, Any], feature("invoke:overwrite")] = {}
    invalid_state: Annotated[bool, feature("invoke:invalid_state")] = False
    invalid_timeouts: Annotated[bool, feature("invoke:invalid_timeouts")] = False
    deletions: Annotated[list[Deletion], feature("invoke:deletions")] = []


class ReadMetadataOutside(_Step, tag="read_metadata"):
    """Reads the invocation metadata outside any invocation, into `direct_call_result`."""


class FetchPrompt(_Step, tag="fetch_prompt"):
    """Calls `fetch` on the `backend` or the `manager` of this name, into `prompt`."""

    key: PromptKey
    backend: str | None = None
    manager: str | None = None
    cache_ttl_seconds: int | None = None


class RenderPrompt(_Step, tag="render_prompt"):
    """Calls the manager's `render`, into `prompt_result`, on what it fetches by this key or what that step returned."""

    manager: str
    prompt: PromptKey | int
    variables: dict[str, Any] | None = None
    placeholders: dict[str, list[Message]] | None = None


class GetPrompt(_Step, tag="get_prompt"):
    """Calls the manager's `get`, into `prompt_result`."""

    manager: str
    key: PromptKey
    cache_ttl_seconds: int | None = None
    variables: dict[str, Any] | None = None
    placeholders: dict[str, list[Message]] | None = None


class GroupPrompts(_Step, tag="group_prompts"):
    """Constructs a group of what the steps of these indices returned, into `prompt_group`."""

    name: str
    members: list[int]


class AdvanceClock(_Step, tag="advance_clock"):
    """Moves a prompt backend's clock."""

    backend: str
    seconds: int


class Transmit(_Step, tag="transmit"):
    """Hands the harness a transmission. An earlier invocation that there is not has the id `unresolved`."""

    intent: Literal["new_session", "existing_session", "signal_resume"] | None
    state: dict[str, Any]
    session_id: Any = None
    invocation_id: str | Earlier | None = None
    signal_id: Any = None
    signal_payload: dict[str, Any] | None = None


class SendChat(_Step, tag="send_chat"):
    """Calls the chat harness's `send`.

    First it subscribes a `listener` to the session, which reports to `listener_calls`. With `overlapping`, a second
    `send` of that message begins without waiting for the first. Both are awaited, and `turn` is the first's.
    """

    session_id: str
    message: dict[str, Any]
    listener: str | None = None
    overlapping: Annotated[dict[str, Any] | None, feature("chat:overlapping")] = None


class SignalChat(_Step, tag="signal_chat"):
    """Gives the chat harness a signal.

    With `then_send`, that message is sent once `stored_sessions` is recorded, and of its turn only `next_send` is kept.
    """

    signal_id: str
    payload: dict[str, Any]
    then_send: SendChat | None = None


Step: TypeAlias = (
    Invoke
    | ReadMetadataOutside
    | FetchPrompt
    | RenderPrompt
    | GetPrompt
    | GroupPrompts
    | AdvanceClock
    | Transmit
    | SendChat
    | SignalChat
)
