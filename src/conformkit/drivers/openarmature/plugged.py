"""The node directives that plug-ins add."""

from functools import cache
from typing import Any

import msgspec

from conformkit.drivers.openarmature import tables
from conformkit.drivers.openarmature.plain import to_plain
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.plugins import Addition, imported_additions


def plug_in(capability: str) -> None:
    """Put the directory's plug-in directives in the table of actions. The player's own stay as they are."""
    for addition in imported_additions():
        if addition.kind == "node" and addition.directory == capability and _is_free(addition.name):
            tables.action[addition.name] = _PluggedHandler(_handler(addition), ())


class _PluggedHandler(tables.Handler[tables.Action], frozen=True):
    """Gives way to the next plug-in of its name, since two directories may each have their own."""


def _is_free(name: str) -> bool:
    return name not in tables.action or isinstance(tables.action[name], _PluggedHandler)


@cache
def _handler(addition: Addition) -> Any:
    def build(written: Any, site: NodeSite) -> tables.Action:
        async def act(call: NodeCall) -> None:
            update = addition.function(msgspec.convert(written, addition.type), to_plain(call.state, site.stage.api))
            if not isinstance(update, dict | None):
                site.stage.refuse(f"The plug-in's `{addition.name}` must return a mapping or None, not {update!r}.")
            call.write(update or {})

        return act

    return build
