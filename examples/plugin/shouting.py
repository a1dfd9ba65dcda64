"""A plug-in with a node directive, an assertion and a claim, for the fixtures of `graph-engine`."""

from typing import Any

from conformkit.plugins import Observed, Plugin

plugin = Plugin("graph-engine")


@plugin.node_directive("shout", str)
def shout(field: str, state: dict[str, Any]) -> dict[str, Any]:
    """Turns this field's text to upper case."""
    return {field: state[field].upper()}


@plugin.assertion("nodes_run", int)
def nodes_run(observed: Observed) -> int:
    """How many nodes ran."""
    return len(observed.step["execution_order"])


@plugin.claim("no_node_ran_twice")
def no_node_ran_twice(observed: Observed) -> bool:
    """Some node ran, and none ran twice."""
    order = observed.step["execution_order"]
    return 0 < len(order) == len(set(order))
