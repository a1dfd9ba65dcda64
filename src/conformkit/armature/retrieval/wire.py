"""What a wire mapping is, and the pieces of the wire that several vendors share (retrieval-provider §8)."""

import base64
import math
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec

from conformkit.armature._http import ProviderInvalidRequest, ProviderInvalidResponse, read_as
from conformkit.armature.retrieval.config import EmbeddingRuntimeConfig, RerankRuntimeConfig
from conformkit.armature.retrieval.responses import RerankUsage, ScoredDocument

Body: TypeAlias = dict[str, Any]
Echo: TypeAlias = str | dict[str, Any] | None
Prefixes: TypeAlias = Mapping[str | None, str | None]


@dataclass(frozen=True, slots=True)
class Embedded:
    """What one embedding reply holds. A figure that the provider did not report is None."""

    vectors: list[list[float]]
    model: str | None = None
    response_id: str | None = None
    input_tokens: int | None = None


@dataclass(frozen=True, slots=True)
class Ranked:
    """What one rerank reply holds, in the provider's order. A figure that the provider did not report is None."""

    results: list[ScoredDocument]
    model: str | None = None
    response_id: str | None = None
    usage: RerankUsage | None = None


@dataclass(frozen=True, slots=True)
class EmbeddingMapping:
    """One vendor's embedding route: a pure function that writes a request, and one that reads a reply."""

    path: str
    write: Callable[[Sequence[str], EmbeddingRuntimeConfig], Body]
    read: Callable[[object], Embedded]


@dataclass(frozen=True, slots=True)
class RerankMapping:
    """One vendor's rerank route. `sends_top_k` is false where the wire has no field for it."""

    path: str
    write: Callable[[str, Sequence[str], int | None, RerankRuntimeConfig], Body]
    read: Callable[[object], Ranked]
    sends_top_k: bool = True


class _IndexedVector(msgspec.Struct):
    index: int
    embedding: list[float] | str


class _IndexedVectors(msgspec.Struct):
    data: list[_IndexedVector]


class _Result(msgspec.Struct):
    index: int
    relevance_score: float
    document: Echo = None


class _Results(msgspec.Struct):
    results: list[_Result]


def fields(**values: object) -> Body:
    """A request body without the fields that are unset (llm-provider §6, Null-skip semantics)."""
    return {name: value for name, value in values.items() if value is not None}


def prefixed(texts: Sequence[str], prefix: str | None) -> list[str]:
    """The texts as an asymmetric model wants them, on a wire that cannot say what they are for (§8.1, §8.3)."""
    return [f"{prefix or ''}{text}" for text in texts]


def wire_input_type(input_type: str, recognized: Mapping[str, str]) -> str:
    """The wire's name for `input_type`, at a mapping that declares a closed set (§2)."""
    if input_type not in recognized:
        raise ProviderInvalidRequest(f"input_type must be one of {', '.join(recognized)}, not {input_type!r}")
    return recognized[input_type]


def vectors_in_input_order(reply: object) -> list[list[float]]:
    """The vectors of a `data: [{index, embedding}]` reply, whose entries may come in any order (§4)."""
    entries = sorted(read_as(_IndexedVectors, reply).data, key=lambda entry: entry.index)
    for position, entry in enumerate(entries):
        if entry.index != position:
            raise ProviderInvalidResponse(
                f"the reply's vectors must have the indices 0 to {len(entries) - 1}, each once; "
                f"index {entry.index} stands where {position} belongs"
            )
    return [decode_base64(e.embedding) if isinstance(e.embedding, str) else e.embedding for e in entries]


def decode_base64(embedding: str) -> list[float]:
    """A vector sent as little-endian float32 values. A partial value is an error, never dropped or padded (§8.3)."""
    try:
        return [value for (value,) in struct.iter_unpack("<f", base64.b64decode(embedding, validate=True))]
    except (ValueError, struct.error) as error:
        raise ProviderInvalidResponse(f"an embedding is not base64 of whole float32 values: {error}") from error


def scored_results(reply: object) -> list[ScoredDocument]:
    """The entries of a `results: [{index, relevance_score, document?}]` reply."""
    return [scored(entry.index, entry.relevance_score, entry.document) for entry in read_as(_Results, reply).results]


def scored(index: int, score: float, echo: Echo) -> ScoredDocument:
    """One result. A score that is not finite could not be sorted."""
    if not math.isfinite(score):
        raise ProviderInvalidResponse(f"the score of document {index} is {score}, which is not a finite number")
    return ScoredDocument(index=index, relevance_score=score, document=echoed_text(echo))


def echoed_text(echo: Echo) -> str | None:
    """The text of a document's echo: a string itself, or an object's `text`. Other objects have none (§6)."""
    text = echo.get("text") if isinstance(echo, dict) else echo
    return text if isinstance(text, str) else None


def rerank_usage(*, search_units: int | None = None, input_tokens: int | None = None) -> RerankUsage | None:
    """A usage record exists only when at least one figure was reported (§6)."""
    if search_units is None and input_tokens is None:
        return None
    return RerankUsage(search_units=search_units, input_tokens=input_tokens)
