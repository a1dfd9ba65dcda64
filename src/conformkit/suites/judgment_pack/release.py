"""Recognizing a released evaluation corpus, which is frozen (§3.4.1), by the digests of its rows."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from conformkit.suites.judgment_pack.manifest import BrokenRow, Manifest, Row


class Release(Struct, frozen=True):
    """`header` and each value of `rows` is a digest."""

    version: str
    header: str
    rows: dict[str, str]

    def holds(self, row: Row | BrokenRow) -> bool:
        return isinstance(row, Row) and self.rows.get(row.id) == row_digest(row)

    def changes(self, manifest: Manifest) -> Iterator[tuple[int, str]]:
        """Each way in which the manifest differs from this release, with its line."""
        if digest(manifest.header) != self.header:
            yield 1, "the members beside `cases` differ from the released ones"
        unseen = dict(self.rows)
        for row in manifest.rows:
            line = row.lines[""] if isinstance(row, Row) else row.error.line
            if unseen.pop(row.id, None) is None:
                yield line, f"the row {row.id} was added to release {self.version}"
            elif not self.holds(row):
                yield line, f"the row {row.id}, or its pack, differs from release {self.version}"
        for name in unseen:
            yield 1, f"the row {name} of release {self.version} is missing"


def release_of(manifest: Manifest) -> Release | None:
    """The release that a manifest is a copy of, changed or not. One that shares no row with it is a user's own."""
    if manifest.kind != "evaluation" or "suiteVersion" not in manifest.header:
        return None
    release = _releases()[manifest.edition.version]
    return release if any(row.id in release.rows for row in manifest.rows) else None


def fingerprint(manifest: Manifest) -> Release:
    """The entry of `releases.json` for a corpus as it was published."""
    rows = {row.id: row_digest(row) for row in manifest.sound_rows}
    return Release(manifest.edition.version, digest(manifest.header), rows)


@cache
def _releases() -> dict[str, Release]:
    releases = msgspec.json.decode(Path(__file__).with_name("releases.json").read_bytes(), type=list[Release])
    return {release.version: release for release in releases}


def row_digest(row: Row) -> str:
    return digest([row.written, portable(row.scenario.pack).hex()])


def digest(content: object) -> str:
    return hashlib.sha256(
        json.dumps(content, sort_keys=True, default=lambda n: {"": str(n.exact)}).encode()
    ).hexdigest()


def portable(content: bytes) -> bytes:
    """A file's bytes without what a checkout or an editor changes: line ends, the last of them, and a BOM."""
    return b"\n".join(content.removeprefix(b"\xef\xbb\xbf").splitlines()).rstrip()
