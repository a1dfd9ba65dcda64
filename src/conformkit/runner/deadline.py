"""A time limit for code that runs in this process, even code that never yields."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

# The interruption is repeated, since the code may swallow it or hang again while it cleans up.
_REPEAT_SECONDS = 0.25


class DeadlineExceeded(Exception):
    """The time was up before the call ended."""


class _Interruption(SystemExit):
    """An event loop hands any other exception to the task that happened to be running, and carries on."""


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Once the time is up the call is `DeadlineExceeded`, whatever the function makes of being interrupted."""
    expired = threading.Event()
    has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    try:
        with (_alarm if has_alarm else _watchdog)(seconds, expired):
            result = _interruptibly(function)
    except KeyboardInterrupt:
        raise
    except BaseException:
        if not expired.is_set():
            raise
    if expired.is_set():
        raise DeadlineExceeded
    return result


def _interruptibly(function: Callable[[], T]) -> T:
    """Only code below this frame is interrupted, so that taking a timer down again is never cut short."""
    return function()


def _may_interrupt(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not _interruptibly.__code__:
        frame = frame.f_back
    return frame is not None


@contextmanager
def _hushed() -> Iterator[None]:
    """An interruption that lands in a finalizer cannot leave it. The next one will do, so Python need not report it."""
    report = sys.unraisablehook
    sys.unraisablehook = lambda event: None if event.exc_type is _Interruption else report(event)
    try:
        yield
    finally:
        sys.unraisablehook = report


@contextmanager
def _alarm(seconds: float, expired: threading.Event) -> Iterator[None]:
    def interrupt(_: int, frame: FrameType | None) -> None:
        expired.set()
        if _may_interrupt(frame):
            raise _Interruption

    with _hushed():
        outer_handler = signal.signal(signal.SIGALRM, interrupt)
        outer_timer = signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *outer_timer)
            signal.signal(signal.SIGALRM, outer_handler)


@contextmanager
def _watchdog(seconds: float, expired: threading.Event) -> Iterator[None]:
    """For Windows and for other threads, which get no alarm. It cannot cut a call into C short."""
    import ctypes

    target = threading.get_ident()
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_REPEAT_SECONDS if expired.is_set() else seconds):
            expired.set()
            if _may_interrupt(sys._current_frames().get(target)):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(target), ctypes.py_object(_Interruption))

    watcher = threading.Thread(target=watch, daemon=True)
    with _hushed():
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()
