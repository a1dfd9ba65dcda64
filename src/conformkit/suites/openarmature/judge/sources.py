"""Where queries begin: the steps and channels of the Observation, and the inputs of the Scenario."""

from collections.abc import Iterator

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge.query import Query
from conformkit.suites.openarmature.judge.view import NotObserved, View

steps = Query("steps", lambda view, _: view.observation.steps)
"""Every step's channels, whatever the scope."""

scoped = Query("scoped", lambda view, _: view.steps)
"""The steps in scope: the one that the assertion is written on, or at the level of the case, all."""

step = scoped[-1].named("step")
"""The step that the assertion is written on, or at the level of the case, the last."""

first = steps[0].named("first")
last = steps[-1].named("last")

setup = Query("setup", lambda view, _: view.observation.setup)
"""The channels recorded outside any step."""

focus = Query("focus", lambda view, _: view.focus)


def channel(name: str) -> Query:
    """The items of a list channel, over the steps in scope. Some step must have recorded it."""

    def read(view: View, _: Json) -> Json:
        recorded = [step[name] for step in view.steps if name in step]
        if not recorded:
            raise NotObserved(f"the driver recorded no `{name}`")
        return [item for items in recorded for item in items]

    return Query(name, read)


def given(name: str) -> Query:
    """An input of the Scenario: the step's own, or else the case's."""

    def read(view: View, _: Json) -> Json:
        index = -1 if view.scope is None else view.scope
        own = view.scenario.steps[index].args if view.scenario.steps else {}
        for source in (own, view.scenario.setup):
            if name in source:
                return source[name]
        raise NotObserved(f"the case has no `{name}`")

    return Query(f"given({name!r})", read)


given_steps = Query("given_steps", lambda view, _: [step.args for step in view.scenario.steps])


def given_directives(name: str) -> Query:
    """The values of a node directive wherever the case's graphs use it, in document order."""
    latest: dict[str, Json] = {"scenario": None}

    def read(view: View, _: Json) -> Json:
        # A quantifier asks again for each item, and the search goes through the whole case.
        if latest["scenario"] is not view.scenario:
            latest.update(scenario=view.scenario, found=_directives(view.scenario.setup, name))
        return latest["found"]

    return Query(f"given_directives({name!r})", read)


given_nodes = Query("given_nodes", lambda view, _: list(_nodes(view.scenario.setup, None)))
"""The nodes of all the case's graphs: each one's `graph`, its name as `node`, and its `directives` by name."""


def param(name: str) -> Query:
    """The written value of a `Param` in the record around the assertion."""
    return Query("params", lambda view, _: view.params)[name].named(f"param({name!r})")


def _nodes(graph: Json, name: str | None) -> Iterator[Json]:
    for node, body in graph.get("nodes", {}).items():
        yield {"graph": name, "node": node, "directives": {each["name"]: each["value"] for each in body}}
    alone = (graph[key] for key in ("graph", "subgraph", "subgraph_with_idx") if key in graph)
    named = graph.get("subgraphs", {}) | graph.get("inner_subgraphs", {}) | {each.get("name"): each for each in alone}
    for inner_name, inner in named.items():
        yield from _nodes(inner, inner_name)


def _directives(value: Json, name: str) -> list[Json]:
    if isinstance(value, dict) and value.keys() == {"name", "value"} and value["name"] == name:
        return [value["value"]]
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [found for child in children for found in _directives(child, name)]
