"""A Plan's mock at the HTTP transport, so that a provider's own request building and parsing always run."""

import asyncio
from collections.abc import AsyncIterator, Callable

import httpx2

from conformkit.suites.openarmature.areas.wire.channels import WireRequest
from conformkit.suites.openarmature.plan.providers import Mock, Reply
from conformkit.suites.openarmature.services.mocks import MockServer


class UnexpectedRequest(Exception):
    """Not an HTTP error, so that no provider can turn it into the category that a case expects."""


class MockTransport(httpx2.AsyncBaseTransport):
    """Answers as the mock does, and gives each request to `note`."""

    def __init__(self, mock: Mock, note: Callable[[WireRequest], None]) -> None:
        self._server = MockServer(mock)
        self._note = note

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        content = await request.aread()
        seen, reply = self._server.answer(request.method, str(request.url), dict(request.headers), content)
        self._note(seen)
        if reply is None:
            raise UnexpectedRequest(seen["refusal"])
        if reply.delay_ms:
            await asyncio.sleep(reply.delay_ms / 1000)
        if reply.ends == "refused":
            raise httpx2.ConnectError("The mock refuses the connection.")
        return httpx2.Response(reply.status, headers=reply.headers, content=_body(reply))


async def _body(reply: Reply) -> AsyncIterator[bytes]:
    for chunk in reply.chunks:
        yield chunk.encode()
    if reply.ends == "dropped":
        raise httpx2.ReadError("The mock drops the connection.")
