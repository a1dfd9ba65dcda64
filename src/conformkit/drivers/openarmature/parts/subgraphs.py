"""Nodes that run a subgraph, and how state crosses their boundary."""

from typing import Any

from conformkit.drivers.openarmature.graphs import build_subgraph
from conformkit.drivers.openarmature.sites import NodeSite
from conformkit.drivers.openarmature.tables import AddNode, composite

_PROJECTIONS = ("inputs", "outputs", "projects_in", "projects_out")


@composite("subgraph", reads=(*_PROJECTIONS, "mapping"))
def _subgraph(name: str, site: NodeSite) -> AddNode:
    return _subgraph_call({**site.args.values, **site.args.values.get("mapping", {})}, site)


@composite("subgraph_call")
def _subgraph_call(call: dict[str, Any], site: NodeSite) -> AddNode:
    subgraph = build_subgraph(call["subgraph"], site)
    projection = {key: call[key] for key in _PROJECTIONS if key in call}
    return lambda builder, middleware: builder.add_subgraph_node(
        site.name, subgraph, **projection, middleware=middleware
    )
