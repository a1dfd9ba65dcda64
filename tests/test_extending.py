"""The walk-through in docs/extending.md, as an area of a kit in another process."""

import json
import subprocess
import sys

from tests.guides import blocks

PAGE = "docs/extending.md"
AS_AN_AREA = """
from conformkit.suites.openarmature import areas
from conformkit.suites.openarmature.areas.area import Area

areas.AREAS += (Area(lambda: DIRECTIVES, lambda: [CHECKS], lambda: RULES, faults=lambda: FAULTS),)

from conformkit.cli import main

main()
"""


def test_the_new_directive_runs_has_a_home_and_is_audited(tmp_path):
    (tmp_path / "kit.py").write_text("\n".join([*blocks(PAGE, "python"), AS_AN_AREA]))
    (tmp_path / "mine.yaml").write_text(*blocks(PAGE, "yaml"))

    def conformkit(command, version="0.121.0"):
        line = [sys.executable, "kit.py", command, "mine.yaml", "--spec-version", version, "--json=-"]
        return json.loads(subprocess.run(line, cwd=tmp_path, capture_output=True, timeout=100).stdout)

    audit = conformkit("audit")
    assert (audit["unaudited"], audit["survivors"]) == ([], [])
    assert any(any(row["caught_by"].values()) for row in audit["faults"] if row["fault"] == "update-dropped")
    assert [each for each in conformkit("lint")["findings"] if each["severity"] == "error"] == []
    assert "0.121.0" in conformkit("run", "0.118.2")["cases"][0]["error"]["message"]
