"""A time limit for code that runs in this process, even code that never yields."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# The interruption is repeated, since the code may swallow it or hang again while it cleans up.
_REPEAT_SECONDS = 0.25


class DeadlineExceeded(Exception):
    pass


class _Interruption(SystemExit):
    """An event loop hands any other exception to the task that happened to be running, and carries on."""


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Once the time is up the call is `DeadlineExceeded`, whatever the function makes of being interrupted."""
    expired = threading.Event()
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    try:
        with (_alarm if has_alarm else _watchdog)(seconds, expired):
            result = function()
    except KeyboardInterrupt:
        raise
    except BaseException:
        if not expired.is_set():
            raise
    if expired.is_set():
        raise DeadlineExceeded
    return result


@contextmanager
def _alarm(seconds: float, expired: threading.Event) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        if armed:
            expired.set()
            raise _Interruption

    armed = True
    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    outer_timer = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
    try:
        yield
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_REAL, *outer_timer)
        signal.signal(signal.SIGALRM, outer_handler)


@contextmanager
def _watchdog(seconds: float, expired: threading.Event) -> Iterator[None]:
    """For Windows and for other threads, which get no alarm. It cannot cut a blocking system call short."""
    import ctypes

    target = ctypes.c_ulong(threading.get_ident())
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REPEAT_SECONDS if expired.is_set() else seconds):
            expired.set()
            ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(_Interruption))

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
