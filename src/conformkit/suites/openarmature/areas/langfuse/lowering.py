"""Lowering the settings of the Langfuse observer and of its client (§6.4)."""

from typing import Any

from conformkit.runner.versions import reaches
from conformkit.suites.openarmature.areas.langfuse.directives import ClientSettings, StateHook
from conformkit.suites.openarmature.lowering.draft import CaseRule, Draft, Rules, StepSite
from conformkit.suites.openarmature.plan.steps import Invoke
from conformkit.suites.openarmature.plan.surroundings import Langfuse, LangfuseClient
from conformkit.suites.openarmature.plan.values import Expression, Value, WholeState

_FOR_BOTH_OBSERVERS = ("disable_provider_payload", "detached_subgraphs", "detached_fan_outs")
_SETTINGS = ("langfuse_observer", "langfuse_observer_config")
_READS = (*_SETTINGS, "langfuse_client", "caller_invocation_label")
_HOOKS: dict[StateHook, Expression] = {
    "returns_null": Value(None),
    "returns_job_input_summary": Value({"summary": "job-input"}),
    "returns_job_output_summary": Value({"summary": "job-output"}),
    "returns_state_snapshot": WholeState(),
}


def _langfuse(draft: Draft) -> None:
    """From v0.119.0 a case has this observer only if it sets it up (§5.5). Before that, every case has it."""
    setup = draft.setup
    if reaches(draft.plan.spec_version, "0.119.0") and not setup.among(*_READS):
        return
    settings: Any = setup.among(*_FOR_BOTH_OBSERVERS)
    for written in setup.among(*_SETTINGS).values():
        settings |= {name: value for name, value in written.items() if value is not None}
    client = setup.get("langfuse_client", ClientSettings)
    if client and client.accept_shared_provider:
        settings["accept_shared_provider"] = True
    hooks = [_HOOKS.get(settings.pop(name, None)) for name in ("trace_input_from_state", "trace_output_from_state")]
    draft.plan.langfuse = Langfuse(settings, hooks[0], hooks[1], _client(client, draft) if client else None)
    draft.record("langfuse_traces")


def _client(client: ClientSettings, draft: Draft) -> LangfuseClient:
    # Unless the case installs a global provider, that is the host program's own, and may export anywhere.
    shared: Any = "global" if draft.setup.get("caller_global_otel_active", bool) else "isolated"
    if client.mode == "credentials":
        return LangfuseClient("credentials", shared if client.preexisting_same_key_client else None)
    return LangfuseClient(shared if client.provider == "global" else "isolated")


def _label(step: Invoke, site: StepSite) -> None:
    step.label = site.args.get("caller_invocation_label", str)


RULES = Rules(
    cases=(CaseRule(_langfuse, _READS, ("observability",)),),
    invocations=(_label,),
)
