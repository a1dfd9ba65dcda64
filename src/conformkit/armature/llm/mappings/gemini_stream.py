"""Merging the chunks of a Gemini stream into one `GenerateContentResponse` (llm-provider §8.3.6)."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct

from conformkit.armature._http import read_as, reported_text
from conformkit.armature.llm.mappings.conventions import Json
from conformkit.armature.llm.mappings.gemini import read_part, read_response
from conformkit.armature.llm.response import Response
from conformkit.armature.llm.streams import Assembly, Delta, cut_short, joined


class _Content(Struct):
    parts: list[dict[str, Any]] | None = None


class _Candidate(Struct):
    content: _Content | None = None
    index: int | None = None


class _Chunk(Struct):
    candidates: list[_Candidate] | None = None


class GeminiAssembly(Assembly):
    """The chunks of one stream so far. Parts add up, and any other field takes the last value that it had."""

    def __init__(self) -> None:
        self._reply: Json = {}
        self._candidate: Json | None = None
        self._content: Json = {}
        self._parts: list[Json] = []

    def add(self, event: Any) -> list[Delta]:
        candidates = read_as(_Chunk, event).candidates or []
        self._reply |= _carried(event)
        seen = len(self._parts)
        for candidate, fields in zip(candidates, event.get("candidates") or [], strict=True):
            if not candidate.index:  # With `candidateCount`, the others stream in the same chunks.
                self._candidate = (self._candidate or {}) | _carried(fields)
                self._content |= _carried(fields.get("content") or {})
                self._parts += (candidate.content.parts if candidate.content else None) or []
                break
        parts = map(read_part, self._parts[seen:])
        return [Delta("reasoning" if part.thought else "content", part.text) for part in parts if part.text]

    def is_whole(self) -> bool:
        finished = reported_text(self._candidate, "finishReason")
        return bool(finished or reported_text(self._reply, "promptFeedback", "blockReason"))

    def response(self) -> Response:
        if not self.is_whole():
            raise cut_short()
        if self._candidate is None:
            return read_response(self._reply)
        content = self._content | ({"parts": list(_rejoined(self._parts))} if self._parts else {})
        candidate = self._candidate | ({"content": content} if content else {})
        return read_response(self._reply | {"candidates": [candidate]})


def _carried(record: Json) -> Json:
    return {key: value for key, value in record.items() if value is not None}


def _rejoined(parts: list[Json]) -> Iterator[Json]:
    """Each run of unsigned answer, or of unsigned thought, as the one part that the stream cut it from."""
    for kind, group in groupby(parts, _kind_of_text):
        run = list(group)
        yield from run if kind is None else [run[0] | {"text": joined(part.get("text", "") for part in run)}]


def _kind_of_text(fields: Json) -> str | None:
    """None for a part that is never joined: one that is signed, or is not text."""
    part = read_part(fields)
    if part.text is None or part.thought_signature or part.function_call:
        return None
    return "thought" if part.thought else "answer"
