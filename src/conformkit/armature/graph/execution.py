"""The loop that runs a graph: attempt a node through its middleware, merge, follow the edge (graph-engine §3)."""

import asyncio
import sys
from collections.abc import Mapping
from typing import Any, NoReturn

from msgspec import Struct
from msgspec.structs import replace

from conformkit.armature._delivery import SubscribedObserver
from conformkit.armature._interrupts import Abort, Pause
from conformkit.armature._place import ATTEMPT_INDEX, PLACE, Lineage, Place, innermost
from conformkit.armature._positions import NodePosition
from conformkit.armature.events import Scope
from conformkit.armature.graph.blueprint import END, Blueprint, End, Node
from conformkit.armature.graph.errors import NodeException, RuntimeGraphError, StepLimitExceeded
from conformkit.armature.graph.recording import Fork, Recorder
from conformkit.armature.graph.reporting import ActiveScope, EventPair
from conformkit.armature.pipeline.middleware import Update, compose

# Nodes that never really wait would otherwise starve the event loop, and no timeout could stop an endless graph.
_STEPS_BETWEEN_YIELDS = 32


class Run(Struct):
    """What all the graphs of one invocation share."""

    recorder: Recorder | None
    observers: Mapping[Blueprint, tuple[SubscribedObserver, ...]]
    next_step: int = 0
    first_step: int = 0
    max_steps: int = sys.maxsize

    def take_step(self) -> int:
        self.next_step += 1
        return self.next_step - 1


class ResumePoint(Struct, frozen=True):
    """A node to continue at or after, as a path from some graph, with the state of each graph along the path."""

    path: tuple[str, ...]
    states: tuple[Any, ...]
    completed: bool
    attempt_index: int = 0

    def within_subgraph(self) -> "ResumePoint":
        return replace(self, path=self.path[1:], states=self.states[1:])


class Frame(Struct):
    """One run of one graph: the outermost, a subgraph, an instance or a branch."""

    run: Run
    graph: Blueprint
    state: Any
    lineage: Lineage
    scope: Scope | None
    namespace: tuple[str, ...] = ()
    parent_states: tuple[Any, ...] = ()
    fork: Fork | None = None
    resume: ResumePoint | None = None
    node_name: str | None = None

    async def run_child(
        self, graph: Blueprint, place: Place, fork: Fork | None, state: Any, resume: ResumePoint | None = None
    ) -> Update:
        """Run `graph` inside this one's current node, and return the fields of its final state."""
        lineage = place.lineage
        if lineage.audience is not None and (attached := self.run.observers.get(graph)):
            lineage = replace(lineage, audience=lineage.audience.joined_by(attached))
        child = Frame(self.run, graph, state, lineage, place.scope, place.namespace, self.states, fork, resume)
        return dict(vars(await child.execute()))

    @property
    def states(self) -> tuple[Any, ...]:
        return (*self.parent_states, self.state)

    async def execute(self) -> Any:
        """Run to END, and return the final state."""
        name, first_attempt = self._start()
        steps = 0
        while name is not END:
            self.node_name = name
            name = await Step(self, self.graph.nodes[name], first_attempt).execute()
            self.resume, first_attempt = None, 0
            steps += 1
            if steps % _STEPS_BETWEEN_YIELDS == 0:
                await asyncio.sleep(0)
        return self.state

    def _start(self) -> tuple[str | End, int]:
        """The first node to run, and the index of its first attempt."""
        if (point := self.resume) is None:
            return self.graph.entry, 0
        self.node_name = name = point.path[0]
        if len(point.path) > 1:
            return name, 0
        self.resume = None
        return (self.graph.route(name, self.state), 0) if point.completed else (name, point.attempt_index)


class _Attempt(Struct, frozen=True):
    scope: ActiveScope
    events: EventPair | None
    state: Any

    def close(self, error: BaseException | None = None, state: Any = None) -> None:
        if self.events is not None:
            self.events.close(error, state)
        self.scope.close(error, state=state)


class Step:
    """One execution of one node, with all the attempts that its middleware makes."""

    __slots__ = ("_attempt_index", "_frame", "_node", "_number", "_place", "_returned")

    def __init__(self, frame: Frame, node: Node, first_attempt: int) -> None:
        run = frame.run
        if run.next_step - run.first_step >= run.max_steps:
            raise Abort(StepLimitExceeded(run.max_steps, node.name, frame.state))
        self._frame = frame
        self._node = node
        # A subgraph node has no events and no step of its own (graph-engine §6).
        self._number = run.next_step if node.kind == "subgraph" else run.take_step()
        self._place = Place(frame.lineage, (*frame.namespace, node.name), frame.scope, False, first_attempt)
        self._attempt_index = 0
        self._returned: tuple[_Attempt, Update] | None = None
        """An observed attempt that has returned. Its `completed` event waits for the merge and the edge."""

    async def execute(self) -> str | End:
        frame, name = self._frame, self._node.name
        try:
            bare = not (self._node.middleware or frame.lineage.audience)
            update = await (self._bare_attempt() if bare else self._through_middleware())
            state = frame.graph.schema.merge(frame.state, update, name)
            target = frame.graph.route(name, state)
        except BaseException as error:
            await self._fail(error)
            raise
        if self._returned is not None:
            self._returned[0].close(state=state)
        frame.state = state
        if (recorder := frame.run.recorder) is not None:
            await recorder.node_completed(self._place, self._position(), frame.states, frame.fork, last=target is END)
        return target

    async def _bare_attempt(self) -> Update:
        """The common case, kept short: one attempt, with no middleware around it and nobody to tell."""
        frame, node = self._frame, self._node
        self._attempt_index = ATTEMPT_INDEX.get()
        place = Place(frame.lineage, self._place.namespace, frame.scope, node.kind == "node")
        token = PLACE.set(place)
        try:
            return await node.run(frame.state, node.plan(frame.state), frame, place)
        except Exception as error:
            if node.kind == "node":
                await self._record_failure()
            self._raise_carried(error)
        finally:
            PLACE.reset(token)

    async def _through_middleware(self) -> Update:
        token = PLACE.set(self._place)
        try:
            return await compose(self._node.middleware, self._attempt)(self._frame.state)
        except Exception as error:
            self._raise_carried(error)
        finally:
            PLACE.reset(token)

    async def _attempt(self, state: Any) -> Update:
        frame, node = self._frame, self._node
        self._supersede()
        self._attempt_index = ATTEMPT_INDEX.get()
        plan = node.plan(state)
        place = Place(frame.lineage, self._place.namespace, frame.scope, node.kind == "node")
        scope = ActiveScope(place, node.kind, node.name, state, {"step": self._number, **plan.scope_fields})
        attempt = None
        try:
            with scope as place:
                if frame.lineage.audience:
                    attempt = _Attempt(scope, self._start_events(place, state, plan.event_fields), state)
                update = await node.run(state, plan, frame, place)
        except BaseException as error:
            if attempt is not None:
                attempt.close(self._carry(error))
            if isinstance(error, Exception) and node.kind == "node":
                await self._record_failure()
            raise
        if attempt is not None:
            self._supersede()
            self._returned = attempt, update
        return update

    def _start_events(self, place: Place, state: Any, fields: Mapping[str, Any]) -> EventPair | None:
        if place.lineage.audience is None or self._node.kind == "subgraph":
            return None
        shared = {"step": self._number, "pre_state": state, "parent_states": self._frame.parent_states, **fields}
        return EventPair(place.lineage.audience, place.identity(), **shared)

    def _supersede(self) -> None:
        """Middleware asks for another attempt although one has returned: report that one as if it had been merged."""
        if self._returned is not None:
            (attempt, update), self._returned = self._returned, None
            attempt.close(*self._frame.graph.schema.preview(attempt.state, update, self._node.name))

    def _carry(self, error: BaseException) -> BaseException:
        """Wrap a failure in `node_exception` (§4), unless it comes out of a graph within and is wrapped already."""
        if not isinstance(error, Exception) or (self._node.kind != "node" and isinstance(error, RuntimeGraphError)):
            return error
        return NodeException(self._node.name, error, self._frame.state)

    def _raise_carried(self, error: Exception) -> NoReturn:
        carried = self._carry(error)
        raise carried from carried.__cause__

    async def _fail(self, error: BaseException) -> None:
        if self._returned is not None:
            self._returned[0].close(error)
        if isinstance(error, Pause):
            self._locate(error)
        elif isinstance(error, RuntimeGraphError) and (recorder := self._frame.run.recorder):
            # A failed attempt was saved where it failed. That leaves a failed merge or edge, and a run with no record.
            after_attempt = not error.carrier and error.node_name == self._node.name
            if after_attempt or not recorder.has_saved:
                await self._record_failure()

    async def _record_failure(self) -> None:
        if (recorder := self._frame.run.recorder) is not None:
            await recorder.save(self._place, self._number, self._frame.fork)

    def _locate(self, pause: Pause) -> None:
        """Note where to resume: inside a subgraph, but at a fan-out or at parallel branches (suspension §8)."""
        frame = self._frame
        if self._node.kind != "subgraph":
            state = frame.graph.schema.merge(frame.state, pause.update, self._node.name)
            pause.namespace, pause.states = self._place.namespace, (*frame.parent_states, state)
            pause.step, pause.attempt_index = self._number, self._attempt_index

    def _position(self) -> NodePosition:
        frame = self._frame
        step = max(frame.run.next_step - 1, 0) if self._node.kind == "subgraph" else self._number
        fan_out_index = innermost(frame.lineage.fan_out_index_chain)
        return NodePosition(frame.namespace, self._node.name, step, self._attempt_index, fan_out_index)
