"""Laws on the node events that an observer receives: their pairing, fields and lineage (graph-engine §6)."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.laws import RUNTIME_CATEGORIES
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.judge.laws import StepLaw
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.view import View, same

_SECTION = "graph-engine §6"
_OUTCOME_FIELDS: dict[str, list[list[str]]] = {
    "started": [[]],
    "completed": [["post_state"], ["error"]],
    "suspended": [["descriptor"]],
}
"""For each phase, the ways in which its events may fill the fields that tell an outcome."""

_DEFAULT_CONCURRENCY = 10


def node_events_of(step: dict[str, Any]) -> list[Event]:
    """Without those that an implementation adds for its own work, under other phases or reserved names."""
    events = (event for event in step["events"] if event["type"] == "NodeEvent" and event["phase"] in _OUTCOME_FIELDS)
    return [event for event in events if not event["node_name"].startswith("openarmature.")]


def _source_of(event: Event) -> tuple[object, ...]:
    """What tells a node in one instance or branch from the same node in another."""
    return *event["namespace"], event.get("fan_out_index"), event.get("branch_name")


def is_one_invocation(step: dict[str, Any]) -> bool:
    """A harness may make several in one step, as when it retries."""
    return len(step.get("invoke_calls", ())) < 2


def attempt_of(event: Event) -> tuple[object, ...]:
    """The same for all events of one attempt at a node, typed ones too."""
    return *_source_of(event), event["attempt_index"]


def lost_events(step: dict[str, Any]) -> bool:
    """Whether the drain gave up before all were delivered."""
    return bool(step.get("drain", {}).get("timeout_reached"))


def _directives_of(event: Event, view: View) -> dict[str, Json] | None:
    """Those of the node that the event is about, if the case has only one of its name."""
    namesakes = [each["directives"] for each in given_nodes(view) if each["node"] == event["node_name"]]
    return namesakes[0] if len(namesakes) == 1 else None


def is_callable_branch(event: Event) -> bool:
    """It is no node, and the prose gives it no place below the node that dispatches it."""
    return bool(event["node_name"] == event.get("branch_name"))


def _closes_what_began(step: dict[str, Any], view: View) -> Iterator[str]:
    running: Counter[tuple[object, ...]] = Counter()
    for event in node_events_of(step):
        running[attempt_of(event)] += 1 if event["phase"] == "started" else -1
        if running[attempt_of(event)] < 0:
            yield f"`{event['node_name']}` has a `{event['phase']}` event that no `started` event comes before"


def _ends_what_began(step: dict[str, Any], view: View) -> Iterator[str]:
    """A failure may cancel an instance or a branch, and pipeline-utilities §9.1 leaves an empty fan-out open."""
    failed_in_a_node = "error" in step and step["error"]["chain"][0]["category"] in RUNTIME_CATEGORIES
    if lost_events(step) or not (step["outcome"] == "completed" or failed_in_a_node):
        return
    events = node_events_of(step)
    went_wrong = failed_in_a_node or any(event.get("error") for event in events)
    closed = Counter(attempt_of(event) for event in events if event["phase"] != "started")
    for event in (event for event in events if event["phase"] == "started"):
        closed[attempt_of(event)] -= 1
        is_concurrent = any(event.get(name) is not None for name in ("fan_out_index", "branch_name", "fan_out_config"))
        if closed[attempt_of(event)] < 0 and not (went_wrong and is_concurrent):
            yield f"`{event['node_name']}` has a `started` event that no other closes"


def _reports_each_run(step: dict[str, Any], view: View) -> Iterator[str]:
    if lost_events(step):
        return
    started = Counter(event["node_name"] for event in node_events_of(step) if event["phase"] == "started")
    for node, runs in Counter(run["node"] for run in step["node_runs"]).items():
        if started[node] < runs:
            yield f"`{node}` ran {runs} time(s), and has {started[node]} `started` event(s)"


def _fills_fields_by_phase(step: dict[str, Any], view: View) -> Iterator[str]:
    for event in node_events_of(step):
        filled = [name for name in ("post_state", "error", "descriptor") if event.get(name) is not None]
        if filled not in _OUTCOME_FIELDS[event["phase"]]:
            yield f"the `{event['phase']}` event of `{event['node_name']}` has {filled or 'no outcome'}"


def _pairs_agree(step: dict[str, Any], view: View) -> Iterator[str]:
    began: dict[tuple[object, ...], list[Json]] = {}
    for event in node_events_of(step):
        shared = [event["step"], event["pre_state"], event["parent_states"]]
        if event["phase"] == "started":
            began.setdefault(attempt_of(event), []).append(shared)
        elif (candidates := began.get(attempt_of(event))) and not any(same(shared, each) for each in candidates):
            yield f"the two events of `{event['node_name']}` differ in `step`, `pre_state` or `parent_states`"


def _namespaces_fit(step: dict[str, Any], view: View) -> Iterator[str]:
    for event in (event for event in node_events_of(step) if not is_callable_branch(event)):
        namespace, node = event["namespace"], event["node_name"]
        if not isinstance(namespace, list) or namespace[-1:] != [node]:
            yield f"the namespace of `{node}` is {namespace!r}, and no list that ends with its name"
        elif len(event["parent_states"]) != len(namespace) - 1:
            yield f"`{node}` has {len(event['parent_states'])} parent state(s) in the namespace {namespace}"


def _counts_steps(step: dict[str, Any], view: View) -> Iterator[str]:
    owners: dict[int, tuple[object, ...]] = {}
    for event in (event for event in node_events_of(step) if not is_callable_branch(event)):
        if event["step"] < 0 or owners.setdefault(event["step"], _source_of(event)) != _source_of(event):
            yield f"`{event['node_name']}` has the step {event['step']}, which is negative or another node's"


def _lineage_agrees(step: dict[str, Any], view: View) -> Iterator[str]:
    for event in (event for event in node_events_of(step) if not is_callable_branch(event)):
        chains = {name: event.get(f"{name}_chain") for name in ("fan_out_index", "branch_name")}
        if None in chains.values():
            continue
        for name, chain in ((name, event[f"{name}_chain"]) for name in chains):
            innermost = next((each for each in reversed(chain) if each is not None), None)
            if len(chain) != len(event["namespace"]) - 1 or innermost != event.get(name):
                yield f"`{event['node_name']}` has the `{name}` {event.get(name)!r} and the chain {chain}"


def _fan_out_config(fan_out: Json, event: Event) -> dict[str, Json]:
    """What the case's settings resolve to. A callable's result is left out."""
    due = {"parent_node_name": event["node_name"], "error_policy": fan_out.get("error_policy", "fail_fast")}
    if "items_field" in fan_out:
        due["item_count"] = len(event["pre_state"][fan_out["items_field"]])
    elif isinstance(fan_out["count"], int):
        due["item_count"] = fan_out["count"]
    limit = fan_out.get("concurrency", _DEFAULT_CONCURRENCY)
    return due if isinstance(limit, dict) or "concurrent_mode" in fan_out else {**due, "concurrency": limit}


def _branches_config(node: Json, event: Event) -> dict[str, Json]:
    branches = node["branches"]
    guards = [each["when"] for each in branches.values() if "when" in each] if isinstance(branches, dict) else []
    return {
        "parent_node_name": event["node_name"],
        "error_policy": node.get("error_policy", "fail_fast"),
        "branch_names": list(branches),
        "branch_count": len(branches) - sum(not event["pre_state"][guard["field"]] for guard in guards),
    }


def _configs_fit(step: dict[str, Any], view: View) -> Iterator[str]:
    for event in (event for event in node_events_of(step) if event["phase"] != "suspended"):
        if (directives := _directives_of(event, view)) is None or is_callable_branch(event):
            continue
        if "error" in step and _is_computed(directives.get("fan_out", {})) and event.get("fan_out_config") is None:
            continue  # The prose leaves open what is reported when the settings cannot be resolved.
        for kind, resolve in (("fan_out", _fan_out_config), ("parallel_branches", _branches_config)):
            config = event.get(f"{kind}_config")
            if (config is None) == (kind in directives):
                yield f"the `{event['phase']}` event of `{event['node_name']}` has {config} as its `{kind}_config`"
            elif config is not None and not _has_all(config, due := resolve(directives[kind], event)):
                yield f"the `{kind}_config` of `{event['node_name']}` is {config}; it needs four keys, and {due}"


def _is_computed(fan_out: Json) -> bool:
    return any(isinstance(fan_out.get(name), dict) for name in ("count", "concurrency"))


def _has_all(config: dict[str, Json], due: dict[str, Json]) -> bool:
    return len(config) >= 4 and all(name in config and same(config[name], value) for name, value in due.items())


def _tags_with_the_invocation(step: dict[str, Any], view: View) -> Iterator[str]:
    """A node event need not have the ids as fields, since observers can read them from the context."""
    for event in step["events"] if is_one_invocation(step) else ():
        for name in (name for name in ("invocation_id", "correlation_id") if event.get(name) and name in step):
            if event[name] != step[name]:
                yield f"a {event['type']} has the `{name}` {event[name]!r}, in the invocation {step[name]!r}"


LAWS = [
    StepLaw(
        "closing-event-follows-started",
        _SECTION,
        "Each event that closes an attempt at a node follows a `started` event of that attempt.",
        ("events",),
        _closes_what_began,
    ),
    StepLaw(
        "started-attempt-is-closed",
        _SECTION,
        "Each attempt that starts gets a closing event, whether it succeeds or fails, unless it is cancelled.",
        ("events", "outcome"),
        _ends_what_began,
    ),
    StepLaw(
        "each-run-is-reported",
        _SECTION,
        "Each run of a node's body, at any depth, has a `started` event.",
        ("events", "node_runs"),
        _reports_each_run,
    ),
    StepLaw(
        "phase-decides-the-outcome-fields",
        _SECTION,
        "`completed` has one of `post_state` and `error`, `suspended` only a `descriptor`, and `started` none of them.",
        ("events",),
        _fills_fields_by_phase,
    ),
    StepLaw(
        "events-of-an-attempt-agree",
        _SECTION,
        "Both events of an attempt have the same `step`, `pre_state` and `parent_states`.",
        ("events",),
        _pairs_agree,
    ),
    StepLaw(
        "namespace-leads-to-the-node",
        _SECTION,
        "A namespace is a list that ends with the node's name, with a parent state for each name before that.",
        ("events",),
        _namespaces_fit,
    ),
    StepLaw(
        "nodes-share-no-step",
        _SECTION,
        "One counter numbers the nodes of all an invocation's graphs, instances and branches.",
        ("events",),
        _counts_steps,
    ),
    StepLaw(
        "chains-end-in-the-innermost-fork",
        _SECTION,
        "A lineage chain has an entry for each enclosing graph, and the index or branch name is its last that is set.",
        ("events",),
        _lineage_agrees,
    ),
    StepLaw(
        "dispatching-node-reports-its-config",
        _SECTION,
        "Every event of a fan-out or of parallel branches has their resolved settings, and no other event has any.",
        ("events",),
        _configs_fit,
    ),
    StepLaw(
        "events-name-their-invocation",
        _SECTION,
        "An event's invocation id and correlation id are those of the invocation that emitted it.",
        ("events",),
        _tags_with_the_invocation,
    ),
]

CHECKS = Checks(laws=LAWS)
