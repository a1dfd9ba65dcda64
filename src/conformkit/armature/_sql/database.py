"""What the stores need of a database: transactions that run off the event loop, in the order asked for."""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Protocol, TypeAlias, TypeVar
from weakref import WeakSet

T = TypeVar("T")

Mode: TypeAlias = Literal["read", "write", "repeatable", "statement"]
"""What work does, which says whether it may be sent again after a connection broke.

A `write` is not, once it may have been committed. A `repeatable` write has the same effect when it is made twice, and
so has a `statement`, which is a single one and needs no transaction around it.
"""


class Rows(Protocol):
    """What a statement gives."""

    @property
    def rowcount(self) -> int: ...

    def fetchall(self) -> list[Any]: ...


class Connection(Protocol):
    """Statements have `?` for a parameter, `@name` for a table, and `@now` for the time on the database's clock.

    `@locked` ends a query whose rows must not change until the transaction ends.
    """

    def execute(self, statement: str, values: Sequence[object] = (), /) -> Rows: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[object]], /) -> object: ...

    def close(self) -> None: ...


class Lane:
    """A connection, opened at its first use, with a thread of its own."""

    def __init__(self) -> None:
        self.connection: Any = None
        self.busy = threading.Lock()
        self.thread = ThreadPoolExecutor(1, "armature-store")


class Database(ABC):
    """Some lanes to one database. Work with the same key takes the same lane, so a write never overtakes another."""

    def __init__(self, location: str, lanes: int) -> None:
        self.location = location
        """For messages. It holds no password."""
        self._lanes = [Lane() for _ in range(lanes)]
        _DATABASES.add(self)

    @property
    @abstractmethod
    def identity(self) -> object:
        """Equal for two objects only if they reach the same tables."""

    async def run(self, key: str, mode: Mode, work: Callable[[Connection], T]) -> T:
        """Do some work in one transaction. Raises `StoreError` if the database fails."""
        lane = self._lanes[hash(key) % len(self._lanes)]
        return await asyncio.get_running_loop().run_in_executor(lane.thread, self._in_lane, lane, mode, work)

    async def aclose(self) -> None:
        for lane in self._lanes:
            await asyncio.get_running_loop().run_in_executor(lane.thread, self._close_when_idle, lane)

    def _in_lane(self, lane: Lane, mode: Mode, work: Callable[[Connection], T]) -> T:
        with lane.busy:
            return self._transact(lane, mode, work)

    @abstractmethod
    def _transact(self, lane: Lane, mode: Mode, work: Callable[[Connection], T]) -> T:
        """In the lane's thread: connect if need be, do the work, and commit."""

    def _close_when_idle(self, lane: Lane) -> None:
        with lane.busy:
            self._disconnect(lane)

    def _disconnect(self, lane: Lane) -> None:
        connection, lane.connection = lane.connection, None
        if connection is not None:
            connection.close()


# A child of `fork` has no threads, and must use no connection of its parent's, so both go on with new ones.
_DATABASES: WeakSet[Database] = WeakSet()
_forking = threading.Lock()
_stopped: list[Lane] = []


def _before_fork() -> None:
    _forking.acquire()
    for database in list(_DATABASES):
        for lane in database._lanes:
            lane.busy.acquire()
            _stopped.append(lane)
            database._disconnect(lane)


def _after_fork() -> None:
    while _stopped:
        _stopped.pop().busy.release()
    _forking.release()


def _in_child() -> None:
    for lane in _stopped:
        lane.thread = ThreadPoolExecutor(1, "armature-store")
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
