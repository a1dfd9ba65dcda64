"""The player, bound to the built-in runtime."""

import msgspec

from conformkit.armature.versions import follow
from conformkit.runner.driver import Json
from conformkit.suites.openarmature import scenario
from conformkit.suites.openarmature.drivers import repertoire
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.planning import observe_here
from conformkit.suites.openarmature.player import playing
from conformkit.suites.openarmature.player.binding import Binding

CAPABILITIES = frozenset(
    {
        *scenario.CAPABILITIES,
        "anthropic_fallback_tool_coercion",
        "langfuse_bound_provider_detection",
        "langfuse_token_budget_warning_level",
        "llm_strict_native_schema",
        "session_save_at_suspend",
        "llm_prompt_augmentation_fallback",
    }
)

_PACKAGES = (
    *("errors", "events", "context", "graph", "pipeline", "checkpoint", "sessions", "suspension"),
    *("llm", "retrieval", "prompts", "harness", "chat"),
    *("observability", "observability.otel", "observability.langfuse"),
)
MODULES = {package.rpartition(".")[2]: f"conformkit.armature.{package}" for package in _PACKAGES}


def play(data: Json) -> Json:
    """The Observation of a Scenario."""
    return observe_here(data, _perform)


def play_plan(data: Json) -> Json:
    """The answer to a Plan."""
    return _perform(msgspec.convert(data, Plan))


def _perform(plan: Plan) -> Json:
    with follow(plan.spec_version):
        return playing.play(plan, Binding(MODULES, {"implementation_name": "conformkit"}), repertoire())
