import json
import sys
import textwrap

import jsonschema_rs
import pytest

from conformkit.audit.auditor import Auditor, Brief
from conformkit.drivers.reference import open_reference
from conformkit.suites import BUILTIN, SPECS, load_cases
from conformkit.suites.openarmature.audit.examination import witnesses_of
from conformkit.suites.openarmature.judge import lists, records, relations, values
from conformkit.suites.openarmature.judge.claims import restates
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.sources import channel, step
from tests.running import conformkit
from tests.suites.openarmature.fixtures import OLDEST

GRAPH = """
state:
  fields:
    count: {type: int, default: 0}
    log: {type: list<string>, reducer: append, default: []}
entry: a
nodes:
  a: {update: {count: 1, log: [a]}}
  b: {update: {log: [b]}}
edges: [{from: a, to: b}, {from: b, to: END}]
observers: [{name: seen, attach: graph, target: outer, behavior: record}]
initial_state: {}
expected:
"""
STATE = "final_state: {count: 1, log: [a, b]}"
EVENTS = """
observer_events:
  seen:
    - {phase: started, node_name: a, step: 0}
    - {phase: completed, node_name: a, step: 0}
    - {phase: started, node_name: b, step: 1}
    - {phase: completed, node_name: b, step: 1, fan_out_index: null}
"""


@pytest.fixture
def write(tmp_path):
    def written(*assertions, graph=GRAPH):
        file = tmp_path / "graph-engine/conformance/900-mine.yaml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(graph + textwrap.indent("\n".join(assertions), "  "))
        return file

    return written


@pytest.fixture
def bind(monkeypatch):
    return lambda name, claim: monkeypatch.setitem(OLDEST.rulebook("graph-engine").claims, name, claim)


def audit(*arguments):
    result = conformkit("audit", *arguments, "--json", "-")
    return result.exit_code, json.loads(result.stdout)


def survivors(*arguments):
    status, report = audit(*arguments, "--only", "checks")
    assert report["unaudited"] == []
    assert status == int(bool(report["survivors"]))
    return {each["path"] for each in report["survivors"]}


def witness(file, claim):
    [found] = witnesses_of(claim, load_cases([file]), open_reference(SPECS.values()))
    return found


def test_a_sound_case_has_mutants_for_its_leaves_and_no_survivor(write):
    status, report = audit(write(STATE, EVENTS), "--only", "checks")
    tally = report["tallies"]["graph-engine"]
    assert (status, report["survivors"], tally["leaves"]) == (0, [], 16)
    assert tally["mutants"] - tally["refused"] > tally["leaves"]


def test_a_constant_claim_and_a_check_that_ignores_a_field_are_both_named(write, bind, monkeypatch):
    bind("always_true", step["state"]["count"].map(lambda _: True, name="constant"))
    field = records.Record._field

    def careless(self, key, written, observed, site):
        return (site / key).held() if key == "step" else field(self, key, written, observed, site)

    monkeypatch.setattr(records.Record, "_field", careless)
    file = write(STATE, EVENTS, "invariants: {always_true: true}")
    steps = {f"expected.observer_events.seen[{index}].step" for index in range(4)}
    assert survivors(file) == {"expected.invariants.always_true", *steps}
    assert "900-mine.yaml:23: expected.invariants.always_true" in conformkit("audit", file, "--only", "checks").stdout


def test_a_judge_that_takes_true_for_one_is_named(write, monkeypatch):
    monkeypatch.setattr(values, "same", lambda left, right: left == right)
    assert survivors(write(STATE)) == {"expected.final_state.count"}


def test_a_judge_that_ignores_order_is_named(write, monkeypatch):
    monkeypatch.setattr(lists.Ordered, "match", lists.Unordered.match)
    assert survivors(write("execution_order: [a, b]")) == {"expected.execution_order"}


def test_a_bound_that_is_not_checked_is_named(write, monkeypatch):
    monkeypatch.setattr(relations.Limit, "match", lambda self, expected, observed, site: site.held())
    file = write("drain_summary: {undelivered_count_min: 0}", graph=f"invoke: {{drain: {{}}}}{GRAPH}")
    assert survivors(file) == {"expected.drain_summary", "expected.drain_summary.undelivered_count_min"}


def test_a_token_that_matches_anything_is_named(write, monkeypatch):
    file = write("final_state: {count: 1, log: [<any-string>, b]}")
    assert survivors(file) == set()
    for token in values.FORMAT_TOKENS:
        monkeypatch.setitem(values.FORMAT_TOKENS, token, lambda _: True)
    assert survivors(file) == {"expected.final_state.log[0]"}


def test_each_item_of_a_long_list_is_still_tested(write, monkeypatch):
    texts = ", ".join(f"t{index}" for index in range(40))
    file = write(f"final_state: {{count: 1, log: [a, {texts}]}}", graph=GRAPH.replace("[b]", f"[{texts}]"))
    monkeypatch.setattr(values, "same", lambda left, right: right == "t7" or (type(left), left) == (type(right), right))
    assert survivors(file) == {"expected.final_state.log[8]"}


def test_a_witness_changes_what_the_claim_reads(write, bind):
    bind("count_is_one", step["state"]["count"].equals(1))
    found = witness(write("invariants: {count_is_one: true}"), "count_is_one")
    assert (found.change, found.readable) == ("`steps[0].state.count` is 2, not 1", True)


def test_a_claim_of_absence_is_witnessed_by_the_thing_appearing(write, bind):
    bind("nothing_odd", channel("events").where(type="OddEvent", oddity="great").count().equals(0))
    change = witness(write("invariants: {nothing_odd: true}"), "nothing_odd").change
    assert '"OddEvent"' in change
    assert '"great"' in change


def test_a_claim_that_only_notices_an_empty_channel_survives(write, bind):
    bind("hollow", channel("events").all(it.map(lambda _: True, name="constant")))
    assert survivors(write("invariants: {hollow: true}")) == {"expected.invariants.hollow"}


def test_the_witness_of_a_restatement_breaks_the_assertion_that_it_pins(write, bind):
    bind("logged_in_order", restates("final_state.log"))
    file = write(STATE, "execution_order: [a, b]", "invariants: {logged_in_order: true}")
    assert witness(file, "logged_in_order").change.startswith("`steps[0].state.log")


def test_a_plug_in_s_claims_are_audited_too(write, tmp_path, monkeypatch):
    (tmp_path / "audited_plugin.py").write_text(
        "from conformkit.plugins import Plugin\n"
        "plugin = Plugin('graph-engine')\n"
        "@plugin.claim('ran_twice')\n"
        "def ran_twice(observed): return len(observed.step['execution_order']) == 2\n"
        "@plugin.claim('hopeful')\n"
        "def hopeful(observed): return True\n"
    )
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    file = write("invariants: {ran_twice: true, hopeful: true}")
    assert survivors(file, "--plugin", "audited_plugin") == {"expected.invariants.hopeful"}


def test_a_case_that_does_not_pass_is_not_audited_and_catches_nothing(write):
    status, report = audit(write("final_state: {count: 2, log: [a, b]}"))
    assert status == 1
    assert [each["case"] for each in report["unaudited"]] == ["graph-engine/900-mine"]
    assert not any(any(row["caught_by"].values()) for row in report["faults"])


def test_a_gap_fails_only_when_asked():
    file = BUILTIN / "openarmature/graph-engine"
    status, report = audit(file, "--only", "faults")
    caught = [bool(row["caught_by"]["built-in"]) for row in report["faults"]]
    assert (status, any(caught), all(caught)) == (0, True, False)
    assert conformkit("audit", file, "--fail-on-gaps", "--only", "faults").exit_code == 1
    assert conformkit("audit", file, "--fail-on-gaps", "--only", "checks").exit_code == 2


def test_the_gaps_of_one_fixture_are_counted_and_listed_on_request(write):
    file = write(STATE)
    brief = conformkit("audit", file, "--only", "faults").stdout
    assert "faults, which --verbose lists" in brief
    assert "GAP" not in brief
    assert "GAP" in conformkit("audit", file, "--only", "faults", "--verbose").stdout


def test_the_matrix_keeps_released_and_staged_rows_apart(shared, tmp_path):
    page = tmp_path / "audit.html"
    _, report = audit(shared / "suites/judgment-pack", "-k", "evaluation:: or staged::", "--html", page)
    row = next(row for row in report["faults"] if row["fault"] == "precedence-input-pack-extension")
    assert row["caught_by"] == {"released": [], "staged": ["staged::error-precedence-pack-over-malformed-input"]}
    assert "precedence-input-pack-extension" in page.read_text()
    jsonschema_rs.validate(json.loads(conformkit("schema", "audit").stdout), report)


def test_workers_find_what_one_process_does():
    auditor = Auditor(Brief(specs=tuple(SPECS.values()), keywords=("evaluation::",), faults=False))
    assert len(auditor.cases) >= 100
    assert auditor.audit(auditor.trials(2)) == auditor.audit(auditor.trials(1))
