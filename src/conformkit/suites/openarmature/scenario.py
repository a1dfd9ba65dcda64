"""The Scenario: what to build and do. It holds no expectation, no fixture or case name, and no description."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeAlias

from msgspec import Meta, Struct

SPEC = "openarmature"
VERSIONS = ("0.109.0", "0.118.2", "0.121.0")
"""The versions that the kit was held against. Every version between the first and the last has its Edition."""
OLDEST, NEWEST = VERSIONS[0], VERSIONS[-1]
CAPABILITIES = (
    "graph-engine",
    "pipeline-utilities",
    "llm-provider",
    "prompt-management",
    "retrieval-provider",
    "sessions",
    "suspension",
    "harness",
    "harness-chat",
    "observability",
)
"""A fixture of a later capability may use directives of an earlier one."""

ADAPTER = "conformance-adapter"
"""A directory of fixtures that is no capability: its cases test the adapter, with any capability's directives."""

GATES = {
    "session_save_at_suspend": "It saves an invocation's session when the invocation suspends.",
    "langfuse_token_budget_warning_level": "It gives a Langfuse generation that is over its budget the level WARNING.",
    "anthropic_fallback_tool_coercion": "It forces a tool call when an Anthropic model takes no schema.",
    "llm_strict_native_schema": "It sends OpenAI `strict: true` with a schema that allows it.",
    "llm_prompt_augmentation_fallback": "It asks for JSON in the prompt when a server takes no schema.",
    "langfuse_bound_provider_detection": "It can tell which tracer provider a Langfuse client is bound to.",
}
"""The capabilities that a driver may declare only to choose between gated cases (§5.17)."""

ADDED_KEYS = "plugin_keys"
"""Where a Scenario's `setup` lists the keys that plug-ins add inside its inputs, if it has any."""

# A position is a kind of mapping whose keys are directives. Each kind of step adds one of its own.
CASE = "case"
GRAPH = "graph"
NODE = "node"
FAN_OUT = "fan_out"
BRANCH = "branch"
INVOCATION = "invocation"
RESUME = "resume"
EXPECTED = "expected"


class Directive(Struct, frozen=True):
    """One directive of a node. A node is a list of these, since they run in document order (§8.3)."""

    name: str
    value: Any


def position(name: str) -> Meta:
    """Marks a type as a mapping whose keys are the directives of that position."""
    return Meta(extra={"position": name})


NodeBody: TypeAlias = Annotated[tuple[Directive, ...], position(NODE)]
Graph: TypeAlias = Annotated[dict[str, Any], position(GRAPH)]


class Step(Struct, frozen=True):
    """One call on the implementation. `source` is the directive that listed it; an implied invocation has none.

    `within` is the index of the step that it is written in, as a `resume` may be.
    """

    kind: str
    args: dict[str, Any] = {}
    source: str | None = None
    within: int | None = None


class Scenario(Struct, frozen=True, omit_defaults=True):
    """What to build and do. `setup` holds the case's own directives under their fixture names.

    `spec_version` is the version whose rules the case is judged by. It is left out when that is the oldest.
    """

    capability: str
    setup: dict[str, Any]
    steps: tuple[Step, ...]
    spec_version: str = OLDEST


OUTCOMES = ("completed", "errored", "suspended")
_FROM_STEP = re.compile(r"<from step (\d+) (\w+) outcome>")


def is_reference(text: str) -> bool:
    """Whether `text` is a placeholder for the id of an earlier invocation (§5.7)."""
    return text.startswith(("<from ", "<invocation_id from ")) and text.endswith(">")


def step_reference(index: int, outcome: str) -> str:
    return f"<from step {index} {outcome} outcome>"


def candidates_of(text: str, earlier: int) -> tuple[list[int], list[str]]:
    """Which of so many earlier steps a placeholder may mean, the likeliest first, and how that step must have ended."""
    if named := _FROM_STEP.fullmatch(text):
        return list(range(earlier))[int(named[1]) :][:1], [named[2]]
    steps = range(earlier) if "initial" in text or "first" in text else reversed(range(earlier))
    return list(steps), [outcome for outcome in OUTCOMES if outcome in text]


def resolve_reference(text: str, earlier: Sequence[Mapping[str, Any]]) -> str | None:
    """The invocation id that a placeholder stands for, given the records of the steps before it."""
    steps, outcomes = candidates_of(text, len(earlier))
    fitting = (earlier[index] for index in steps if earlier[index].get("outcome") in outcomes or not outcomes)
    return next((step.get("invocation_id") for step in fitting), None)
