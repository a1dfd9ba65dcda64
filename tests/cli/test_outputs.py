"""Where reports go, and what becomes of a command whose output cannot be written."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.running import conformkit
from tests.suites.openarmature.fixtures import PASSING

PROGRAM = [sys.executable, "-m", "conformkit"]


@pytest.fixture(autouse=True)
def fixtures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        Path(f"{name}.yaml").write_text(PASSING)
    Path("a.md").write_text("What it is for.")
    Path("pack.json").write_text('{"specVersion": "0.6.0"}')


@pytest.mark.parametrize(
    "arguments",
    [
        "lint --json a.yaml b.yaml",
        "run a.yaml --json a.yaml",
        "run . --markdown a.md",
        "audit --html a.yaml b.yaml",
        "run a.yaml --json pack.json",
        "run a.yaml --known-failures known.toml --junit ./known.toml",
        "report run.json --html run.json",
    ],
)
def test_no_report_takes_the_place_of_an_input(arguments):
    conformkit("run", "a.yaml", "--json=run.json", "--write-known-failures=known.toml")
    before = {file: file.read_bytes() for file in Path().iterdir()}
    outcome = conformkit(*arguments.split())
    assert (outcome.exit_code, "would be overwritten" in outcome.stderr) == (2, True)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_report_is_written_again_and_keeps_its_mode():
    conformkit("run", "a.yaml", "--json=run.json")
    Path("run.json").chmod(0o600)
    assert conformkit("run", "a.yaml", "b.yaml", "--json=run.json").exit_code == 0
    assert Path("run.json").stat().st_mode & 0o777 == 0o600
    assert len(json.loads(Path("run.json").read_text())["cases"]) == 2


@pytest.mark.parametrize(("target", "redirection"), [("/dev/stdout", ">>"), ("/dev/fd/3", "3>>")])
def test_a_report_to_an_open_descriptor_is_appended(target, redirection):
    Path("ci.log").write_text("earlier\n")
    script = f'"$@" run a.yaml --markdown {target} {redirection} ci.log'
    subprocess.run(["sh", "-c", script, "sh", *PROGRAM], check=True, stdout=subprocess.DEVNULL)
    assert Path("ci.log").read_text().startswith("earlier\n## Conformance")


@pytest.mark.parametrize(
    "arguments", ["run a.yaml --json=out.json", "lint a.yaml --json=out.json", "schema lint", "-h"]
)
def test_a_full_disk_is_a_message_and_the_reports_are_still_written(arguments):
    with Path("/dev/full").open("w") as full:
        outcome = subprocess.run(
            [*PROGRAM, *arguments.split()], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert outcome.stderr == "conformkit: standard output cannot be written: No space left on device\n"
    assert (outcome.returncode, Path("out.json").exists()) == (2, "out.json" in arguments)


@pytest.mark.parametrize("module", ["click", "conformkit.cli.run"])
def test_an_interrupt_during_start_up_is_a_message(module):
    script = (
        "import os, runpy, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "class Finder:\n"
        f"    def find_spec(name, *_): name == {module!r} and signal.raise_signal(signal.SIGINT)\n"
        "Finder.find_spec = staticmethod(lambda name, *_, find=Finder.find_spec: find(name) or None)\n"
        "sys.meta_path.insert(0, Finder)\n"
        "runpy.run_module('conformkit', run_name='__main__')"
    )
    outcome = subprocess.run([sys.executable, "-c", script, "run"], capture_output=True, text=True, check=False)
    assert (outcome.returncode, outcome.stderr) == (130, "conformkit: interrupted\n")


def test_strict_junit_has_only_the_attributes_of_jenkinss_schema():
    root = ElementTree.fromstring(conformkit("run", "a.yaml", "--junit-strict=-").stdout)
    assert root.attrib.keys() == {"name", "time", "tests", "failures", "errors"}
    assert [case.attrib.keys() for case in root.iter("testcase")] == [{"name", "classname", "time"}]


@pytest.mark.parametrize("difference", ["--no-errata", "revision"])
def test_shards_that_were_not_judged_alike_are_not_merged(difference):
    conformkit("run", "a.yaml", "b.yaml", "--shard=1/2", "--json=1.json")
    if difference == "revision":
        Path("a.yaml").write_text(PASSING.replace("final_state: {n: 1}", "final_state: {n: 2}"))
    flags = [difference] if difference.startswith("--") else []
    conformkit("run", "a.yaml", "b.yaml", "--shard=2/2", "--json=2.json", *flags)
    outcome = conformkit("report", "1.json", "2.json")
    assert (outcome.exit_code, "different revisions" in outcome.stderr) == (2, True)


def test_shards_merge_across_checkouts_line_ends_and_numbers_of_jobs():
    conformkit("run", "a.yaml", "b.yaml", "--shard=1/2", "--json=1.json")
    Path("other").mkdir()
    for name in ("a.yaml", "b.yaml"):
        Path("other", name).write_bytes(PASSING.replace("\n", "\r\n").encode())
    conformkit("run", "other", "--shard=2/2", "--json=2.json", "--jobs=2")
    assert conformkit("report", "1.json", "2.json").exit_code == 0
