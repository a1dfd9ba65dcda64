"""What a mock server answers a provider's request with."""

from typing import Annotated, Any

from msgspec import Meta, Struct

Status = Annotated[int, Meta(ge=200, le=599)]


class MockReply(Struct, frozen=True):
    """`body` goes as JSON, and each item of `stream_body` as a server-sent event.

    With `connection_failure` the connection breaks: after the events if there are any, and otherwise at once.
    """

    status: Status = 200
    headers: dict[str, str | float] = {}
    body: Any = None
    stream_body: list[dict[str, Any] | str] | None = None
    connection_failure: bool = False
