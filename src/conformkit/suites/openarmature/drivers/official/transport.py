"""The player's mock server speaks `httpx2`, and the package's providers speak `httpx`."""

from typing import Any

import httpx
import httpx2
from openarmature.llm import classify_http_error

from conformkit.suites.openarmature.areas.wire.directives import LITERAL_ERROR


def bridged(server: httpx2.AsyncBaseTransport) -> Any:
    async def relay(request: Any) -> Any:
        sent = httpx2.Request(request.method, str(request.url), headers=request.headers.raw, content=request.content)
        try:
            reply = await server.handle_async_request(sent)
            response = httpx.Response(reply.status_code, headers=reply.headers.raw, content=await reply.aread())
        except httpx2.TransportError as error:
            raise getattr(httpx, type(error).__name__)(str(error)) from None
        if LITERAL_ERROR in response.headers:
            raise _literal_error(response)
        return response

    return httpx.MockTransport(relay)


def _literal_error(response: Any) -> Any:
    """A mock's `raises` (§5.15). The package takes `error_type` from the class, and itself classifies the status."""
    written = response.json()["error"]
    category = type(classify_http_error(httpx.Response(response.status_code)))
    return type(written["type"], (category,), {})(written["message"])
