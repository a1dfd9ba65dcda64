"""Laws on the node events that an observer receives (graph-engine §6)."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.view import View


def _closes_what_began(step: dict[str, Any], view: View) -> Iterator[str]:
    running: Counter[tuple[object, ...]] = Counter()
    for event in (event for event in step["events"] if event["type"] == "NodeEvent"):
        attempt = (*event["namespace"], event["attempt_index"], event.get("fan_out_index"), event.get("branch_name"))
        running[attempt] += 1 if event["phase"] == "started" else -1
        if running[attempt] < 0:
            yield f"`{event['node_name']}` has a `{event['phase']}` event that no `started` event comes before"


CHECKS = Checks(
    laws=[
        StepLaw(
            "closing-event-follows-started",
            "graph-engine §6",
            "Each event that closes an attempt at a node follows a `started` event of that attempt.",
            ("events",),
            _closes_what_began,
        ),
    ]
)
