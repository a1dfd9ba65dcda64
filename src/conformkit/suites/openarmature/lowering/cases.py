"""Lowering one Scenario."""

from conformkit.runner.driver import Unsupported
from conformkit.suites.openarmature.lowering import graphs
from conformkit.suites.openarmature.lowering.draft import Draft, Rules, StepSite
from conformkit.suites.openarmature.lowering.plugged import with_plugins
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.features import channel_feature, features_in
from conformkit.suites.openarmature.scenario import Scenario


def lower(scenario: Scenario, rules: Rules) -> Plan:
    """The Plan of one run of the Scenario. Raises `DriverError` for a fault of the fixture, or `Unsupported`."""
    rules = with_plugins(rules, scenario.capability)
    written = {*scenario.setup, *(name for step in scenario.steps for name in step.args)}
    _require_rules(scenario, written, rules)
    draft = Draft(scenario, rules)
    draft.record("compile_error", "compile_warnings", "parameters", "outcome", "error")
    for rule in rules.cases:
        if scenario.capability in rule.capabilities or written.intersection(rule.reads):
            rule.function(draft)
    plan = draft.plan
    if "nodes" in draft.setup or "graph" in draft.setup:
        plan.graph = graphs.graph_of(graphs.outermost_site(draft))
    plan.steps = [rules.steps[step.kind].function(StepSite(draft, index)) for index, step in enumerate(scenario.steps)]
    # A request that no mock expects must not go unseen, whatever the case asserts.
    needs = features_in(plan) | ({channel_feature("wire_requests")} if plan.mocks else set())
    plan.needs, plan.record = sorted(needs), sorted(draft.channels)
    return plan


def _require_rules(scenario: Scenario, written: set[str], rules: Rules) -> None:
    """A directive that no rule reads makes the case unsupported, so that none is ignored (§8.2)."""
    read = {"run_count", *graphs.READS, *(name for rule in rules.cases for name in rule.reads)}
    for step in scenario.steps:
        if step.kind not in rules.steps:
            raise Unsupported(f"a Plan cannot take a step of the kind `{step.kind}`")
        read.update(rules.steps[step.kind].reads)
    if unread := sorted(written - read):
        raise Unsupported(f"a Plan has no use for {', '.join(f'`{name}`' for name in unread)} in this case")
