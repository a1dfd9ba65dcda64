import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests import toy
from tests.toy import PASSING, toy_spec  # noqa: F401

MAIN = """
import signal
from conformkit import cli, suites
signal.signal(signal.SIGINT, signal.default_int_handler)
from tests.toy.spec import Toy
suites.SPECS["toy"] = Toy()
cli.main()
"""


def stop_a_run_that_hangs(how, *flags):
    """Returns the exit status, once the driver and the process that it started have both gone."""
    os.mkfifo("alive")
    toy.write("a.toy", {"one": PASSING, "two": toy.acting("hang", note="alive"), "three": PASSING})
    arguments = ["run", "a.toy", "--driver", toy.driver(), "--timeout=600", "--json=run.json", *flags]
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    with (
        subprocess.Popen([sys.executable, "-c", MAIN, *arguments], env=environment) as kit,
        Path("alive").open() as pipe,
    ):
        assert pipe.readline() == "hanging\n"
        kit.send_signal(how)
        assert pipe.read() == ""  # The end of the pipe comes only when neither process holds it any more.
        return kit.wait()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_writes_a_report_that_holds_every_case(how):
    assert stop_a_run_that_hangs(how) == 130
    report = json.loads(Path("run.json").read_text())
    categories = [case["error"] and case["error"]["category"] for case in report["cases"]]
    assert categories == [None, "run_interrupted", "run_interrupted"]
    assert report["interrupted"]


def test_an_interrupt_stops_every_job():
    assert stop_a_run_that_hangs(signal.SIGINT, "--jobs=2") == 130
    assert len(json.loads(Path("run.json").read_text())["cases"]) == 3


def test_no_child_outlives_a_run_that_is_killed():
    assert stop_a_run_that_hangs(signal.SIGKILL) == -signal.SIGKILL
