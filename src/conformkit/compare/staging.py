"""Writing each disagreement out as a case that is ready to stage."""

import re
from pathlib import Path

from conformkit.compare.comparer import Comparer
from conformkit.compare.contest import Disagreement
from conformkit.runner.storage import write_file


def write_case(disagreement: Disagreement, comparer: Comparer, folder: Path) -> Path | None:
    """Write a case that expects the first driver's answer, or the second's if the first gave none.

    Each case gets a new folder, which is returned, so that nothing from an earlier comparison is overwritten.
    """
    reply = next((reply for reply in (disagreement.first, disagreement.second) if not reply.error), None)
    if reply is None:
        return None
    home = _unused(folder, "-".join(re.findall(r"[a-z0-9]+", disagreement.kind.lower()))[:60].rstrip("-") or "case")
    files = comparer.stage(disagreement.input.scenario, reply.observation, home.name)
    for name, content in files.items():
        write_file(home / name, content)
    return home if files else None


def _unused(folder: Path, name: str) -> Path:
    home, number = folder / name, 1
    while home.exists():
        number += 1
        home = folder / f"{name}-{number}"
    return home
