"""The Langfuse observer and its in-memory client (§6.4)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.langfuse.channels import LangfuseObservation, LangfuseTrace
from conformkit.suites.openarmature.areas.langfuse.directives import ClientSettings, ObserverSettings, StateHook
from conformkit.suites.openarmature.player.stage import Part, Repertoire

if TYPE_CHECKING:
    from conformkit.armature.observability import langfuse

_FOR_BOTH_OBSERVERS = ("disable_provider_payload", "detached_subgraphs", "detached_fan_outs")
_SETTINGS = ("langfuse_observer", "langfuse_observer_config")
_CREDENTIALS = {"public_key": "pk-conformance", "secret_key": "sk-conformance", "host": "http://langfuse.invalid"}

_HOOKS: dict[StateHook, Callable[[Any], Json]] = {
    "returns_null": lambda state: None,
    "returns_job_input_summary": lambda state: {"summary": "job-input"},
    "returns_job_output_summary": lambda state: {"summary": "job-output"},
    "returns_state_snapshot": lambda state: state.model_dump(mode="json"),
}


class Langfuse(Part):
    """One observer and one recorder serve all steps, so a step that rewrites an earlier trace is seen to."""

    reads = (*_SETTINGS, "langfuse_client", "caller_invocation_label")
    capabilities = ("observability",)

    _observer: "langfuse.LangfuseObserver | None" = None
    _recorder: "langfuse.InMemoryLangfuseClient"
    _seen: list[Json]

    async def before_step(self) -> None:
        # Not in `start`, where the caller's global tracer provider may not be installed yet.
        if self._observer is None:
            self._observer, self._seen = self._build(self.stage.setup.get("langfuse_client", ClientSettings)), []

    def invoke_options(self, options: dict[str, Any]) -> None:
        options["observers"].append(self._observer)
        if (label := self.stage.args.get("caller_invocation_label", str)) is not None:
            options["label"] = label

    async def after_step(self) -> None:
        traces = self.stage.plain([_trace(each) for each in self._recorder.traces])
        self.stage.record["langfuse_traces"] = [each for each in traces if each not in self._seen]
        self._seen = traces

    def _build(self, client: ClientSettings | None) -> "langfuse.LangfuseObserver":
        observer: type[langfuse.LangfuseObserver] = self.api.langfuse.LangfuseObserver
        if client is not None and client.mode == "credentials":
            return observer.from_credentials(
                **_CREDENTIALS, client_factory=lambda _, provider: self._record_on(provider), **self._options()
            )
        return observer(self._record_on(client and self._supplied_provider(client)), **self._options())

    def _supplied_provider(self, client: ClientSettings) -> Any:
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.trace import get_tracer_provider

        # Unless the case installs a global provider, that is the host program's own, and may export anywhere.
        is_global = client.provider == "global" and self.stage.setup.get("caller_global_otel_active", bool)
        return get_tracer_provider() if is_global else TracerProvider(shutdown_on_exit=False)

    def _record_on(self, provider: Any) -> "langfuse.InMemoryLangfuseClient":
        recorder: type[langfuse.InMemoryLangfuseClient] = self.api.langfuse.InMemoryLangfuseClient
        self._recorder = recorder(provider)
        return self._recorder

    def _options(self) -> dict[str, Any]:
        setup = self.stage.setup
        options = {name: setup.values[name] for name in _FOR_BOTH_OBSERVERS if name in setup}
        for settings in filter(None, (setup.get(name, ObserverSettings) for name in _SETTINGS)):
            written = {name: value for name, value in msgspec.structs.asdict(settings).items() if value is not None}
            options |= {name: _HOOKS.get(value, value) for name, value in written.items()}
        return options


def _trace(trace: "langfuse.LangfuseTrace") -> LangfuseTrace:
    return {
        "id": trace.id,
        "name": trace.name,
        "metadata": dict(trace.metadata),
        "input": trace.input,
        "output": trace.output,
        "sessionId": trace.session_id,
        "userId": trace.user_id,
        "observations": [_observation(each) for each in trace.observations],
    }


def _observation(observation: "langfuse.LangfuseObservation") -> LangfuseObservation:
    parameters, usage = observation.model_parameters, observation.usage
    return {
        "type": observation.type,
        "name": observation.name,
        "metadata": dict(observation.metadata),
        "level": observation.level,
        "statusMessage": observation.status_message,
        "input": observation.input,
        "output": observation.output,
        "model": observation.model,
        "modelParameters": None if parameters is None else dict(parameters),
        "usage": None if usage is None else dict(usage),
        "prompt_entity_link": observation.prompt_entity_link,
        "children": [_observation(each) for each in observation.children],
    }


PLAY = Repertoire(parts=(Langfuse,))
