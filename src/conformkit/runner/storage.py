"""Reading and writing the files that a command is given."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from conformkit.runner.errors import CannotRun

_DESCRIPTORS = (Path("/dev/fd"), Path("/proc/self/fd"))


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CannotRun(f"{path}: cannot be read: {error.strerror}") from None


def write_file(path: Path, content: bytes) -> None:
    """Write atomically: a reader sees the old content or the new, never a part. The file keeps its mode.

    A device, a pipe or an open descriptor is added to instead, since a rename would replace what it leads to.
    """
    try:
        if stream := _standard_stream(path):
            stream.flush()
            stream.buffer.write(content)
            stream.buffer.flush()
        elif path.exists() and (not path.is_file() or path.parent in _DESCRIPTORS):
            with path.open("ab") as device:
                device.write(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise CannotRun(f"{path}: cannot be written: {error.strerror}") from None


def _standard_stream(path: Path) -> TextIO | None:
    """Standard output or error, if the path leads to where it goes."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream
    return None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_format(path: Path, document: object, supported: int, kind: str) -> None:
    """Check the version before the shape, since a newer format may have any shape."""
    found = document.get("format") if isinstance(document, dict) else None
    if type(found) is not int or found < 1:
        raise CannotRun(f"{path}: not a {kind}: it has no `format` number, such as {supported} without quotes")
    if found > supported:
        raise CannotRun(f"{path}: this {kind} has format {found}, and only {supported} is known. Upgrade conformkit.")
