"""The small changes of an Observation that a check may notice, those that bear most on its name first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import islice

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.audit import edits
from conformkit.suites.openarmature.audit.edits import UNHEARD_OF, Edit
from conformkit.suites.openarmature.audit.tracing import Reads
from conformkit.suites.openarmature.fixture.problems import KeyPath, spell
from conformkit.suites.openarmature.fixture.shapes import ANYTHING, Shape, shape_of
from conformkit.suites.openarmature.judge.expectation import descend
from conformkit.suites.openarmature.observation import Channels

_NAMING_KEYS = ("name", "node_name", "node", "instrument", "phase", "type")
_PEERS = 6
_ALIKE = 16
_FAR = 1_000_000


class Corruptions:
    def __init__(self, observation: Json, channels: Channels) -> None:
        self._channels = channels
        self._observation = observation

    def of(self, reads: Reads, subject: str) -> Iterator[Edit]:
        """Changes of what was read. A check reads what it tests after what it selects by, so the latest goes first."""
        places = [path for path in (*reads.seen, *reads.absent) if len(path) >= _channel_depth(path)]
        words = _words(subject)
        places.sort(key=lambda path: self._bearing(path, words))
        for path in _varied(reversed(places)):
            if path in reads.seen:
                yield from self._changes(path, reads.seen[path], reads.sought.get(path, ()))
            else:
                yield from self.additions(path)

    def with_constants(self, reads: Reads, constants: Sequence[str]) -> Iterator[Edit]:
        """The check's own texts, put where it may have looked for them in a way that leaves no trace."""
        for path, value in reversed(reads.seen.items()):
            for constant in constants if len(path) >= _channel_depth(path) else ():
                if isinstance(value, str):
                    yield from (edits.change(path, value, text) for text in (constant, f"{value}{constant}"))
                elif isinstance(value, list) and self._shape_at((*path, 0)).fits(constant):
                    yield edits.appending(path, value, constant)
                elif path in reads.listed and constant not in value:
                    yield from self.additions((*path, constant))

    def of_whole_containers(self, reads: Reads) -> Iterator[Edit]:
        """Each list or mapping that was read, with a key more, or with nothing in it."""
        for path, value in reversed(reads.seen.items()):
            if len(path) >= _channel_depth(path) and isinstance(value, dict):
                keys = (key for peer in self._peers(path, value) if isinstance(peer, dict) for key in peer)
                new = (key for key in dict.fromkeys((*keys, UNHEARD_OF)) if key not in value)
                yield from (next(self.additions((*path, key))) for key in new)
            if len(path) >= _channel_depth(path) and value and isinstance(value, dict | list):
                yield Edit(path, type(value)(), "is empty")

    def additions(self, path: KeyPath) -> Iterator[Edit]:
        values = (*self._peers(path, None), edits.example(self._shape_at(path)), True, 0)
        return (edits.addition(path, value) for value in values)

    def new_items(self, path: KeyPath, items: list[Json]) -> list[Json]:
        borrowed = (peer[-1] for peer in self._peers(path, items) if isinstance(peer, list) and peer)
        return [*items[-1:], *borrowed, edits.example(self._shape_at((*path, 0)))]

    def describe(self, edit: Edit) -> str:
        names = " ".join(self._names(edit.path))
        return f"`{spell(edit.path)}`{names and f' ({names})'} {edit.words}"

    def _changes(self, path: KeyPath, value: Json, sought: Iterable[str]) -> Iterator[Edit]:
        if isinstance(value, list):
            yield from self._list_changes(path, value)
        elif not isinstance(value, dict):
            others = (
                *islice(sought, _PEERS),
                *_neighbours(value, self._shape_at(path)),
                *self._peers(path, value),
                None,
            )
            yield from (edits.change(path, value, other) for other in others if other != value)
        if len(path) > _channel_depth(path):
            yield edits.removal(path)
            yield from [edits.change(path, value, None)] if isinstance(value, dict | list) else []

    def _shape_at(self, path: KeyPath) -> Shape:
        depth = _channel_depth(path)
        channel = self._channels.get(("setup" if path[0] == "setup" else "step", str(path[depth - 1])))
        return reduce(edits.inside, path[depth:], shape_of(channel.type) if channel else ANYTHING)

    def _list_changes(self, path: KeyPath, items: list[Json]) -> Iterator[Edit]:
        yield from (edits.swap(path, items, index, index + 1) for index in range(len(items) - 1))
        yield from (edits.swap(path, items, 0, index) for index in range(2, len(items)))
        for index, item in enumerate(items):
            yield Edit(path, [*items[:index], item, *items[index:]], f"has its item {index} twice")
        yield from (edits.appending(path, items, item) for item in self.new_items(path, items))

    def _peers(self, path: KeyPath, value: Json) -> list[Json]:
        """Other values that the Observation has under the same key."""
        return list(islice((peer for peer in self._by_key[_last_key(path)] if peer != value), _PEERS))

    @cached_property
    def _by_key(self) -> dict[KeyPath, list[Json]]:
        found: dict[KeyPath, list[Json]] = defaultdict(list)
        for path, value in descend(self._observation, ()):
            if value is not None and len(peers := found[_last_key(path)]) <= _PEERS and value not in peers:
                peers.append(value)
        return found

    def _names(self, path: KeyPath) -> list[str]:
        """What the innermost named record on the path calls itself."""
        names: list[str] = []
        value = self._observation
        for key in path:
            try:
                value = value[key]
            except (LookupError, TypeError):
                break
            if isinstance(key, int) and isinstance(value, dict):
                names = [value[each] for each in _NAMING_KEYS if isinstance(value.get(each), str)][:2] or names
        return names

    def _bearing(self, path: KeyPath, words: frozenset[str]) -> int:
        keys = [key for key in path[2:] if isinstance(key, str)] or [""]
        around = _words(" ".join((*keys[:-1], *self._names(path))))
        return 2 * len(words & _words(keys[-1])) + len(words & around - _words(keys[-1]))


def _varied(places: Iterable[KeyPath]) -> list[KeyPath]:
    """In their order, but with most items of a long list put last, so that they hold up no other kind of place."""
    met = Counter[KeyPath]()

    def is_surplus(path: KeyPath) -> bool:
        kind = tuple(key if isinstance(key, str) else 0 for key in path)
        met[kind] += 1
        return met[kind] > _ALIKE

    return sorted(places, key=is_surplus)


def _neighbours(value: Json, shape: Shape) -> Sequence[Json]:
    if listed := edits.choices(shape):
        return listed
    if isinstance(value, bool):
        return (not value,)
    if isinstance(value, int | float):
        return (value + 1, value - 1, 0, _FAR)
    return (UNHEARD_OF, "") if isinstance(value, str) else (edits.example(shape), 0, True, {})


def _channel_depth(path: KeyPath) -> int:
    """How many keys lead to a channel. A corruption never removes one."""
    return 2 if path[0] == "setup" else 3


def _last_key(path: KeyPath) -> KeyPath:
    """The key, or for an item of a list, the list's key and a zero."""
    if not path or isinstance(path[-1], str):
        return path[-1:]
    return (*_last_key(path[:-1]), 0)


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]{2,}", text))
