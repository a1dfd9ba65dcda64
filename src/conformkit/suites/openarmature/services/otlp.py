"""Reading the body of an OTLP/HTTP export as the records that the in-process captures make."""

import base64
import gzip
import io
import json
import math
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.logs.v1 import logs_pb2
from opentelemetry.proto.trace.v1 import trace_pb2

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.telemetry.channels import LogRecord, Span
from conformkit.suites.openarmature.plan.providers import Reply
from conformkit.suites.openarmature.services.loopback import MAX_BODY_BYTES, Request

_M = TypeVar("_M", bound=Message)

_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_ID_MEMBERS = ("traceId", "spanId", "parentSpanId")
_STATUSES: Mapping[int, Literal["OK", "ERROR"]] = {
    trace_pb2.Status.STATUS_CODE_OK: "OK",
    trace_pb2.Status.STATUS_CODE_ERROR: "ERROR",
}


def spans_in(request: Request) -> list[Span]:
    """The spans in the order that they were sent. Raises `ValueError` for what is no export of spans."""
    export = _decoded(request, ExportTraceServiceRequest())
    return [_span(each) for resource in export.resource_spans for scope in resource.scope_spans for each in scope.spans]


def log_records_in(request: Request) -> list[LogRecord]:
    """The records in the order that they were sent. Raises `ValueError` for what is no export of logs."""
    export = _decoded(request, ExportLogsServiceRequest())
    scopes = (scope for resource in export.resource_logs for scope in resource.scope_logs)
    return [_log_record(each) for scope in scopes for each in scope.log_records]


def acceptance(request: Request) -> Reply:
    """The answer that all was taken, which is an empty message in the request's own encoding."""
    media_type = _media_type(request)
    return Reply(200, {"Content-Type": media_type}, ["{}"] if media_type == _JSON else [])


def _decoded(request: Request, export: _M) -> _M:
    media_type = _media_type(request)
    try:
        if media_type == _PROTOBUF:
            export.ParseFromString(_uncompressed(request))
        elif media_type != _JSON:
            raise ValueError(f"its Content-Type is `{media_type}`, not {_PROTOBUF} or {_JSON}")
        elif isinstance(document := json.loads(_uncompressed(request), object_hook=_with_ids_in_base64), dict):
            json_format.ParseDict(document, export, ignore_unknown_fields=True)
        else:
            raise ValueError("it is no JSON object")
    except (DecodeError, json_format.ParseError, OSError, EOFError, zlib.error, RecursionError) as error:
        raise ValueError(str(error)) from None
    return export


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _uncompressed(request: Request) -> bytes:
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding == "identity":
        return request.content
    if encoding != "gzip":
        raise ValueError(f"its Content-Encoding is `{encoding}`, not gzip")
    with gzip.open(io.BytesIO(request.content)) as file:
        content = file.read(MAX_BODY_BYTES + 1)
    if len(content) > MAX_BODY_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_BODY_BYTES // 2**20} MiB")
    return content


def _with_ids_in_base64(members: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex, where protobuf's own JSON has base64."""
    ids = (name for name in _ID_MEMBERS if isinstance(members.get(name), str))
    return members | {name: base64.b64encode(bytes.fromhex(members[name])).decode() for name in ids}


def _span(span: trace_pb2.Span) -> Span:
    return {
        "name": span.name,
        "trace_id": span.trace_id.hex(),
        "span_id": span.span_id.hex(),
        "parent_span_id": _valid_id(span.parent_span_id),
        "status": _STATUSES.get(span.status.code, "UNSET"),
        "status_description": span.status.message or None,
        "attributes": _attributes(span.attributes),
        "events": [{"name": event.name, "attributes": _attributes(event.attributes)} for event in span.events],
        "links": [{"trace_id": link.trace_id.hex(), "span_id": link.span_id.hex()} for link in span.links],
        "start_time": span.start_time_unix_nano,
        "end_time": span.end_time_unix_nano,
    }


def _log_record(record: logs_pb2.LogRecord) -> LogRecord:
    return {
        "body": _value(record.body),
        "event_name": record.event_name or None,
        "level": record.severity_text or None,
        "attributes": _attributes(record.attributes),
        "trace_id": _valid_id(record.trace_id),
        "span_id": _valid_id(record.span_id),
    }


def _valid_id(identifier: bytes) -> str | None:
    return identifier.hex() if any(identifier) else None


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Json]:
    return {pair.key: _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Json:
    """What JSON cannot carry becomes its `repr`, as it does in process."""
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [_value(each) for each in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "bytes_value":
            return repr(value.bytes_value)
        case "double_value" if not math.isfinite(value.double_value):
            return repr(value.double_value)
        case scalar:
            return getattr(value, scalar)
