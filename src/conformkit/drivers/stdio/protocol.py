"""The messages of the stdio protocol, and their form on the wire: one JSON object a line."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args

import msgspec
from msgspec import Struct, field

from conformkit.runner import jsontext
from conformkit.runner.driver import Json

VERSION = 1
PLANS = 2
"""The version in which a spec that has Plans is played by them."""

MAX_LINE_BYTES = 32 * 2**20


class ProtocolError(Exception):
    """A line is not a message that may come at this point."""


class Hello(Struct, frozen=True, tag="hello"):
    """The kit's first line. `specs` are those that it may ask for, or null for any.

    `protocol` is always 1, and the driver may answer with any of `protocols`.
    """

    protocol: int
    kit: str
    specs: list[str] | None = None
    protocols: list[int] = field(default_factory=lambda: [VERSION])


class Ready(Struct, frozen=True, tag="ready"):
    """The driver's first line. `specs` maps each spec that it plays to the version that it targets.

    In the specs that it `follows`, it also plays by the rules of whichever version a Scenario names. Under
    protocol 2 it is sent only Plans that need no more than its `features`.
    """

    protocol: int
    name: str
    version: str
    specs: dict[str, str]
    capabilities: list[str]
    follows: list[str] = []
    features: list[str] = []


class Play(Struct, frozen=True, tag="play"):
    """One Scenario. The driver answers with one line that repeats `id`, within `timeout` seconds."""

    id: int
    spec: str
    timeout: float
    scenario: Json


class PlayPlan(Struct, frozen=True, tag="plan"):
    """Under protocol 2, one Plan. It is answered as a Scenario is."""

    id: int
    spec: str
    timeout: float
    plan: Json


class Observed(Struct, frozen=True, tag="observation"):
    """What the implementation did. An error that the spec defines belongs in here."""

    id: int
    observation: Json


class Declined(Struct, frozen=True, tag="unsupported"):
    """The implementation lacks something that the Scenario asks for."""

    id: int
    message: str


class Broke(Struct, frozen=True, tag="error"):
    """The driver could not play the Scenario."""

    id: int
    message: str
    category: Literal[
        "driver_crashed",
        "driver_protocol",
        "driver_timeout",
        "fixture_directive_unknown",
        "fixture_schema_invalid",
        "fixture_version_unsupported",
        "harness_primitive_missing",
    ] = "driver_crashed"


Answer: TypeAlias = Observed | Declined | Broke
Request: TypeAlias = Play | PlayPlan
Message: TypeAlias = Hello | Ready | Request | Answer


def encode(message: Message) -> bytes:
    return jsontext.encode({"type": message.__struct_config__.tag, **msgspec.structs.asdict(message)}) + b"\n"


def read_hello(line: bytes) -> Hello:
    hello: Hello = _read(line, Hello, [VERSION])
    return hello


def read_ready(line: bytes, offered: Sequence[int] = (VERSION,)) -> Ready:
    ready: Ready = _read(line, Ready, offered)
    return ready


def read_play(line: bytes) -> Request:
    request: Request = _read(line, Request)
    return request


def read_answer(line: bytes, asked: int) -> Answer:
    answer: Answer = _read(line, Answer)
    if answer.id != asked:
        raise ProtocolError(f"the answer has id {answer.id}, but the request had id {asked}. Answer each request once.")
    return answer


def _read(line: bytes, kind: Any, versions: Sequence[int] = ()) -> Any:
    document = _parse(line)
    tags = [member.__struct_config__.tag for member in get_args(kind) or [kind]]
    if not isinstance(document, dict) or document.get("type") not in tags:
        raise ProtocolError(f"expected an object whose `type` is {' or '.join(tags)}, but got {_excerpt(line)}")
    if versions and document.get("protocol", VERSION) not in versions:
        raise ProtocolError(f"only protocol {' or '.join(map(str, versions))} is known, but got {_excerpt(line)}")
    try:
        return msgspec.convert(document, kind)
    except ValueError as error:
        raise ProtocolError(f"the `{document['type']}` message is malformed: {error}") from None


def _parse(line: bytes) -> Json:
    if len(line) > MAX_LINE_BYTES:
        raise ProtocolError(f"a line is longer than the limit of {MAX_LINE_BYTES // 2**20} MiB")
    try:
        return jsontext.decode(line, max_depth=jsontext.MAX_DEPTH + 1)
    except ValueError as error:
        raise ProtocolError(
            f"expected one line of JSON, but got {_excerpt(line)} ({error}). Logs belong on standard error."
        ) from None


def _excerpt(line: bytes) -> str:
    return repr(line[:120].rstrip(b"\r\n").decode(errors="replace")) + ("..." if len(line) > 120 else "")
