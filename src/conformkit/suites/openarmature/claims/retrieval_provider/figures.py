"""Claims on what a response and its event say about the call: usage, id, model, raw (retrieval-provider §4 to §7)."""

from conformkit.suites.openarmature.assertions.observers import events
from conformkit.suites.openarmature.claims.retrieval_provider._call import bound_model, config, replies, reply, response
from conformkit.suites.openarmature.judge.query import Query, it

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

CLAIMS = {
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
}
