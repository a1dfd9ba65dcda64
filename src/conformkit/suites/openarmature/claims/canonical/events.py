"""Claims on node events (§5.9)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.judge.lists import Unordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import Read
from conformkit.suites.openarmature.judge.sources import given_nodes
from conformkit.suites.openarmature.judge.view import View


def _watched(view: View, _: Json) -> Json:
    about_events = bool(view.focus) and all("phase" in item for item in view.focus)
    return view.focus if about_events or view.focus == [] else node_events(view)


watched = Query("watched", _watched)
"""The events that the block of claims is about: an observer's or a snapshot's, or else the invocation's."""

inner = watched.where(it["namespace"].count().at_least(2)).named("inner")
PLACE = together(it["namespace"], it["fan_out_index"].otherwise(None), it["branch_name"].otherwise(None))


def of_node(name: str) -> Query:
    return watched.where(node_name=name).named(f"of_node({name!r})")


def seen(events: Query, field: str) -> Read:
    """The set of values that a field takes."""
    return Read(events.nonempty().each(field).distinct(), Unordered())


def _phases_where_suspended(events: list[Json]) -> list[list[str]]:
    def place(event: Json) -> Json:
        return event["namespace"], event.get("fan_out_index"), event.get("branch_name"), event["step"]

    places = [place(event) for event in events if event["phase"] == "suspended"]
    return [[event["phase"] for event in events if place(event) == each] for each in places]


_suspending = watched.map(_phases_where_suspended)

CLAIMS = {
    "inner_event_count": inner.count(),
    "inner_fan_out_indices_seen": seen(inner, "fan_out_index"),
    "inner_branch_names_seen": seen(inner, "branch_name"),
    "inner_attempt_indices_seen": seen(inner, "attempt_index"),
    "inner_event_identities_unique": inner.each(together(PLACE, it["attempt_index"], it["phase"])).all_distinct(),
    "started_followed_by_suspended_in_order": _suspending.all(it.equals(["started", "suspended"])),
    "no_completed_event_for_suspending_node": _suspending.all(it.lacks("completed")),
}

FAMILIES = {
    # The node must exist, since a misspelt one has no events either.
    r"(.+)_node_events_count": lambda node: given_nodes.where(node=node).nonempty().then(of_node(node).count()),
    r"(.+)_node_fan_out_index_absent": lambda node: of_node(node).none(it.is_set("fan_out_index")),
}
