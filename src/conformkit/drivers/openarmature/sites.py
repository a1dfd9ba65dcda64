"""Where a directive is played: in which graph, on which node, during which run of it."""

from contextlib import ExitStack
from typing import Any

from msgspec import Struct, field

from conformkit.drivers.openarmature.stage import Args, Stage
from conformkit.suites.openarmature.inputs.state import StateSchema
from conformkit.suites.openarmature.problems import did_you_mean


class GraphSite(Struct, frozen=True):
    """`path` names the nodes that lead into this graph, and `used_by` the directives of the last one."""

    stage: Stage
    args: Args
    schema: StateSchema
    state_class: Any
    name: str | None = None
    parent: "GraphSite | None" = None
    path: tuple[str, ...] = ()
    used_by: Args = field(default_factory=lambda: Args({}))

    @property
    def outermost(self) -> bool:
        return self.parent is None


class NodeSite(Struct, frozen=True):
    """A node, or the fan-out or branch of one. `args` are its directives."""

    graph: GraphSite
    name: str
    args: Args

    @property
    def stage(self) -> Stage:
        return self.graph.stage

    def read(self, state: Any, name: str) -> Any:
        """A field of the state. The fixture is at fault if there is none, and the engine must not be blamed."""
        fields = type(state).model_fields
        if name not in fields:
            self.stage.refuse(f"`{self.name}` reads `{name}`, which its state lacks.{did_you_mean(name, fields)}")
        return getattr(state, name)


class NodeCall(Struct):
    """One run of a node's body.

    A directive can leave contexts in `exits` that last until the body ends.
    """

    site: NodeSite
    state: Any
    update: dict[str, Any] = {}
    exits: ExitStack = field(default_factory=ExitStack)

    def read(self, name: str) -> Any:
        return self.site.read(self.state, name)

    def write(self, update: dict[str, Any]) -> None:
        """Add to the one partial update that the node returns, as if each part were merged in turn (§8.3)."""
        for name, value in update.items():
            self.update[name] = self._combined(name, self.update[name], value) if name in self.update else value

    def _combined(self, name: str, earlier: Any, later: Any) -> Any:
        declared = self.site.graph.schema.fields.get(name)
        if declared is None or declared.reducer in (None, "last_write_wins"):
            return later
        # Every other reducer folds its update item by item, so two updates merge as their concatenation does.
        kind = dict if declared.reducer == "merge" else list
        if unfit := [update for update in (earlier, later) if type(update) is not kind]:
            return unfit[0]  # For the reducer to refuse.
        return earlier | later if kind is dict else earlier + later
