"""The providers: each joins a wire mapping to an endpoint."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from conformkit.armature._http import DEFAULT_TIMEOUT, Endpoint, ProviderUnavailable, Transport, under_api_root
from conformkit.armature.llm.mappings import anthropic, gemini, openai
from conformkit.armature.llm.mappings.anthropic_stream import AnthropicAssembly
from conformkit.armature.llm.mappings.conventions import classify_completion
from conformkit.armature.llm.mappings.dialects import fits_openai_strict_mode, for_anthropic
from conformkit.armature.llm.mappings.gemini_stream import GeminiAssembly
from conformkit.armature.llm.mappings.openai_stream import OpenAIAssembly
from conformkit.armature.llm.provider import HttpProvider
from conformkit.armature.llm.request import Request
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.streams import Delta, read_stream
from conformkit.armature.llm.structured import OutputSchema
from conformkit.armature.llm.validation import Capabilities
from conformkit.armature.versions import followed

_CAPABLE = Capabilities()


class OpenAIProvider(HttpProvider):
    """A model behind OpenAI's Chat Completions API, or a server that speaks it: vLLM, llama.cpp, LM Studio.

    `genai_system` names the server in events and spans. `preserve_key_order` sends a schema's properties in the order
    that they were written, which is the order in which a constrained model answers them. OpenAI's reasoning models need
    `max_tokens_field="max_completion_tokens"`.
    """

    _stop_field = "stop"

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
        preserve_key_order: bool = False,
        max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens",
    ) -> None:
        endpoint = Endpoint(
            base_url,
            api_key=api_key,
            timeout=timeout,
            transport=transport,
            sort_keys=not preserve_key_order,
            classifier=classify_completion,
            router=under_api_root,
        )
        super().__init__(endpoint, model, capabilities, genai_system, populate_caller_metadata)
        self._max_tokens_field = max_tokens_field

    async def ready(self) -> None:
        """Look for the model in the server's catalog. Raises a `ProviderError` if it cannot serve."""
        openai.require_serving(await self._endpoint.get("/v1/models"), self.model)

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        path, body = "/v1/chat/completions", openai.request_body(request, self._max_tokens_field)
        if not request.stream:
            return openai.read_response(await self._endpoint.post(path, body))
        return await read_stream(self._endpoint, path, body, OpenAIAssembly(), on_delta)

    def _natively(self, request: Request, output: OutputSchema) -> Request:
        path = "native" if fits_openai_strict_mode(output.json) else "native_unenforced"
        return request.model_copy(update={"path": path})


class AnthropicProvider(HttpProvider):
    """A model behind Anthropic's Messages API. Each call needs `max_tokens`.

    With `adapt_schemas`, a `response_schema` that the API would refuse goes in a form that it takes. That is the
    default, unless the program names a spec version. A Pydantic model is always adapted.
    """

    _stop_field = "stop_sequences"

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
        preserve_key_order: bool = False,
        adapt_schemas: bool | None = None,
    ) -> None:
        endpoint = Endpoint(
            base_url,
            api_key=api_key,
            key_header="x-api-key",
            headers={"anthropic-version": "2023-06-01"},
            timeout=timeout,
            transport=transport,
            sort_keys=not preserve_key_order,
            classifier=classify_completion,
        )
        super().__init__(endpoint, model, _as_of_version(capabilities), genai_system, populate_caller_metadata)
        self._adapt_schemas = _adapts(adapt_schemas)

    async def ready(self) -> None:
        """Ask for the model's entry in the catalog. Raises a `ProviderError` if it cannot serve."""
        try:
            await self._endpoint.get(f"/v1/models/{quote(self.model, safe='')}")
        except ProviderUnavailable as error:
            if error.status != 404:
                raise
            # Other servers that speak this wire, such as llama.cpp, only list their models.
            openai.require_serving(await self._endpoint.get("/v1/models"), self.model)

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        path, body = "/v1/messages", anthropic.request_body(request)
        if request.stream:
            response = await read_stream(self._endpoint, path, body, AnthropicAssembly(), on_delta)
        else:
            response = anthropic.read_response(await self._endpoint.post(path, body))
        return anthropic.uncoerced(response) if request.path == "tool_coercion" else response

    def _natively(self, request: Request, output: OutputSchema) -> Request:
        if not (self._adapt_schemas or output.model):
            return super()._natively(request, output)
        if (adapted := for_anthropic(output.json)) is None:
            return super()._by_fallback(request, output)
        return request.model_copy(update={"output": OutputSchema(adapted), "path": "native"})

    def _by_fallback(self, request: Request, output: OutputSchema) -> Request:
        """A forced tool holds the model to a schema better than words do, but rules out other tools, and thinking."""
        if request.tools or request.config.extras.keys() & {"tools", "thinking"}:
            return super()._by_fallback(request, output)
        return anthropic.coerced(request, output)


class GeminiProvider(HttpProvider):
    """A model behind Google's Gemini API.

    With `adapt_schemas`, a tool schema that the API would refuse as `parameters` goes as `parametersJsonSchema`. That
    is the default, unless the program names a spec version.
    """

    _stop_field = "stopSequences"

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
        preserve_key_order: bool = False,
        adapt_schemas: bool | None = None,
    ) -> None:
        endpoint = Endpoint(
            base_url,
            api_key=api_key,
            key_header="x-goog-api-key",
            timeout=timeout,
            transport=transport,
            sort_keys=not preserve_key_order,
            classifier=gemini.classify_failure,
        )
        super().__init__(endpoint, model, _as_of_version(capabilities), genai_system, populate_caller_metadata)
        self._adapt_schemas = _adapts(adapt_schemas)
        self._path = f"/v1beta/models/{quote(model.removeprefix('models/'), safe='')}"

    async def ready(self) -> None:
        """Ask for the model's entry in the catalog. Raises a `ProviderError` if it cannot serve."""
        await self._endpoint.get(self._path)

    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        body = gemini.request_body(request, self._adapt_schemas)
        if not request.stream:
            return gemini.read_response(await self._endpoint.post(f"{self._path}:generateContent", body))
        path = f"{self._path}:streamGenerateContent?alt=sse"
        return await read_stream(self._endpoint, path, body, GeminiAssembly(), on_delta)


def _as_of_version(capabilities: Capabilities) -> Capabilities:
    """Before proposal 0128, the Anthropic and Gemini mappings had to refuse to stream."""
    return capabilities if followed().since("0.121.0") else replace(capabilities, streaming=False)


def _adapts(adapt_schemas: bool | None) -> bool:
    """Unless it says otherwise, a program that names a spec version gets that version's wire to the letter."""
    return not followed().named if adapt_schemas is None else adapt_schemas
