"""Faults in what the Langfuse observer shows, and in keeping it from other exporters (observability §6, §8)."""

from dataclasses import replace

from conformkit.armature._diagnostics import Diagnostic
from conformkit.armature.events import Event
from conformkit.armature.llm import LlmCompletionEvent, ToolCallEvent, ToolCallFailedEvent
from conformkit.armature.observability import langfuse
from conformkit.armature.observability.langfuse import observer as langfuse_observer
from conformkit.armature.observability.langfuse import scopes
from conformkit.armature.observability.langfuse.disclosure import Disclosure
from conformkit.armature.observability.payload import PayloadCap
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.areas.telemetry.faults import payload_by_default
from conformkit.suites.openarmature.audit.stand_ins import Real, skipped, then


def _unguarded(when: Real) -> Patch:
    """Let through all that the observer wants to show, where its settings pass the test."""
    return around(
        langfuse_observer,
        "guard_own_client",
        lambda _real, _client, _credentials, wanted, **_: wanted,
        lambda _client, _credentials, wanted, **_: when(wanted),
    )


def _guarded_as_if_showing(guard: Real, client: object, keys: object, wanted: Disclosure, **options: bool) -> object:
    guard(client, keys, replace(wanted, provider_payloads=True), **options)
    return wanted


def _calls_changed(change: Real, when: Real) -> Patch:
    """Change the observation of each call whose event passes the test. `change` is given both, and the settings."""
    return around(
        langfuse_observer,
        "call_observation",
        lambda real, event, show: change(real(event, show), event, show),
        lambda event, _: when(event),
    )


def _is_failure(event: Event) -> bool:
    return type(event).__name__.endswith("FailedEvent")


def _with_metadata(call: langfuse.LangfuseObservation, **entries: object) -> langfuse.LangfuseObservation:
    return replace(call, metadata={**call.metadata, **entries})


def _without_metadata(call: langfuse.LangfuseObservation, *keys: str) -> langfuse.LangfuseObservation:
    return replace(call, metadata={key: value for key, value in call.metadata.items() if key not in keys})


FAULTS = (
    Fault(
        "langfuse-payload-on-by-default",
        "Sends prompts and replies to Langfuse unless it is told not to.",
        payload_by_default(langfuse.LangfuseObserver),
    ),
    Fault(
        "langfuse-user-not-promoted",
        "Leaves `userId` in the metadata, and does not set the trace's user.",
        around(scopes, "promoted_user_id", skipped, lambda metadata: "userId" in metadata)
        + around(langfuse_observer, "promoted_user_id", skipped, lambda metadata: "userId" in metadata),
    ),
    Fault(
        "langfuse-user-fixed-at-start",
        "Does not set the trace's user from a `userId` that a node adds.",
        around(langfuse_observer._Open, "revise", skipped, lambda _, **changes: changes.get("user_id")),
    ),
    Fault(
        "tool-observation-lacks-caller-metadata",
        "Puts the caller's metadata on every observation but a tool's.",
        _calls_changed(
            lambda call, event, _: _without_metadata(call, *event.invocation_metadata),
            lambda event: isinstance(event, ToolCallEvent | ToolCallFailedEvent),
        ),
    ),
    Fault(
        "detached-trace-lacks-session",
        "Gives only the invocation's own trace its session.",
        around(
            langfuse_observer,
            "trace_of",
            then(lambda trace: replace(trace, session_id=None)),
            lambda unit, _: unit.role == "detached_root",
        ),
    ),
    Fault(
        "generation-lacks-prompt-group",
        "Leaves the name of the active prompt's group off a generation.",
        _calls_changed(
            lambda call, *_: _without_metadata(call, "prompt_group_name"),
            lambda event: isinstance(event, LlmCompletionEvent) and event.active_prompt_group,
        ),
    ),
    Fault(
        "trace-state-not-capped",
        "Sends the state, or what a hook makes of it, whole at any size.",
        around(
            Disclosure,
            "state",
            lambda real, show, *arguments: real(replace(show, cap=PayloadCap(2**30)), *arguments),
            lambda show, *_: show.shows_state,
        ),
    ),
    # A client that shares its tracer provider
    Fault(
        "shared-provider-gets-payloads",
        "Trusts the provider that it gave the client, and sends payloads wherever the client ended up.",
        _unguarded(lambda wanted: wanted.provider_payloads),
        since="0.110.0",
    ),
    Fault(
        "shared-provider-gets-state",
        "Guards the providers' payloads, and not the state.",
        _unguarded(lambda wanted: wanted.raw_state and not wanted.provider_payloads),
        since="0.111.0",
    ),
    Fault(
        "shared-provider-gets-hook-results",
        "Guards the payloads and the state, and not what a state hook returns.",
        _unguarded(lambda wanted: wanted.shows_state and not (wanted.provider_payloads or wanted.raw_state)),
        since="0.111.0",
    ),
    Fault(
        "shared-provider-always-refused",
        "Refuses a shared provider even when nothing private would reach it.",
        around(
            langfuse_observer,
            "guard_own_client",
            _guarded_as_if_showing,
            lambda _client, _credentials, wanted, **_: not (wanted.provider_payloads or wanted.shows_state),
        ),
        since="0.112.0",
    ),
    Fault(
        "shared-provider-accepted-in-silence",
        "Logs no warning when the caller accepts a shared provider.",
        around(Diagnostic, "warn", skipped, lambda which, *_, **__: which is Diagnostic.SHARED_PROVIDER_ACCEPTED),
        since="0.110.0",
    ),
    # A failed call
    Fault(
        "error-message-not-gated",
        "Sends a failed call's message to Langfuse though payloads are off.",
        _calls_changed(
            lambda call, event, show: _with_metadata(call, error_message=show.cap.text(event.error_message)),
            _is_failure,
        ),
        since="0.112.0",
    ),
    Fault(
        "error-message-in-status",
        "Withholds a failed tool's message from the metadata, and shows it as the status.",
        _calls_changed(
            lambda call, event, _: replace(call, status_message=event.error_message),
            lambda event: isinstance(event, ToolCallFailedEvent),
        ),
        since="0.112.0",
    ),
    Fault(
        "error-type-gated",
        "Withholds a failed call's type together with its message.",
        _calls_changed(
            lambda call, _, show: call if show.provider_payloads else _without_metadata(call, "error_type"), _is_failure
        ),
        since="0.112.0",
    ),
    Fault(
        "error-message-not-capped",
        "Sends a failed call's whole message, however long it is.",
        _calls_changed(
            lambda call, event, show: (
                _with_metadata(call, error_message=event.error_message) if show.provider_payloads else call
            ),
            _is_failure,
        ),
        since="0.116.0",
    ),
)
