"""The HTTP requests that providers sent to the mocks."""

from typing import Any, Literal, TypeAlias, TypedDict

from conformkit.suites.openarmature.observation import Channel

Operation: TypeAlias = Literal["llm", "embed", "rerank"]


class WireRequest(TypedDict):
    """`content` is the body as it was sent, and `body` its JSON value, or null. Header names are in lower case.

    `reply` is the position of the mock's answer in its list, and null when the mock had none left to give.
    """

    operation: Operation
    method: str
    url: str
    headers: dict[str, str]
    content: str
    body: Any
    reply: int | None


CHANNELS = [
    Channel("wire_requests", list[WireRequest], "Each request that reached a mock, in order of arrival."),
]
