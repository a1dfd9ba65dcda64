"""Claims on a response's vectors and results, against the mock's replies (retrieval-provider §4, §6)."""

import base64
import struct
from itertools import accumulate

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.retrieval import vector_length
from conformkit.suites.openarmature.claims.retrieval_provider._call import call, chunks, replies, response, texts
from conformkit.suites.openarmature.judge.query import Query, it, together


def _vectors_in(reply: Json) -> Json:
    if isinstance(reply, list):
        return reply
    if "embeddings" in reply:
        return reply["embeddings"]["float"]
    return [_decoded(entry["embedding"]) for entry in sorted(reply["data"], key=lambda entry: entry["index"])]


def _decoded(embedding: Json) -> Json:
    if not isinstance(embedding, str):
        return embedding
    packed = base64.b64decode(embedding)
    return list(struct.unpack_from(f"<{len(packed) // 4}f", packed))


def _results_in(replies: list[Json], chunks: list[Json]) -> list[Json]:
    """Each result that the mock gave, with its index into the caller's whole list."""
    offsets = accumulate(map(len, chunks), initial=0)
    return [
        {
            "index": offset + entry["index"],
            "relevance_score": entry.get("relevance_score", entry.get("score")),
            "echo": entry.get("document", entry.get("text")),
        }
        for reply, offset in zip(replies, offsets, strict=False)
        for entry in (reply if isinstance(reply, list) else reply["results"])
    ]


def _with_echoes(results: list[Json], offered: list[Json]) -> list[Json]:
    """What each result holds as its `document`, beside the mock's echo and that echo's kind."""
    echoes = {entry["index"]: entry["echo"] for entry in offered}
    return [{"document": result.get("document"), **_described(echoes[result["index"]])} for result in results]


def _described(echo: Json) -> dict[str, Json]:
    if not isinstance(echo, dict):
        return {"kind": "absent" if echo is None else "string", "text": echo}
    if isinstance(echo.get("text"), str):
        return {"kind": "text", "text": echo["text"]}
    return {"kind": "other", "text": None}


def _best(scores: list[float], count: int) -> list[float]:
    return sorted(scores, reverse=True)[:count]


_vectors = response["vectors"]
_due_vectors = replies.each(it.map(_vectors_in)).flatten().named("due_vectors")
_in_input_order = _vectors.equals(_due_vectors)

_results = response["results"]
_offered = replies.map(_results_in, chunks).named("offered")
_scores = _results.each("relevance_score")
_descending = _scores.nonempty().equals(_scores.map(_best, _scores.count()))
_pair = together(it["index"], it["relevance_score"])
_absolute = _results.all(_offered.each(_pair).contains(_pair))
_all_returned = _results.count().equals(_offered.count())


def _echoes_surface(**kind: str) -> Query:
    return _results.map(_with_echoes, _offered).where(**kind).all(it["document"].equals(it["text"]))


CLAIMS = {
    "vectors_length_matches_input_length": _vectors.count().equals(texts.count()),
    "all_vectors_same_dimensionality": _vectors.each(it.count()).all_same(),
    "dimensions_field_matches_inner_vector_length": response["dimensions"].equals(response.then(vector_length)),
    "vector_at_index_zero_matches_first_input": _vectors[0].equals(_due_vectors[0]),
    "vector_at_index_one_matches_second_input": _vectors[1].equals(_due_vectors[1]),
    "vector_at_index_two_matches_third_input": _vectors[2].equals(_due_vectors[2]),
    "vectors_in_input_order": _in_input_order,
    "vectors_concatenated_in_input_order": _in_input_order,
    "vectors_assembled_from_embeddings_float_in_input_order": _in_input_order,
    "base64_embedding_decoded_to_float_vector": _in_input_order,
    "decoded_vectors_in_input_order": _in_input_order,
    # Ranking
    "results_sorted_by_relevance_descending": _descending,
    "results_globally_sorted_by_score_descending_across_chunks": _descending,
    "each_index_valid_into_input_documents": _results.each("index").all(it.at_least(0) & ~it.at_least(texts.count())),
    "no_duplicate_index_across_stitched_results": _results.each("index").all_distinct(),
    "chunk_local_indices_rebased_to_absolute_positions": _absolute,
    "result_indices_are_absolute_into_original_document_list": _absolute,
    "top_k_honored_after_global_sort": _scores.equals(_offered.each("relevance_score").map(_best, call["top_k"])),
    "result_count_matches_response": _all_returned,
    "result_count_equals_top_k": _results.count().equals(call["top_k"]),
    "result_count_at_most_top_k": _results.count().at_most(call["top_k"]),
    "result_count_at_most_document_count": _results.count().at_most(texts.count()),
    "result_count_below_top_k_permitted": _all_returned & ~_results.count().at_least(call["top_k"]),
    "top_k_exceeding_document_count_permitted": _all_returned & ~call["top_k"].at_most(texts.count()),
    # Echoes
    "echoed_document_preserved_verbatim": _echoes_surface(kind="string"),
    "echoed_documents_preserved_verbatim": _echoes_surface(kind="string"),
    "echoed_text_preserved_verbatim_on_document": _echoes_surface(kind="string"),
    "empty_string_echo_present_surfaced_as_empty_string": _echoes_surface(text=""),
    "textdoc_object_unwrapped_to_text": _echoes_surface(kind="text"),
    "imagedoc_maps_document_to_null": _echoes_surface(kind="other"),
    "per_result_document_shape_variance_preserved": _echoes_surface(),
    "absent_echo_surfaced_as_null": _echoes_surface(kind="absent"),
    "omitted_echo_left_null_not_autofilled": _echoes_surface(kind="absent"),
    "document_null_when_provider_omits_echo": _echoes_surface(kind="absent"),
    "echo_not_fabricated_from_input_documents": _echoes_surface(kind="absent"),
    "every_document_null_when_cohere_omits_echo": _results.none(it.is_set("document")),
}
