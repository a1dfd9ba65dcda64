"""The player's mock server speaks `httpx2`, and the package's providers speak `httpx`."""

from typing import Any

import httpx
import httpx2


def bridged(server: httpx2.AsyncBaseTransport) -> Any:
    async def relay(request: Any) -> Any:
        sent = httpx2.Request(request.method, str(request.url), headers=request.headers.raw, content=request.content)
        try:
            reply = await server.handle_async_request(sent)
            return httpx.Response(reply.status_code, headers=reply.headers.raw, content=await reply.aread())
        except httpx2.TransportError as error:
            raise getattr(httpx, type(error).__name__)(str(error)) from None

    return httpx.MockTransport(relay)
