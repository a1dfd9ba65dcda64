"""Playing the synthetic transport in front of the implementation's harness and chat harness."""

import asyncio
from collections.abc import Awaitable
from functools import cached_property
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.harness.channels import Outbound, Turn
from conformkit.suites.openarmature.areas.harness.directives import CHAT_TURN, SIGNAL_ARRIVAL, TRANSMISSION, Harness
from conformkit.suites.openarmature.areas.sessions.play import Sessions
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Stage, StepHandler

_PATIENCE_SECONDS = 86_400
"""Of the player's virtual time, which passes at once when everything waits."""

_ADDRESSES = ("session_id", "invocation_id", "signal_id")
_ADVICE = {
    "intervention_required": "session_terminating",
    "retry_safe": "retryable_transient",
    "user_action_required": "user_correctable",
}


class _WatchedGraph:
    """The compiled graph, noting how the harness invokes it."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._graph: Any = stage.graph

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)

    async def run(self, *arguments: Any, **options: Any) -> Any:
        call = {name: options.get(name) for name in ("session_id", "resume_invocation", "signal_payload")}
        options = {"observers": [], **options}
        for part in list(self._stage.parts.values()):
            part.invoke_options(options)
        try:
            result = await self._graph.run(*arguments, **options)
        except Exception:
            self._stage.note("invoke_calls", {**call, "outcome": "errored"})
            raise
        paused = {"descriptor": result.descriptor} if result.outcome == "suspended" else {}
        self._stage.note("invoke_calls", {**call, "outcome": result.outcome, **paused})
        if paused:
            self._stage.record["suspension"] = self._stage.plain(
                {**paused, "node_name": result.node_name, "namespace": result.namespace}
            )
        return result


class _WatchedCoordinator:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._coordinator = stage.api.harness.InMemorySignalCoordinator()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._coordinator, name)

    async def subscribe(self, subscription: Any) -> None:
        await self._coordinator.subscribe(subscription)
        self._stage.note("subscriptions", subscription)


class Serving(Part):
    """What the plain harness and the chat harness share."""

    reads = ("harness",)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.mode = stage.setup.require("harness", Harness).mode
        self.coordinator: Any = _WatchedCoordinator(stage)

    @cached_property
    def graph(self) -> Any:
        if self.stage.graph is None:
            self.stage.refuse("The harness has no graph to serve: the case needs `nodes`.")
        return _WatchedGraph(self.stage)

    async def before_step(self) -> None:
        self.stage.record |= {"invoke_calls": [], "subscriptions": []}

    async def take(self, turn: Awaitable[Any]) -> Any:
        """Record how a turn ends, and return its outcome. One that never returns has none."""
        record = self.stage.record
        try:
            outcome = await asyncio.wait_for(turn, _PATIENCE_SECONDS)
        except TimeoutError:
            record["turn_returned"] = False
            return None
        record |= {"turn_returned": True, "turn": self.described(outcome), "outcome": outcome.outcome}
        if outcome.outcome == "errored":
            self.stage.note_error(outcome.error)
        return outcome

    def described(self, outcome: Any) -> Json:
        return self.stage.plain(
            {name: getattr(outcome, name) for name in Turn.__annotations__ if hasattr(outcome, name)}
        )

    @cached_property
    def harness(self) -> Any:
        return self.api.harness.Harness(self.graph, mode=self.mode, coordinator=self.coordinator)


async def _transmit(stage: Stage) -> None:
    serving = stage.part(Serving)
    if (turn := await serving.take(serving.harness.handle(_inbound(stage, serving.graph.state_cls)))) is None:
        return
    stage.record["outbound"] = stage.plain(_outbound(turn))
    if turn.outcome != "errored":
        stage.record |= {"state": stage.plain(turn.state), "invocation_id": turn.invocation_id}
    if turn.outcome == "suspended":
        stage.record.setdefault("suspension", {})["descriptor"] = stage.plain(turn.descriptor)


def _inbound(stage: Stage, state: Any) -> Any:
    """Keys of the payload that are neither addresses nor fields, such as `kind`, are the transport's own."""
    args = stage.args.values
    payload = args.get("payload", {})
    addresses = {name: args.get(name, payload.get(name)) for name in _ADDRESSES}
    if isinstance(addresses["invocation_id"], str):
        addresses["invocation_id"] = stage.invocation_id(addresses["invocation_id"]) or "unresolved"
    return stage.api.harness.Transmission(
        intent=args.get("dispatch_intent"),
        payload={name: value for name, value in payload.items() if name in state.model_fields},
        signal_payload=args.get("signal_payload"),
        **addresses,
    )


def _outbound(turn: Any) -> Outbound:
    if turn.outcome == "completed":
        return {"shape": "completion_response", "payload": turn.state}
    if turn.outcome == "suspended":
        receipt = {"invocation_id": turn.invocation_id, "signal_id": turn.descriptor.signal_id}
        return {"shape": "suspended_acknowledgment", "payload": receipt}
    failure = {"category": turn.error_category, "bucket": turn.error_bucket, "diagnostic_message": turn.message}
    advice = {flag: turn.error_bucket == bucket for flag, bucket in _ADVICE.items()}
    return {"shape": "error_response", "payload": failure | advice}


class _Chat(Part):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.serving = stage.part(Serving)
        self.session_id: str | None = None

    @cached_property
    def harness(self) -> Any:
        if self.serving.mode != "sessioned":
            self.stage.refuse("A chat harness has only the mode `sessioned` (harness-chat §1).")
        try:
            return self.api.chat.ChatHarness(self.serving.graph, coordinator=self.serving.coordinator)
        except TypeError:
            self.stage.refuse("A chat graph needs the field `messages`, with the reducer `append` (harness-chat §4).")

    def listen(self, name: str) -> None:
        def listener(outcome: Any) -> None:
            self.stage.note("listener_calls", {"listener": name, **self.serving.described(outcome)})

        self.harness.subscribe(self.session_id, listener)

    async def probe_next_send(self) -> None:
        """Send once more. Of that turn only the outcome is kept, so that the step's other channels stay its own."""
        stage, record = self.stage, self.stage.record
        await self.serving.graph.drain()
        record["stored_sessions"] = await stage.part(Sessions).stored()
        stage.record = {}
        await self.serving.take(self.harness.send(self.session_id, {"role": "user", "content": "Anything new?"}))
        await self.serving.graph.drain()
        if "turn" in stage.record:
            record["next_send"] = stage.record["turn"]
        stage.record = record


async def _send(stage: Stage) -> None:
    chat = stage.part(_Chat)
    chat.session_id = stage.args.require("session_id", str)
    stage.record["listener_calls"] = []
    if (name := stage.args.get("subscribe_listener", str)) is not None:
        chat.listen(name)
    await chat.serving.take(chat.harness.send(chat.session_id, stage.args.require("user_message", dict[str, Any])))


async def _signal(stage: Stage) -> None:
    chat = stage.part(_Chat)
    stage.record["listener_calls"] = []
    payload = stage.args.values.get("signal_payload", {})
    await chat.serving.take(chat.harness.signal(payload, signal_id=stage.args.require("signal_id", str)))
    if chat.session_id is not None and stage.index == len(stage.scenario.steps) - 1:
        await chat.probe_next_send()


PLAY = Repertoire(
    parts=(Serving,),
    steps={
        TRANSMISSION: StepHandler(_transmit, reads=("payload", "dispatch_intent", "session_id", "signal_payload")),
        CHAT_TURN: StepHandler(_send, reads=("session_id", "user_message", "subscribe_listener")),
        SIGNAL_ARRIVAL: StepHandler(_signal, reads=("signal_id", "signal_payload")),
    },
)
