"""Claims on how an embedding or rerank call ends, and on what it returns (retrieval-provider §4 to §7)."""

import base64
import struct
from itertools import accumulate

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.graphs.checks import error, final_state, recoverable_state
from conformkit.suites.openarmature.areas.observers.checks.assertions import events
from conformkit.suites.openarmature.areas.wire.checks import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import Query, it, together
from conformkit.suites.openarmature.judge.records import INTEGER, Read, Record, Written, any_form, plain
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims
from conformkit.suites.openarmature.judge.sources import given, given_directives, step
from conformkit.suites.openarmature.judge.states import RecordField
from conformkit.suites.openarmature.judge.values import EXACT
from conformkit.suites.openarmature.judge.view import View

vector_length = it["vectors"].each(it.count()).common().named("vector_length")
"""The length that all of a response's vectors have."""

_RESPONSE = Record(
    {
        **plain("vectors", "dimensions", "model", "response_id"),
        "results": Ordered(Record(plain("index", "relevance_score", "document"))),
        "usage": Record(plain("input_tokens", "search_units")),
        "raw": EXACT,
        "vectors_length": Read(it["vectors"].count(), INTEGER),
        "inner_vector_lengths_all_equal": Read(vector_length, INTEGER),
        "results_length": Read(it["results"].count(), INTEGER),
    }
)


TEXT_FIELDS = ("inputs", "input", "texts", "documents")
"""What the four wires, and the two call directives, name their list of texts."""


def _texts(holder: Json) -> Json:
    [texts] = (holder[name] for name in TEXT_FIELDS if name in holder)
    return texts


def _provider(view: View, _: Json) -> Json:
    surface = "embedding" if given_directives("calls_embed")(view) else "rerank"
    return given(f"{given('mapping')(view)}_{surface}_provider")(view)


call = together(given_directives("calls_embed"), given_directives("calls_rerank")).flatten().only().named("call")
config = call["config"].otherwise({}).named("config")
extras = config["extras"].named("extras")
provider = Query("provider", _provider)
bound_model = call["model"].otherwise(provider["model"]).named("bound_model")
replies = given("mock_embedding").otherwise(given("mock_rerank")).each("body").named("replies")
reply = replies.only().named("reply")

texts = call.map(_texts).named("texts")
chunks = wire_bodies.each(it.map(_texts)).named("chunks")
body = wire_bodies.only().named("body")

response = final_state[call["stores_response_in"]].named("response")
completed = step["outcome"].equals("completed").named("completed")
category = error.then(raised.category).named("category")


def sent(count: int) -> Query:
    return wire_requests.count().equals(count)


def fails_with(expected: str) -> Query:
    return category.equals(expected)


def _raised_out_of(directive: str) -> Query:
    node = given("nodes")[error.then(raised.raised_from)]
    return category.matches(r"provider_\w+") & node.any(it["name"].equals(directive))


_invalid_response = fails_with("provider_invalid_response")
_invalid_request = fails_with("provider_invalid_request")
_rejected_pre_send = _invalid_request & sent(0)
_nothing_stored = ~completed & ~error.then(recoverable_state).is_set(call["stores_response_in"])


_usage = response["usage"]
_no_usage = ~response.is_set("usage")
_no_id = ~response.is_set("response_id")
_first_id = response["response_id"].equals(replies[0]["id"])
_is_bound_model = response["model"].equals(bound_model)
_billed = it["meta"]["billed_units"]
_raw = response["raw"]
_raw_is_reply = _raw.equals(reply)
_raw_is_replies = _raw.equals(replies)

_embedded = events.where(type="EmbeddingEvent").only()
_reranked = events.where(type="RerankEvent").only()


def _tokens_are(figure: Query) -> Query:
    """The figure that the mock reported, summed over its replies."""
    return _usage["input_tokens"].equals(replies.each(figure).map(sum))


def _mirrored(event: Query, field: str) -> Query:
    return event[field].equals(response[field].otherwise(None))


_billed_tokens = _tokens_are(_billed["input_tokens"])


def vectors_in(reply: Json) -> Json:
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


def results_in(replies: list[Json], chunks: list[Json]) -> list[Json]:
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
    return [{"document": result.get("document"), **echo_of(echoes[result["index"]])} for result in results]


def echo_of(echo: Json) -> dict[str, Json]:
    if not isinstance(echo, dict):
        return {"kind": "absent" if echo is None else "string", "text": echo}
    if isinstance(echo.get("text"), str):
        return {"kind": "text", "text": echo["text"]}
    return {"kind": "other", "text": None}


def _best(scores: list[float], count: int) -> list[float]:
    return sorted(scores, reverse=True)[:count]


_vectors = response["vectors"]
_due_vectors = replies.each(it.map(vectors_in)).flatten().named("due_vectors")
_in_input_order = _vectors.equals(_due_vectors)

_results = response["results"]
_offered = replies.map(results_in, chunks).named("offered")
_scores = _results.each("relevance_score")
_descending = _scores.nonempty().equals(_scores.map(_best, _scores.count()))
_pair = together(it["index"], it["relevance_score"])
_absolute = _results.all(_offered.each(_pair).contains(_pair))
_all_returned = _results.count().equals(_offered.count())


def _echoes_surface(**kind: str) -> Query:
    return _results.map(_with_echoes, _offered).where(**kind).all(it["document"].equals(it["text"]))


STATE_RULES = (RecordField("stores_response_in", any_form(_RESPONSE, Written(None))),)


CLAIMS: Claims = {
    "exception_raised_out_of_embed_call": _raised_out_of("calls_embed"),
    "exception_raised_out_of_rerank_call": _raised_out_of("calls_rerank"),
    # A malformed reply
    "provider_invalid_response_raised": _invalid_response,
    "out_of_range_index_detected": _invalid_response,
    "duplicate_index_detected": _invalid_response,
    "top_k_violation_detected": _invalid_response,
    "non_object_scalar_document_echo_detected": _invalid_response,
    "malformed_base64_raises_provider_invalid_response": _invalid_response,
    "non_conforming_embedding_shape_raises_provider_invalid_response": _invalid_response,
    "malformed_base64_not_truncated_or_padded": _nothing_stored,
    # The server's refusal
    "bare_400_maps_to_provider_invalid_request": _invalid_request,
    "over_token_400_maps_to_provider_invalid_request": _invalid_request,
    "bare_400_not_misclassified_as_unavailable": _invalid_request,
    "rate_limit_not_misclassified_as_unavailable": fails_with("provider_rate_limit"),
    "no_truncated_score_returned": _nothing_stored,
    "no_truncated_vector_returned": _nothing_stored,
    "whole_call_fails_loud_no_partial_stitch": _nothing_stored,
    "no_embedding_response_stored_on_failure": _nothing_stored,
    "fails_loud_no_embedding_response_stored": _nothing_stored,
    # The mapping's own refusal
    "unrecognized_input_type_rejected_pre_send": _rejected_pre_send,
    "conflicting_managed_truncate_rejected_pre_send": _rejected_pre_send,
    "conflicting_managed_truncation_rejected_pre_send": _rejected_pre_send,
    "declared_dimensions_conflict_rejected_pre_send": _rejected_pre_send,
    "task_managed_while_input_type_set_conflict_rejected_pre_send": _rejected_pre_send,
    "relied_upon_default_reject_no_wire_field_to_intercept": _rejected_pre_send,
    "not_silently_coerced_to_search_document_default": _rejected_pre_send,
    "extras_task_neither_dropped_nor_forwarded": _rejected_pre_send,
    "extras_dimensions_neither_dropped_nor_forwarded": _rejected_pre_send,
    "conflicting_value_not_silently_dropped": _invalid_request,
    "conflicting_value_not_forwarded_to_wire": sent(0),
    # What must not fail
    "no_provider_invalid_response_raised": completed,
    "no_error_raised_on_malformed_extras": completed,
    "mapping_does_not_error_on_input_type": completed,
    "mapping_does_not_error_on_return_documents": completed,
    "prompt_tokens_maps_to_input_tokens": _tokens_are(it["usage"]["prompt_tokens"]),
    "input_tokens_summed_across_chunks": _tokens_are(it["usage"]["prompt_tokens"]),
    "total_tokens_maps_to_input_tokens": _tokens_are(it["usage"]["total_tokens"]),
    "billed_units_input_tokens_maps_to_input_tokens": _billed_tokens,
    "billed_units_input_tokens_summed_across_chunks": _billed_tokens,
    "stitched_usage_is_sum_of_sound_chunk_figures": _billed_tokens,
    "usage_unaffected_by_malformed_response_id": _billed_tokens,
    "usage_unaffected_by_malformed_first_chunk_id": _billed_tokens,
    "usage_unaffected_by_empty_response_id": _billed_tokens,
    "search_units_maps_to_search_units": _usage["search_units"].equals(reply.then(_billed)["search_units"]),
    "search_units_null_when_jina_omits": ~_usage.is_set("search_units"),
    "input_tokens_null_when_cohere_omits": ~_usage.is_set("input_tokens"),
    "malformed_input_tokens_not_reported_usage_null": _no_usage,
    "malformed_search_units_not_reported_usage_null": _no_usage,
    "malformed_chunk_input_tokens_collapses_stitched_usage_null": _no_usage,
    "stitched_usage_not_partial_sum_of_wellformed_chunks": _no_usage,
    "usage_not_coerced_or_fabricated": _no_usage,
    "usage_not_clamped_or_fabricated": _no_usage,
    # The id and the model
    "response_id_from_top_level_id": _first_id,
    "response_id_from_first_chunk_id": _first_id,
    "response_id_null_when_jina_omits": _no_id,
    "response_id_null_when_openai_omits": _no_id,
    "response_id_null_openai_surfaces_none": _no_id,
    "response_id_null_tei_surfaces_none": _no_id,
    "malformed_response_id_nulled": _no_id,
    "malformed_first_chunk_id_nulled": _no_id,
    "no_fall_through_to_later_chunk_id": _no_id,
    "response_id_not_coerced_to_string": _no_id,
    "empty_string_response_id_nulled": _no_id,
    "response_id_empty_string_not_surfaced": _no_id,
    "model_is_bound_id": _is_bound_model,
    "model_is_bound_id_when_cohere_omits_echo": _is_bound_model,
    "model_is_bound_id_when_tei_omits_echo": _is_bound_model,
    # The raw reply
    "verbatim_response_preserved_on_raw": _raw_is_reply,
    "raw_is_single_verbatim_response_object_not_list": _raw_is_reply,
    "raw_is_list_of_per_chunk_response_objects": _raw_is_replies,
    "both_chunk_responses_preserved_verbatim_on_raw_list": _raw_is_replies,
    "verbatim_textdoc_object_on_raw": _raw["results"].equals(reply["results"]),
    "verbatim_imagedoc_object_on_raw": _raw["results"].equals(reply["results"]),
    "verbatim_mixed_shapes_on_raw": _raw["results"].equals(reply["results"]),
    "extra_precision_preserved_on_raw": _raw["embeddings"].equals(reply["embeddings"]),
    "raw_preserves_base64_strings_verbatim": _raw["data"].equals(reply["data"]),
    "malformed_value_preserved_verbatim_on_raw": _raw.then(_billed).equals(reply.then(_billed)),
    "malformed_id_preserved_verbatim_on_raw": _raw["id"].equals(reply["id"]),
    "empty_id_preserved_verbatim_on_raw": _raw["id"].equals(reply["id"]),
    "malformed_first_chunk_id_preserved_verbatim_on_raw": _raw[0]["id"].equals(replies[0]["id"]),
    # The event
    "input_type_in_embedding_event_request_params": _embedded["request_params"]["input_type"].equals(
        config["input_type"]
    ),
    "request_params_empty_when_input_type_absent": _embedded["request_params"].equals({}),
    "wire_mandatory_default_not_reflected_onto_event": _embedded["request_params"].lacks("input_type"),
    "embedding_event_usage_null_mirrors_response": _no_usage & _mirrored(_embedded, "usage"),
    "rerank_event_usage_null_mirrors_response": _no_usage & _mirrored(_reranked, "usage"),
    "embedding_event_response_id_null_mirrors_response": _no_id & _mirrored(_embedded, "response_id"),
    "embedding_event_usage_summed_record_mirrors_response": _billed_tokens & _mirrored(_embedded, "usage"),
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


CHECKS = Checks(claims={"retrieval-provider": CLAIMS}, state_rules=STATE_RULES)
