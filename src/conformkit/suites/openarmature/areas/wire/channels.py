"""The HTTP requests that providers sent to the mocks."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict

from conformkit.suites.openarmature.observation import Channel

Operation: TypeAlias = Literal["llm", "embed", "rerank"]


class WireRequest(TypedDict):
    """`content` is the body as it was sent, and `body` its JSON value, or null. Header names are in lower case.

    `reply` is the position of the mock's answer in its list, and null when it gave none. `refusal` then says why.
    """

    operation: Operation
    method: str
    url: str
    headers: dict[str, str]
    content: str
    body: Any
    reply: int | None
    refusal: NotRequired[str]


CHANNELS = [
    Channel("wire_requests", list[WireRequest], "Each request that reached a mock, in order of arrival."),
]
