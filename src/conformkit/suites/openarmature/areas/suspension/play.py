"""Nodes and middleware that call the implementation's `suspend` (§6.5, §6.7)."""

from typing import Any

from conformkit.suites.openarmature.areas.checkpoints.play import Checkpoints
from conformkit.suites.openarmature.areas.concurrency.play import item_or_index
from conformkit.suites.openarmature.areas.suspension.directives import ConditionalSuspend, Descriptor, MarkingMiddleware
from conformkit.suites.openarmature.player.graphs import actions_of, refuse_unplayed, site_of
from conformkit.suites.openarmature.player.stage import Action, Handler, NodeCall, NodeSite, Part, Repertoire, Stage
from conformkit.suites.openarmature.scenario import NodeBody


async def _suspend(written: Descriptor, stage: Stage) -> None:
    suspension = stage.api.suspension
    descriptor = suspension.SignalDescriptor(written.signal_id, written.metadata)
    await suspension.suspend(descriptor, mark_node_completed=written.mark_node_completed)


def _suspend_with_descriptor(written: Descriptor, site: NodeSite) -> Action:
    return lambda _: _suspend(written, site.stage)


def _conditional_suspend(written: ConditionalSuspend, site: NodeSite) -> Action:
    body = (*written.on_other_indices, *(site.args.get("on_other_indices", NodeBody) or ()))
    own = site_of(site.graph, site.name, body)
    refuse_unplayed(own, site.plays.actions)
    otherwise = actions_of(body, own)

    async def act(call: NodeCall) -> None:
        if item_or_index(call) == written.suspend_on_item_index:
            await _suspend(written.descriptor, site.stage)
        for action in otherwise:
            await action(call)

    return act


class BackendRecords(Part):
    reads = ("checkpointer",)

    async def after_step(self) -> None:
        checkpointer = self.stage.part(Checkpoints).checkpointer
        paused = await checkpointer.suspensions.list() if hasattr(checkpointer, "suspensions") else ()
        held = {"suspended": paused, "checkpoint": await checkpointer.list()}
        self.stage.record["backend_records"] = [
            {"invocation_id": record.invocation_id, "record_type": kind} for kind in held for record in held[kind]
        ]


class _MiddlewareLog(Part):
    async def before_step(self) -> None:
        self.stage.record["middleware_log"] = []

    def mark(self, marker: str | None) -> None:
        if marker is not None:
            self.stage.note("middleware_log", marker)


def _wrap_with_middleware(written: list[MarkingMiddleware], site: NodeSite) -> list[Any]:
    log = site.stage.part(_MiddlewareLog)

    def middleware(declared: MarkingMiddleware) -> Any:
        async def around(state: Any, next_: Any) -> Any:
            log.mark(declared.pre_log)
            if descriptor := declared.pre_next_calls_suspend_with_descriptor:
                await _suspend(descriptor, site.stage)
            update = await next_(state)
            log.mark(declared.post_log)
            return update

        return around

    return [middleware(each) for each in written]


PLAY = Repertoire(
    parts=(BackendRecords,),
    actions={
        "suspend_with_descriptor": Handler(_suspend_with_descriptor),
        "conditional_suspend": Handler(_conditional_suspend, reads=("on_other_indices",)),
    },
    wrappers={"wrap_with_middleware": Handler(_wrap_with_middleware)},
)
