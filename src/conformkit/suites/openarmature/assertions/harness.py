"""Assertions on a harness's turn: its path, its call of the engine, and its answer."""

from typing import Literal

from conformkit.suites.openarmature.judge.assertion import Assertion
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.records import BOOLEAN, TEXT, Read, Record, Written
from conformkit.suites.openarmature.judge.sources import given, step
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.scenario import EXPECTED

OUTCOME = Written(Literal["completed", "errored", "suspended"])
BUCKET = Written(Literal["session_terminating", "retryable_transient", "user_correctable"])

# Each of these takes a step as its `it`.
invoke_call = it["invoke_calls"].only().named("invoke_call")
subscribed = it["subscriptions"].each("invocation_id").contains(it["invocation_id"]).named("subscribed")
did_not_block = (it["turn_returned"] & it["outcome"].equals("suspended")).named("did_not_block")

_supplied = given("session_id").otherwise(given("payload")["session_id"]).otherwise(None)
_INVOKE_ARGS = Record(
    {
        "session_id": VALUE,
        "session_id_present": Read(it.is_set("session_id"), BOOLEAN),
        "session_id_absent_verified": Read(~it.is_set("session_id"), BOOLEAN),
        "session_id_auto_generated": Read(it.is_set("session_id") & it["session_id"].differs_from(_supplied), BOOLEAN),
        "session_id_caller_supplied": Read(it.is_set("session_id") & it["session_id"].equals(_supplied), BOOLEAN),
        "resume_invocation": VALUE,
        "signal_payload": EXACT,
    }
)


def _boolean(name: str, of_step: Query, help: str) -> Assertion:
    return Assertion(name, EXPECTED, step.then(of_step), BOOLEAN, help=help)


DIRECTIVES = {
    "harness": [
        Assertion(
            "dispatch_path",
            EXPECTED,
            step["turn"]["dispatch_path"],
            Written(Literal["3.0", "3.1", "3.2", "3.3"]),
            help="The section of the harness spec whose path the turn took.",
        ),
        Assertion("invoke_args", EXPECTED, step.then(invoke_call), _INVOKE_ARGS, help="How the engine was invoked."),
        Assertion("invoke_outcome", EXPECTED, step["outcome"], OUTCOME, reads_error=True, help="How the turn ended."),
        Assertion(
            "error_category",
            EXPECTED,
            step["turn"]["error_category"],
            TEXT,
            reads_error=True,
            help="The category that the harness gave the turn's error.",
        ),
        Assertion(
            "error_bucket",
            EXPECTED,
            step["turn"]["error_bucket"],
            BUCKET,
            reads_error=True,
            help="The bucket that the harness put the turn's error in.",
        ),
        Assertion("outbound_shape", EXPECTED, step["outbound"]["shape"], TEXT, help="The kind of answer sent back."),
        Assertion("outbound_payload_includes", EXPECTED, step["outbound"]["payload"], help="Fields of the answer."),
        Assertion(
            "resolved_to_invocation_id",
            EXPECTED,
            step.then(invoke_call)["resume_invocation"],
            help="The invocation that the signal resumed.",
        ),
        _boolean(
            "signal_correlation_resolved",
            it["invoke_calls"].each(it.is_set("resume_invocation")).contains(True),
            "The signal resumed an invocation.",
        ),
        _boolean("signal_subscription_registered", subscribed, "The paused invocation was subscribed to its signal."),
        _boolean("harness_signal_subscription_registered", subscribed, "As `signal_subscription_registered`."),
        _boolean(
            "descriptor_read_from_outcome",
            it["subscriptions"].only()["descriptor"].equals(invoke_call["descriptor"]),
            "The subscription has the descriptor that the engine returned.",
        ),
        _boolean("harness_did_not_block", did_not_block, "The harness returned while the invocation was suspended."),
        _boolean("harness_auto_retried", it["invoke_calls"].count().at_least(2), "The engine was invoked again."),
    ]
}
