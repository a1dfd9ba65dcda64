"""Playing the synthetic transport in front of the implementation's harness and chat harness."""

import asyncio
from collections.abc import Awaitable
from functools import cached_property
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.harness.channels import Outbound, Turn
from conformkit.suites.openarmature.areas.sessions.play import Sessions
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.steps import SendChat, SignalChat, Transmit
from conformkit.suites.openarmature.player.invoking import with_observers
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Stage

_PATIENCE_SECONDS = 86_400
"""Of the player's virtual time, which passes at once when everything waits."""

_ADVICE = {
    "intervention_required": "session_terminating",
    "retry_safe": "retryable_transient",
    "user_action_required": "user_correctable",
}


class _WatchedGraph:
    """The compiled graph, noting how the harness invokes it, and when an invocation last `returned_at`."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.returned_at: float | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stage.graph, name)

    async def run(self, *arguments: Any, **options: Any) -> Any:
        stage = self._stage
        call = {name: options.get(name) for name in ("session_id", "resume_invocation", "signal_payload")}
        try:
            result = await stage.graph.run(*arguments, **await with_observers(options, stage))
        except Exception:
            stage.note("invoke_calls", {**call, "outcome": "errored"})
            raise
        self.returned_at = asyncio.get_running_loop().time()
        paused = {"descriptor": result.descriptor} if result.outcome == "suspended" else {}
        stage.note("invoke_calls", {**call, "outcome": result.outcome, **paused})
        if paused:
            stage.record["suspension"] = stage.plain(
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


class _Serving(Part):
    """The plain harness and the chat harness, each made when a step first uses it."""

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return plan.harness is not None

    async def start(self) -> None:
        self._graph: Any = _WatchedGraph(self.stage)
        self._coordinator: Any = _WatchedCoordinator(self.stage)

    @cached_property
    def harness(self) -> Any:
        assert self.plan.harness is not None
        return self.api.harness.Harness(self._graph, mode=self.plan.harness, coordinator=self._coordinator)

    @cached_property
    def chat(self) -> Any:
        return self.api.chat.ChatHarness(self._graph, coordinator=self._coordinator)

    async def take(self, turn: Awaitable[Any]) -> Any:
        """Record how a turn ends, and return its outcome. One that never returns has none."""
        record, self._graph.returned_at = self.stage.record, None
        try:
            outcome = await asyncio.wait_for(turn, _PATIENCE_SECONDS)
        except TimeoutError:
            record["turn_returned"] = False
            return None
        record |= {"turn_returned": True, "turn": self.described(outcome), "outcome": outcome.outcome}
        if (returned_at := self._graph.returned_at) is not None:
            record["seconds_after_invoke"] = asyncio.get_running_loop().time() - returned_at
        if outcome.outcome == "errored":
            self.stage.note_error(outcome.error)
        return outcome

    def described(self, outcome: Any) -> Json:
        return self.stage.plain(
            {name: getattr(outcome, name) for name in Turn.__annotations__ if hasattr(outcome, name)}
        )


async def _transmit(step: Transmit, stage: Stage) -> None:
    serving, earlier = stage.part(_Serving), step.invocation_id
    transmission = stage.api.harness.Transmission(
        intent=step.intent,
        payload=step.state,
        session_id=step.session_id,
        invocation_id=None if earlier is None else stage.invocation_id(earlier) or "unresolved",
        signal_id=step.signal_id,
        signal_payload=step.signal_payload,
    )
    if (turn := await serving.take(serving.harness.handle(transmission))) is None:
        return
    stage.record["outbound"] = stage.plain(_outbound(turn))
    if turn.outcome != "errored":
        stage.record |= {"state": stage.plain(turn.state), "invocation_id": turn.invocation_id}
    if turn.outcome == "suspended":
        stage.record.setdefault("suspension", {})["descriptor"] = stage.plain(turn.descriptor)


def _outbound(turn: Any) -> Outbound:
    if turn.outcome == "completed":
        return {"shape": "completion_response", "payload": turn.state}
    if turn.outcome == "suspended":
        receipt = {"invocation_id": turn.invocation_id, "signal_id": turn.descriptor.signal_id}
        return {"shape": "suspended_acknowledgment", "payload": receipt}
    failure = {"category": turn.error_category, "bucket": turn.error_bucket, "diagnostic_message": turn.message}
    advice = {flag: turn.error_bucket == bucket for flag, bucket in _ADVICE.items()}
    return {"shape": "error_response", "payload": failure | advice}


async def _send(step: SendChat, stage: Stage) -> None:
    serving = stage.part(_Serving)

    def listener(outcome: Any) -> None:
        stage.note("listener_calls", {"listener": step.listener, **serving.described(outcome)})

    if step.listener is not None:
        serving.chat.subscribe(step.session_id, listener)

    async def send_all() -> Any:
        messages = [step.message] if step.overlapping is None else [step.message, step.overlapping]
        return (await asyncio.gather(*(serving.chat.send(step.session_id, each) for each in messages)))[0]

    await serving.take(send_all())


async def _signal(step: SignalChat, stage: Stage) -> None:
    serving, record = stage.part(_Serving), stage.record
    await serving.take(serving.chat.signal(step.payload, signal_id=step.signal_id))
    if step.then_send:
        await stage.graph.drain()
        record["stored_sessions"] = await stage.part(Sessions).stored()
        stage.record = {}
        await _send(step.then_send, stage)
        await stage.graph.drain()
        if "turn" in stage.record:
            record["next_send"] = stage.record["turn"]
        stage.record = record


PLAY = Repertoire(parts=(_Serving,), steps={Transmit: _transmit, SendChat: _send, SignalChat: _signal})
