"""The record of the fixtures by which a suite without a changelog tells its version."""

import json
from collections.abc import Mapping
from pathlib import Path

from conformkit.suites.openarmature.fixture.detection import file_digest
from conformkit.suites.openarmature.fixture.folders import fixtures_under


def record_of(corpora: Mapping[str, Path], samples: Mapping[str, Path]) -> str:
    """A file tells if the whole corpora do not all have it alike, or if a sample has it in a form of its own."""
    known: dict[str, dict[str, list[str]]] = {}
    for version, root in {**corpora, **samples}.items():
        for file in fixtures_under(root):
            known.setdefault(file.name, {}).setdefault(file_digest(file), []).append(version)
    telling = {name: forms for name, forms in known.items() if any(corpora.keys() - each for each in forms.values())}
    lines = (f" {json.dumps(name)}: {json.dumps(forms)}" for name, forms in sorted(telling.items()))
    return "{\n" + ",\n".join(lines) + "\n}\n"
