"""Payloads stay off a tracer provider that the application shares (observability §6)."""

from contextlib import suppress

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import get_tracer_provider

from conformkit.armature.llm import with_tool_call
from conformkit.armature.observability.langfuse import (
    InMemoryLangfuseClient,
    LangfuseObserver,
    LangfuseProviderIsolationUnavailable,
)
from conformkit.armature.versions import follow
from tests.armature.observability.langfuse.recording import ask, doing, observe

ACCOUNT = {"public_key": "pk", "secret_key": "sk-secret", "host": "http://127.0.0.1"}
# Each way to turn content on, and what then shows of it.
CHANNELS = pytest.mark.parametrize(
    ("settings", "content"),
    [
        ({"disable_provider_payload": False}, "too slow"),
        ({"disable_state_payload": False}, "results"),
        ({"trace_input_from_state": lambda _: "chosen"}, "chosen"),
        ({"trace_output_from_state": lambda _: "chosen"}, "chosen"),
    ],
)


def isolated(_, provider):
    return InMemoryLangfuseClient(provider)


def shared(*_):
    return InMemoryLangfuseClient(TracerProvider(shutdown_on_exit=False))


def silent(*_):
    client = InMemoryLangfuseClient()
    del client.tracer_provider
    return client


def build(factory, **settings):
    return LangfuseObserver.from_credentials(**ACCOUNT | settings, client_factory=factory)


async def shown(observer):
    async def work():
        await ask()
        with suppress(TimeoutError), with_tool_call("search"):
            raise TimeoutError("too slow")

    await observe(doing(work), observer)
    return repr(observer.client.traces)


@pytest.fixture
def diagnostics(caplog):
    return lambda: [
        getattr(record, "otel.event.name").removeprefix("openarmature.langfuse.")
        for record in caplog.records
        if record.levelname == "WARNING"
    ]


@CHANNELS
@pytest.mark.parametrize("factory", [isolated, lambda *_: InMemoryLangfuseClient()])
async def test_an_isolated_client_gets_its_content_in_silence(factory, settings, content, diagnostics):
    assert content in await shown(build(factory, **settings))
    assert diagnostics() == []


@CHANNELS
def test_a_shared_client_refuses_content(settings, content):
    with pytest.raises(LangfuseProviderIsolationUnavailable, match="accept_shared_provider") as raised:
        build(shared, **settings)
    assert raised.value.category == "langfuse_provider_isolation_unavailable"
    assert "sk-secret" not in str(raised.value)


@CHANNELS
async def test_content_is_withheld_from_a_client_that_does_not_tell(settings, content, diagnostics):
    traces = await shown(build(silent, **settings))
    assert content not in traces
    assert "Hello" not in traces
    assert "TimeoutError" in traces
    assert diagnostics() == ["payload_suppressed"]


@CHANNELS
@pytest.mark.parametrize("factory", [shared, silent])
async def test_a_caller_who_accepts_sharing_gets_content_and_a_warning(factory, settings, content, diagnostics):
    assert content in await shown(build(factory, **settings, accept_shared_provider=True))
    assert diagnostics() == ["shared_provider_accepted"]


@pytest.mark.parametrize("version", ["0.111.0", "0.121.0"])
async def test_a_shared_client_without_content_only_warns_and_shows_no_error_text(version, diagnostics):
    with follow(version):
        assert "too slow" not in await shown(build(shared))
    assert diagnostics() == ["shared_provider_no_payload"]


def test_an_earlier_observers_provider_is_isolated_only_for_its_own_credentials():
    first = build(isolated).client
    assert build(lambda *_: first, disable_provider_payload=False).client is first
    with pytest.raises(LangfuseProviderIsolationUnavailable):
        build(lambda *_: first, disable_provider_payload=False, public_key="another")


async def test_a_version_before_proposal_0116_has_no_guard(diagnostics):
    with follow("0.109.0"):
        assert "Hello" in await shown(build(shared, disable_provider_payload=False))
    assert diagnostics() == []


@pytest.mark.parametrize(
    ("provider", "settings", "expected"),
    [
        (get_tracer_provider, {}, ["supplied_client_shared_provider"]),
        (get_tracer_provider, {"accept_shared_provider": True}, []),
        (TracerProvider, {}, []),
    ],
)
async def test_a_supplied_client_is_warned_of_once_and_never_refused(provider, settings, expected, diagnostics):
    observer = LangfuseObserver(InMemoryLangfuseClient(provider()), disable_provider_payload=False, **settings)
    await shown(observer)
    assert "Hello" in await shown(observer)
    assert diagnostics() == expected
