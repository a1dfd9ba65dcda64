"""Rebuilding Anthropic's `Message` from its stream of events (llm-provider §8.2.6)."""

from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from conformkit.armature._http import ProviderInvalidResponse, read_as, reported_text
from conformkit.armature.llm.mappings.anthropic import read_response
from conformkit.armature.llm.mappings.conventions import Json
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.schemas import parse_strictly
from conformkit.armature.llm.streams import Assembly, Delta, DeltaKind, cut_short, joined

# The field in which each type of delta carries its piece of text.
_TEXT_FIELDS = {"text_delta": "text", "thinking_delta": "thinking"}
_DELTA_KINDS: dict[str, DeltaKind] = {"text": "content", "thinking": "reasoning"}


class _Event(Struct):
    type: str


class _MessageStart(Struct):
    message: dict[str, Any]


class _BlockStart(Struct):
    index: int
    content_block: dict[str, Any]


class _Piece(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    partial_json: str = ""
    signature: str = ""
    citation: Any = None


class _BlockDelta(Struct):
    index: int
    delta: dict[str, Any]


class _MessageDelta(Struct):
    delta: dict[str, Any] | None = None
    usage: Any = None


@dataclass(slots=True)
class _OpenBlock:
    """A content block as its start event gave it, and the pieces that extend it."""

    entry: Json
    texts: dict[str, list[str]] = field(default_factory=dict)
    input_json: list[str] = field(default_factory=list)

    def extend(self, delta: Json) -> list[Delta]:
        """Apply a delta. One of an unknown type is ignored, and only a text or thinking block shows its pieces."""
        match read_as(_Event, delta).type:
            case "text_delta" | "thinking_delta" as kind:
                name = _TEXT_FIELDS[kind]
                text = getattr(read_as(_Piece, delta), name)
                self.texts.setdefault(name, [reported_text(self.entry, name) or ""]).append(text)
                return [Delta(_DELTA_KINDS[name], text)] if self.entry.get("type") == name else []
            # llama.cpp starts a `tool_use` block without its `input`.
            case "input_json_delta" if "input" in self.entry or self.entry.get("type") == "tool_use":
                self.input_json.append(read_as(_Piece, delta).partial_json)
            case "signature_delta":
                self.entry["signature"] = read_as(_Piece, delta).signature
            case "citations_delta":
                earlier = read_as(list[Any], self.entry.get("citations") or [])
                self.entry["citations"] = [*earlier, read_as(_Piece, delta).citation]
        return []

    def closed(self) -> Json:
        """The whole block. An input that is not JSON stays as the text that came."""
        entry = self.entry | {name: joined(pieces) for name, pieces in self.texts.items()}
        if text := joined(self.input_json):
            try:
                entry["input"] = parse_strictly(text)
            except ValueError:
                entry["input"] = text
        return entry


class AnthropicAssembly(Assembly):
    """The events of one Messages stream so far. Those of an unknown type, such as `ping`, are ignored."""

    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int, _OpenBlock] = {}
        self._stopped = False

    def add(self, event: Any) -> list[Delta]:
        match read_as(_Event, event).type:
            case "message_start":
                self._message = read_as(_MessageStart, event).message
            case "content_block_start":
                start = read_as(_BlockStart, event)
                self._blocks[start.index] = _OpenBlock(start.content_block)
            case "content_block_delta":
                change = read_as(_BlockDelta, event)
                if change.index not in self._blocks:
                    raise ProviderInvalidResponse(f"the stream extends block {change.index}, which it never started")
                return self._blocks[change.index].extend(change.delta)
            case "message_delta":
                self._update_message(event)
            case "message_stop":
                self._stopped = True
        return []

    def has_ended(self) -> bool:
        return self._stopped

    def response(self) -> Response:
        if not self._stopped:
            raise cut_short()
        content = [self._blocks[index].closed() for index in sorted(self._blocks)]
        return read_response(self._message | {"content": content or self._message.get("content", [])})

    def _update_message(self, event: Json) -> None:
        """Counts are cumulative, so each replaces the one before. Anthropic writes null for one that it leaves be."""
        change = read_as(_MessageDelta, event)
        self._message |= change.delta or {}
        self._message |= {key: value for key, value in event.items() if key not in ("type", "delta", "usage")}
        if isinstance(change.usage, dict):
            usage = earlier if isinstance(earlier := self._message.get("usage"), dict) else {}
            counts = {key: count for key, count in change.usage.items() if count is not None or key not in usage}
            self._message["usage"] = usage | counts
