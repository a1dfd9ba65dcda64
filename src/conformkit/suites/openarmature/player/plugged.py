"""The node directives that plug-ins add."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec

from conformkit.plugins import Addition, imported_additions
from conformkit.suites.openarmature.player.plain import to_plain
from conformkit.suites.openarmature.player.stage import Action, Handler, NodeCall, NodeSite, Repertoire


def with_plugins(repertoire: Repertoire, capability: str) -> Repertoire:
    """With the directives that plug-ins add for the capability's directory. The player's own stay as they are."""
    additions = (each for each in imported_additions() if each.kind == "node" and each.directory == capability)
    added = {each.name: Handler(_handler(each)) for each in additions if each.name not in repertoire.actions}
    return repertoire + Repertoire(actions=added) if added else repertoire


@cache
def _handler(addition: Addition) -> Callable[[Any, NodeSite], Action]:
    def build(written: Any, site: NodeSite) -> Action:
        async def act(call: NodeCall) -> None:
            update = addition.function(msgspec.convert(written, addition.type), to_plain(call.state, site.stage.api))
            if not isinstance(update, dict | None):
                site.stage.refuse(f"The plug-in's `{addition.name}` must return a mapping or None, not {update!r}.")
            call.write(update or {})

        return act

    return build
