"""Reading and adding to the invocation metadata (observability §3.4)."""

from collections.abc import Mapping
from typing import Any

from conformkit.drivers.openarmature.sites import NodeCall, NodeSite
from conformkit.drivers.openarmature.tables import Action, action
from conformkit.suites.openarmature.channels.outcomes import MetadataRead


@action("augment_metadata")
def _augment(entries: dict[str, Any], site: NodeSite) -> Action:
    async def act(call: NodeCall) -> None:
        site.stage.api.context.set_invocation_metadata(**entries)

    return act


@action("augment_metadata_from_field")
def _augment_from_field(sources: dict[str, str], site: NodeSite) -> Action:
    item_field = site.args.get("item_field", str)

    def read(call: NodeCall, name: str) -> Any:
        item = call.read(item_field) if item_field else None
        return item[name] if isinstance(item, Mapping) and name in item else call.read(name)

    async def act(call: NodeCall) -> None:
        site.stage.api.context.set_invocation_metadata(**{key: read(call, name) for key, name in sources.items()})

    return act


@action("capture_invocation_metadata_into")
def _capture(target: str, site: NodeSite) -> Action:
    context = site.stage.api.context

    async def act(call: NodeCall) -> None:
        snapshot = context.get_invocation_metadata()
        read: MetadataRead = {
            "node": site.name,
            "attempt_index": context.current_attempt_index(),
            "value": dict(snapshot),
            "mutable": is_mutable(snapshot),
        }
        site.stage.note("metadata_reads", read)
        call.write({target: read["value"]})

    return act


def is_mutable(mapping: Any) -> bool:
    try:
        mapping["probe"] = True
    except (TypeError, AttributeError):
        return False
    del mapping["probe"]
    return True
