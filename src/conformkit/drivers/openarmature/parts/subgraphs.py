"""Nodes that run a subgraph, and how state crosses their boundary."""

from typing import Any

import msgspec

from conformkit.drivers.openarmature.graphs import build_subgraph
from conformkit.drivers.openarmature.sites import NodeSite
from conformkit.drivers.openarmature.tables import AddNode, composite
from conformkit.suites.openarmature.inputs.graphs import Projection, SubgraphCall


@composite("subgraph", reads=("inputs", "outputs", "mapping", "projects_in", "projects_out"))
def _subgraph(name: str, site: NodeSite) -> AddNode:
    mapped = site.args.get("mapping", Projection) or msgspec.convert(site.args.values, Projection)
    return _adding(name, mapped, site)


@composite("subgraph_call")
def _subgraph_call(call: SubgraphCall, site: NodeSite) -> AddNode:
    return _adding(call.subgraph, call, site)


def _adding(name: str, mapped: Projection, site: NodeSite) -> AddNode:
    subgraph, projection = build_subgraph(name, site), _projection(mapped, site)
    return lambda builder, middleware: builder.add_subgraph_node(
        site.name, subgraph, projection, middleware=middleware, subgraph_identity=name
    )


def _projection(mapped: Projection, site: NodeSite) -> Any:
    """A node that writes both forms hands both to the implementation, which must refuse them."""
    graph = site.stage.api.graph
    explicit = {key: value for key in ("inputs", "outputs") if (value := getattr(mapped, key)) is not None}
    declared = {
        key: site.args.values[f"projects_{key[:-7]}"]
        for key in ("in_fields", "out_fields")
        if f"projects_{key[:-7]}" in site.args
    }
    if declared:
        return graph.DeclaredSameName(**declared, **explicit)
    return graph.ExplicitMapping(**explicit) if explicit else None
