"""The item of the fan-out around a node, which the state of a nested subgraph or a branch does not hold."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any

from conformkit.drivers.openarmature.probes import lineage
from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Part
from conformkit.drivers.openarmature.tables import Action, action, composite, part
from conformkit.suites.openarmature.scenario import CAPABILITIES

_ITEM: ContextVar[object] = ContextVar("outer_item", default=None)


@part
class OuterItem(Part):
    capabilities = CAPABILITIES

    def around(self, site: NodeSite) -> Iterable[Any]:
        item_field = site.graph.used_by.get("item_field", str)
        if item_field is None or composite.keys().isdisjoint(site.args.values):
            return ()

        async def offer_item(state: Any, next_: Any) -> Any:
            _ITEM.set(site.read(state, item_field))
            return await next_(state)

        return (offer_item,)


def item_or_index(call: NodeCall) -> object:
    """The item of the innermost fan-out instance around the call, or its index if the fan-out only counts."""
    graph = call.site.graph
    while graph.parent and "collect_field" not in graph.used_by:
        graph = graph.parent
    if (item_field := graph.used_by.get("item_field", str)) is None:
        return lineage(graph.stage)[0]
    return call.read(item_field) if graph is call.site.graph else _ITEM.get()


@action("augment_metadata_from_outer_item")
def _augment(sources: dict[str, str], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        item = _ITEM.get()
        if not isinstance(item, Mapping) or not item.keys() >= set(sources.values()):
            site.stage.refuse(f"`{site.name}` needs a fan-out around it whose items have {sorted(sources.values())}.")
        site.stage.api.context.set_invocation_metadata(**{key: item[name] for key, name in sources.items()})

    return act
