"""The registry of directives. The loader, `lint`, `explain`, the schema and the reference page all derive from it."""

from collections.abc import Iterable, Iterator
from functools import cache

from conformkit.suites.openarmature.areas import modules_of
from conformkit.suites.openarmature.directives import Entry
from conformkit.suites.openarmature.judge.query import Query


class Vocabulary:
    """Each entry belongs to a capability. That settles which one applies where two share a position and a name."""

    def __init__(self) -> None:
        self._positions: dict[str, dict[str, dict[str, Entry]]] = {}
        self._capabilities: dict[Entry, str] = {}
        self._local: set[Entry] = set()
        self._found: dict[tuple[str, str, str], Entry | None] = {}
        self.claims: dict[str, dict[str, Query]] = {}
        """The claims that plug-ins bind, by capability."""

    def add(self, capability: str, entries: Iterable[Entry], *, local: bool = False) -> None:
        """No other capability can borrow a `local` entry."""
        self._found.clear()
        for entry in entries:
            if local:
                self._local.add(entry)
            self._capabilities[entry] = capability
            for position in entry.positions:
                meanings = self._positions.setdefault(position, {}).setdefault(entry.name, {})
                if meanings.setdefault(capability, entry) is not entry:
                    raise ValueError(f"`{entry.name}` is defined twice at the {position} position of {capability}")

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._capabilities)

    def find(self, position: str, name: str, capability: str) -> Entry | None:
        """The capability's own entry, or else one that §5 defines, or else any."""
        if (key := (position, name, capability)) not in self._found:
            self._found[key] = self._choose(self._positions.get(position, {}).get(name, {}), capability)
        return self._found[key]

    def _choose(self, meanings: dict[str, Entry], capability: str) -> Entry | None:
        if capability in meanings:
            return meanings[capability]
        shared = (entry for entry in meanings.values() if entry not in self._local)
        return min(shared, key=lambda entry: entry.section is None, default=None)

    def names(self, position: str, capability: str) -> list[str]:
        return [name for name in self._positions.get(position, {}) if self.find(position, name, capability)]

    def positions_of(self, name: str, capability: str) -> list[str]:
        return [position for position in self._positions if self.find(position, name, capability)]

    def capability_of(self, entry: Entry) -> str:
        return self._capabilities[entry]

    def section_of(self, entry: Entry) -> str | None:
        """A capability's own reading of a §5 directive, at the same position, has its home in §5 too."""
        meanings = (self._positions.get(position, {}).get(entry.name, {}) for position in entry.positions)
        return entry.section or next((each.section for m in meanings for each in m.values() if each.section), None)


@cache
def vocabulary() -> Vocabulary:
    return assemble()


def assemble() -> Vocabulary:
    registry = Vocabulary()
    for package in ("inputs", "assertions"):
        for module in modules_of(f"conformkit.suites.openarmature.{package}"):
            for capability, entries in module.DIRECTIVES.items():
                registry.add(capability, entries)
    return registry
