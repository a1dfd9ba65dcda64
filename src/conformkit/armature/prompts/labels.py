"""Choosing a prompt's label at deployment time (prompt-management §7)."""

from collections.abc import Mapping
from typing import Protocol

from conformkit.armature.prompts.prompt import DEFAULT_LABEL


class LabelResolver(Protocol):
    """Chooses the label of each prompt that is fetched without one."""

    def resolve(self, name: str) -> str:
        """Return the label under which to fetch the prompt."""


class MappingLabelResolver:
    """Resolves to the prompt's own entry, else to the entry `default`, else to `production`."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self._labels = dict(mapping)

    def resolve(self, name: str) -> str:
        """The label under which to fetch the prompt."""
        return self._labels.get(name, self._labels.get("default", DEFAULT_LABEL))
