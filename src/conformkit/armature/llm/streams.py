"""Reading a stream: the pieces that observers see at once, and the response that they add up to (llm-provider §6)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import aclosing
from typing import Any, Literal, NamedTuple, TypeAlias

from conformkit.armature._http import Endpoint, ProviderUnavailable
from conformkit.armature.llm.response import Response

DeltaKind: TypeAlias = Literal["content", "reasoning"]


class Delta(NamedTuple):
    """A piece of the answer, or of the reasoning before it."""

    kind: DeltaKind
    text: str


class Assembly(ABC):
    """The events of one stream so far. It rebuilds the vendor's atomic reply, so that one mapping reads both."""

    @abstractmethod
    def add(self, event: Any) -> list[Delta]:
        """Take in an event's JSON, and give the text that it carries. Pieces of tool calls are not among it."""

    @abstractmethod
    def response(self) -> Response:
        """The whole response, or `provider_unavailable` if the stream ended early."""

    def has_ended(self) -> bool:
        """Whether an event has said that the stream is over."""
        return False

    def is_whole(self) -> bool:
        """Whether a connection that breaks now leaves a complete answer."""
        return self.has_ended()


async def read_stream(
    endpoint: Endpoint, path: str, body: object, assembly: Assembly, on_delta: Callable[[Delta], None]
) -> Response:
    """Send `body`, pass on each piece of text as it arrives, and return the assembled response."""
    tokens = _WholeCharacters(on_delta)
    try:
        async with aclosing(endpoint.stream(path, body, assembly.has_ended)) as events:
            async for event in events:
                for delta in assembly.add(event):
                    tokens.pass_on(delta)
    except ProviderUnavailable as error:
        if error.status is not None or not assembly.is_whole():
            raise
    tokens.flush()
    return assembly.response()


def cut_short() -> ProviderUnavailable:
    """The error for a stream that closed in good order, but too soon."""
    return ProviderUnavailable("the stream ended before the model had finished")


def joined(pieces: Iterable[str]) -> str:
    """The pieces as one text. A server that counts in UTF-16 may cut a character in two, and the halves reunite."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _WholeCharacters:
    """Passes on the deltas that have text, and holds back half a character until its other half comes."""

    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        self._on_delta = on_delta
        self._held: dict[DeltaKind, str] = {}

    def pass_on(self, delta: Delta) -> None:
        text = joined([self._held.pop(delta.kind, ""), delta.text])
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._held[delta.kind] = text[:-1], text[-1]
        if text:
            self._on_delta(Delta(delta.kind, text))

    def flush(self) -> None:
        for kind, text in self._held.items():
            self._on_delta(Delta(kind, text))
