"""What every embedding and rerank client has: a bound model, a connection pool, and a report of each call."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Protocol, Self, TypedDict

from conformkit.armature._calls import ProviderCallEvent, Stopwatch, call_fields, failure_fields, request_fields
from conformkit.armature._http import (
    DEFAULT_TIMEOUT,
    Endpoint,
    Failure,
    ProviderError,
    ProviderModelNotLoaded,
    ProviderUnavailable,
    Router,
    Transport,
    classify,
    under_origin,
)
from conformkit.armature._records import CallConfig
from conformkit.armature.context import observed_call_site


class ClientOptions(TypedDict, total=False):
    """The keywords that every provider takes."""

    api_key: str | None
    timeout: float | None
    transport: Transport | None
    genai_system: str
    populate_caller_metadata: bool


class Report(Protocol):
    """Dispatches a call's event, given the fields that its outcome adds."""

    def __call__(self, event_type: type[ProviderCallEvent], /, **outcome: object) -> None: ...


class Client(ABC):
    """A provider that is bound to one model at one server. It keeps no state between calls, and never retries."""

    system: ClassVar[str]
    _router: Router = staticmethod(under_origin)

    def __init__(
        self,
        base_url: str,
        model: str,
        chunk_size: int | None,
        *,
        api_key: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        transport: Transport | None = None,
        genai_system: str | None = None,
        populate_caller_metadata: bool = False,
    ) -> None:
        if chunk_size is not None and chunk_size < 1:
            raise ValueError(f"chunk_size must be at least 1, not {chunk_size}")
        self._model = model
        self._chunk_size = chunk_size
        self._provider = genai_system or self.system
        self._populate_caller_metadata = populate_caller_metadata
        self._endpoint = Endpoint(
            base_url,
            api_key=api_key,
            timeout=timeout,
            transport=transport,
            classifier=classify_call,
            router=self._router,
        )

    @property
    def model(self) -> str:
        """The bound model."""
        return self._model

    def __repr__(self) -> str:
        return f"{type(self).__name__}(model={self._model!r}, base_url={self._endpoint.url!r})"

    async def ready(self) -> None:
        """Return if the model can serve, and raise its category if not. This sends one short, unobserved request."""
        try:
            await self._probe()
        except ProviderUnavailable as error:
            if error.status and classify(Failure(error.status, error.body)) is ProviderModelNotLoaded:
                raise ProviderModelNotLoaded(str(error), status=error.status, body=error.body) from error
            raise

    async def aclose(self) -> None:
        """Close the pooled connections."""
        await self._endpoint.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    @abstractmethod
    async def _probe(self) -> None:
        """Make the smallest call that shows the model to work."""

    @contextmanager
    def _reported(
        self, failed: type[ProviderCallEvent], config: CallConfig, **request: object
    ) -> Iterator[Report | None]:
        """Dispatch `failed` if the block raises, and yield the way to report its success, or None if nobody listens."""
        site = observed_call_site()
        if site is None:
            yield None
            return
        stopwatch = Stopwatch()
        call = call_fields(site, self._populate_caller_metadata) | request_fields(config.declared(), config.extras)
        call |= {"provider": self._provider, "model": self._model, **request}

        def report(event_type: type[ProviderCallEvent], /, **outcome: Any) -> None:
            site.dispatch(event_type(**call | outcome, latency_ms=stopwatch.elapsed_ms()))

        try:
            yield report
        except ProviderError as error:
            report(failed, **failure_fields(error))
            raise


def classify_call(failure: Failure) -> type[ProviderError]:
    """The category of a failed call. In §8 every 5xx is `provider_unavailable`, even from a model that is loading."""
    return ProviderUnavailable if failure.status >= 500 else classify(failure)
