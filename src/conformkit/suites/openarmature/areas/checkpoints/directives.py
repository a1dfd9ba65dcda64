"""Checkpoints: the store, how a first run is cut short, seeded records, migrations and the resume (§5.6)."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.directives import Count
from conformkit.suites.openarmature.fixture.entries import MAX_REPEATS, Block, Directives, Input, Steps
from conformkit.suites.openarmature.fixture.shapes import Choice, Primitive
from conformkit.suites.openarmature.scenario import CASE, EXPECTED, FAN_OUT, INVOCATION, RESUME

_TRUE = Choice((True,))

InstanceState: TypeAlias = Literal["completed", "in_flight", "not_started"]
Migrate: TypeAlias = Literal[
    "add_new_field_default",
    "add_v2_field",
    "add_v3_field",
    "identity_passthrough",
    "irrelevant",
    "raises_during_migration",
    "raises_keyerror",
    "should_not_run",
]


class Batching(Struct, frozen=True):
    flush_every: Annotated[int, Meta(ge=1)]


class BatchedCheckpointer(Struct, frozen=True):
    kind: Annotated[str, Meta(extra={"shape": Primitive(("in_memory_batched",))})]
    fan_out_internal_save_batching: Batching


Checkpointer: TypeAlias = (
    Annotated[str, Meta(extra={"shape": Primitive(("in_memory", "sqlite"))})] | BatchedCheckpointer
)


class Instance(Struct, frozen=True):
    node: str
    index: Count


class CrashInjection(Struct, frozen=True):
    after_node: str | None = None
    after_fan_out_instance: Instance | None = None


class Position(Struct, frozen=True):
    namespace: tuple[str, ...]
    node_name: str
    step: Count
    attempt_index: Count = 0
    fan_out_index: Count | None = None


class InstanceProgress(Struct, frozen=True):
    state: InstanceState
    result: Any = None
    result_is_error: bool = False
    completed_inner_positions: tuple[Position, ...] = ()


class EnclosingInstance(Struct, frozen=True):
    namespace: tuple[str, ...]
    fan_out_node_name: str
    fan_out_index: Count


class FanOutProgress(Struct, frozen=True):
    namespace: tuple[str, ...]
    fan_out_node_name: str
    instance_count: Count
    instances: tuple[InstanceProgress, ...]
    enclosing_fan_out_lineage: tuple[EnclosingInstance, ...] = ()


class SeededRecord(Struct, frozen=True):
    state: dict[str, Any]
    schema_version: str = ""
    completed_positions: tuple[Position, ...] = ()
    parent_states: tuple[dict[str, Any], ...] = ()
    fan_out_progress: tuple[FanOutProgress, ...] = ()


class Migration(Struct, frozen=True):
    from_version: str
    to_version: str
    migrate: Migrate


class StateSubclass(Struct, frozen=True):
    schema_version: str


def _boundary_faults(crash: Json) -> Iterator[str]:
    if sum(boundary is not None for boundary in crash.values()) != 1:
        yield "`crash_injection` needs exactly one of `after_node` and `after_fan_out_instance`."


DIRECTIVES: Directives = {
    "pipeline-utilities": [
        Input("checkpointer", CASE, Checkpointer, section="5.6", help="The store of the graph's checkpoints."),
        Input(
            "populate_checkpointer_via_runs",
            (CASE, INVOCATION),
            Annotated[int, Meta(ge=0, le=MAX_REPEATS)],
            section="5.6",
            help="Runs the graph this many times beforehand, so that the checkpointer holds other records.",
        ),
        Input(
            "crash_injection",
            (CASE, INVOCATION),
            CrashInjection,
            rule=_boundary_faults,
            section="5.6",
            help="Abandons the first run right after the checkpoint of a node or of a fan-out instance.",
        ),
        Input(
            "abort_after_instance", FAN_OUT, Count, help="Fails the first run's fan-out once this instance is saved."
        ),
        Input(
            "seeded_record",
            CASE,
            SeededRecord,
            instead_of_invocation=True,
            help="A record to put in the checkpointer, in place of a first run.",
        ),
        Input("delete_checkpoints", INVOCATION, list[str], help="Deletes these invocations' records after this one."),
        Input("migrations", CASE, list[Migration], help="The state migrations to register, each a named mock."),
        Input(
            "runtime_state_subclass", CASE, StateSubclass, help="The initial state is of a subclass of this version."
        ),
        Steps(
            "resume",
            (CASE, INVOCATION),
            RESUME,
            instead_of_invocation=False,
            rank=1,
            section="5.6",
            help="Resumes from a checkpoint.",
        ),
        Input(
            "from_first_run",
            RESUME,
            _TRUE,
            section="5.6",
            help="Resumes the invocation that holds the `resume`, or else the first.",
        ),
        Input("from_seeded_record", RESUME, _TRUE, help="Resumes the `seeded_record`."),
        Input("resume_with_modified_items", RESUME, dict[str, Any], help="Overwrites fields of the saved state first."),
    ],
    "observability": [
        Block(
            "first_run_expected",
            CASE,
            EXPECTED,
            step=0,
            section="5.6",
            lifted="0.120.0",
            help="The assertions on the run before the resume.",
        ),
    ],
}
