"""What OpenTelemetry's spans and Langfuse's observations must both say of the work that the events report.

Each back end reads its records as `Unit`s, and makes laws of the checks here (observability §4, §5, §8.4.2).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.metadata.laws import is_fresh_invocation
from conformkit.suites.openarmature.areas.observers.channels import Event
from conformkit.suites.openarmature.areas.observers.checks.laws import is_callable_branch, lost_events, node_events_of
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.spans import EMBEDDING_SPAN, LLM_SPAN, RERANK_SPAN, TOOL_SPAN
from conformkit.suites.openarmature.judge.view import View, same

Path: TypeAlias = tuple[str, ...]
"""The way from the invocation down to a unit, by name. An instance of a fan-out has its index too, as in `score[2]`."""

CALLS = {
    **dict.fromkeys(("LlmCompletionEvent", "LlmFailedEvent"), LLM_SPAN),
    **dict.fromkeys(("EmbeddingEvent", "EmbeddingFailedEvent"), EMBEDDING_SPAN),
    **dict.fromkeys(("RerankEvent", "RerankFailedEvent"), RERANK_SPAN),
    **dict.fromkeys(("ToolCallEvent", "ToolCallFailedEvent"), TOOL_SPAN),
}
"""Each event that ends a call, with the name of that call's span."""

_NOT_RAISED_BY_A_NODE = {"edge_exception", "reducer_error", "routing_error", "state_validation_error"}


@dataclass(frozen=True, eq=False)
class Unit:
    """A span or an observation, whose `fields` have the names of §8.4.2. A call's `name` is that of its span.

    The `parent` of a detached trace's first unit is the one that dispatched it. `status` is a span's own, and an
    observation's is ERROR or DEFAULT. `reason` is why the unit failed.
    """

    name: str
    fields: Mapping[str, Json]
    status: str
    reason: str | None
    record: Json
    parent: "Unit | None"

    @property
    def path(self) -> Path:
        is_instance = self.fields.get("fan_out_parent_node_name") is not None
        label = f"{self.name}[{self.fields.get('fan_out_index')}]" if is_instance else self.name
        return (*self.parent.path, label) if self.parent else (label,)

    def __str__(self) -> str:
        return _spelled(self.path)


Differences: TypeAlias = Callable[[Unit], Iterable[str]]


def differences(shown: Mapping[str, Json], due: Mapping[str, Json]) -> Iterator[str]:
    """A field that is due to be null must be absent, and an integer may not be shown as a double."""
    for name, value in due.items():
        if not same(found := shown.get(name), value) or (type(value) is int and type(found) is float):
            yield f"`{name}` is {_brief(found)}, where it must be {_brief(value)}"


def is_whole(step: dict[str, Any]) -> bool:
    """Whether the observers had all of the step's events, and so had the chance to finish their work."""
    return not lost_events(step) and step.get("outcome") != "crashed"


def is_failure(event: Event) -> bool:
    return bool(event["type"].endswith("FailedEvent"))


def unreported_attempts(units: list[Unit], step: dict[str, Any], view: View) -> Iterator[str]:
    """Where the units do not match the attempts at nodes, one for one."""
    events = node_events_of(step)
    closing = [event for event in events if event["phase"] != "started"]
    first_failure = next((event for event in closing if event.get("error")), None)
    checks = (partial(_attempt_differences, event, _statuses(event, first_failure)) for event in closing)
    yield from _unmatched(units, zip((event["node_name"] for event in closing), checks, strict=True))
    if is_fresh_invocation(view):
        started = Counter(_path_of(event) for event in events if event["phase"] == "started")
        for path, count in Counter(unit.path for unit in units).items():
            if count > started.get(path, count):
                yield f"there are {count} of {_spelled(path)}, which was attempted {started[path]} time(s)"


def unreported_calls(
    units: list[Unit], step: dict[str, Any], view: View, compare: Callable[[Event, Unit], Iterable[str]], skip: str = ""
) -> Iterator[str]:
    """Where an event that ends a call has no unit in the right place which `compare` finds no fault with.

    `skip` is the name of spans that the case has turned off. A call that was refused before any request made no
    attempt, and so need have no unit.
    """
    wrapped = {each["node"] for each in given_nodes(view) if "calls_llm_from_wrapper" in each["directives"]}

    def of_call(event: Event, unit: Unit) -> Iterator[str]:
        yield from _place_differences(event, unit, may_be_orphan=event["node_name"] in wrapped)
        if (unit.status == "ERROR") != is_failure(event):
            yield f"its status is {unit.status}, after a {event['type']}"
        yield from compare(event, unit)

    calls = [event for event in step["events"] if CALLS.get(event["type"], skip) != skip]
    if step.get("wire_requests") == []:
        calls = [event for event in calls if not event.get("error_category")]
    return _unmatched(units, ((CALLS[event["type"]], partial(of_call, event)) for event in calls))


def unnamed_wrappers(units: list[Unit]) -> Iterator[str]:
    """Where an instance or a branch does not say what dispatched it, or lies beneath something else (§5.4, §5.7)."""
    for unit in (unit for unit in units if not unit.name.startswith("openarmature.")):
        above, fields = unit.parent.fields if unit.parent else {}, unit.fields
        dispatcher = unit.parent and unit.parent.name
        due: dict[str, Json] = {"fan_out_parent_node_name": None, "parallel_branches_parent_node_name": None}
        if above.get("fan_out_item_count") is not None:
            due["fan_out_parent_node_name"] = dispatcher
            if type(fields.get("fan_out_index")) is not int:
                yield f"the instance {unit} has no integer as its `fan_out_index`"
        elif above.get("parallel_branches_branch_count") is not None:
            due |= {"parallel_branches_parent_node_name": dispatcher, "branch_name": unit.name}
        yield from (f"in {unit}, {difference}" for difference in differences(fields, due))


def _unmatched(units: list[Unit], wanted: Iterable[tuple[str, Differences]]) -> Iterator[str]:
    """Give each wanted thing a unit of its name that no other has. Where none fits, tell how the nearest differs."""
    free: defaultdict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        free[unit.name].append(unit)
    for name, differ in wanted:
        if fitting := next((unit for unit in free[name] if not any(differ(unit))), None):
            free[name].remove(fitting)
        elif free[name]:
            nearest, found = min(((unit, list(differ(unit))) for unit in free[name]), key=lambda each: len(each[1]))
            yield f"in {nearest}, {'; '.join(found)}"
        else:
            yield f"nothing stands for one `{name}` that the events report"


def _statuses(event: Event, first_failure: Event | None) -> tuple[str, ...]:
    """One failure may cancel other instances and branches, and the prose gives cancelled work no status."""
    if not event.get("error"):
        return "OK", "DEFAULT"
    is_concurrent = event.get("fan_out_index") is not None or event.get("branch_name") is not None
    return ("ERROR", "UNSET", "DEFAULT") if is_concurrent and event is not first_failure else ("ERROR",)


def _attempt_differences(event: Event, statuses: tuple[str, ...], unit: Unit) -> Iterator[str]:
    if is_callable_branch(event):
        yield from differences(unit.fields, {"branch_name": event["branch_name"]})
    else:
        if (path := _path_of(event)) not in (None, unit.path):
            yield f"its place must be {_spelled(path or ())}"
        yield from differences(unit.fields, _node_fields(event))
    if unit.status not in statuses:
        yield f"its status is {unit.status}, though the attempt {'failed' if event.get('error') else 'did not fail'}"
    elif unit.status == "ERROR" and not is_callable_branch(event) and unit.reason not in _categories_of(event):
        yield f"its status gives {unit.reason!r}, and not the error's category"


def _categories_of(event: Event) -> set[str]:
    """The prose leaves open whether what a node raised goes by the engine's category, or by that of its cause."""
    categories = [link["category"] for link in event["error"]["chain"] if link["category"]]
    return _NOT_RAISED_BY_A_NODE.intersection(categories[:1]) or {*categories, "node_exception"}


def _node_fields(event: Event) -> dict[str, Json]:
    due = {name: event.get(name) for name in ("namespace", "step", "attempt_index", "fan_out_index", "branch_name")}
    if config := event.get("fan_out_config"):
        due |= {f"fan_out_{name}": config[name] for name in ("item_count", "error_policy")}
        if config["concurrency"] is not None:  # Any integer may stand for no bound.
            due["fan_out_concurrency"] = config["concurrency"]
    if config := event.get("parallel_branches_config"):
        due |= {f"parallel_branches_{name}": config[name] for name in ("branch_count", "error_policy")}
    return due


def _place_differences(event: Event, call: Unit, *, may_be_orphan: bool) -> Iterator[str]:
    """A call lies beneath its node's attempt or, if middleware made it, beside that (§5.5)."""
    if (path := _path_of(event)) is None or (may_be_orphan and call.path[:-1] == path[:-1]):
        return
    if call.parent is None or call.parent.path != path:
        yield f"it must lie {'beside' if may_be_orphan else 'beneath'} {_spelled(path)}"
    elif call.parent.fields.get("attempt_index") != event["attempt_index"]:
        yield f"it must lie beneath attempt {event['attempt_index']} of its node"


def _path_of(event: Event) -> Path | None:
    """That of the event's node, unless the event says too little about the forks around it."""
    outer, chains = event["namespace"][:-1], []
    for fork in ("fan_out_index", "branch_name"):
        chains.append(chain := event.get(f"{fork}_chain") or [None] * len(outer))
        if is_callable_branch(event) or len(chain) != len(outer) or event.get(fork) not in (None, *chain):
            return None
    path: list[str] = []
    for name, index, branch in zip(outer, *chains, strict=True):
        path += [name, f"{name}[{index}]"] if index is not None else [name, branch] if branch else [name]
    return (*path, event["node_name"])


def _spelled(path: Path) -> str:
    return f"`{'/'.join(path)}`"


def _brief(value: Json) -> str:
    text = "absent" if value is None else repr(value)
    return text if len(text) <= 80 else f"{text[:79]}…"
