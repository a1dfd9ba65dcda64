"""The services, as a driver's own HTTP client and OTLP exporter meet them."""

import gzip
import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from conformkit.armature.observability.otel import install_log_bridge
from conformkit.runner.driver import DriverError, Unsupported
from conformkit.suites.openarmature.areas.telemetry import captures
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.providers import Credential, LlmProvider, Mock, Reply, Route
from conformkit.suites.openarmature.services.hosting import play_with_services

KEY = {"Authorization": "Bearer key"}
TRACE_ID, SPAN_ID = "5b8efff798038103d269b633813fc60c", "eee19b7ec3c1b174"


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(trust_env=False) as client:
        yield client


def served(drive, *replies, base_url="https://vendor.invalid/api", steps=1):
    """What the kit records in each step, while `drive` acts on a Plan whose one mock has these replies."""
    route = Route(list(replies), "POST", ["/api/chat"], [Credential("header", "authorization", "Bearer key")])
    plan = Plan(
        "0.109.0",
        record=["wire_requests", "spans", "global_spans", "log_records"],
        providers=[LlmProvider(mock=0, model="model", base_url=base_url, wire="openai")],
        mocks=[Mock("llm", [route])],
    )

    def play(sent):
        drive(sent)
        return {"steps": [{"spans": ["made up by the driver"]}] * steps}

    return play_with_services(plan, ["service:http", "service:otlp"], play)["steps"]


def chat(plan):
    return plan.providers[0].base_url + "/chat"


def test_a_request_gets_its_reply_and_is_recorded_under_the_url_that_the_case_names(http):
    def drive(plan):
        assert plan.mocks == []
        response = http.post(chat(plan) + "?n=1", headers=KEY, content=iter([b'{"text":', '"é"}'.encode()]))
        assert (response.status_code, response.headers["retry-after"], response.text) == (429, "3", "slow döwn")

    (step,) = served(drive, Reply(429, {"Retry-After": "3", "Content-Length": "1"}, ["slow ", "", "döwn"]))
    (request,) = step["wire_requests"]
    assert (request["url"], request["body"], request["reply"]) == (
        "https://vendor.invalid/api/chat?n=1",
        {"text": "é"},
        0,
    )
    assert step["spans"] == []


@pytest.mark.parametrize(
    ("method", "suffix", "headers", "cause"),
    [
        ("PUT", "", KEY, "its method is PUT"),
        ("HEAD", "", KEY, "its method is HEAD"),
        ("POST", "s", KEY, "it serves only /api/chat"),
        ("POST", "", {"Authorization": "Bearer other"}, "it lacks the header"),
        ("POST", "", [*KEY.items(), ("Authorization", "Bearer other")], "it lacks the header"),
    ],
)
def test_a_wrong_method_route_or_key_gets_no_reply(http, method, suffix, headers, cause):
    def drive(plan):
        assert http.request(method, chat(plan) + suffix, headers=headers).status_code == 400

    ((request,),) = (step["wire_requests"] for step in served(drive, Reply()))
    assert request["reply"] is None
    assert cause in request["refusal"]


def test_a_dropped_stream_gives_its_chunks_and_then_breaks(http):
    received = []

    def drive(plan):
        with http.stream("POST", chat(plan), headers=KEY) as response, pytest.raises(httpx2.RemoteProtocolError):
            received.extend(response.iter_text())

    served(drive, Reply(chunks=["one", "two"], ends="dropped"))
    assert "".join(received) == "onetwo"


def test_a_refused_connection_has_no_status(http):
    def drive(plan):
        with pytest.raises(httpx2.TransportError):
            http.post(chat(plan), headers=KEY)

    assert served(drive, Reply(ends="refused"))[0]["wire_requests"][0]["reply"] == 0


def test_a_delayed_reply_holds_up_neither_the_next_nor_the_end_of_the_plan(http):
    threads, sent = threading.active_count(), []

    def drive(plan):
        sent.append(plan)
        with pytest.raises(httpx2.ReadTimeout):
            http.post(chat(plan), headers=KEY, timeout=0.2)
        began = time.monotonic()
        assert http.post(chat(plan), headers=KEY).text == "second"
        assert time.monotonic() - began >= 0.05

    served(drive, Reply(delay_ms=3_600_000), Reply(chunks=["second"], delay_ms=50))
    assert threading.active_count() <= threads
    with pytest.raises(httpx2.ConnectError):
        http.post(chat(sent[0]), headers=KEY)


def test_plans_that_are_played_at_once_keep_their_replies_and_records_apart(http):
    all_open = threading.Barrier(4)

    def case(name):
        def drive(plan):
            all_open.wait(30)
            assert http.post(chat(plan), headers=KEY, json=name).text == name

        return [each["body"] for each in served(drive, Reply(chunks=[name]))[0]["wire_requests"]]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(case, "abcd")) == [["a"], ["b"], ["c"], ["d"]]


def test_each_record_belongs_to_the_step_in_which_it_came_and_a_late_one_to_the_last(http):
    def drive(plan):
        for body in ("first", "second", "late"):
            http.post(chat(plan), headers=KEY, json=body)
            if body != "late":
                http.post(plan.services.step_ended)

    steps = served(drive, Reply(), Reply(), Reply(), steps=2)
    assert [[each["body"] for each in step["wire_requests"]] for step in steps] == [["first"], ["second", "late"]]


def test_steps_that_the_driver_does_not_mark_are_an_error():
    with pytest.raises(DriverError, match=r"took 2 step\(s\), but POSTed to `services.step_ended` 0 time"):
        served(lambda plan: None, steps=2)


def test_a_reply_that_http_cannot_carry_is_an_error_and_no_dropped_connection(http):
    def drive(plan):
        with pytest.raises(httpx2.TransportError):
            http.post(chat(plan), headers=KEY)

    with pytest.raises(DriverError, match="Illegal header name"):
        served(drive, Reply(headers={"two words": "x"}))


def test_a_client_is_never_left_to_call_its_vendor():
    with pytest.raises(Unsupported, match="default URL"):
        served(pytest.fail, base_url=None)


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
@pytest.mark.parametrize(("prefix", "channel"), [("", "spans"), ("/global", "global_spans")])
def test_exported_spans_are_those_that_the_capture_in_process_sees(compression, prefix, channel):
    captured = []

    def drive(plan):
        exporter = OTLPSpanExporter(f"{plan.services.otlp}{prefix}/v1/traces", compression=compression)
        provider = TracerProvider(resource=captures.NO_RESOURCE, shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        provider.add_span_processor(captures.SpanCapture(captured.append))
        tracer = provider.get_tracer("test")
        with tracer.start_as_current_span("outer", attributes={"a": 0.0, "b": 2**60, "c": ["x"], "d": False}) as outer:
            outer.set_status(trace.StatusCode.OK)
            with tracer.start_span("inner", links=[trace.Link(outer.get_span_context())]) as inner:
                inner.record_exception(KeyError("lost"))
                inner.set_status(trace.StatusCode.ERROR, "node_exception")
        provider.shutdown()

    received = served(drive)[0][channel]
    assert [span["name"] for span in received] == ["inner", "outer"]
    assert json.dumps(received) == json.dumps(captured)


def test_exported_log_records_are_those_that_the_capture_in_process_sees():
    captured = []

    def drive(plan):
        def bridge(provider):
            exporter = OTLPLogExporter(f"{plan.services.otlp}/v1/logs")
            provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
            install_log_bridge(provider)

        tracer = TracerProvider(resource=captures.NO_RESOURCE, shutdown_on_exit=False).get_tracer("test")
        with captures.capturing_logs(bridge, captured.append):
            logging.getLogger("test").warning("outside")
            with tracer.start_as_current_span("span"):
                logging.getLogger("test").error("inside")

    received = served(drive)[0]["log_records"]
    assert [(each["body"], bool(each["span_id"])) for each in received] == [("outside", False), ("inside", True)]
    assert json.dumps(received) == json.dumps(captured)


def test_an_export_in_json_has_its_ids_in_hex_and_may_have_unknown_members(http):
    values = {"n": {"intValue": "7"}, "x": {"doubleValue": 1}, "nan": {"doubleValue": "NaN"}}
    attributes = [{"key": key, "value": value} for key, value in values.items()]
    span = {"name": "a", "traceId": TRACE_ID.upper(), "spanId": SPAN_ID, "parentSpanId": "", "attributes": attributes}
    export = {"resourceSpans": [{"scopeSpans": [{"spans": [span | {"status": {"code": 1}, "later": 1}]}]}]}

    def drive(plan):
        headers = {"Content-Type": "application/json; charset=utf-8", "Content-Encoding": "gzip"}
        content = gzip.compress(json.dumps(export).encode())
        assert http.post(f"{plan.services.otlp}/v1/traces", headers=headers, content=content).json() == {}
        assert http.post(f"{plan.services.otlp}/v1/metrics", json={}).is_success

    (seen,) = served(drive)[0]["spans"]
    assert [seen[key] for key in ("trace_id", "span_id", "parent_span_id", "status")] == [TRACE_ID, SPAN_ID, None, "OK"]
    assert json.dumps(seen["attributes"]) == '{"n": 7, "x": 1.0, "nan": "nan"}'


@pytest.mark.parametrize(
    ("path", "media_type", "encoding", "content", "cause"),
    [
        ("/", "application/json", "identity", b"{}", "it serves only POST to /v1/traces"),
        ("/v1/traces", "text/plain", "identity", b"{}", "its Content-Type is `text/plain`"),
        ("/v1/traces", "application/json", "br", b"{}", "its Content-Encoding is `br`"),
        ("/v1/traces", "application/json", "gzip", b"{}", "Not a gzipped file"),
        ("/v1/traces", "application/json", "gzip", gzip.compress(b"{}")[:-4], "ended before"),
        ("/v1/traces", "application/json", "gzip", gzip.compress(b" " * (2**24 + 1)), "more than the limit"),
        ("/v1/traces", "application/json", "identity", b"[]", "no JSON object"),
        ("/v1/traces", "application/json", "identity", b'{"resourceSpans": 1}', "resourceSpans"),
        ("/v1/logs", "application/x-protobuf", "identity", b"\xff\xff", "Error parsing message"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_export_is_an_error_and_no_empty_channel(http, path, media_type, encoding, content, cause):
    def drive(plan):
        headers = {"Content-Type": media_type, "Content-Encoding": encoding}
        assert http.post(plan.services.otlp + path, headers=headers, content=content).status_code == 400

    with pytest.raises(DriverError, match=cause):
        served(drive)
