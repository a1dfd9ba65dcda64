"""Metadata that a branch takes from the item of the fan-out around it, which the branch's own state does not hold."""

from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from typing import Any

from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.stage import Part
from conformkit.drivers.openarmature.tables import Action, action, part

_ITEM: ContextVar[object] = ContextVar("outer_item", default=None)


@part
class OuterItem(Part):
    capabilities = ("observability",)

    def around(self, site: NodeSite) -> Iterable[Any]:
        item_field = site.graph.used_by.get("item_field", str)
        if item_field is None or "parallel_branches" not in site.args:
            return ()

        async def offer_item(state: Any, next_: Any) -> Any:
            _ITEM.set(site.read(state, item_field))
            return await next_(state)

        return (offer_item,)


@action("augment_metadata_from_outer_item")
def _augment(sources: dict[str, str], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        item = _ITEM.get()
        if not isinstance(item, Mapping) or not item.keys() >= set(sources.values()):
            site.stage.refuse(f"`{site.name}` needs a fan-out around it whose items have {sorted(sources.values())}.")
        site.stage.api.context.set_invocation_metadata(**{key: item[name] for key, name in sources.items()})

    return act
