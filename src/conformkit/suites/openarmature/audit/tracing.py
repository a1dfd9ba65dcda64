"""Finding what a check reads of an Observation, by giving it data that reports each look."""

from collections.abc import Callable, Iterator
from typing import Any, Self

from msgspec import Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.problems import KeyPath


class Reads(Struct):
    """`seen` has each value that was read, and `absent` each key that was looked for in vain, the latest last.

    `sought` has the values that would have passed a test that a text or a list failed, and `listed` the mappings whose
    keys were gone through. `walked` has the lists whose items were, even if they have none.
    """

    seen: dict[KeyPath, Json] = {}
    absent: dict[KeyPath, None] = {}
    sought: dict[KeyPath, dict[str, None]] = {}
    listed: set[KeyPath] = set()
    walked: set[KeyPath] = set()

    def seek(self, path: KeyPath, value: object) -> None:
        if isinstance(value, str):
            self.sought.setdefault(path, {})[str(value)] = None


def trace(data: Json, reader: Callable[[Json], object]) -> Reads:
    reads = Reads()
    reader(_traced(data, (), reads))
    return reads


def _traced(value: Json, path: KeyPath, reads: Reads) -> Json:
    kind = _KINDS.get(type(value))
    return _attached(kind(value), value, path, reads) if kind else value


def _attached(traced: "_Traced", value: Json, path: KeyPath, reads: Reads) -> Json:
    traced.plain, traced.path, traced.reads = value, path, reads
    return traced


class _Traced:
    plain: Any
    path: KeyPath
    reads: Reads

    def __deepcopy__(self, _: object) -> Self:
        """A copy goes on reporting. Looks are answered from `plain`, which no change of this object reaches."""
        return self

    def _touch(self, path: KeyPath, value: Json) -> None:
        self.reads.seen.pop(path, None)
        self.reads.seen[path] = value

    def _child(self, key: str | int) -> Json:
        key = str(key) if isinstance(key, str) else key
        path, value = (*self.path, key), self.plain[key]
        self._touch(path, value)
        return _traced(value, path, self.reads)


class _Text(_Traced, str):
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        self._tested(other)
        if isinstance(other, _Text):
            other._tested(self)
        return str.__eq__(self, other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __contains__(self, part: Any) -> bool:
        found = part in self.plain
        self._tested(None if found else f"{self.plain}{part}")
        return found

    def startswith(self, prefix: Any, *bounds: Any) -> bool:
        found = str.startswith(self, prefix, *bounds)
        self._tested(None if found else f"{prefix[0] if isinstance(prefix, tuple) else prefix}{self.plain}")
        return found

    def _tested(self, wanted: object) -> None:
        self._touch(self.path, self.plain)
        self.reads.seek(self.path, wanted)


class _Key(_Text):
    """A key of the mapping at `path`."""

    def _tested(self, wanted: object) -> None:
        if isinstance(wanted, str) and str(wanted) != self.plain:
            self.reads.absent[(*self.path, str(wanted))] = None


class _Mapping(_Traced, dict[str, Json]):
    def __getitem__(self, key: str) -> Json:
        if key not in self:
            raise KeyError(key)
        return self._child(key)

    def __contains__(self, key: Any) -> bool:
        key = str(key) if isinstance(key, str) else key
        if key in self.plain:
            self._child(key)
        elif isinstance(key, str):
            self.reads.absent[(*self.path, key)] = None
        return key in self.plain

    def __iter__(self) -> Iterator[str]:
        self.reads.listed.add(self.path)
        return (_attached(_Key(key), key, self.path, self.reads) for key in self.plain if key in self)

    def __eq__(self, other: object) -> bool:
        return dict(self.items()) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def get(self, key: str, default: Json = None) -> Json:
        return self._child(key) if key in self else default

    def keys(self) -> Any:
        return dict.fromkeys(iter(self)).keys()

    def items(self) -> Any:
        return {key: self._child(key) for key in self}.items()

    def values(self) -> Any:
        return [self._child(key) for key in self]


class _List(_Traced, list[Json]):
    def __getitem__(self, index: Any) -> Json:
        chosen = range(len(self))[index]
        return [self._child(each) for each in chosen] if isinstance(chosen, range) else self._child(chosen)

    def __iter__(self) -> Iterator[Json]:
        self.reads.walked.add(self.path)
        return map(self._child, range(len(self)))

    def __reversed__(self) -> Iterator[Json]:
        return map(self._child, reversed(range(len(self))))

    def __contains__(self, item: object) -> bool:
        return item in list(self)

    def __eq__(self, other: object) -> bool:
        return list(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other


_KINDS: dict[type, Callable[[Any], _Traced]] = {str: _Text, dict: _Mapping, list: _List}
