import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conformkit.runner import CannotRun
from tests.guides import blocks
from tests.running import conformkit, run
from tests.suites.openarmature.fixtures import PASSING, case_of, result_of, write

PROJECT = Path(__file__).parents[1]
EXAMPLE = PROJECT / "examples" / "plugin"
FIXTURE = (EXAMPLE / "graph-engine" / "conformance" / "900-shout.yaml").read_text(encoding="utf-8")
_numbers = itertools.count()


@pytest.fixture
def shouting(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return {"plugins": ("shouting",)}


@pytest.fixture
def plug(tmp_path, monkeypatch):
    def plug(code, directory="graph-engine"):
        name = f"plugin_{next(_numbers)}"
        head = f"from conformkit.plugins import Plugin\nplugin = Plugin({directory!r})\n"
        (tmp_path / f"{name}.py").write_text(head + code)
        monkeypatch.syspath_prepend(tmp_path)
        return {"plugins": (name,)}

    return plug


def test_the_example_runs_with_its_plug_in_and_only_with_it(shouting):
    assert [result.verdict for result in run(EXAMPLE, **shouting).values()] == ["passed"]
    assert [result.error.category for result in run(EXAMPLE).values()] == ["harness_primitive_missing"]
    assert "0 errors, 0 warnings" in conformkit("lint", EXAMPLE, "--plugin", "shouting").output


def test_the_guide_shows_the_example_and_its_first_fixture_passes(tmp_path):
    assert (EXAMPLE / "shouting.py").read_text(encoding="utf-8") in blocks("docs/plugins.md", "python")
    assert result_of(tmp_path, blocks("docs/fixtures.md", "yaml")[0]).verdict == "passed"


@pytest.mark.parametrize(
    ("right", "wrong"), [("HELLO", "hello"), ("nodes_run: 1", "nodes_run: 2"), ("twice: true", "twice: false")]
)
def test_each_addition_can_fail(tmp_path, shouting, right, wrong):
    assert result_of(tmp_path, FIXTURE.replace(right, wrong), **shouting).verdict == "failed"


def test_a_value_must_fit_the_declared_type(tmp_path, shouting):
    result = result_of(tmp_path, FIXTURE.replace("{shout: greeting}", "{shout: [1]}"), **shouting)
    assert result.error.category == "fixture_schema_invalid"


def test_a_dataclass_gives_a_directive_its_keys(tmp_path, plug):
    record = "import dataclasses\nAdd = dataclasses.make_dataclass('Add', [('amount', int)])\n"
    options = plug(record + "plugin.node_directive('add', Add)(lambda add, state: {'n': state['n'] + add.amount})")
    content = "# - `add`: adds to `n`.\n" + PASSING.replace("update: {n: 1}", "add: {amount: 1}")
    assert result_of(tmp_path, content, **options).verdict == "passed"
    assert "Did you mean `amount`" in result_of(tmp_path, content.replace("amount", "amonut"), **options).error.message


def test_a_directive_still_needs_its_note(tmp_path, shouting):
    result = result_of(tmp_path, FIXTURE[FIXTURE.index("state:") :], **shouting)
    assert result.error.category == "fixture_directive_unknown"


def test_additions_reach_neither_another_directory_nor_a_later_run(tmp_path, shouting):
    assert result_of(tmp_path, FIXTURE, capability="sessions", **shouting).error.category == "harness_primitive_missing"
    claiming = PASSING + "invariants: {no_node_ran_twice: true}\n"
    assert result_of(tmp_path, claiming, **shouting).verdict == "passed"
    assert result_of(tmp_path, claiming, capability="sessions", **shouting).verdict == "unchecked"
    assert result_of(tmp_path, claiming).verdict == "unchecked"


def test_a_check_that_finds_nothing_fails(tmp_path, plug):
    options = plug("plugin.claim('quiet')(lambda observed: not observed.step['spans'])")
    assert result_of(tmp_path, PASSING + "invariants: {quiet: true}\n", **options).verdict == "failed"


def test_a_case_directive_goes_to_the_driver_and_the_built_in_one_declines_it(tmp_path, plug):
    options = plug("plugin.case_directive('region', str, help='Where it runs.')")
    content = f"# - `region`: where it runs.\n{PASSING}region: north\n"
    assert case_of(tmp_path, content).error.category == "harness_primitive_missing"
    assert "`region`" in result_of(tmp_path, content, **options).unsupported


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("plugin.node_directive('update', dict)(print)", "cannot override `update`: §5.1"),
        ("plugin.assertion('final_state', dict)(print)", "cannot override `final_state`: §5.8"),
        ("plugin.node_directive('sleep_ms', int)(print)", "implemented already"),
        ("plugin.claim('inner_event_count')(print)", "binds it already"),
        ("plugin.node_directive('odd', bytes)(print)", "does not describe YAML data"),
        ("plugin.inner_key('drain.timeout_seconds', int)(print)", "implemented already"),
        ("plugin.inner_key('fan_out.concurrency', int)(print)", "implemented already"),
        ("plugin.assertion('drain_summary.timeout_reached', bool)(print)", "implemented already"),
        ("plugin.inner_key('fan_ot.budget', int)(print)", "Did you mean `fan_out`"),
        ("plugin.inner_key('budget', int)", "as in `fan_out.budget`"),
        ("plugin.law('odd', section='§1', channels=['evnts'])(print)", "Did you mean `events`"),
        ("Plugin('graph-engin')", "Did you mean `graph-engine`"),
        ("del plugin", "adds nothing"),
    ],
)
def test_a_plug_in_that_overrides_or_is_malformed_stops_the_run(tmp_path, plug, code, words):
    with pytest.raises(CannotRun, match=words):
        run(write(tmp_path, PASSING), **plug(code))


def test_an_entry_point_is_found_by_the_loader_and_by_each_job(tmp_path):
    (installed := tmp_path / "shouting-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: shouting\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[conformkit.plugins]\nshouting = shouting\n")
    write(tmp_path, FIXTURE)
    write(tmp_path, FIXTURE, name="002-again.yaml")
    paths = os.pathsep.join([str(tmp_path), str(EXAMPLE), *sys.path])
    command = [sys.executable, "-m", "conformkit", "run", tmp_path, "--jobs=2"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": paths}, capture_output=True, text=True)
    assert "2 cases: 2 passed" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("explain", "shout", "."), "Turns this field's text to upper case"),
        (("diff", "old", "graph-engine"), "1 added"),
        (("driver", "show", ".", "-k", "900"), "plugin:shout"),
    ],
)
def test_every_command_that_reads_fixtures_loads_the_projects_plug_ins(
    tmp_path, monkeypatch, shouting, arguments, words
):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "spec"))
    Path("pyproject.toml").write_text('[tool.conformkit]\nplugins = ["shouting"]')
    Path("old").mkdir()
    Path("old/001-plain.yaml").write_text(PASSING)
    output = conformkit(*arguments).stdout
    assert (words in output, "nothing implements" in output) == (True, False)


def test_a_plug_in_that_is_named_by_its_file_is_told_its_module():
    outcome = conformkit("run", EXAMPLE, "--plugin", EXAMPLE / "shouting.py")
    assert (outcome.exit_code, "Name it `shouting`" in outcome.stderr) == (2, True)
