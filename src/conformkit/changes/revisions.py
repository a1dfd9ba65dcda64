"""The two sides of a comparison: each is a path, or a revision of a git repository."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from conformkit.runner.errors import CannotRun


class Revision(NamedTuple):
    """The files at `path`, under the `name` that they were asked for by. A `copy` is the folder that git wrote."""

    name: str
    path: Path
    copy: Path | None = None

    def shown(self, file: str) -> str:
        """A file of a copy is named as git names it, since the copy will be gone."""
        if self.copy is None or not Path(file).is_relative_to(self.copy):
            return file
        return f"{self.name.partition(':')[0]}:{Path(file).relative_to(self.copy).as_posix()}"


@contextmanager
def open_revision(name: str, repository: Path | None) -> Iterator[Revision]:
    """A path, or else `REVISION` or `REVISION:PATH`. With a `repository`, a path is tried only after git."""
    folder = repository or Path()
    if repository is None and Path(name).exists():
        yield Revision(name, Path(name))
        return
    revision, _, inside = name.partition(":")
    try:
        tree = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
    except CannotRun as refusal:
        if not Path(name).exists():
            raise CannotRun(f"{name}: no such path, and no revision in {folder.absolute()}: {refusal}") from None
        yield Revision(name, Path(name))
        return
    with TemporaryDirectory(prefix="conformkit-") as scratch:
        copy = _check_out(folder, tree, Path(scratch).resolve())
        path = copy / _git(folder, "rev-parse", "--show-prefix") / inside
        if not path.exists():
            raise CannotRun(f"{name}: that revision has no `{os.path.relpath(path, copy)}`.")
        try:
            yield Revision(name, path, copy)
        except CannotRun as refusal:
            raise CannotRun(str(refusal).replace(f"{copy}{os.sep}", f"{revision}:").replace(str(copy), name)) from None


def _check_out(repository: Path, tree: str, scratch: Path) -> Path:
    """Through an index of its own, so that the repository is left as it is. An archive could leave files out."""
    (copy := scratch / "checkout").mkdir()
    own = {
        "GIT_DIR": _git(repository, "rev-parse", "--absolute-git-dir"),
        "GIT_WORK_TREE": str(copy),
        "GIT_INDEX_FILE": str(scratch / "index"),
    }
    _git(copy, "read-tree", "--no-sparse-checkout", tree, **own)
    _git(copy, "checkout-index", "--all", **own)
    return copy


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=os.environ | variables, capture_output=True)
    except OSError as error:
        raise CannotRun(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise CannotRun(f"git says: {done.stderr.decode(errors='replace').strip().removeprefix('fatal: ')}")
    return os.fsdecode(done.stdout).rstrip("\r\n")
