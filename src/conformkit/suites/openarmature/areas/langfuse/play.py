"""The Langfuse observer and its in-memory client (§6.4)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec

from conformkit.runner.driver import DriverError, Json
from conformkit.suites.openarmature.areas.langfuse.channels import LangfuseObservation, LangfuseTrace
from conformkit.suites.openarmature.areas.langfuse.directives import ClientSettings, ObserverSettings, StateHook
from conformkit.suites.openarmature.areas.telemetry.directives import OtelSettings
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Stage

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
    """One observer and one recorder serve all steps, so a step that rewrites an earlier trace is seen to.

    If the implementation refuses to build the observer, the steps run without it, and that error is their outcome.
    """

    reads = (*_SETTINGS, "langfuse_client", "caller_invocation_label")
    capabilities = ("observability",)

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._client = stage.setup.get("langfuse_client", ClientSettings)
        self._observer: langfuse.LangfuseObserver | None = None
        self._recorder: langfuse.InMemoryLangfuseClient | None = None
        self._refusal: Exception | None = None
        self._seen: list[LangfuseTrace] = []

    async def before_step(self) -> None:
        # Not in `start`, where the caller's global tracer provider may not be installed yet.
        if self.stage.index == 0 and self._is_composed():
            try:
                self._observer = self._build()
            except Exception as error:
                if not isinstance(getattr(error, "category", None), str) or isinstance(error, DriverError):
                    raise
                self._refusal = error

    def invoke_options(self, options: dict[str, Any]) -> None:
        if self._observer is not None:
            options["observers"].append(self._observer)
        if (label := self.stage.args.get("caller_invocation_label", str)) is not None:
            options["label"] = label

    async def after_step(self) -> None:
        if self._refusal is not None:
            self.stage.note_error(self._refusal)
        if self._recorder is not None:
            traces = self.stage.plain([_trace(each) for each in self._recorder.traces])
            self.stage.record["langfuse_traces"] = [each for each in traces if each not in self._seen]
            self._seen = traces

    def _is_composed(self) -> bool:
        """A case that does without the OTel observer has this one only if it names it (§5.5).

        Any other case gets it, since a driver is not told whether something is asserted of Langfuse.
        """
        setup = self.stage.setup
        otel = setup.get("otel_observer", OtelSettings) or OtelSettings()
        return otel.attached or any(name in setup for name in self.reads)

    def _build(self) -> "langfuse.LangfuseObserver":
        observer: type[langfuse.LangfuseObserver] = self.api.langfuse.LangfuseObserver
        client = self._client
        if client is None:
            return observer(self._record_on(None), **self._options())
        if client.mode == "supplied":
            return observer(self._record_on(self._provider(shared=client.provider == "global")), **self._options())
        # Like the SDK, which keeps one client for each key, and then ignores the provider of a later one (§6.4).
        earlier = self._record_on(self._provider(shared=True)) if client.preexisting_same_key_client else None
        return observer.from_credentials(
            **_CREDENTIALS, client_factory=lambda _, provider: earlier or self._record_on(provider), **self._options()
        )

    def _provider(self, *, shared: bool) -> Any:
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.trace import get_tracer_provider

        # Unless the case installs a global provider, that is the host program's own, and may export anywhere.
        is_global = shared and self.stage.setup.get("caller_global_otel_active", bool)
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
        if self._client and self._client.accept_shared_provider:
            options["accept_shared_provider"] = True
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
