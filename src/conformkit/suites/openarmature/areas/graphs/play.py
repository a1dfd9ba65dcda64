"""Playing the plain things that a node does (update, wait, raise), and nodes that run a subgraph."""

import asyncio
import builtins
import copy
from typing import Any

from msgspec.structs import replace

from conformkit.suites.openarmature.areas.graphs.directives import MockFailure
from conformkit.suites.openarmature.player import invoking
from conformkit.suites.openarmature.player.graphs import actions_of, build_subgraph, refuse_unplayed, site_of
from conformkit.suites.openarmature.player.stage import (
    Action,
    AddNode,
    Handler,
    NodeCall,
    NodeSite,
    Repertoire,
    StepHandler,
)
from conformkit.suites.openarmature.scenario import INVOCATION, NodeBody


class MockError(Exception):
    category: str | None = None


def mock_error(failure: MockFailure) -> Exception:
    kind = getattr(builtins, failure.exception_kind) if failure.exception_kind else MockError
    error: Exception = kind("mock failure" if failure.message is None else failure.message)
    marks = {"category": failure.category, "transient": failure.transient}
    vars(error).update({name: mark for name, mark in marks.items() if mark is not None})
    error.__cause__ = mock_error(failure.cause) if failure.cause else None
    return error


def _update(update: dict[str, Any], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        call.write(copy.deepcopy(update))

    return act


def _nothing(_: bool, site: NodeSite) -> Action:
    return _update({}, site)


def _update_from_field(sources: dict[str, Any], site: NodeSite) -> Action:
    multiplier = sources.get("multiplier", 1)

    def scaled(value: Any) -> Any:
        if multiplier != 1 and type(value) not in (int, float):
            site.stage.refuse(f"`{site.name}` multiplies `{value!r}`, which is no number.")
        return value if multiplier == 1 else value * multiplier

    async def act(call: NodeCall) -> None:
        call.write({target: scaled(call.read(source)) for target, source in sources.items() if target != "multiplier"})

    return act


def _update_by_operation(operations: dict[str, str], site: NodeSite) -> Action:
    return _update_from_field({**dict.fromkeys(operations, "input"), "multiplier": 2}, site)


def _sleep(milliseconds: float, site: NodeSite) -> Action:
    return lambda _: asyncio.sleep(milliseconds / 1000)


def _raise(written: str | MockFailure, site: NodeSite) -> Action:
    failure = MockFailure(written) if isinstance(written, str) else written
    failure = replace(
        failure,
        category=site.args.get("error_category", str) or failure.category,
        cause=failure.cause or site.args.get("cause", MockFailure),
    )

    async def act(call: NodeCall) -> None:
        raise mock_error(failure)

    return act


def _per_attempt(bodies: list[NodeBody], site: NodeSite) -> Action:
    by_attempt = {}
    for body in bodies:
        own = site_of(site.graph, site.name, body)
        refuse_unplayed(own, site.plays.actions, reads=("attempt",))
        by_attempt[own.args.require("attempt", int)] = actions_of(body, own)

    async def act(call: NodeCall) -> None:
        for each in by_attempt.get(site.stage.api.context.current_attempt_index(), ()):
            await each(call)

    return act


_PROJECTIONS = ("inputs", "outputs", "projects_in", "projects_out")


def _subgraph(name: str, site: NodeSite) -> AddNode:
    return _subgraph_call({**site.args.values, **site.args.values.get("mapping", {})}, site)


def _subgraph_call(call: dict[str, Any], site: NodeSite) -> AddNode:
    subgraph = build_subgraph(call["subgraph"], site)
    projection = {key: call[key] for key in _PROJECTIONS if key in call}
    return lambda builder, middleware: builder.add_subgraph_node(
        site.name, subgraph, **projection, middleware=middleware
    )


PLAY = Repertoire(
    steps={INVOCATION: StepHandler(invoking.invoke, reads=invoking.READS)},
    actions={
        "update": Handler(_update),
        "update_pure": Handler(_update),
        "noop": Handler(_nothing),
        "succeeds": Handler(_nothing),
        "update_from_field": Handler(_update_from_field),
        "update_pure_from_state": Handler(_update_by_operation),
        "sleep_ms": Handler(_sleep),
        "raises": Handler(_raise, reads=("error_category", "cause")),
        "per_attempt_behavior": Handler(_per_attempt),
    },
    composites={
        "subgraph": Handler(_subgraph, reads=(*_PROJECTIONS, "mapping")),
        "subgraph_call": Handler(_subgraph_call),
    },
)
