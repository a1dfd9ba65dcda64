"""A mock server at the HTTP transport, so that a provider's own request building and parsing always run."""

import json
from collections.abc import AsyncIterator, Sequence

import httpx2
import msgspec

from conformkit.suites.openarmature.areas.wire.channels import Operation, WireRequest
from conformkit.suites.openarmature.areas.wire.directives import TOOL_CHOICE_ECHO, MockReply
from conformkit.suites.openarmature.areas.wire.play import Wire
from conformkit.suites.openarmature.player.stage import Stage

BASE_URL = "http://mock.invalid"


class UnexpectedRequest(Exception):
    """Not an HTTP error, so that no provider can turn it into the category that a case expects."""


class MockServer(httpx2.AsyncBaseTransport):
    """Answers each request with the next reply, and records it. With `path`, it answers at that path only.

    A request to a path among `routes` goes to that server instead.
    """

    def __init__(
        self, stage: Stage, operation: Operation, replies: Sequence[MockReply], *, path: str | None = None
    ) -> None:
        stage.part(Wire)
        self._stage = stage
        self._operation = operation
        self._replies = replies
        self._path = path
        self._given = 0
        self.routes: dict[str, MockServer] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if server := self.routes.get(request.url.path):
            return await server.handle_async_request(request)
        answers = self._given < len(self._replies) and self._path in (None, request.url.path)
        sent = self._describe(request, await request.aread(), answers)
        self._stage.note("wire_requests", sent)
        if not answers:
            raise UnexpectedRequest(f"The mock has no reply for request {self._given + 1}, to {request.url.path}.")
        self._given += 1
        return _response(_echoing(self._replies[self._given - 1], sent))

    def _describe(self, request: httpx2.Request, content: bytes, answers: bool) -> WireRequest:
        try:
            body = json.loads(content)
        except ValueError:
            body = None
        return {
            "operation": self._operation,
            "method": request.method,
            "url": str(request.url),
            "headers": dict(request.headers),
            "content": content.decode(errors="backslashreplace"),
            "body": body,
            "reply": self._given if answers else None,
        }


def _echoing(reply: MockReply, request: WireRequest) -> MockReply:
    """The reply, with the name of the tool that the request forced wherever it asks for that."""
    match request["body"]:
        case {"tool_choice": {"name": str(name)} | {"function": {"name": str(name)}}}:
            written = json.dumps([reply.body, reply.stream_body])
            body, stream_body = json.loads(written.replace(json.dumps(TOOL_CHOICE_ECHO), json.dumps(name)))
            return msgspec.structs.replace(reply, body=body, stream_body=stream_body)
    return reply


def _response(reply: MockReply) -> httpx2.Response:
    headers = {name: str(value) for name, value in reply.headers.items()}
    if reply.stream_body is not None:
        headers = {"Content-Type": "text/event-stream"} | headers
        return httpx2.Response(reply.status, headers=headers, content=_events(reply))
    if reply.connection_failure:
        raise httpx2.ConnectError("The mock refuses the connection.")
    content = b"" if reply.body is None else json.dumps(reply.body).encode()
    return httpx2.Response(reply.status, headers={"Content-Type": "application/json"} | headers, content=content)


async def _events(reply: MockReply) -> AsyncIterator[bytes]:
    for event in reply.stream_body or ():
        match event:
            case {"event": str(name), "data": data}:
                yield f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()
            case _:
                yield f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
    if reply.connection_failure:
        raise httpx2.ReadError("The mock drops the connection.")
