"""Playing the directives that plug-ins add."""

import msgspec

from conformkit.plugins import imported_additions
from conformkit.suites.openarmature.plan.operations import Plugged
from conformkit.suites.openarmature.player.plain import to_plain
from conformkit.suites.openarmature.player.stage import Call, Repertoire


async def _node_directive(op: Plugged, call: Call) -> None:
    wanted = op.directory, op.name, "node"
    addition = [each for each in imported_additions() if (each.directory, each.name, each.kind) == wanted][-1]
    update = addition.function(msgspec.convert(op.value, addition.type), to_plain(call.state, call.stage.api))
    if not isinstance(update, dict | None):
        call.stage.refuse(f"The plug-in's `{op.name}` must return a mapping or None, not {update!r}.")
    for name, value in (update or {}).items():
        call.write(name, value)


PLAY = Repertoire(operations={Plugged: _node_directive})
