"""Chat turns and signals, delivered to the implementation's chat harness."""

from functools import cached_property
from typing import Any

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.parts.harness import Serving
from conformkit.drivers.openarmature.parts.sessions import Sessions
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.suites.openarmature.inputs.harness import CHAT_TURN, SIGNAL_ARRIVAL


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


@tables.step(CHAT_TURN, reads=("session_id", "user_message", "subscribe_listener"))
async def _send(stage: Stage) -> None:
    chat = stage.part(_Chat)
    chat.session_id = stage.args.require("session_id", str)
    stage.record["listener_calls"] = []
    if (name := stage.args.get("subscribe_listener", str)) is not None:
        chat.listen(name)
    await chat.serving.take(chat.harness.send(chat.session_id, stage.args.require("user_message", dict[str, Any])))


@tables.step(SIGNAL_ARRIVAL, reads=("signal_id", "signal_payload"))
async def _signal(stage: Stage) -> None:
    chat = stage.part(_Chat)
    stage.record["listener_calls"] = []
    payload = stage.args.values.get("signal_payload", {})
    await chat.serving.take(chat.harness.signal(payload, signal_id=stage.args.require("signal_id", str)))
    if chat.session_id is not None and stage.index == len(stage.scenario.steps) - 1:
        await chat.probe_next_send()
