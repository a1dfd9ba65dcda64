"""A picture of a graph, as a Mermaid flowchart."""

from collections.abc import Iterator

from conformkit.armature.graph.blueprint import END, Blueprint, End, Node

_INDENT = "    "


def draw(graph: Blueprint) -> str:
    """A conditional edge is dotted. Unless it declares its targets, it leads to every node and to the end."""
    return "".join(f"{line}\n" for line in ["flowchart TD", *_indented(_graph(graph, "n"))])


def _graph(graph: Blueprint, prefix: str) -> Iterator[str]:
    # Names go only into labels, since one such as "end" would be read as a keyword.
    ids: dict[str | End, str] = {name: f"{prefix}{index}" for index, name in enumerate(graph.nodes)}
    ids[END] = f"{prefix}_end"
    yield f'{prefix}_start(("start")) --> {ids[graph.entry]}'
    for name, node in graph.nodes.items():
        yield from _node(node, ids[name])
    yield f'{ids[END]}((("end")))'
    for source, edge in graph.edges.items():
        if callable(edge):
            yield from (f"{ids[source]} -.-> {ids[target]}" for target in graph.targets.get(source, ids))
        else:
            yield f"{ids[source]} --> {ids[edge]}"


def _node(node: Node, key: str) -> Iterator[str]:
    if node.kind == "node":
        yield f"{key}[{_label(node.name)}]"
        return
    notes = {"fan_out": " (fan-out)", "parallel_branches": " (in parallel)"}
    inside = _branches(node, key) if node.kind == "parallel_branches" else _graph(node.subgraphs()[0], f"{key}_")
    yield from _box(key, node.name + notes.get(node.kind, ""), inside)


def _branches(node: Node, key: str) -> Iterator[str]:
    for index, (name, graph) in enumerate(node.named_branches().items()):
        branch = f"{key}_{index}"
        yield from [f"{branch}[{_label(name)}]"] if graph is None else _box(branch, name, _graph(graph, f"{branch}_"))


def _box(key: str, title: str, lines: Iterator[str]) -> Iterator[str]:
    yield f"subgraph {key} [{_label(title)}]"
    yield from _indented(lines)
    yield "end"


def _label(text: str) -> str:
    escaped = "".join(each if each.isalnum() or each in " _-().,/" else f"#{ord(each)};" for each in text)
    return f'"{escaped or " "}"'


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)
