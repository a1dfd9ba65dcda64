"""Reading and writing the files that a command is given."""

import os
from pathlib import Path

from conformkit.runner.errors import CannotRun


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CannotRun(f"{path}: cannot be read: {error.strerror}") from None


def write_file(path: Path, content: bytes) -> None:
    """Write atomically: a reader sees the old content or the new, never a part."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A device or a pipe, which a rename would replace.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise CannotRun(f"{path}: cannot be written: {error.strerror}") from None


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as stream:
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
