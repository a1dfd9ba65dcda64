"""Assertions on how compiling and invoking ended (§5.8)."""

from typing import Literal

from msgspec.structs import replace

from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.channels import CHANNELS
from conformkit.suites.openarmature.areas.graphs.directives import INVOKING
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.claims import NAMED_CLAIMS
from conformkit.suites.openarmature.judge.lists import Ordered, Unordered
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, INTEGER, TEXT, ByName, Read, Record, Written, any_form
from conformkit.suites.openarmature.judge.relations import AT_LEAST, AT_MOST, CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import channel, scoped, setup, step
from conformkit.suites.openarmature.judge.states import STATE
from conformkit.suites.openarmature.scenario import CASE, EXPECTED


def state_when(outcome: str, of: Query = step) -> Query:
    return of.map(_state_when, outcome, name="state_when")


def _state_when(record: dict[str, object], outcome: str) -> object:
    if record["outcome"] != outcome:
        raise LookupError(f"the invocation {record['outcome']}")
    return record["state"]


def _stage(error: object, setup: dict[str, object]) -> str:
    return "registration" if setup.get("compile_error") == error else "invocation"


final_state = state_when("completed").named("final_state")
error = step["error"].named("error")
recoverable_state = raised.exposed["recoverable_state"]


# A mock's exception is told from any other by the mock's name, which is its message.
_CAUSE = Record(
    {"exception_type": Read(it["type"], TEXT), "raised_by_mock": Read(it["message"], TEXT)},
    dates={
        "exception_type": Dated(until="0.120.0", replacement="`raised_by_mock`"),
        "raised_by_mock": Dated(since="0.120.0"),
    },
)


def raised_error(of: Query) -> Record:
    """What may be asserted of the error of that step."""
    return Record(
        {
            "category": Read(raised.category, TEXT),
            "message": Read(raised.message, TEXT),
            "cause_message": Read(raised.origin["message"], TEXT),
            "cause": Read(raised.origin, _CAUSE),
            "raised_from": Read(raised.raised_from, TEXT),
            "raised_at": Read(
                it.map(_stage, setup),
                Written(Literal["registration", "invocation"]),
            ),
            "transient": BOOLEAN,
            "recoverable_state": Read(recoverable_state, STATE),
            "fan_out_category": Read(raised.exposed["fan_out_category"], TEXT),
            "branch_name": Read(raised.exposed["branch_name"], TEXT),
            "carries": Read(raised.exposed, raised.CARRIES),
            "execution_order": Read(of["execution_order"], Ordered(TEXT)),
            "flaky_call_count": Read(of["node_runs"].where(node=of["node_runs"][-1]["node"]).count(), INTEGER),
        },
        dates={
            "execution_order": Dated(until="0.120.0", replacement="it under `expected`"),
            "flaky_call_count": Dated(until="0.120.0", replacement="it under `expected`"),
            "branch_name": Dated(until="0.120.0", replacement="it under `carries`"),
        },
    )


_OUTCOME = Written(Literal["completed", "errored", "suspended"])
_BOUNDS = Record({"min": Read(it, AT_LEAST), "max": Read(it, AT_MOST)})
_EXPECTED_ERROR = Assertion(
    "expected_error",
    INVOKING,
    error,
    raised_error(step),
    reads_error=True,
    section="5.8",
    help="The invocation raises. `category` is the one that the cause chain classifies to.",
)


ASSERTIONS = {
    "graph-engine": [
        Assertion("final_state", EXPECTED, final_state, STATE, section="5.8", help="The whole final state."),
        Assertion(
            "execution_order",
            EXPECTED,
            channel("execution_order"),
            Ordered(TEXT),
            section="5.8",
            help="The nodes of the outermost graph that ran, in order.",
        ),
        Assertion(
            "outcome",
            EXPECTED,
            step["outcome"],
            _OUTCOME,
            reads_error=True,
            section="5.8",
            help="How the invocation ended.",
        ),
        Assertion(
            "error", EXPECTED, error, raised_error(step), reads_error=True, section="5.8", help="The raised error."
        ),
        replace(_EXPECTED_ERROR, at=(*INVOKING, EXPECTED), until="0.120.0", replacement="it beside `expected`"),
        replace(_EXPECTED_ERROR, since="0.120.0"),
        Assertion(
            "final_state_at_error",
            EXPECTED,
            error.then(recoverable_state),
            STATE,
            reads_error=True,
            section="5.8",
            help="The state that the raised error carries.",
        ),
        Assertion(
            "no_propagated_error",
            EXPECTED,
            scoped.all(it["outcome"].differs_from("errored")),
            BOOLEAN,
            help="No invocation raised.",
        ),
        Assertion(
            "expected_compile_error",
            (CASE, EXPECTED),
            setup["compile_error"].then(raised.category),
            TEXT,
            reads_error=True,
            section="5.8",
            help="Compiling fails with this category.",
        ),
        Assertion(
            "expected_compile_warning",
            (CASE, EXPECTED),
            setup["compile_warnings"].distinct(),
            any_form(Written(str, CONTAINS), Unordered(TEXT)),
            section="5.8",
            help="Compiling succeeds, with this warning among others, or with exactly those listed.",
        ),
        Assertion(
            "invariants",
            (*INVOKING, EXPECTED),
            scoped,
            NAMED_CLAIMS,
            section="5.9",
            help="Named claims, each with the value that it must have.",
        ),
    ],
    "pipeline-utilities": [
        Assertion(
            "recoverable_state",
            EXPECTED,
            error.then(recoverable_state),
            STATE,
            reads_error=True,
            until="0.120.0",
            replacement="it under `expected_error`",
            help="The state that the raised error carries.",
        ),
    ],
    "observability": [
        Assertion(
            "final_state_bounds",
            EXPECTED,
            final_state,
            ByName(_BOUNDS),
            section="5.8",
            lifted="0.120.0",
            help="Bounds on numeric fields.",
        ),
    ],
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS)
