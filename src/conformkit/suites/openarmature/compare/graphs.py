"""Small random graphs whose result the spec determines.

Edges only lead forward, so every graph ends. A failure cancels no concurrent sibling, since how far that sibling got
would be a matter of timing.
"""

from collections.abc import Callable
from random import Random

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.compare.fixtures import scenario_of
from conformkit.suites.openarmature.edition import Edition

_WORDS = ("red", "green", "blue")
_TRANSIENT = {"transient": True, "category": "provider_rate_limit", "message": "busy"}
_RECENT_REDUCERS: tuple[Json, ...] = ("append", {"bounded_append": {"max_len": 2}}, {"dedupe_append": {}})

# A value that a node might give each field.
_UPDATES: dict[str, Callable[[Random], Json]] = {
    "n": lambda random: random.randrange(4),
    "word": lambda random: random.choice(_WORDS),
    "log": lambda random: [random.choice(_WORDS)],
    "tags": lambda random: {random.choice(_WORDS): random.randrange(3)},
    "recent": lambda random: random.choices(range(3), k=random.randrange(4)),
    "items": lambda random: random.choices(range(1, 6), k=random.randrange(4)),
}


def generate(random: Random, edition: Edition) -> Json:
    capability = random.choice(("graph-engine", "pipeline-utilities"))
    return scenario_of(_Author(random, has_pipeline=capability == "pipeline-utilities").case(), capability, edition)


class _Author:
    """Writes one case as a fixture would."""

    def __init__(self, random: Random, *, has_pipeline: bool) -> None:
        self._random = random
        self._has_pipeline = has_pipeline
        self._subgraphs: dict[str, Json] = {}

    def case(self) -> Json:
        case = self._graph(depth=0, may_fail=True)
        if self._subgraphs:
            case["subgraphs"] = self._subgraphs
        if self._chance(0.5):
            case["observers"] = [{"name": "watcher", "attach": "graph", "target": "outer", "behavior": "record"}]
        return {**case, "initial_state": self._update()}

    def _graph(self, depth: int, *, may_fail: bool) -> Json:
        names = ["abcd", "pqr", "xy"][depth][: self._random.randint(1, 4 - depth)]
        nodes = {name: self._node(depth, may_fail=may_fail) for name in names}
        edges = [self._edge(name, [*names[index + 1 :], "END"]) for index, name in enumerate(names)]
        graph = {"state": {"fields": self._fields()}, "entry": names[0], "nodes": nodes, "edges": edges}
        if self._has_pipeline and (wrapped := [name for name in names if "flaky" in nodes[name] or self._chance(0.2)]):
            graph["middleware"] = {"per_node": {name: self._middleware() for name in wrapped}}
        return graph

    def _fields(self) -> Json:
        return {
            "n": {"type": "int", "default": 0},
            "word": {"type": "string", "default": ""},
            "log": {"type": "list<string>", "reducer": "append", "default": []},
            "tags": {"type": "dict<string,int>", "reducer": "merge", "default": {}},
            "recent": {"type": "list<int>", "reducer": self._random.choice(_RECENT_REDUCERS), "default": []},
            "items": {"type": "list<int>", "default": [1, 2, 3]},
            "results": {"type": "list<int>", "reducer": "append", "default": []},
        }

    def _edge(self, source: str, later: list[str]) -> Json:
        if self._chance(0.65):
            return {"from": source, "to": later[0]}
        field = self._random.choice(("n", "word"))
        then, otherwise = self._random.sample([later[0], self._random.choice(later)], 2)
        test = {"if_field": field, "equals": _UPDATES[field](self._random)}
        return {"from": source, "condition": {**test, "then": then, "else": otherwise}}

    def _node(self, depth: int, *, may_fail: bool) -> Json:
        nests, pipeline = depth < 2, self._has_pipeline
        kinds: list[tuple[int, Callable[[], Json]]] = [
            (8, lambda: {"update": self._update()}),
            (3, lambda: {"update_from_field": {"n": "n", "multiplier": 2}}),
            (may_fail, lambda: {"raises": "it broke"}),
            (2 * nests, lambda: self._projected(self._subgraph(depth, may_fail=may_fail))),
            (2 * (pipeline and may_fail), lambda: {"flaky": self._flaky()}),
            (3 * (pipeline and nests), lambda: {"fan_out": self._fan_out(depth, may_fail=may_fail)}),
            (2 * (pipeline and nests), lambda: {"parallel_branches": self._branches(depth)}),
        ]
        weights, writers = zip(*kinds, strict=True)
        return self._random.choices(writers, weights)[0]()

    def _update(self) -> Json:
        return {name: _UPDATES[name](self._random) for name in self._some_fields()}

    def _some_fields(self) -> list[str]:
        return self._random.sample(list(_UPDATES), self._random.randrange(4))

    def _subgraph(self, depth: int, *, may_fail: bool) -> str:
        graph = self._graph(depth + 1, may_fail=may_fail)
        self._subgraphs[name := f"inner_{len(self._subgraphs) + 1}"] = graph
        return name

    def _projected(self, subgraph: str) -> Json:
        ways = [way for way in ("inputs", "outputs") if self._chance(0.6)]
        return {"subgraph": subgraph, **{way: {name: name for name in self._some_fields()} for way in ways}}

    def _flaky(self) -> Json:
        return {"failure_sequence": [_TRANSIENT] * self._random.randint(1, 2), "success_update": self._update()}

    def _fan_out(self, depth: int, *, may_fail: bool) -> Json:
        concurrency = self._random.randint(1, 3)
        return {
            "subgraph": self._subgraph(depth, may_fail=may_fail and concurrency == 1),
            "items_field": "items",
            "item_field": "n",
            "collect_field": "n",
            "target_field": "results",
            "concurrency": concurrency,
            "error_policy": self._random.choice(("fail_fast", "collect")),
            "on_empty": self._random.choice(("noop", "raise") if may_fail else ("noop",)),
        }

    def _branches(self, depth: int) -> Json:
        names = self._random.sample(_WORDS, 2)
        return {"branches": {name: self._projected(self._subgraph(depth, may_fail=False)) for name in names}}

    def _middleware(self) -> Json:
        attempts = self._random.randint(1, 3)
        choices = [
            {"type": "retry", "max_attempts": attempts, "backoff": {"type": "deterministic", "seconds": 0}},
            {"type": "failure_isolation", "degraded_update": self._update(), "event_name": "degraded"},
        ]
        return self._random.sample(choices, self._random.randint(1, 2))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
