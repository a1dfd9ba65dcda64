"""What a mock server answers a provider's request with."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Meta, Struct

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.fixture.shapes import dated

Status = Annotated[int, Meta(ge=200, le=599)]

LITERAL_ERROR = "X-Mock-Raises"
"""The header of a reply whose error must surface under the envelope's own type and message."""

TOOL_CHOICE_ECHO = "<request_tool_choice_name>"
"""In a reply, stands for the name of the tool that the request forced."""


class MockReply(Struct, frozen=True):
    """`body` goes as JSON, and each item of `stream_body` as a server-sent event, which `{event, data}` names.

    With `connection_failure` the connection breaks: after the events if there are any, and otherwise at once.
    The reply begins after `delay_ms`.
    """

    status: Status = 200
    headers: dict[str, str | float] = {}
    body: Any = None
    stream_body: list[dict[str, Any] | str] | None = None
    connection_failure: bool = False
    delay_ms: Annotated[float, Meta(ge=0, le=60_000)] = 0


class Filler(Struct, frozen=True, omit_defaults=True):
    """Stands for a long text: as many whole `char`s as fit in `bytes` bytes of UTF-8 (§5.1)."""

    bytes: Annotated[int, Meta(ge=0, le=4 * 1024 * 1024)]
    char: str = "A"

    @property
    def text(self) -> str:
        return self.char * (self.bytes // (len(self.char.encode()) or 1))


class LiteralError(Struct, frozen=True):
    """The type and the message that a failing reply's error must have (§5.15)."""

    error_type: str
    message: str = ""
    message_repeat: Annotated[Filler | None, dated(since="0.116.0")] = None

    def reply(self, status: int) -> MockReply:
        """The two travel in the error envelope, so the provider itself still classifies the status."""
        message = self.message_repeat.text if self.message_repeat else self.message
        error = {"type": self.error_type, "message": message}
        return MockReply(status, body={"error": error}, headers={LITERAL_ERROR: "true"})


def literal_error_faults(reply: Json) -> Iterator[str]:
    """What is wrong with the `raises` of a written reply, if it has one."""
    if (raises := reply.get("raises")) is None:
        return
    if (status := reply.get("status", 200)) < 300:
        yield f"This reply has `raises`, which needs a failing status, but its status is {status}."
    if ("message" in raises) == ("message_repeat" in raises):
        yield "`raises` needs `message` or `message_repeat`, and not both."
