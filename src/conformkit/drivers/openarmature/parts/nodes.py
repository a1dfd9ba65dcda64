"""The plain things that a node's body does: update, wait, raise."""

import asyncio
import copy
from typing import Any

from msgspec.structs import replace

from conformkit.drivers.openarmature.failures import mock_error
from conformkit.drivers.openarmature.graphs import actions_of, refuse_unplayed, site_of
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.tables import Action, action
from conformkit.suites.openarmature.inputs.nodes import MockFailure
from conformkit.suites.openarmature.scenario import NodeBody


@action("update", "update_pure")
def _update(update: dict[str, Any], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        call.write(copy.deepcopy(update))

    return act


@action("noop", "succeeds")
def _nothing(_: bool, site: NodeSite) -> Action:
    return _update({}, site)


@action("update_from_field")
def _update_from_field(sources: dict[str, Any], site: NodeSite) -> Action:
    multiplier = sources.get("multiplier", 1)

    def scaled(value: Any) -> Any:
        if multiplier != 1 and type(value) not in (int, float):
            site.stage.refuse(f"`{site.name}` multiplies `{value!r}`, which is no number.")
        return value if multiplier == 1 else value * multiplier

    async def act(call: NodeCall) -> None:
        call.write({target: scaled(call.read(source)) for target, source in sources.items() if target != "multiplier"})

    return act


@action("update_pure_from_state")
def _update_by_operation(operations: dict[str, str], site: NodeSite) -> Action:
    return _update_from_field({**dict.fromkeys(operations, "input"), "multiplier": 2}, site)


@action("sleep_ms")
def _sleep(milliseconds: float, site: NodeSite) -> Action:
    return lambda _: asyncio.sleep(milliseconds / 1000)


@action("raises", reads=("error_category", "cause"))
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


@action("per_attempt_behavior")
def _per_attempt(bodies: list[NodeBody], site: NodeSite) -> Action:
    by_attempt = {}
    for body in bodies:
        own = site_of(site.graph, site.name, body)
        refuse_unplayed(own, action, reads=("attempt",))
        by_attempt[own.args.require("attempt", int)] = actions_of(body, own)

    async def act(call: NodeCall) -> None:
        for each in by_attempt.get(site.stage.api.context.current_attempt_index(), ()):
            await each(call)

    return act
