"""Plug-ins that add case directives, keys inside other directives, and laws."""

import shlex
import sys

import pytest

from tests.guides import ROOT, blocks
from tests.running import conformkit, run
from tests.suites.openarmature.fixtures import GRAPH, PASSING, result_of, write
from tests.test_plugins import plug  # noqa: F401

EXAMPLE = ROOT / "examples" / "proposal"
FIXTURE = (EXAMPLE / "graph-engine" / "conformance" / "901-trace.yaml").read_text(encoding="utf-8")
SPY = """
@plugin.inner_key({name!r}, int)
def spy(value, building):
    record = building.recorder("seen")
    building.before_invocation(lambda _: record([value, building.nodes, building.node, sorted(building.within)]))
plugin.assertion("seen", list)(lambda observed: observed.recorded("seen"))
"""


@pytest.fixture
def tracing(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return {"plugins": ("tracing",)}


@pytest.fixture
def played(tmp_path, plug):  # noqa: F811
    """The result of a fixture under a plug-in's code, with a note for each name."""

    def played(code, fixture, *names, **options):
        notes = "".join(f"# - `{name}`: is new.\n" for name in names)
        directory = options.get("capability", "graph-engine")
        return result_of(tmp_path, notes + fixture, **plug(code, directory), **options)

    return played


def test_the_example_runs_lints_and_audits_with_its_plug_in_and_only_with_it(tracing):
    assert [result.verdict for result in run(EXAMPLE, thorough=True, strict_homes=True, **tracing).values()] == [
        "passed"
    ]
    [refused] = run(EXAMPLE).values()
    assert refused.error.category == "harness_primitive_missing"
    assert all(f"`{name}` is defined at" in refused.error.message for name in ("trace_writes", "audit_as", "depth"))
    assert "0 errors, 0 warnings" in conformkit("lint", EXAMPLE, "--plugin=tracing").stdout
    assert conformkit("audit", EXAMPLE, "--plugin=tracing", "--only=checks").stdout.endswith("0 survivors\n")


def test_the_examples_law_holds_on_the_built_in_cases_that_the_guides_command_adds(tracing):
    assert conformkit("run", EXAMPLE, "--plugin=tracing", "--thorough").exit_code == 0


def test_the_guide_quotes_the_example():
    [_, block] = blocks("docs/plugins.md", "python")
    assert block in (EXAMPLE / "tracing.py").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("right", "wrong", "verdict"),
    [
        ("trace_writes: true\n", "trace_writes: false\n", "failed"),
        ("trace_writes: true\n", "", "failed"),
        ("audit_as: spread-done", "audit_as: other", "failed"),
        ("depth: 1}", "depth: 2}", "failed"),
        ("audit_as: spread-done", "audit_as: [1]", "error"),
        ("depth: 1}", "depth: deep}", "error"),
        ("phases: [completed]}", "phases: [completed], depth: 1}", "error"),
        ("# - `fan_out.audit_as", "# - `fan_out.other", "error"),
    ],
)
def test_each_addition_can_fail_and_stands_only_where_it_is_defined(tmp_path, tracing, right, wrong, verdict):
    assert result_of(tmp_path, FIXTURE.replace(right, wrong), **tracing).verdict == verdict


def test_a_driver_in_another_process_plays_them_from_the_plan(tracing, monkeypatch):
    monkeypatch.chdir(EXAMPLE)
    serve = f"exec:{shlex.quote(sys.executable)} -m conformkit driver serve"
    assert [each.verdict for each in run(EXAMPLE, driver=f"{serve} --plugin tracing", **tracing).values()] == ["passed"]
    [lacking] = run(EXAMPLE, driver=serve, **tracing).values()
    assert lacking.verdict == "unsupported"


def test_a_key_that_only_the_checkouts_own_prose_defines_can_be_played(tmp_path, plug):  # noqa: F811
    (tmp_path / "conformance-adapter").mkdir()
    prose = "## 5. Vocabulary\n\n### 5.7 Invocations\n\n- **`drain: {timeout_seconds, grace}`** waits.\n"
    (tmp_path / "conformance-adapter" / "spec.md").write_text(prose)
    fixture = PASSING + "invoke: {drain: {grace: 3}}\n"
    assert result_of(tmp_path, fixture).error.category == "harness_primitive_missing"
    assert "unimplemented-directive" in conformkit("lint", write(tmp_path, fixture)).stdout
    assert result_of(tmp_path, fixture, **plug("plugin.inner_key('drain.grace', int)(print)")).verdict == "passed"


def test_a_key_in_a_step_acts_on_that_step_alone(played):
    steps = "invocations:\n  - {expected: {seen: []}}\n"
    steps += "  - {drain: {timeout_seconds: 1, grace: 3}, expected: {seen: [[3, [a], null, [timeout_seconds]]]}}\n"
    assert played(SPY.format(name="drain.grace"), GRAPH + steps, "drain.grace", "seen").verdict == "passed"


def test_a_key_in_a_subgraphs_node_is_given_that_subgraph(played):
    fixture = (
        "subgraphs:\n  inner:\n    state: {fields: {}}\n    entry: deep\n    edges: [{from: deep, to: END}]\n"
        "    nodes: {deep: {flaky: {failure_sequence: [], success_update: {}, mood: 7}}}\n"
        + GRAPH.replace("update: {n: 1}", "subgraph: inner")
        + "expected: {seen: [[7, [deep], deep, [failure_sequence, success_update]]]}\n"
    )
    assert played(SPY.format(name="flaky.mood"), fixture, "flaky.mood", "seen").verdict == "passed"


def test_data_that_has_a_keys_name_is_left_alone(played):
    fixture = GRAPH.replace("n: ", "grace: ") + "invoke: {drain: {}}\nexpected: {final_state: {grace: 1}}\n"
    assert played("plugin.inner_key('drain.grace', int)(lambda *_: 1 / 0)", fixture).verdict == "passed"


def test_a_case_directive_reaches_the_compiled_graph(played):
    code = """
@plugin.case_directive("listen", str)
def listen(phase, building):
    record = building.recorder("heard")
    async def observer(event):
        record(event.node_name)
    building.after_compile(lambda graph: graph.attach_observer(observer, phases=[phase]))
plugin.assertion("heard", list)(lambda observed: observed.recorded("heard"))
"""
    assert played(code, GRAPH + "listen: started\nexpected: {heard: [a]}\n", "listen", "heard").verdict == "passed"


def test_an_inner_assertion_sees_what_is_written_for_it(played):
    code = "plugin.assertion('drain_summary.lacks', list[str])(lambda o: [k for k in o.written if k not in o.record])"
    fixture = GRAPH + "invoke: {drain: {}}\nexpected: {drain_summary: {lacks: [KEY]}}\n"
    verdicts = [played(code, fixture.replace("KEY", key), "drain_summary.lacks") for key in ("x", "timeout_reached")]
    assert [each.verdict for each in verdicts] == ["passed", "failed"]


def test_a_broken_law_is_a_remark_and_under_thorough_a_failure(played):
    code = "plugin.law('n-stays-zero', section='§1', channels=['state'])(lambda o: ['n rose'] * o.step['state']['n'])"
    assert "n rose" in played(code, PASSING).remarks[0]
    assert [failure.path for failure in played(code, PASSING, thorough=True).failures] == ["law:n-stays-zero"]
    assert played(code, PASSING.replace("{n: 1}", "{n: 0}"), thorough=True).verdict == "passed"


def test_a_law_that_answers_yes_or_no_does_not_hold_by_accident(played):
    assert played("plugin.law('odd', section='draft §1')(lambda _: False)", PASSING, thorough=True).verdict == "failed"
