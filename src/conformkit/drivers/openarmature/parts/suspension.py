"""Nodes and middleware that call the implementation's `suspend` (§6.5, §6.7)."""

from typing import Any

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.graphs import actions_of, refuse_unplayed, site_of
from conformkit.drivers.openarmature.parts.checkpoints import Checkpoints
from conformkit.drivers.openarmature.parts.items import item_or_index
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Part, Stage
from conformkit.suites.openarmature.inputs.suspension import ConditionalSuspend, Descriptor, MarkingMiddleware
from conformkit.suites.openarmature.scenario import NodeBody


async def _suspend(written: Descriptor, stage: Stage) -> None:
    suspension = stage.api.suspension
    descriptor = suspension.SignalDescriptor(written.signal_id, written.metadata)
    await suspension.suspend(descriptor, mark_node_completed=written.mark_node_completed)


@tables.action("suspend_with_descriptor")
def _suspend_with_descriptor(written: Descriptor, site: NodeSite) -> tables.Action:
    return lambda _: _suspend(written, site.stage)


@tables.action("conditional_suspend", reads=("on_other_indices",))
def _conditional_suspend(written: ConditionalSuspend, site: NodeSite) -> tables.Action:
    body = (*written.on_other_indices, *(site.args.get("on_other_indices", NodeBody) or ()))
    own = site_of(site.graph, site.name, body)
    refuse_unplayed(own, tables.action)
    otherwise = actions_of(body, own)

    async def act(call: NodeCall) -> None:
        if item_or_index(call) == written.suspend_on_item_index:
            await _suspend(written.descriptor, site.stage)
        for action in otherwise:
            await action(call)

    return act


@tables.part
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


@tables.wrapper("wrap_with_middleware")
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
