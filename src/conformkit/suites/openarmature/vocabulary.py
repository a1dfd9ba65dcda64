"""The registry of directives. The loader, `lint`, `explain`, the schema and the reference page all derive from it."""

from collections.abc import Iterable, Iterator
from functools import cache

from conformkit.suites.openarmature.areas import modules_of
from conformkit.suites.openarmature.directives import Entry


class Vocabulary:
    """Each entry belongs to a capability. That settles which one applies where two share a position and a name."""

    def __init__(self) -> None:
        self._positions: dict[str, dict[str, dict[str, Entry]]] = {}
        self._capabilities: dict[Entry, str] = {}

    def add(self, capability: str, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._capabilities[entry] = capability
            for position in entry.positions:
                meanings = self._positions.setdefault(position, {}).setdefault(entry.name, {})
                if meanings.setdefault(capability, entry) is not entry:
                    raise ValueError(f"`{entry.name}` is defined twice at the {position} position of {capability}")

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._capabilities)

    def find(self, position: str, name: str, capability: str) -> Entry | None:
        """The capability's own entry, or else one that §5 defines, or else any."""
        meanings = self._positions.get(position, {}).get(name, {})
        if capability in meanings:
            return meanings[capability]
        return min(meanings.values(), key=lambda entry: entry.section is None, default=None)

    def names(self, position: str) -> Iterable[str]:
        return self._positions.get(position, {}).keys()

    def positions_of(self, name: str) -> list[str]:
        return [position for position, names in self._positions.items() if name in names]

    def capability_of(self, entry: Entry) -> str:
        return self._capabilities[entry]


@cache
def vocabulary() -> Vocabulary:
    registry = Vocabulary()
    for package in ("inputs", "assertions"):
        for module in modules_of(f"conformkit.suites.openarmature.{package}"):
            for capability, entries in module.DIRECTIVES.items():
                registry.add(capability, entries)
    return registry
