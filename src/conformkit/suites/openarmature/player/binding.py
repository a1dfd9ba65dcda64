"""What the player knows of an implementation: a namespace for each package of `conformkit.armature`.

The built-in runtime is bound as it is. Another implementation is bound by modules that offer the same public names.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

from conformkit.runner.driver import Unsupported


class Binding:
    """`modules` maps each namespace to the module that offers it. Those are imported when first used."""

    if TYPE_CHECKING:
        from conformkit.armature import (
            chat,
            checkpoint,
            context,
            errors,
            events,
            graph,
            harness,
            llm,
            observability,
            pipeline,
            prompts,
            retrieval,
            sessions,
            suspension,
        )
        from conformkit.armature.observability import langfuse, otel

    def __init__(self, modules: Mapping[str, str], parameters: Mapping[str, str]) -> None:
        self._modules = modules
        self.parameters = parameters
        self.lack: Unsupported | None = None

    def unsupported(self, what: str) -> NoReturn:
        """The lack is also kept, because inside a node the engine would take it for the node's own failure."""
        self.lack = self.lack or Unsupported(f"the implementation has no {what}")
        raise self.lack

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self._modules:
                self.unsupported(f"`{name}`")
            self.__dict__[name] = _Namespace(self, name, import_module(self._modules[name]))
            return self.__dict__[name]


class _Namespace:
    def __init__(self, binding: Binding, name: str, module: object) -> None:
        self._binding, self._name, self._module = binding, name, module

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._module, name)
        except AttributeError:
            self._binding.unsupported(f"`{self._name}.{name}`")
