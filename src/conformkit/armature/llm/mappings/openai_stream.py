"""Assembling a streamed Chat Completion into the response that an atomic call would give (llm-provider §8.1.6)."""

import json
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from conformkit.armature._http import read_as
from conformkit.armature.llm.mappings.conventions import Json, present
from conformkit.armature.llm.mappings.openai import Part, read_response, text_of
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.streams import Assembly, Delta, cut_short, joined


class _FunctionPiece(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _FunctionPiece | None = None


class _Pieces(Struct):
    content: str | list[Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Struct):
    index: int = 0
    delta: _Pieces | None = None
    finish_reason: str | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None


@dataclass(slots=True)
class _OpenCall:
    index: int | None
    id: str | None = None
    name: str | None = None
    arguments: list[str] = field(default_factory=list)

    def closed(self) -> Json:
        function = {"name": self.name, "arguments": joined(self.arguments)}
        return {"id": self.id, "type": "function", "function": function}


class OpenAIAssembly(Assembly):
    """The chunks of one stream so far."""

    def __init__(self) -> None:
        self._envelope: Json = {}
        self._deltas: list[Delta] = []
        self._calls: dict[int, _OpenCall] = {}
        self._finish_reason: str | None = None
        self._refused = False

    def add(self, event: Any) -> list[Delta]:
        seen = len(self._deltas)
        for choice in read_as(_Chunk, event).choices or ():
            if choice.index == 0:
                self._add_pieces(choice.delta or _Pieces())
                self._finish_reason = choice.finish_reason or self._finish_reason
        self._envelope |= {key: value for key, value in event.items() if value not in (None, "")}
        return self._deltas[seen:]

    def response(self) -> Response:
        """The whole response. Its `raw` has the atomic shape, and the last chunk's usage verbatim (§6)."""
        if self._finish_reason is None:
            raise cut_short()
        reasoning, text = self._text("reasoning"), self._text("content") or None
        said = {"content": None, "refusal": text} if self._refused and not self._calls else {"content": text}
        calls = [call.closed() for call in self._calls.values()]
        message = {"role": "assistant", **said} | present(reasoning_content=reasoning or None, tool_calls=calls)
        choice = {"index": 0, "message": message, "finish_reason": self._finish_reason}
        return read_response(self._envelope | {"object": "chat.completion", "choices": [choice]}, reasoning)

    def _add_pieces(self, pieces: _Pieces) -> None:
        if reasoning := pieces.reasoning_content or pieces.reasoning:
            self._deltas.append(Delta("reasoning", reasoning))
        if text := text_of(pieces.content):
            self._deltas.append(Delta("content", text))
        if pieces.refusal:
            self._refused = True
            self._deltas.append(Delta("content", pieces.refusal))
        for piece in pieces.tool_calls or ():
            call = self._calls.setdefault(self._call_key(piece), _OpenCall(piece.index))
            function = piece.function or _FunctionPiece()
            call.id = call.id or piece.id
            call.name = call.name or function.name
            arguments = function.arguments or ""
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _call_key(self, piece: _CallPiece) -> int:
        """The call that a piece extends, or the key for a new one.

        Some servers send no index, and some give every call index 0. There a new id opens a call, unless the piece is
        only more arguments, and a piece without an id extends the latest.
        """
        keys = [key for key, call in reversed(self._calls.items()) if piece.index in (None, call.index)]
        same = [key for key in keys if not piece.id or self._calls[key].id in (None, piece.id)]
        is_only_arguments = piece.function and piece.function.arguments and not piece.function.name
        return next(iter(same or (keys if is_only_arguments else ())), len(self._calls))

    def _text(self, kind: str) -> str:
        return joined(delta.text for delta in self._deltas if delta.kind == kind)
