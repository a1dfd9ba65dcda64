"""The `suspend` operation (suspension §3)."""

from collections.abc import Collection
from typing import NoReturn

from conformkit.armature._interrupts import Pause
from conformkit.armature._place import PLACE, Place
from conformkit.armature.events import SignalDescriptor
from conformkit.armature.suspension.errors import SuspensionInUnsupportedContext


async def suspend(
    descriptor: SignalDescriptor, mark_node_completed: bool = True, *, accepts: Collection[str] | None = None
) -> NoReturn:
    """Pause the invocation. It resumes after the calling node or, if `mark_node_completed` is false, by rerunning it.

    With `accepts`, a signal may set only those fields, so that whoever approves a payment cannot change its amount.
    This raises a private `BaseException`, which skips the rest of the node and of its middleware. Do not catch it.
    Outside a node's body, and under the `collect` error policy, it raises `SuspensionInUnsupportedContext`.
    """
    if not isinstance(descriptor, SignalDescriptor):
        raise TypeError(f"suspend() takes a SignalDescriptor, not {descriptor!r}")
    if isinstance(accepts, str):
        raise TypeError(f"accepts takes a collection of fields; write accepts=[{accepts!r}]")
    _require_suspendable(PLACE.get())
    raise Pause(descriptor, mark_node_completed, None if accepts is None else tuple(accepts))


def _require_suspendable(place: Place | None) -> None:
    if place is None:
        raise SuspensionInUnsupportedContext("suspend() was called outside an invocation")
    if not place.in_node_body:
        raise SuspensionInUnsupportedContext("only a node's body may call suspend(); move the call to a node")
    if place.lineage.collecting:
        raise SuspensionInUnsupportedContext(
            f"node {place.namespace[-1]!r} cannot suspend under the 'collect' error policy; use 'fail_fast'"
        )
