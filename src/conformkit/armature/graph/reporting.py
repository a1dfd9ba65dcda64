"""Telling observers of scopes and of attempts. Without an audience, nothing here builds an event."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from msgspec.structs import replace

from conformkit.armature._delivery import Audience, report_failure
from conformkit.armature._interrupts import Abort, Pause
from conformkit.armature._place import METADATA, PLACE, Identity, Place
from conformkit.armature.errors import ArmatureError
from conformkit.armature.events import NodeEvent, Scope, ScopeClosedEvent, ScopeKind, ScopeOpenedEvent
from conformkit.armature.pipeline import NextCall, Update


class ActiveScope:
    """Makes a place current for a `with` block, inside a new scope if anyone follows scopes.

    Leaving the block does not close the scope, since an attempt's outcome is known only after the merge and the edge.
    """

    __slots__ = ("_contexts", "_identity", "_opened", "_token", "place")

    def __init__(self, place: Place, kind: ScopeKind, name: str, state: Any, fields: Mapping[str, Any]) -> None:
        audience = place.lineage.audience
        self._opened: tuple[Audience, ScopeOpenedEvent] | None = None
        if audience is not None and audience.scope_observers:
            place = replace(place, scope=Scope(kind, name, place.scope))
            self._identity: dict[str, Any] = {**place.identity()}
            event = ScopeOpenedEvent(**self._identity, **fields, state=state, session_id=place.lineage.session_id)
            self._opened = audience, event
        self.place = place

    def __enter__(self) -> Place:
        self._token = PLACE.set(self.place)
        if self._opened is not None:
            self._contexts = _enter_hooks(*self._opened)
        return self.place

    def __exit__(self, *_: object) -> None:
        if self._opened is not None:
            _leave_hooks(self._contexts)
        PLACE.reset(self._token)

    async def around(self, call: NextCall, state: Any) -> Update:
        """Enter the scope, make the call, and close the scope with its outcome."""
        try:
            with self:
                update = await call(state)
        except BaseException as error:
            self.close(error)
            raise
        self.close()
        return update

    def close(self, error: BaseException | None = None, **fields: Any) -> None:
        if self._opened is not None:
            identity = {**self._identity, "invocation_metadata": METADATA.get()}
            self._opened[0].send_scope_event(ScopeClosedEvent(**identity, **_outcome(error), **fields))


def _enter_hooks(audience: Audience, event: ScopeOpenedEvent) -> list[AbstractContextManager[object]]:
    contexts = []
    for observer in audience.scope_observers:
        try:
            context = observer.enter_scope(event)
            context.__enter__()
        except Exception as error:
            report_failure(observer, error)
        else:
            contexts.append(context)
    audience.send_scope_event(event)
    return contexts


def _leave_hooks(contexts: list[AbstractContextManager[object]]) -> None:
    for context in reversed(contexts):
        try:
            context.__exit__(None, None, None)
        except Exception as error:
            report_failure(context, error)


def _outcome(error: BaseException | None) -> dict[str, Any]:
    match error:
        case None:
            return {"outcome": "completed"}
        case Pause():
            return {"outcome": "suspended", "descriptor": error.descriptor}
        case Abort():
            return {"outcome": "errored", "error": error.error}
        case Exception():
            return {"outcome": "errored", "error": error}
    return {"outcome": "cancelled"}


class EventPair:
    """The `started` event of an attempt, sent at once, and its terminal event (graph-engine §6)."""

    __slots__ = ("_audience", "_fields")

    def __init__(self, audience: Audience, identity: Identity, **fields: Any) -> None:
        self._audience = audience
        self._fields: dict[str, Any] = {**identity, **fields}
        audience.send(NodeEvent(**self._fields, phase="started"))

    def close(self, error: BaseException | None = None, state: Any = None) -> None:
        """A cancelled attempt gets no terminal event: it is not a failure (pipeline-utilities §9.5)."""
        fields = {**self._fields, "invocation_metadata": METADATA.get()}
        match error.error if isinstance(error, Abort) else error:
            case None:
                self._audience.send(NodeEvent(**fields, phase="completed", post_state=state))
            case Pause(descriptor=descriptor):
                self._audience.send(NodeEvent(**fields, phase="suspended", descriptor=descriptor))
            case ArmatureError() as failure:
                self._audience.send(NodeEvent(**fields, phase="completed", error=failure))
