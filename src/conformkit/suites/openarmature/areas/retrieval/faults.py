"""Faults in embedding and reranking (retrieval-provider)."""

import struct
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import ModuleType
from typing import Any

from msgspec.structs import replace as replace_field

from conformkit.armature.retrieval import chunks, cohere, embedding, rerank, tei, validation, wire
from conformkit.armature.retrieval.client import Client
from conformkit.armature.retrieval.embedding import EmbeddingClient
from conformkit.armature.retrieval.rerank import RerankClient
from conformkit.audit.faults import Fault, Patch, around
from conformkit.suites.openarmature.areas.retrieval import lowering
from conformkit.suites.openarmature.areas.retrieval.directives import RetrievalReply
from conformkit.suites.openarmature.audit.stand_ins import Real, refuses, skipped, skipped_async, then


async def _embed_first(embed: Real, client: EmbeddingClient, texts: Sequence[str], config: Any) -> Any:
    with suppress(Exception):
        await client._endpoint.post(client._mapping.path, client._mapping.write(texts, config))
    return await embed(client, texts, config)


async def _rerank_first(real: Real, client: RerankClient, *call: Any) -> Any:
    with suppress(Exception):
        await client._endpoint.post(client._mapping.path, client._mapping.write(*call))
    return await real(client, *call)


def _is_invalid_rerank(_: object, query: str, documents: Sequence[str], top_k: int | None, _config: object) -> bool:
    return not (query and documents) or refuses(validation.require_positive, "top_k", top_k)


def _in_reply_order(read: Real, reply: Any) -> Any:
    vectors = read(reply)
    return [vectors[entry["index"]] for entry in reply["data"]]


def _chunks_unchecked(stitch: Real, parts: Sequence[wire.Embedded]) -> Any:
    vectors = [vector for part in parts for vector in stitch([part]).vectors]
    return replace(stitch([replace(part, vectors=[]) for part in parts]), vectors=vectors)


def _byte_swapped(vector: list[float]) -> list[float]:
    return list(struct.unpack(f">{len(vector)}f", struct.pack(f"<{len(vector)}f", *vector)))


async def _echo_filled(real: Real, client: RerankClient, query: str, documents: Sequence[str], *rest: object) -> Any:
    response, ranked = await real(client, query, documents, *rest)
    results = [each.model_copy(update={"document": each.document or documents[each.index]}) for each in ranked.results]
    return response.model_copy(update={"results": results}), replace(ranked, results=results)


def _is_chunked(parts: Sequence[object], *_: object) -> bool:
    return len(parts) > 1


def _extra_wins(mapping: ModuleType, key: str) -> Patch:
    def wrong(join: Real, body: dict[str, object], extras: Mapping[str, object], **rules: object) -> object:
        return join(body | {key: extras[key]}, extras, **rules)

    return around(mapping, "with_extras", wrong, lambda body, extras, **_: key in body and key in extras)


def _always_managed(mapping: ModuleType, key: str) -> Patch:
    def wrong(join: Real, body: dict[str, object], extras: Mapping[str, object], **rules: object) -> object:
        return join(body | {key: None}, extras, **rules)

    return around(mapping, "with_extras", wrong, lambda body, extras, **_: key not in body and key in extras)


_MANAGED_KEY_FAULTS = (
    Fault(
        "empty-precision-as-malformed",
        "Ignores an extra `embedding_types` that holds an empty string.",
        around(
            cohere,
            "with_extras",
            lambda join, body, extras, **rules: join(body, {**extras, "embedding_types": []}, **rules),
            lambda _, extras, **_rules: isinstance(listed := extras.get("embedding_types"), list) and "" in listed,
        ),
        since="0.117.0",
    ),
    *(
        Fault(
            name,
            f"Lets an extra replace the `{key}` that the mapping sets.",
            _extra_wins(mapping, key),
            since="0.117.0",
        )
        for name, mapping, key in (
            ("cohere-extra-replaces-output-dimension", cohere, "output_dimension"),
            ("cohere-extra-replaces-input-type", cohere, "input_type"),
            ("tei-extra-replaces-dimensions", tei, "dimensions"),
            ("tei-extra-replaces-prompt-name", tei, "prompt_name"),
        )
    ),
    *(
        Fault(
            name,
            f"Refuses an extra `{key}` although the mapping sets none.",
            _always_managed(mapping, key),
            since="0.117.0",
        )
        for name, mapping, key in (
            ("cohere-output-dimension-always-managed", cohere, "output_dimension"),
            ("tei-prompt-name-always-managed", tei, "prompt_name"),
        )
    ),
)


_STATUS_BY_WORD = {"auth": 401, "ratelimit": 429, "invalid": 400}


def _status_from_raises(on_wire: Real, reply: RetrievalReply) -> Any:
    error_type = reply.raises.error_type.lower() if reply.raises else ""
    status = next((status for word, status in _STATUS_BY_WORD.items() if word in error_type), 503)
    return on_wire(replace_field(reply, status=status))


FAULTS = (
    *_MANAGED_KEY_FAULTS,
    Fault(
        "vendor-cap-too-high",
        "Sends a vendor one text more than it takes.",
        around(chunks, "split", lambda real, texts, size: real(texts, size + 1), lambda _, size: size in (32, 2048)),
    ),
    Fault(
        "ready-asks-nothing",
        "Returns from `ready()` whatever the server knows of the model.",
        around(Client, "ready", skipped_async),
    ),
    Fault(
        "tei-raw-wrapped",
        "Wraps a reply that is an array in an object, for `raw`.",
        around(chunks, "raw_of", then(lambda raw: {"data": raw}), lambda replies: isinstance(replies[0], list)),
    ),
    Fault(
        "raises-overrides-category",
        "Takes a mock failure's category from the name under `raises`, not from its status.",
        around(lowering, "_on_wire", _status_from_raises, lambda reply: reply.raises),
    ),
    Fault(
        "embedding-sent-before-validation",
        "Sends an empty input, and only then raises provider_invalid_request.",
        around(EmbeddingClient, "_embed", _embed_first, lambda _, texts, _config: not texts),
    ),
    Fault(
        "rerank-sent-before-validation",
        "Sends an invalid rerank call, and only then raises provider_invalid_request.",
        around(RerankClient, "_rerank", _rerank_first, _is_invalid_rerank),
    ),
    Fault(
        "vectors-in-reply-order",
        "Returns vectors as the reply lists them, whatever their indices.",
        around(wire, "vectors_in_input_order", _in_reply_order),
    ),
    Fault(
        "vector-count-unchecked",
        "Returns more or fewer vectors than there were inputs.",
        around(validation, "require_one_vector_each", skipped, lambda vectors, count: 0 < len(vectors) != count),
    ),
    Fault(
        "dimensions-checked-per-chunk",
        "Returns vectors whose length differs from one chunk to the next.",
        around(embedding, "stitch", _chunks_unchecked, _is_chunked),
    ),
    Fault(
        "base64-read-big-endian",
        "Decodes a base64 vector in the wrong byte order.",
        around(wire, "decode_base64", then(_byte_swapped)),
    ),
    Fault(
        "partial-usage-summed",
        "Sums the usage of the chunks that report one, although others do not.",
        around(
            chunks,
            "total",
            lambda real, figures: real([each or 0 for each in figures]),
            lambda figures: any(figures) and None in figures,
        ),
    ),
    Fault(
        "last-chunk-names-response",
        "Takes a chunked call's response id from its last reply.",
        around(
            embedding,
            "stitch",
            lambda real, parts: replace(real(parts), response_id=parts[-1].response_id),
            _is_chunked,
        ),
    ),
    Fault(
        "rerank-unsorted",
        "Returns results in the provider's order.",
        around(rerank, "best_first", lambda _, results: results),
    ),
    Fault(
        "chunk-indices-not-rebased",
        "Returns indices into a chunk, not into the caller's documents.",
        around(rerank, "rebase", lambda _, part, _offset: part, lambda _, offset: offset),
    ),
    Fault(
        "top-k-ignored-across-chunks",
        "Returns the results of every chunk, past `top_k`.",
        around(rerank, "stitch", lambda real, parts, _: real(parts, None), _is_chunked),
    ),
    Fault(
        "negative-index-accepted",
        "Checks a result's index against the upper bound alone.",
        around(
            validation, "require_indices_in_range", skipped, lambda results, _: any(each.index < 0 for each in results)
        ),
    ),
    Fault(
        "index-one-past-end-accepted",
        "Accepts a result whose index equals the number of documents.",
        around(
            validation,
            "require_indices_in_range",
            lambda real, results, count: real(results, count + 1),
            lambda results, count: any(each.index == count for each in results),
        ),
    ),
    Fault(
        "duplicate-index-accepted",
        "Returns two results for one document.",
        around(
            validation,
            "require_distinct_indices",
            skipped,
            lambda results: len({each.index for each in results}) < len(results),
        ),
    ),
    Fault(
        "echo-filled-from-input",
        "Fills in a result's document from the caller's list.",
        around(RerankClient, "_rerank", _echo_filled),
    ),
    Fault(
        "empty-echo-as-null",
        "Takes an echoed document of no characters for none.",
        around(wire, "echoed_text", then(lambda text: text or None), lambda echo: echo is not None),
    ),
)
