"""Playing the Langfuse observer, on its in-memory client."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.langfuse.channels import LangfuseObservation, LangfuseTrace
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.steps import Step
from conformkit.suites.openarmature.plan.surroundings import Langfuse
from conformkit.suites.openarmature.player.expressions import evaluate
from conformkit.suites.openarmature.player.graphs import given
from conformkit.suites.openarmature.player.plain import is_specified
from conformkit.suites.openarmature.player.stage import Part, Repertoire, Site

if TYPE_CHECKING:
    from conformkit.armature.observability import langfuse

_CREDENTIALS = {"public_key": "pk-conformance", "secret_key": "sk-conformance", "host": "http://langfuse.invalid"}


class _Langfuse(Part):
    """One observer and one recorder serve all steps, so a step that rewrites an earlier trace is seen to."""

    _observer: "langfuse.LangfuseObserver | None" = None
    _recorder: "langfuse.InMemoryLangfuseClient | None" = None
    _refusal: Exception | None = None
    _seen: Sequence[Json] = ()

    @staticmethod
    def is_wanted(plan: Plan) -> bool:
        return plan.langfuse is not None

    def configure(self, builder: Any, site: Site) -> None:
        self._site = site

    async def before_step(self, step: Step) -> None:
        # Not in `start`, where the global tracer provider may not be installed yet.
        if self.stage.index == 0 and self.plan.langfuse:
            try:
                self._observer = self._build(self.plan.langfuse)
            except Exception as error:
                if not is_specified(error):
                    raise
                self._refusal = error

    async def before_invocation(self, options: dict[str, Any]) -> None:
        if self._observer is not None:
            options["observers"].append(self._observer)

    async def after_step(self) -> None:
        if self._refusal is not None:
            self.stage.note_error(self._refusal)
        if self._recorder is not None:
            traces = self.stage.plain([_trace(each) for each in self._recorder.traces])
            self.stage.record["langfuse_traces"] = [each for each in traces if each not in self._seen]
            self._seen = traces

    def _build(self, declared: Langfuse) -> "langfuse.LangfuseObserver":
        observer: type[langfuse.LangfuseObserver] = self.api.langfuse.LangfuseObserver
        hooks = given(declared, "trace_input_from_state", "trace_output_from_state")
        options: dict[str, Any] = {**declared.settings, **{name: partial(self._hook, hooks[name]) for name in hooks}}
        client = declared.client
        if client is None:
            return observer(self._record_on(None), **options)
        if client.source != "credentials":
            return observer(self._record_on(_tracer_provider(client.source)), **options)
        # Like the SDK, which keeps one client for each key, and then ignores the provider of a later one (§6.4).
        earlier = self._record_on(_tracer_provider(client.earlier)) if client.earlier else None
        return observer.from_credentials(
            **_CREDENTIALS, client_factory=lambda _, provider: earlier or self._record_on(provider), **options
        )

    def _hook(self, expression: Any, state: Any) -> Json:
        return evaluate(expression, state, self._site)

    def _record_on(self, provider: Any) -> "langfuse.InMemoryLangfuseClient":
        recorder: type[langfuse.InMemoryLangfuseClient] = self.api.langfuse.InMemoryLangfuseClient
        self._recorder = recorder(provider)
        return self._recorder


def _tracer_provider(source: str) -> Any:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import get_tracer_provider

    return get_tracer_provider() if source == "global" else TracerProvider(shutdown_on_exit=False)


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


PLAY = Repertoire(parts=(_Langfuse,))
