"""The one place where providers do HTTP: a pooled client whose every failure is a provider error."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from types import MappingProxyType
from typing import Any, TypeAlias

import httpx2

from conformkit.armature._http.codec import canonical_json, parse_json
from conformkit.armature._http.errors import ProviderError, ProviderInvalidResponse, ProviderUnavailable
from conformkit.armature._http.failures import (
    Classifier,
    Failure,
    classify,
    error_for,
    reports_error,
    status_within,
)
from conformkit.armature._http.routes import Router, under_origin

Transport: TypeAlias = httpx2.AsyncBaseTransport

DEFAULT_TIMEOUT = 60.0
# No cap on connections: concurrent calls go to the wire concurrently (llm-provider §8.1.4).
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
_END_OF_STREAM = "[DONE]"
_READ_OUT_SECONDS = 1.0
_LARGEST_EVENT = 64 * 2**20  # One event can hold a whole generated image.
# Local servers take any key, and striking a placeholder such as "x" out of their messages would garble them.
_SHORTEST_SECRET = 8


class Endpoint:
    """A server that speaks JSON under one base URL.

    The key goes out as a bearer token, or bare in `key_header`, and is struck out of whatever an error quotes.
    `timeout` bounds a whole exchange, and each wait within a stream. Redirects are not followed. A query in the base
    URL goes with every request.
    """

    def __init__(
        self,
        base_url: str,
        *,
        api_key: str | None = None,
        key_header: str | None = None,
        headers: Mapping[str, str] = MappingProxyType({}),
        timeout: float | None = DEFAULT_TIMEOUT,
        transport: Transport | None = None,
        classifier: Classifier = classify,
        router: Router = under_origin,
        sort_keys: bool = True,
    ) -> None:
        self._api_key = _checked_key(api_key)
        self._timeout = timeout
        self._classifier = classifier
        self._router = router
        self.sort_keys = sort_keys
        url = _checked_url(base_url)
        self._secrets = _secrets(self._api_key, url)
        self._base = url.copy_with(userinfo=b"")  # The library's errors quote the URL, and they reach traces.
        self._client = httpx2.AsyncClient(
            auth=(url.username, url.password) if url.userinfo else None,
            headers={**headers, **_credentials(self._api_key, key_header)},
            timeout=timeout,
            limits=_LIMITS,
            transport=transport,
        )

    @property
    def url(self) -> str:
        """The base URL, without any credentials that it holds."""
        return str(self._base.copy_with(query=None)).rstrip("/")

    async def get(self, path: str) -> Any:
        """The JSON at `path`."""
        return await self._exchange(self._client.build_request("GET", self._locate(path)))

    async def post(self, path: str, body: object) -> Any:
        """The JSON that the server answers `body` with."""
        return await self._exchange(self._posting(path, body))

    async def stream(self, path: str, body: object, has_ended: Callable[[], bool]) -> AsyncGenerator[Any]:
        """The JSON of each server-sent event as it arrives, until `has_ended`. Iterate under `contextlib.aclosing`."""
        with self._categorized():
            response = await self._client.send(self._posting(path, body), stream=True)
            try:
                await self._require_success(response)
                if "json" in response.headers.get("content-type", ""):
                    await response.aread()
                    self._read_whole(response)  # For the error that a server sends in place of a stream.
                events = aiter(httpx2.EventSource(response, _LARGEST_EVENT))
                async for event in events:
                    is_sentinel = event.data.strip() == _END_OF_STREAM
                    if event.data and not is_sentinel:
                        yield self._read_event(event.data)
                    if is_sentinel or has_ended():
                        await _read_out(events)
                        return
            finally:
                await response.aclose()

    async def aclose(self) -> None:
        """Close the pooled connections."""
        await self._client.aclose()

    def _posting(self, path: str, body: object) -> httpx2.Request:
        headers = {"Content-Type": "application/json"}
        content = canonical_json(body, sort_keys=self.sort_keys)
        return self._client.build_request("POST", self._locate(path), content=content, headers=headers)

    def _locate(self, path: str) -> httpx2.URL:
        base, _, base_query = self._base.raw_path.decode().partition("?")
        route, _, route_query = path.partition("?")
        query = "&".join(filter(None, (base_query, route_query)))
        return self._base.copy_with(raw_path=f"{self._router(base.rstrip('/'), route)}{query and '?'}{query}".encode())

    async def _exchange(self, request: httpx2.Request) -> Any:
        with self._categorized():
            async with asyncio.timeout(self._timeout):
                response = await self._client.send(request)
            await self._require_success(response)
        return self._read_whole(response)

    def _read_whole(self, response: httpx2.Response) -> Any:
        """A reply's JSON. A gateway that has sent its 200 early puts a later failure in the body."""
        reply = parse_json(response.content)
        if reports_error(reply) and not reply.get("choices"):
            status = status_within(reply)
            error = self._refusal(status or response.status_code, response.text, response.headers)
            raise error if status else ProviderInvalidResponse(str(error), status=error.status, body=error.body)
        return reply

    async def _require_success(self, response: httpx2.Response) -> None:
        try:
            response.raise_for_status()
        except httpx2.HTTPStatusError as cause:
            # The library quotes the whole URL, whose query may hold a key, and a cause reaches stack traces.
            cause.args = (f"HTTP {response.status_code} from {response.url.copy_with(query=None)}",)
            await response.aread()
            raise self._refusal(response.status_code, response.text, response.headers) from cause

    def _read_event(self, data: str) -> Any:
        """An event's JSON. A server that fails after its 200 says so in an event."""
        if reports_error(event := parse_json(data)):
            raise self._refusal(status_within(event) or 500, data, {})
        return event

    def _refusal(self, status: int, text: str, headers: Mapping[str, str]) -> ProviderError:
        text = self._redacted(text)
        try:
            body = parse_json(text)
        except ProviderInvalidResponse:
            body = text
        if isinstance(body, list) and body and reports_error(body[0]):  # Google wraps some errors in an array.
            body = body[0]
        return error_for(Failure(status, body, headers), self._classifier)

    @contextmanager
    def _categorized(self) -> Iterator[None]:
        try:
            yield
        except (TimeoutError, httpx2.TimeoutException) as error:
            raise ProviderUnavailable(f"{self.url} did not answer within {self._timeout} seconds") from error
        except (httpx2.SSEError, httpx2.DecodingError) as error:
            raise ProviderInvalidResponse(self._redacted(f"the reply cannot be read: {error}")) from error
        except httpx2.RequestError as error:
            reason = str(error) or type(error).__name__
            raise ProviderUnavailable(self._redacted(f"the connection to {self.url} failed: {reason}")) from error

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text


async def _read_out(events: AsyncIterator[object]) -> None:
    """Reading to the body's end returns the connection to the pool. The answer is whole, so nothing can fail it now."""
    with suppress(TimeoutError, httpx2.RequestError):
        async with asyncio.timeout(_READ_OUT_SECONDS):
            async for _ in events:
                pass


def _checked_key(api_key: str | None) -> str:
    """The key without the newline that a file leaves on it. The HTTP library would quote a bad one in its error."""
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError("api_key must be printable ASCII; it holds a control character or a character outside ASCII")
    return key


def _checked_url(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url)
    except httpx2.InvalidURL as error:
        raise ValueError(f"base_url is not a URL: {error}") from error
    if url.scheme not in ("http", "https") or not url.host:
        raise ValueError("base_url must start with http:// or https://, followed by a host")
    return url


def _secrets(api_key: str, url: httpx2.URL) -> list[str]:
    """Each form in which a server could quote the credentials back."""
    basic = b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
    secrets = [secret for secret in (basic, api_key, url.password) if len(secret) >= _SHORTEST_SECRET]
    return secrets + [secret.replace("/", "\\/") for secret in secrets if "/" in secret]  # Some JSON writers escape it.


def _credentials(api_key: str, key_header: str | None) -> dict[str, str]:
    if not api_key:
        return {}
    return {key_header: api_key} if key_header else {"Authorization": f"Bearer {api_key}"}
