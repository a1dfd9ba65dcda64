import shlex
import sys

from tests.guides import ROOT
from tests.running import conformkit, run

DRIVER = "exec:" + shlex.join([sys.executable, "-S", str(ROOT / "examples/graph-driver/driver.py")])


def test_it_speaks_the_protocol():
    assert conformkit("driver", "check", DRIVER).exit_code == 0


def test_it_passes_what_it_plays_and_declines_the_rest(shared):
    results = run(shared / "suites/openarmature", k="graph-engine/", driver=DRIVER)
    played = {name[13:16]: each.verdict for name, each in results.items() if each.verdict != "unsupported"}
    assert played == dict.fromkeys(["001", "002", "003", "004", "005", "008", "009"], "passed")
