"""What a provider makes of real connections. `serving` fails any test that leaves one open."""

import asyncio
import base64
import logging
import socket
import time
import traceback
from email.utils import formatdate

import httpx2
import pytest

from conformkit.armature.llm import (
    AnthropicProvider,
    GeminiProvider,
    OpenAIProvider,
    ProviderAuthentication,
    ProviderError,
    ProviderInvalidResponse,
    ProviderRateLimit,
    ProviderUnavailable,
    ToolCall,
)
from tests.armature.llm.replies import HI, WEATHER, chunk, completion, talking
from tests.armature.loopback import DROP, STALL, event_stream, reply, serving

TEXT = "a\u2028b é 🦉"
WHOLE = {False: reply(completion(TEXT)), True: event_stream(chunk(content=TEXT), chunk("stop"), "[DONE]")}
LAST_NEEDED = {False: len(WHOLE[False]), True: WHOLE[True].index(b"[DONE]\n\n") + 8}
KEY = "test-key-0123456789"
both_modes = pytest.mark.parametrize("stream", [False, True], ids=["atomic", "streamed"])


@both_modes
async def test_a_reply_split_at_any_byte_is_read_whole_over_one_connection(stream):
    whole = WHOLE[stream]
    splits = [[whole[:cut], whole[cut:]] for cut in range(1, len(whole))]
    async with talking(*splits) as (provider, server):
        answers = {(await provider.complete(HI, stream=stream)).message.content for _ in splits}
    assert answers == {TEXT}
    assert len(server.connections) == 1


@pytest.mark.parametrize("size", [1, len(WHOLE[True])], ids=["a byte at a time", "whole"])
async def test_a_line_separator_in_an_event_does_not_end_it(size):
    whole = WHOLE[True]
    async with talking([whole[at : at + size] for at in range(0, len(whole), size)]) as (provider, _):
        assert (await provider.complete(HI, stream=True)).message.content == TEXT


async def test_two_deltas_of_one_call_in_one_chunk_are_joined_in_order():
    pieces = [
        {"index": 0, "id": "call_1", "function": {"name": "weather", "arguments": '{"city":'}},
        {"index": 0, "function": {"arguments": '"Oslo"}'}},
    ]
    async with talking(event_stream(chunk(tool_calls=pieces), chunk("tool_calls"), "[DONE]")) as (provider, _):
        response = await provider.complete(HI, [WEATHER], stream=True)
    assert response.message.tool_calls == [ToolCall(id="call_1", name="weather", arguments={"city": "Oslo"})]


@both_modes
async def test_a_connection_dropped_at_any_byte_is_unavailable(stream):
    drops = [[WHOLE[stream][:cut], DROP] for cut in range(LAST_NEEDED[stream])]
    async with talking(*drops) as (provider, _):
        for _ in drops:
            with pytest.raises(ProviderUnavailable):
                await provider.complete(HI, stream=stream)


@pytest.mark.parametrize("then", [DROP, STALL])
async def test_nothing_after_the_sentinel_loses_the_answer(then):
    async with talking([WHOLE[True][: LAST_NEEDED[True]], then]) as (provider, server):
        assert (await provider.complete(HI, stream=True)).message.content == TEXT
        await server.all_closed()


async def test_a_stream_that_ends_cleanly_before_the_model_has_finished_is_unavailable():
    async with talking(event_stream(chunk(content="Hal"))) as (provider, _):
        with pytest.raises(ProviderUnavailable, match="ended before"):
            await provider.complete(HI, stream=True)


@both_modes
@pytest.mark.parametrize("sent", [0, 120], ids=["before the reply", "within it"])
async def test_a_stall_times_out_and_gives_up_its_connection(stream, sent):
    async with talking([WHOLE[stream][:sent], STALL], timeout=0.1) as (provider, server):
        with pytest.raises(ProviderUnavailable, match=r"within 0\.1 seconds"):
            await provider.complete(HI, stream=stream)
        await server.all_closed()


@both_modes
async def test_cancelling_a_call_gives_up_its_connection(stream):
    async with talking([WHOLE[stream][:120], STALL]) as (provider, server):
        call = asyncio.create_task(provider.complete(HI, stream=stream))
        await server.asked.wait()
        call.cancel()
        with pytest.raises(asyncio.CancelledError):
            await call
        await server.all_closed()


async def test_a_malformed_chunk_gives_up_the_rest_of_its_stream():
    start = event_stream({"choices": "none"}, chunk("stop"))[:-20]
    async with talking([start, STALL]) as (provider, server):
        with pytest.raises(ProviderInvalidResponse, match=r"\$\.choices"):
            await provider.complete(HI, stream=True)
        await server.all_closed()


async def test_a_port_that_nobody_listens_on_is_unavailable():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        async with OpenAIProvider(model="m", base_url=f"http://127.0.0.1:{reserved.getsockname()[1]}") as provider:
            with pytest.raises(ProviderUnavailable, match=r"connection to http://127\.0\.0\.1:\d+ failed"):
                await provider.ready()


@both_modes
@pytest.mark.parametrize("content", [b"<html>Welcome</html>", b"", b"\xff\xfe{", b"[" * 100_000], ids=lambda c: c[:6])
async def test_a_200_that_is_not_json_is_an_invalid_response(stream, content):
    async with talking(reply(content, Content_Type="text/html")) as (provider, _):
        with pytest.raises(ProviderInvalidResponse):
            await provider.complete(HI, stream=stream)


@both_modes
async def test_an_html_502_is_unavailable_and_leaves_the_connection_usable(stream):
    async with talking(reply(b"<h1>Bad Gateway</h1>", 502, Content_Type="text/html"), WHOLE[stream]) as (
        provider,
        server,
    ):
        with pytest.raises(ProviderUnavailable, match="HTTP 502: <h1>Bad Gateway"):
            await provider.complete(HI, stream=stream)
        await provider.complete(HI, stream=stream)
    assert len(server.connections) == 1


async def test_a_redirect_is_not_followed():
    async with talking(reply(b"", 307, Location="/elsewhere")) as (provider, server):
        with pytest.raises(ProviderUnavailable, match="HTTP 307"):
            await provider.complete(HI)
    assert len(server.requests) == 1


async def delay_asked_by(header):
    async with talking(reply({}, 429, Retry_After=header)) as (provider, _):
        with pytest.raises(ProviderRateLimit) as raised:
            await provider.complete(HI)
    return raised.value.retry_after


@pytest.mark.parametrize(
    ("header", "delay"),
    [
        ("30", 30),
        ("0.5", 0.5),
        ("Wed, 21 Oct 2015 07:28:00 GMT", 0),
        ("-100", None),
        ("nan", None),
        ("1e999", None),
        ("soon", None),
        ("Wed, 21 Oct 99999999999 07:28:00 GMT", None),
    ],
)
async def test_retry_after_is_finite_and_not_negative_or_absent(header, delay):
    assert await delay_asked_by(header) == delay


async def test_retry_after_as_a_date_is_the_time_until_then():
    assert 3000 < await delay_asked_by(formatdate(time.time() + 3600, usegmt=True)) <= 3600


async def test_concurrent_calls_are_all_on_the_wire_at_once():
    release = asyncio.Event()
    async with talking(*[[release, WHOLE[False]]] * 110) as (provider, server), asyncio.timeout(30):
        calls = asyncio.gather(*(provider.complete(HI) for _ in range(110)))
        while len(server.requests) < 110:
            await server.asked.wait()
            server.asked.clear()
        release.set()
        assert {response.message.content for response in await calls} == {TEXT}


@pytest.mark.parametrize("provider_class", [OpenAIProvider, AnthropicProvider, GeminiProvider])
@pytest.mark.parametrize(
    "script",
    [reply({"error": {"message": f"Incorrect key: {KEY}"}}, 401), reply(f"<p>{KEY}</p>".encode(), 502), [DROP]],
    ids=["quoted in JSON", "quoted in HTML", "dropped"],
)
async def test_the_key_is_sent_and_never_shown(provider_class, script, caplog):
    caplog.set_level(logging.DEBUG)
    async with talking(script, provider_class=provider_class, api_key=f"{KEY}\n") as (provider, server):
        with pytest.raises(ProviderError) as raised:
            await provider.complete(HI, config={"max_tokens": 1})
    error = raised.value
    assert any(value.endswith(KEY) for value in server.requests[0].headers.values())
    assert KEY not in repr([provider, vars(provider), vars(error), traceback.format_exception(error), caplog.text])


async def test_an_error_keeps_the_servers_words_status_code_and_cause():
    body = {"error": {"message": "No such key", "code": "invalid_api_key"}}
    async with talking(reply(body, 401)) as (provider, _):
        with pytest.raises(ProviderAuthentication, match=r"^No such key$") as raised:
            await provider.complete(HI)
    error = raised.value
    assert (error.status, error.body, error.error_type) == (401, body, "invalid_api_key")
    assert error.__cause__.response.status_code == 401


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"“{KEY}”"])
def test_a_key_that_cannot_be_a_header_is_refused_without_being_quoted(key):
    with pytest.raises(ValueError, match="api_key must be printable ASCII") as raised:
        OpenAIProvider(model="m", base_url="http://127.0.0.1", api_key=key)
    assert KEY not in str(raised.value)


def test_a_base_url_without_a_scheme_is_refused():
    with pytest.raises(ValueError, match="must start with http"):
        OpenAIProvider(model="m", base_url="127.0.0.1:8000")


@pytest.mark.parametrize("suffix", ["/proxy", "/proxy/", "/proxy/v1", "/proxy/v1/"])
async def test_the_base_url_may_end_in_the_version(suffix):
    async with serving(WHOLE[False]) as server, OpenAIProvider(model="m", base_url=server.url + suffix) as provider:
        await provider.complete(HI)
    assert server.requests[0].path == "/proxy/v1/chat/completions"


async def test_a_password_in_the_base_url_is_sent_and_stays_out_of_tracebacks():
    def refuse(request):
        assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"me:hunter/2").decode()
        return httpx2.Response(401)

    url, transport = "http://me:hunter%2F2@127.0.0.1", httpx2.MockTransport(refuse)
    async with OpenAIProvider(model="m", base_url=url, transport=transport) as provider:
        with pytest.raises(ProviderAuthentication) as raised:
            await provider.complete(HI)
    assert "hunter" not in "".join(traceback.format_exception(raised.value)) + repr(provider)
