"""Lowering what plug-ins add: a node directive becomes the operation `plugin`, and the Plan lists the rest."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from conformkit.plugins import imported_additions
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, NodeSite, Rule, Rules
from conformkit.suites.openarmature.lowering.graphs import READS
from conformkit.suites.openarmature.plan import PluggedInput
from conformkit.suites.openarmature.plan.operations import Operation, Plugged
from conformkit.suites.openarmature.scenario import ADDED_KEYS


def with_plugins(rules: Rules, capability: str) -> Rules:
    """With the directives that plug-ins add for the capability's directory. The kit's own rules stay as they are."""
    if not (additions := [each for each in imported_additions() if each.directory == capability]):
        return rules
    own = set(READS).union(*(rule.reads for rule in rules.cases), *(rule.reads for rule in rules.steps.values()))
    on_nodes = {each.name for each in additions if each.kind == "node"} - rules.actions.keys()
    on_cases = {each.name for each in additions if each.kind == "case"} - own
    inputs = CaseRule(partial(_list_inputs, on_cases), reads=(*on_cases, ADDED_KEYS))
    return rules + Rules(actions={name: _node_directive(name) for name in on_nodes}, cases=(inputs,))


def _list_inputs(names: set[str], draft: Draft) -> None:
    setup, directory = draft.scenario.setup, draft.scenario.capability
    draft.plan.plugged += [PluggedInput(directory, name, value) for name, value in setup.items() if name in names]
    draft.plan.plugged += [PluggedInput(directory, **key) for key in setup.get(ADDED_KEYS, ())]


def _node_directive(name: str) -> Rule[Iterable[Operation]]:
    def lower(value: Any, site: NodeSite) -> list[Operation]:
        return [Plugged(site.draft.scenario.capability, name, value)]

    return Rule(lower)
