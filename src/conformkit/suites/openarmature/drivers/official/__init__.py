"""The player, bound to the official `openarmature` package.

Each module here offers the names of one package of `conformkit.armature`, on top of the official package's public API.
It respells arguments and results, and adds no behaviour that the spec asks of an implementation.
"""

import msgspec
import openarmature

from conformkit.runner.driver import DriverInfo, Json
from conformkit.suites.openarmature.drivers import repertoire
from conformkit.suites.openarmature.drivers.official.lacks import reported_to
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.planning import observe_here
from conformkit.suites.openarmature.player import playing
from conformkit.suites.openarmature.player.binding import Binding
from conformkit.suites.openarmature.scenario import SPEC

__all__ = ["CAPABILITIES", "info", "play", "play_plan"]

CAPABILITIES = frozenset(
    {"graph-engine", "pipeline-utilities", "llm-provider", "prompt-management", "retrieval-provider", "observability"}
)

_NAMESPACES = (
    *("errors", "context", "graph", "pipeline", "checkpoint"),
    *("llm", "retrieval", "prompts", "otel", "langfuse"),
)
_MODULES = {name: f"{__name__}.{name}" for name in _NAMESPACES}


def info() -> DriverInfo:
    return DriverInfo("openarmature", openarmature.__version__, {SPEC: openarmature.__spec_version__}, CAPABILITIES)


def play(data: Json) -> Json:
    """The Observation of a Scenario."""
    return observe_here(data, _perform)


def play_plan(data: Json) -> Json:
    """The answer to a Plan."""
    return _perform(msgspec.convert(data, Plan))


def _perform(plan: Plan) -> Json:
    binding = Binding(_MODULES, {"implementation_name": openarmature.__implementation_name__})
    with reported_to(binding):
        return playing.play(plan, binding, repertoire())
