"""Faults in a harness's dispatch, signals and error buckets (harness)."""

from typing import Any
from uuid import uuid4

from conformkit.armature.errors import CaughtException
from conformkit.armature.harness import DispatchPath, ErrorBucket, Harness, outcomes, signals, turns
from conformkit.audit.faults.fault import Fault
from conformkit.audit.faults.openarmature.stand_ins import Real, always, skipped_async, then
from conformkit.audit.faults.patches import Patch, around


def _session_id(wrong: Real, path: DispatchPath) -> Patch:
    """`wrong` gets the id that a transmission on this path names, and returns the one to use."""
    return around(
        turns, "resolve_session_id", lambda _, inbound, _path: wrong(inbound.session_id), lambda _, taken: taken is path
    )


def _bucket(category: str, mistaken: ErrorBucket) -> Patch:
    return around(outcomes, "bucket_of", always(mistaken), lambda actual, _: actual == category)


async def _latest_subscription(correlate: Real, signal: object, coordinator: Any) -> Any:
    await correlate(signal, coordinator)
    return next(reversed(coordinator._signal_of))


async def _retry_failed_turn(start: Real, *arguments: object) -> Any:
    turn = await start(*arguments)
    return await start(*arguments) if turn.outcome == "errored" else turn


FAULTS = (
    Fault(
        "stateless-harness-threads-session",
        "Passes a transmission's session id to the engine in stateless mode.",
        _session_id(lambda named: named, DispatchPath.STATELESS),
    ),
    Fault(
        "new-session-ignores-given-id",
        "Gives a new session a fresh id although the caller named one.",
        _session_id(lambda _: str(uuid4()), DispatchPath.NEW_SESSION),
    ),
    Fault(
        "missing-session-id-minted",
        "Starts a new session for a continuation that names none.",
        _session_id(lambda named: named or str(uuid4()), DispatchPath.EXISTING_SESSION),
    ),
    Fault(
        "signal-not-subscribed",
        "Acknowledges a suspended turn without subscribing to its signal.",
        around(Harness, "_subscribe", skipped_async),
    ),
    Fault(
        "signal-resumes-latest",
        "Delivers a signal to the invocation that suspended last.",
        around(signals, "correlate", _latest_subscription, lambda signal, _: signal.signal_id),
    ),
    Fault(
        "carrier-decides-bucket",
        "Classifies a node's failure by the node_exception around it.",
        around(
            outcomes, "classify_cause_chain", then(lambda caught: CaughtException(None, caught.message, caught.chain))
        ),
    ),
    Fault(
        "bad-credentials-retryable",
        "Advises a retry after provider_authentication.",
        _bucket("provider_authentication", ErrorBucket.RETRYABLE_TRANSIENT),
    ),
    Fault(
        "missing-migration-retryable",
        "Advises a retry after session_state_migration_missing.",
        _bucket("session_state_migration_missing", ErrorBucket.RETRYABLE_TRANSIENT),
    ),
    Fault(
        "every-failed-turn-retried",
        "Invokes the engine again after any failure, whatever its bucket.",
        around(Harness, "_start", _retry_failed_turn),
    ),
)
