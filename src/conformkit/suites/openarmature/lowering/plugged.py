"""Lowering what plug-ins add: each of their node directives becomes the operation `plugin`."""

from collections.abc import Iterable
from typing import Any

from conformkit.plugins import imported_additions
from conformkit.suites.openarmature.lowering.draft import NodeSite, Rule, Rules
from conformkit.suites.openarmature.plan.operations import Operation, Plugged


def with_plugins(rules: Rules, capability: str) -> Rules:
    """With the directives that plug-ins add for the capability's directory. The kit's own rules stay as they are."""
    names = (each.name for each in imported_additions() if (each.kind, each.directory) == ("node", capability))
    added = {name: _node_directive(name) for name in names if name not in rules.actions}
    return rules + Rules(actions=added) if added else rules


def _node_directive(name: str) -> Rule[Iterable[Operation]]:
    def lower(value: Any, site: NodeSite) -> list[Operation]:
        return [Plugged(site.draft.scenario.capability, name, value)]

    return Rule(lower)
