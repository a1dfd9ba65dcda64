"""The provider interface (llm-provider §5), and the course of a call that all the HTTP providers share."""

from abc import ABC, abstractmethod
from asyncio import CancelledError
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, Protocol, Self, TypeVar, overload

from pydantic import BaseModel

from conformkit.armature._calls import Stopwatch
from conformkit.armature._http import Endpoint, ProviderError, ProviderInvalidRequest
from conformkit.armature.context import observed_call_site
from conformkit.armature.llm.config import RuntimeConfig
from conformkit.armature.llm.echoes import strike_inline_images
from conformkit.armature.llm.events import RetryReason
from conformkit.armature.llm.messages import Message, Tool, ToolChoice
from conformkit.armature.llm.reporting import CallReport
from conformkit.armature.llm.request import Plain, Request, read_request, readable_part, with_directive
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.retry import with_retries
from conformkit.armature.llm.streams import Delta
from conformkit.armature.llm.structured import OutputSchema, StructuredOutputInvalid, is_json_object, with_parsed
from conformkit.armature.llm.validation import Capabilities, validate_request, validate_response
from conformkit.armature.pipeline import RetryConfig
from conformkit.armature.versions import followed

Answer = TypeVar("Answer", bound=BaseModel)


class Provider(Protocol):
    """One model, which keeps no history, runs no tools, and takes calls concurrently."""

    async def ready(self) -> None:
        """Return if the model is reachable and serving, and raise the reason if it is not."""

    @overload
    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        *,
        response_schema: type[Answer],
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        stream: bool = False,
    ) -> Response[Answer | None]: ...

    @overload
    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        response_schema: Plain | type[BaseModel] | None = None,
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        *,
        stream: bool = False,
    ) -> Response: ...

    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        response_schema: Plain | type[BaseModel] | None = None,
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        *,
        stream: bool = False,
    ) -> Response:
        """The model's next message. With `stream`, observers also get each piece of it as it arrives."""


class HttpProvider(ABC):
    """A provider that reaches its model through a wire mapping. Close it, or use it with `async with`."""

    _stop_field: ClassVar[str]
    """The wire's name for stop sequences, under which extras may hold some."""

    def __init__(
        self, endpoint: Endpoint, model: str, capabilities: Capabilities, system: str, populate_caller_metadata: bool
    ) -> None:
        self.model = model
        self.capabilities = capabilities
        self._endpoint = endpoint
        self._system = system
        self._spec = followed()
        self._populate_caller_metadata = populate_caller_metadata

    def __repr__(self) -> str:
        return f"{type(self).__name__}(model={self.model!r}, base_url={self._endpoint.url!r})"

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the pooled connections."""
        await self._endpoint.aclose()

    @abstractmethod
    async def ready(self) -> None:
        """Return if the model is reachable and serving, and raise the reason if it is not."""

    @overload
    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        *,
        response_schema: type[Answer],
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        stream: bool = False,
    ) -> Response[Answer | None]: ...

    @overload
    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        response_schema: Plain | type[BaseModel] | None = None,
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        *,
        stream: bool = False,
    ) -> Response: ...

    async def complete(
        self,
        messages: Sequence[Message | Plain],
        tools: Sequence[Tool | Plain] | None = None,
        config: RuntimeConfig | Plain | None = None,
        response_schema: Plain | type[BaseModel] | None = None,
        tool_choice: ToolChoice | Plain | None = None,
        retry: RetryConfig | None = None,
        *,
        stream: bool = False,
    ) -> Response:
        """The model's next message. With `stream`, observers also get each piece of it as it arrives.

        Any record may be given as a dict of its fields. With a Pydantic model as `response_schema`, the response's
        `parsed` is an instance of it. A call that fails raises a `ProviderError`.
        """
        report = CallReport(observed_call_site(), self._system, self.model, self._populate_caller_metadata)
        request = None
        try:
            request = read_request(
                self.model, messages, tools, config, response_schema, tool_choice, stream, self._spec
            )
            attempt = partial(self._attempt, report)
            response = await (with_retries(attempt, request, retry) if retry else attempt(request, None))
        except ProviderError as error:
            if request is None:
                report.attempt(readable_part(self.model, messages, config, self._spec), error, None, 0.0)
            report.end(error)
            raise
        report.end(response)
        return response

    async def _attempt(self, report: CallReport, request: Request, reason: RetryReason | None) -> Response:
        stopwatch, sent = Stopwatch(), request
        try:
            validate_request(request, self.capabilities)
            sent = self._carrying_its_schema(request)
            response = with_parsed(await self._send(sent, report.token), request.output)
            validate_response(response, request.tools)
        except ProviderError as error:
            strike_inline_images(error, request.messages)
            refused_unsent = isinstance(error, ProviderInvalidRequest) and error.status is None
            report.attempt(request if refused_unsent else sent, error, reason, stopwatch.elapsed_ms())
            if self._shows_schema_ignored(sent, error):
                report.schema_not_honored()
            raise
        except CancelledError:
            report.cancelled(sent, reason, stopwatch.elapsed_ms())
            raise
        report.attempt(sent, response, reason, stopwatch.elapsed_ms())
        return response

    def _carrying_its_schema(self, request: Request) -> Request:
        if request.output is None:
            return request
        carry = self._natively if self.capabilities.structured_output else self._by_fallback
        return carry(request, request.output)

    def _natively(self, request: Request, output: OutputSchema) -> Request:
        """The request to send to a model that has a field for the schema."""
        return request.model_copy(update={"path": "native"})

    def _by_fallback(self, request: Request, output: OutputSchema) -> Request:
        """The request to send to a model that has none."""
        return with_directive(request, output, sort_keys=self._endpoint.sort_keys)

    def _shows_schema_ignored(self, sent: Request, error: ProviderError) -> bool:
        """A constrained model that was neither cut short nor refused writes a JSON object (observability §5.5.7)."""
        if not (isinstance(error, StructuredOutputInvalid) and sent.path == "native" and error.finish_reason == "stop"):
            return False
        may_be_cut = sent.config.stop_sequences or sent.config.extras.get(self._stop_field)
        return not (may_be_cut or is_json_object(error.output_content))

    @abstractmethod
    async def _send(self, request: Request, on_delta: Callable[[Delta], None]) -> Response:
        """One exchange with the server."""
