"""The Plan: a Scenario in a few general operations, with nothing left to infer. `docs/plans.md` is its reference.

It holds no expectation, no name of a fixture or a case, and no name that differs between Editions.
"""

from typing import Annotated, Any, Literal

from conformkit.suites.openarmature.plan.features import Record, feature
from conformkit.suites.openarmature.plan.graphs import Graph
from conformkit.suites.openarmature.plan.providers import Mock, Provider
from conformkit.suites.openarmature.plan.steps import Step
from conformkit.suites.openarmature.plan.surroundings import (
    Checkpoints,
    Collector,
    Langfuse,
    Observer,
    Otel,
    PromptBackend,
    PromptManager,
    Queryable,
    Sessions,
    StoredPrompt,
)

PROBED = ("events", "execution_order", "node_runs", "invocation_id", "correlation_id")
"""The channels for which a driver may add middleware or an observer of its own. Without them it should add none."""


class Services(Record):
    """The kit's addresses for this Plan: `step_ended` to POST to after each step, and its OTLP receiver's base."""

    step_ended: str
    otlp: str | None


class PluggedInput(Record):
    """A directive of the case, or a key inside another, that a plug-in adds for the fixtures of `directory`.

    A key has a dotted `name`, and stands `within` a mapping of other keys. It may be written in the subgraph
    named `graph`, in that graph's `node`, or in the `step` of that index.
    """

    directory: str
    name: Annotated[str, feature("plugin:{}")]
    value: Any
    within: dict[str, Any] = {}
    graph: str | None = None
    node: str | None = None
    step: int | None = None


class Plan(Record):
    """One test: compile the `graph`, if there is one, and take the `steps`.

    It `needs` these features. The channels to `record` are those that the driver has declared, among all that a case
    with these inputs can be asked about. Each step's channels begin as a copy of `blank`. `harness` is the mode of the
    harness that serves the graph. For each of the first eight attempts, retry's default backoff is asked
    `backoff_draws` times, into `default_backoffs`.
    """

    spec_version: str
    needs: list[str] = []
    record: list[str] = []
    blank: dict[str, Any] = {}
    graph: Graph | None = None
    steps: list[Step] = []
    providers: list[Provider] = []
    mocks: list[Mock] = []
    observers: Annotated[list[Observer], feature("observers")] = []
    collectors: Annotated[list[Collector], feature("collectors")] = []
    queryables: Annotated[list[Queryable], feature("queryables")] = []
    otel: Otel | None = None
    langfuse: Langfuse | None = None
    checkpoints: Annotated[Checkpoints | None, feature("checkpoints")] = None
    sessions: Annotated[Sessions | None, feature("sessions")] = None
    harness: Annotated[Literal["sessioned", "stateless"] | None, feature("harness")] = None
    prompt_backends: Annotated[dict[str, PromptBackend], feature("prompts")] = {}
    prompt_managers: dict[str, PromptManager] = {}
    node_prompts: Annotated[list[StoredPrompt], feature("prompts")] = []
    backoff_draws: Annotated[int, feature("retry:default_backoff")] = 0
    plugged: list[PluggedInput] = []
    services: Services | None = None
