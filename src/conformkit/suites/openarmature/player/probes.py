"""What the player records of every invocation, whatever the case asserts: its events, and which nodes ran."""

from collections import Counter
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from typing import Any

from conformkit.suites.openarmature.areas.graphs.channels import NodeRun
from conformkit.suites.openarmature.plan import PROBED, Plan
from conformkit.suites.openarmature.player.plain import describe_event
from conformkit.suites.openarmature.player.stage import Call, Part, Site, Stage


class Probes(Part):
    """Records `events`, `execution_order`, `node_runs` and the invocation's ids."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._probing = any(channel in PROBED for channel in self.plan.record)
        self._unlisted = False
        self._in_flight: Counter[tuple[str, ...]] = Counter()

    def configure(self, builder: Any, site: Site) -> None:
        if site.outermost and self._probing:
            builder.add_middleware(self._entering)

    def attach(self, graph: Any, site: Site) -> None:
        if site.outermost and (self._probing or _asks_for_instances(self.plan)):
            graph.attach_observer(self._witness)

    def dispatching(self, site: Site) -> list[Any]:
        """The middleware by which a composite node, which has no body, says that it ran."""

        async def dispatch(state: Any, next_: Any) -> Any:
            self._executed(site)
            return await next_(state)

        return [dispatch] if site.outermost and self._probing else []

    @asynccontextmanager
    async def running(self, call: Call) -> AsyncIterator[None]:
        """Around a run of a node's body."""
        site, key = call.site, (*call.site.path, call.site.name)
        self._executed(site)
        self._in_flight[key] += 1
        try:
            self.stage.note("node_runs", self._run(call, self._in_flight[key]))
            yield
        finally:
            self._in_flight[key] -= 1

    def _run(self, call: Call, in_flight: int) -> NodeRun:
        fan_out_index, branch_name = lineage(self.stage)
        return {
            "graph": call.site.graph.name,
            "node": call.site.name,
            "state": call.state,
            "attempt_index": self.api.context.current_attempt_index(),
            "fan_out_index": fan_out_index,
            "branch_name": branch_name,
            "in_flight": in_flight,
        }

    async def _entering(self, state: Any, next_: Any) -> Any:
        """Outside all other middleware, so that it is entered once however often the node is retried."""
        self._unlisted = True
        self.stage.record["invocation_id"] = self.api.context.current_invocation_id()
        self.stage.record["correlation_id"] = self.api.context.current_correlation_id()
        return await next_(state)

    def _executed(self, site: Site) -> None:
        if site.outermost and self._unlisted:
            self._unlisted = False
            self.stage.note("execution_order", site.name)

    async def _witness(self, event: Any) -> None:
        self.stage.record.setdefault("events", []).append(self.stage.counted(describe_event(event, self.api)))


def _asks_for_instances(plan: Plan) -> bool:
    """An implementation tells a node which instance it is in only while something observes it."""
    concurrent = {"node:fan_out", "node:branches"}.intersection(plan.needs)
    return bool(concurrent and {"expression:place", "raise:schedule"}.intersection(plan.needs))


def lineage(stage: Stage) -> tuple[int | None, str | None]:
    """The innermost fan-out instance and branch around the caller."""
    site = stage.api.context.observed_call_site()
    return (site.identity["fan_out_index"], site.identity["branch_name"]) if site else (None, None)


def instance(stage: Stage) -> Hashable:
    """What tells the caller's instance from all others, those of a nested fan-out included."""
    site = stage.api.context.observed_call_site()
    return lineage(stage), tuple(site.identity.get("fan_out_index_chain", ())) if site else ()
