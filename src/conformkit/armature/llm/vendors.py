"""The providers: each joins a wire mapping to an endpoint."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace
from urllib.parse import quote

from conformkit.armature._http import DEFAULT_TIMEOUT, Endpoint, Transport, without_version
from conformkit.armature.llm.mappings import anthropic, gemini, openai
from conformkit.armature.llm.mappings.conventions import classify_completion
from conformkit.armature.llm.mappings.openai_stream import Delta, StreamAssembly
from conformkit.armature.llm.provider import HttpProvider
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.validation import Capabilities

_CAPABLE = Capabilities()


class OpenAIProvider(HttpProvider):
    """A model behind OpenAI's Chat Completions API, or a server that speaks it: vLLM, llama.cpp, LM Studio.

    `genai_system` names the server in events and spans.
    """

    def __init__(
        self,
        *,
        model: str,
        api_key: str | None = None,
        base_url: str = "https://api.openai.com",
        timeout: float | None = DEFAULT_TIMEOUT,
        transport: Transport | None = None,
        capabilities: Capabilities = _CAPABLE,
        genai_system: str = "openai",
        populate_caller_metadata: bool = False,
    ) -> None:
        endpoint = Endpoint(
            without_version(base_url, "/v1"),
            api_key=api_key,
            timeout=timeout,
            transport=transport,
            classifier=classify_completion,
        )
        super().__init__(endpoint, model, capabilities, genai_system, populate_caller_metadata)

    async def ready(self) -> None:
        """Look for the model in the server's catalog."""
        openai.require_serving(await self._endpoint.get("/v1/models"), self.model)

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        path, body = "/v1/chat/completions", openai.request_body(request)
        if not request.stream:
            return openai.read_response(await self._endpoint.post(path, body))
        assembly = StreamAssembly()
        async with aclosing(self._endpoint.stream(path, body)) as chunks:
            async for chunk in chunks:
                for delta in assembly.add(chunk):
                    on_delta(delta)
        return assembly.response()


class AnthropicProvider(HttpProvider):
    """A model behind Anthropic's Messages API. Each call needs `max_tokens`, and none can stream."""

    def __init__(
        self,
        *,
        model: str,
        api_key: str | None = None,
        base_url: str = "https://api.anthropic.com",
        timeout: float | None = DEFAULT_TIMEOUT,
        transport: Transport | None = None,
        capabilities: Capabilities = _CAPABLE,
        genai_system: str = "anthropic",
        populate_caller_metadata: bool = False,
    ) -> None:
        endpoint = Endpoint(
            without_version(base_url, "/v1"),
            api_key=api_key,
            key_header="x-api-key",
            headers={"anthropic-version": "2023-06-01"},
            timeout=timeout,
            transport=transport,
            classifier=classify_completion,
        )
        atomic = replace(capabilities, streaming=False)
        super().__init__(endpoint, model, atomic, genai_system, populate_caller_metadata)

    async def ready(self) -> None:
        """Ask for the model's entry in the catalog."""
        await self._endpoint.get(f"/v1/models/{quote(self.model, safe='')}")

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        return anthropic.read_response(await self._endpoint.post("/v1/messages", anthropic.request_body(request)))

    async def _send_unconstrained(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        """A forced tool holds the model to a schema better than words do, unless the caller has tools of its own."""
        if request.output is None or request.tools:
            return await super()._send_unconstrained(request, on_delta)
        return anthropic.uncoerced(await self._send(anthropic.coerced(request, request.output), on_delta))


class GeminiProvider(HttpProvider):
    """A model behind Google's Gemini API. No call can stream."""

    def __init__(
        self,
        *,
        model: str,
        api_key: str | None = None,
        base_url: str = "https://generativelanguage.googleapis.com",
        timeout: float | None = DEFAULT_TIMEOUT,
        transport: Transport | None = None,
        capabilities: Capabilities = _CAPABLE,
        genai_system: str = "gemini",
        populate_caller_metadata: bool = False,
    ) -> None:
        endpoint = Endpoint(
            without_version(base_url, "/v1beta"),
            api_key=api_key,
            key_header="x-goog-api-key",
            timeout=timeout,
            transport=transport,
            classifier=gemini.classify_failure,
        )
        atomic = replace(capabilities, streaming=False)
        super().__init__(endpoint, model, atomic, genai_system, populate_caller_metadata)
        self._path = f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}"

    async def ready(self) -> None:
        """Ask for the model's entry in the catalog."""
        await self._endpoint.get(self._path)

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        body = gemini.request_body(request)
        return gemini.read_response(await self._endpoint.post(f"{self._path}:generateContent", body))
