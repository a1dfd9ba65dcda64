"""An OpenArmature driver for engine.py. It needs only the standard library."""

import json
import sys

import engine

READY = {
    "type": "ready",
    "protocol": 1,
    "name": "graph-example",
    "version": "1.0.0",
    "specs": {"openarmature": "0.109.0"},
    "capabilities": ["graph-engine"],
}


class Unsupported(Exception):
    pass


def require_known(names, known):
    """A directive that is skipped could let a case pass for the wrong reason, so decline the case instead."""
    if unknown := [str(name) for name in names if name not in list(known)]:
        raise Unsupported(f"the example does not play {', '.join(unknown)}")


def make_reducer(field):
    require_known(field, ["type", "default", "reducer"])
    name = field.get("reducer", "last_write_wins")
    require_known([name], engine.REDUCERS)
    return engine.REDUCERS[name]


def make_node(directives):
    require_known([directive["name"] for directive in directives], ["update", "raises"])
    if any(each["name"] == "raises" and not isinstance(each["value"], str) for each in directives):
        raise Unsupported("the example raises only plain messages")

    def node(state):
        update = {}
        for directive in directives:
            if directive["name"] == "raises":
                raise RuntimeError(directive["value"])
            update |= directive["value"]
        return update

    return node


def make_edge(edge):
    if not (condition := edge.get("condition")):
        return lambda state: edge["to"]
    require_known(condition, ["if_field", "equals", "then", "else"])
    return lambda state: condition["then" if state[condition["if_field"]] == condition["equals"] else "else"]


def links(error):
    """The error and its causes, outermost first."""
    link = {"type": type(error).__name__, "category": None, "message": str(error), "carrier": False, "fields": {}}
    if isinstance(error, engine.GraphError):
        link |= {"category": error.category, "carrier": error.category == "node_exception", "node": error.node}
        link["fields"] = {"recoverable_state": error.recoverable_state}
    return [link, *(links(error.__cause__) if error.__cause__ else [])]


def take_step(setup, step):
    require_known([step["kind"]], ["invocation"])
    require_known(step["args"], ["initial_state"])
    fields, order = setup["state"]["fields"], []
    defaults = {name: field.get("default") for name, field in fields.items()}
    try:
        state = engine.invoke(
            defaults | (setup | step["args"]).get("initial_state", {}),
            entry=setup["entry"],
            nodes={name: make_node(directives) for name, directives in setup["nodes"].items()},
            edges={edge["from"]: make_edge(edge) for edge in setup["edges"]},
            reducers={name: make_reducer(field) for name, field in fields.items()},
            on_start=order.append,
        )
    except engine.GraphError as error:
        return {"outcome": "errored", "error": {"chain": links(error)}, "execution_order": order}
    return {"outcome": "completed", "state": state, "execution_order": order}


def answer(message):
    if message["type"] == "hello":
        return READY
    setup, steps = message["scenario"]["setup"], message["scenario"]["steps"]
    try:
        require_known(setup, ["state", "entry", "nodes", "edges", "initial_state"])
        observation = {"steps": [take_step(setup, step) for step in steps]}
    except Unsupported as lack:
        return {"type": "unsupported", "id": message["id"], "message": str(lack)}
    return {"type": "observation", "id": message["id"], "observation": observation}


for line in sys.stdin.buffer:
    print(json.dumps(answer(json.loads(line))), flush=True)
