"""Playing a call of the implementation's `suspend`."""

from conformkit.suites.openarmature.plan.operations import Suspend
from conformkit.suites.openarmature.player.stage import Call, Repertoire


async def _suspend(op: Suspend, call: Call) -> None:
    suspension = call.stage.api.suspension
    descriptor = suspension.SignalDescriptor(op.signal_id, op.metadata)
    await suspension.suspend(descriptor, mark_node_completed=op.mark_node_completed)


PLAY = Repertoire(operations={Suspend: _suspend})
