"""Assertions on saved checkpoints, and on what a resume runs and skips (§5.6)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.observers import node_events
from conformkit.suites.openarmature.assertions.outcomes import error, raised_error
from conformkit.suites.openarmature.inputs.checkpoints import InstanceState
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.lists import Every, Ordered, Unordered
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import BOOLEAN, INTEGER, TEXT, ByName, Read, Record, Written, any_form
from conformkit.suites.openarmature.judge.relations import ONE_OF
from conformkit.suites.openarmature.judge.sources import channel, first, given, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, INVOCATION, RESUME

saves = channel("checkpoint_saves")
migrations = channel("state_migrations")
node_runs = channel("node_runs")


def _by_node(progress: list[Json]) -> Json:
    """The fan-outs in flight that no instance encloses, or null if there is none (pipeline-utilities §10.2)."""
    return {each["fan_out_node_name"]: each for each in progress if not each.get("enclosing_fan_out_lineage")} or None


def _has_completed_fan_out(record: Json) -> bool:
    completed = {(*each["namespace"], each["node_name"]) for each in record["completed_positions"]}
    fan_outs = [(*each["namespace"], each["fan_out_node_name"]) for each in record["fan_out_progress"]]
    if not fan_outs:
        raise LookupError("the record names no fan-out")
    return not completed.isdisjoint(fan_outs)


_POSITIONS = Ordered(
    Record(
        {
            "namespace": Ordered(TEXT),
            "node_name": TEXT,
            "step": INTEGER,
            "attempt_index": INTEGER,
            "fan_out_index": Written(int | None),
        }
    )
)
_INSTANCE = Record(
    {
        "state": Written(InstanceState),
        "state_one_of": Read(it["state"], Written(list[InstanceState], ONE_OF)),
        "result": EXACT,
        "result_present": Read(it.is_set("result"), BOOLEAN),
        "result_is_error": BOOLEAN,
        "completed_inner_positions": _POSITIONS,
    }
)
_FAN_OUT = Record({"instance_count": INTEGER, "instances": Ordered(_INSTANCE)})
_RECORD = Record(
    {
        "invocation_id": TEXT,
        "correlation_id": TEXT,
        "state": STATE,
        "completed_positions": _POSITIONS,
        "after_node": Read(it["completed_positions"][-1]["node_name"], TEXT),
        "parent_states": Ordered(STATE),
        "parent_states_present": Read(it["parent_states"].count().at_least(1), BOOLEAN),
        "parent_states_outermost_first": Read(
            it["parent_states"][0].keys().sorted().equals(given("state")["fields"].keys().sorted()), BOOLEAN
        ),
        "fan_out_progress": Read(it["fan_out_progress"].map(_by_node), any_form(Written(None), ByName(_FAN_OUT))),
        "fan_out_node_in_completed_positions": Read(it.map(_has_completed_fan_out), BOOLEAN),
        "last_saved_at": VALUE,
        "schema_version": TEXT,
    }
)

_executed = node_runs.where(attempt_index=0).each("node")
_known = together(
    first["node_runs"].each("node"), given("seeded_record")["completed_positions"].each("node_name").otherwise([])
)
_instances_run = node_runs.where(it.is_set("fan_out_index")).each("fan_out_index").distinct()
_item_count = node_events.where(it.is_set("fan_out_config"))[0]["fan_out_config"]["item_count"]
_instances = _item_count.map(lambda count: list(range(count)), name="indices")
_edge = it.map(lambda call: f"{call['from_version']}->{call['to_version']}", name="edge")

DIRECTIVES = {
    "pipeline-utilities": [
        Assertion(
            "first_run_expected_error",
            (CASE, INVOCATION),
            error,
            raised_error(step),
            reads_error=True,
            step=0,
            section="5.6",
            help="The error that ends the run before the resume.",
        ),
        Assertion(
            "expected_chain_ambiguity_error",
            (CASE, RESUME),
            error.then(raised.category),
            TEXT,
            reads_error=True,
            help="The migrations are refused with this category, when they are registered or when they are needed.",
        ),
        Assertion("checkpoint_saves", EXPECTED, saves, Ordered(_RECORD), help="Every saved record, in order."),
        Assertion("every_save_assertions", CASE, saves, Every(_RECORD), help="What each saved record holds."),
        Assertion(
            "saved_record_assertions",
            (CASE, INVOCATION, EXPECTED),
            step["saved_record"],
            _RECORD,
            step=0,
            section="5.8",
            help="The record that the first run left.",
        ),
        Assertion(
            "latest_record_assertions", EXPECTED, step["saved_record"], _RECORD, help="The record that this run left."
        ),
        Assertion(
            "nodes_executed_during_resume",
            EXPECTED,
            _executed,
            Ordered(TEXT),
            help="The nodes whose bodies ran, at any depth, in order. Retries count once.",
        ),
        Assertion(
            "nodes_skipped_during_resume",
            EXPECTED,
            _known.flatten().distinct().without(node_runs.each("node")),
            Unordered(TEXT),
            help="The nodes that ran before the resume, and not in it.",
        ),
        Assertion(
            "instances_executed_during_resume",
            (RESUME, EXPECTED),
            _instances_run,
            Unordered(INTEGER),
            section="5.8",
            help="The fan-out instances in which a node ran.",
        ),
        Assertion(
            "instances_skipped_during_resume",
            (RESUME, EXPECTED),
            _instances.without(_instances_run),
            Unordered(INTEGER),
            section="5.8",
            help="The fan-out instances in which no node ran.",
        ),
        Assertion(
            "successful_attempt_index_during_resume",
            EXPECTED,
            node_events.where(it.is_set("post_state"))[-1]["attempt_index"],
            INTEGER,
            help="The index of the last attempt that succeeded.",
        ),
        Assertion("migrations_run", EXPECTED, migrations.each(_edge), Ordered(TEXT), help="Each call, as `v1->v2`."),
    ]
}
