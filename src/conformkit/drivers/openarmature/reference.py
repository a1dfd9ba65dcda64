"""The player, bound to the built-in runtime."""

from conformkit.armature.versions import follow
from conformkit.drivers.openarmature import player
from conformkit.drivers.openarmature.binding import Binding
from conformkit.runner.driver import Json
from conformkit.suites.openarmature import scenario

CAPABILITIES = frozenset(scenario.CAPABILITIES)

_PACKAGES = (
    *("errors", "events", "context", "graph", "pipeline", "checkpoint", "sessions", "suspension"),
    *("llm", "retrieval", "prompts", "harness", "chat"),
    *("observability", "observability.otel", "observability.langfuse"),
)
_MODULES = {package.rpartition(".")[2]: f"conformkit.armature.{package}" for package in _PACKAGES}


def play(data: Json) -> Json:
    with follow(scenario.SPEC_VERSION):
        return player.play(data, Binding(_MODULES, {"implementation_name": "conformkit"}))
