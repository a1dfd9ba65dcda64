"""Lowering reads and writes of the invocation metadata, and queryable observers (observability §3.4, §9)."""

from typing import Any

from conformkit.suites.openarmature.areas.metadata.directives import (
    DIRECT_CALL,
    ObserverCall,
    ObserverRead,
    QueryableObserver,
)
from conformkit.suites.openarmature.fixture.problems import did_you_mean
from conformkit.suites.openarmature.lowering.draft import (
    CaseRule,
    Draft,
    NodeSite,
    Rule,
    Rules,
    StepRule,
    StepSite,
    refuse,
)
from conformkit.suites.openarmature.plan.operations import (
    DrainEvents,
    Operation,
    QueryObserver,
    ReadMetadata,
    SetMetadata,
)
from conformkit.suites.openarmature.plan.steps import ReadMetadataOutside, Step
from conformkit.suites.openarmature.plan.surroundings import Queryable
from conformkit.suites.openarmature.plan.values import Expression, Member, values

_GET_BUCKET = "get_bucket_for_current_invocation"
_METHODS = {
    "event_counter": ("get_count",),
    "typed_event_counter": ("get_snapshot",),
    "per_invocation_accumulator": (_GET_BUCKET, "drop"),
}


def _augment(entries: dict[str, Any], site: NodeSite) -> list[Operation]:
    return [SetMetadata(values(entries))]


def _augment_from_field(sources: dict[str, str], site: NodeSite) -> list[Operation]:
    """On a fan-out, a member of the item goes before a field of the same name."""

    def read(name: str) -> Expression:
        if not (item_field := site.args.get("item_field", str)):
            return site.field(name)
        return Member(
            site.field(item_field), name, site.field(name) if site.sees and name in site.sees.fields else None
        )

    return [SetMetadata({key: read(name) for key, name in sources.items()})]


def _capture(target: str, site: NodeSite) -> list[Operation]:
    site.draft.record("metadata_reads")
    return [ReadMetadata(target)]


def _queryables(draft: Draft) -> None:
    declared = draft.setup.get("queryable_observers", list[QueryableObserver]) or ()
    draft.plan.queryables = [Queryable(each.name, each.kind) for each in declared]
    draft.record("observer_queries", "kept_buckets")


def _query(name: str, method: Any, site: NodeSite, into: str | None = None, *, absence: bool = False) -> Operation:
    behaviors = {each.name: each.behavior for each in site.draft.plan.queryables}
    if name not in behaviors:
        refuse(f"No queryable observer is named `{name}`.{did_you_mean(name, behaviors)}")
    if method not in _METHODS[behaviors[name]]:
        refuse(f"The observer `{name}` is of a kind that has no `{method}`.")
    return QueryObserver(name, method, into, absence)


def _capture_read(written: ObserverRead, site: NodeSite) -> list[Operation]:
    """A read need not see the events before it (§9.2), so a node that wants a whole bucket drains first."""
    read = _query(written.observer_name, written.method, site, written.state_field)
    return [DrainEvents(), read] if written.method == _GET_BUCKET else [read]


def _drop(written: ObserverCall, site: NodeSite) -> list[Operation]:
    return [_query(written.observer_name, "drop", site)]


def _read_again(target: str, site: NodeSite) -> list[Operation]:
    dropped = site.args.require("then_drop_for_current_invocation", ObserverCall)
    return [_query(dropped.observer_name, _GET_BUCKET, site, target, absence=True)]


def _direct_call(site: StepSite) -> Step:
    site.args.require("operation", str)
    site.draft.record("direct_call_result")
    return ReadMetadataOutside()


RULES = Rules(
    cases=(
        CaseRule(_queryables, reads=("queryable_observers", "sequential_invocations")),
        CaseRule(lambda draft: draft.record("context_reads"), reads=("read_context_everywhere",)),
    ),
    steps={DIRECT_CALL: StepRule(_direct_call, reads=("operation",))},
    actions={
        "augment_metadata": Rule(_augment),
        "augment_metadata_from_field": Rule(_augment_from_field),
        "capture_invocation_metadata_into": Rule(_capture),
        "capture_queryable_observer_read_into": Rule(_capture_read),
        "then_drop_for_current_invocation": Rule(_drop),
        "then_assert_bucket_absent_into": Rule(_read_again),
    },
)
