"""A very small graph engine, which stands in for your implementation. It knows nothing of the kit."""

END = "END"
REDUCERS = {
    "last_write_wins": lambda old, new: new,
    "append": lambda old, new: [*old, *new],
    "merge": lambda old, new: {**old, **new},
}


class GraphError(Exception):
    def __init__(self, category, node, state):
        super().__init__(f"{category} at node {node!r}")
        self.category, self.node, self.recoverable_state = category, node, state


def invoke(state, *, entry, nodes, edges, reducers, on_start):
    """`nodes` and `edges` hold functions of the state, which return an update and the next node's name."""
    name = entry
    while name != END:
        on_start(name)
        try:
            update = nodes[name](state)
        except Exception as error:
            raise GraphError("node_exception", name, state) from error
        state = state | {field: reducers[field](state[field], value) for field, value in update.items()}
        following = edges[name](state)
        if following != END and following not in nodes:
            raise GraphError("routing_error", name, state)
        name = following
    return state
