"""Claims on drains (§5.9)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import given_nodes, scoped
from conformkit.suites.openarmature.judge.view import View

_SCHEDULING_SLACK_SECONDS = 0.1


def _limited_drains(view: View, _: Json) -> Json:
    """Each drain that was given a timeout: how long it took, and the timeout."""
    draining = (each for each in given_nodes(view) if "invoke_drain_events_for" in each["directives"])
    by_node = {each["node"]: each["directives"]["invoke_drain_events_for"] for each in draining}
    drains = []
    for index, record in enumerate(view.observation.steps):
        if view.scope in (None, index):
            drains.append((record.get("drain"), view.scenario.steps[index].args.get("drain", {})))
            for node, drained in record.get("node_drains", {}).items():
                drains.append((drained["summary"], by_node.get(node, {})))
    limited = ((summary, written.get("timeout_seconds")) for summary, written in drains)
    return [{**(summary or {}), "timeout": timeout} for summary, timeout in limited if timeout is not None]


_in_time = it["elapsed_seconds"].at_most(it["timeout"].map(lambda s: s + _SCHEDULING_SLACK_SECONDS, name="with_slack"))

node_drains = it["node_drains"].values()


def _all_delivered(step: Json) -> bool:
    """Whether each declared observer received as many node events as the invocation gave."""
    given = sum(event["type"] == "NodeEvent" for event in step["events"])
    received = {len(events) for events in step["observer_events"].values()}
    return received == {given} and given >= 2 * len(step["node_runs"])


all_delivered = it.map(_all_delivered)

CLAIMS = {
    "drain_returned_within_timeout": Query("limited_drains", _limited_drains).all(_in_time),
    "workers_not_cancelled_on_per_invocation_drain_timeout": (
        scoped.where(node_drains.any(it["summary"]["timeout_reached"])).all(all_delivered)
    ),
}
