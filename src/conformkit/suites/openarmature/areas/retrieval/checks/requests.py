"""Claims on the requests that a mapping sends (retrieval-provider §8)."""

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.areas.retrieval.checks.responses import (
    TEXT_FIELDS,
    body,
    bound_model,
    call,
    chunks,
    completed,
    config,
    extras,
    fails_with,
    provider,
    sent,
    texts,
)
from conformkit.suites.openarmature.areas.wire.checks import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.rulebook import Checks, Claims, Families
from conformkit.suites.openarmature.judge.sources import given

_NUMBERS = {"one": 1, "two": 2, "three": 3}


def _has(key: str, value: object) -> Query:
    return wire_bodies.all(it[key].equals(value))


def _omits(*keys: str) -> Query:
    return wire_bodies.each(it.keys()).flatten().none(it.map(lambda key, listed: key in listed, keys, name="among"))


def _prefixed(inputs: list[str], prefix: str) -> list[str]:
    return [prefix + text for text in inputs]


def _parameters(request: Json) -> Json:
    return {key: value for key, value in request.items() if key not in TEXT_FIELDS}


def _chunked(sizes: str) -> Query:
    return chunks.each(it.count()).equals([int(size) for size in sizes.split("_")]) & chunks.flatten().equals(texts)


def _issued(number: str, operation: str | None) -> Query:
    return (wire_requests.where(operation=operation) if operation else wire_requests).count().equals(_NUMBERS[number])


_several = chunks.count().at_least(2)
_verbatim = chunks.only().equals(texts)
# A case makes one call, so the other path's body is the one that §8 fixes: the call's own values, and nothing more.
_names_no_other_model = body["model"].otherwise(bound_model).equals(bound_model)
_bare = _verbatim & body.map(_parameters).keys().where(it.differs_from("model")).equals([]) & _names_no_other_model
_bare_rerank = (
    body.keys().sorted().equals(["documents", "model", "query"])
    & _verbatim
    & _has("model", bound_model)
    & _has("query", call["query"])
)
_bearer = provider["api_key"].map("Bearer {}".format, name="bearer")
_route = provider["base_url"].map("{}/v1/embeddings".format, name="route")
_search_document = _has("input_type", "search_document")

_precisions = body["embedding_types"]
_float_only = _precisions.equals(["float"])
_float_once = _precisions.where(it.equals("float")).count().equals(1)
_has_extra_precisions = extras["embedding_types"].all(_precisions.contains(it))
_has_unknown_precision = ~extras["embedding_types"].all(it.matches("^(float|u?int8|u?binary|base64)$"))


def _after_float(precisions: list[str]) -> list[str]:
    return list(dict.fromkeys(["float", *precisions]))


def _extra_changes_nothing(key: str) -> Query:
    """The mapping sends the flag as it would without the extra. For TEI's `/embed` that is not at all (§8.1)."""
    relies_on_default = given("mapping").equals("tei") & call.contains("input")
    return completed & ((relies_on_default & body.lacks(key)) | (~relies_on_default & body[key].equals(extras[key])))


def _extra_refused(key: str) -> Query:
    """To drop the extra or to forward it would be to send a request."""
    return extras.contains(key) & fails_with("provider_invalid_request") & sent(0)


def _extra_forwarded(key: str) -> Query:
    return _has(key, extras[key])


def _undeclared(field: str) -> Query:
    return config[field].otherwise(None).equals(None)


_input_type_prefix = provider[config["input_type"].map("{}_prefix".format, name="prefix_key")]
_only_the_callers_prompt_name = body["prompt_name"].otherwise(None).equals(extras["prompt_name"].otherwise(None))


CLAIMS: Claims = {
    "authorization_bearer_header_present": wire_requests.all(it["headers"]["authorization"].equals(_bearer)),
    "wire_request_routes_to_base_url": wire_requests.all(it["url"].equals(_route)),
    "wire_request_carries_model": _has("model", bound_model),
    "no_retry_loop": sent(1),
    # The texts
    "wire_request_is_array_form": _verbatim,
    "wire_request_input_sent_verbatim": _verbatim,
    "wire_request_texts_match_in_order": _has("texts", texts),
    "wire_request_texts_match_documents_in_order": _has("texts", texts),
    "wire_request_documents_match_in_order": _has("documents", texts),
    "wire_request_documents_sent_as_string_array": _has("documents", texts),
    "wire_request_input_carries_query_prefix": _has("input", texts.map(_prefixed, provider["query_prefix"])),
    "wire_request_input_carries_document_prefix": _has("input", texts.map(_prefixed, provider["document_prefix"])),
    # The input type
    "wire_request_carries_prompt_name_query": _has("prompt_name", "query"),
    "wire_request_carries_prompt_name_passage": _has("prompt_name", "passage"),
    "wire_request_omits_prompt_name_when_input_type_absent": _omits("prompt_name"),
    "wire_request_carries_task_retrieval_query": _has("task", "retrieval.query"),
    "wire_request_carries_task_retrieval_passage": _has("task", "retrieval.passage"),
    "wire_request_carries_task_text_matching": _has("task", "text-matching"),
    "wire_request_omits_task_when_input_type_absent": _omits("task"),
    "wire_request_carries_input_type_search_query": _has("input_type", "search_query"),
    "wire_request_carries_input_type_search_document": _search_document,
    "wire_request_carries_input_type_search_document_when_input_type_absent": _search_document,
    "wire_request_input_type_search_document_default": _search_document,
    "wire_request_carries_input_type_classification": _has("input_type", "classification"),
    "wire_request_carries_input_type_clustering": _has("input_type", "clustering"),
    "classification_not_rejected_pre_send": sent(1),
    "clustering_not_rejected_pre_send": sent(1),
    "wire_request_omits_input_type_field": _omits("input_type"),
    "wire_body_byte_identical_to_symmetric_path": _bare,
    # Other declared fields
    "wire_request_carries_dimensions_field": _has("dimensions", config["dimensions"]),
    "wire_request_carries_output_dimension_field": _has("output_dimension", config["dimensions"]),
    "wire_request_omits_output_dimension_when_dimensions_absent": _omits("output_dimension"),
    "wire_request_carries_top_n_from_top_k": _has("top_n", call["top_k"]),
    "wire_request_omits_top_n_when_top_k_absent": _omits("top_n"),
    "wire_request_return_documents_false_explicit": _has("return_documents", False),
    "wire_request_overrides_jina_true_default": _has("return_documents", False),
    "wire_request_omits_return_documents": _omits("return_documents"),
    "wire_request_omits_return_documents_field": _omits("return_documents"),
    "wire_body_byte_identical_to_default_path": _bare_rerank,
    "wire_request_truncate_none": _has("truncate", "NONE"),
    "wire_request_omits_truncation": _omits("truncation"),
    # Chunks
    "over_cap_request_chunked_not_sent_whole": _several & chunks.flatten().equals(texts),
    "identical_per_call_params_across_chunks": _several & wire_bodies.each(it.map(_parameters)).all_same(),
    "same_query_on_every_chunk_request": _several & _has("query", call["query"]),
    "chunk_requests_omit_output_dimension": _omits("output_dimension"),
    "chunk_requests_omit_prompt_name_and_dimensions": _omits("prompt_name", "dimensions"),
    "chunk_requests_omit_dimensions_and_encoding_format": _omits("dimensions", "encoding_format"),
    "both_chunk_requests_reached_wire_before_raise": sent(2) & ~completed,
    "over_token_chunk_not_sub_chunked_by_tokens": chunks.flatten().equals(texts)
    & chunks.map(lambda sent: sent[:-1], name="but_last").all(it.count().equals(provider["chunk_size"])),
    "multi_input_chunk_sent_as_one_request_not_token_sub_chunked": _verbatim,
    # Extras that a mapping passes on, merges, or has no need of
    "encoding_format_base64_forwarded_to_wire": _has("encoding_format", "base64"),
    "extras_task_rides_untouched_to_wire": _has("task", extras["task"]),
    "input_type_absent_no_managed_task": _has("task", extras["task"]),
    "wire_request_embedding_types_float": _float_only,
    "wire_request_embedding_types_is_float_only": _float_only,
    "wire_request_embedding_types_contains_float": _precisions.contains("float"),
    "managed_float_not_dropped_by_extras": _precisions.contains("float"),
    "wire_request_embedding_types_contains_float_exactly_once": _float_once,
    "caller_supplied_float_not_duplicated": _float_once,
    "wire_request_embedding_types_contains_extras_precision": _has_extra_precisions,
    "wire_request_embedding_types_contains_all_extras_precisions": _has_extra_precisions,
    "extras_embedding_types_merged_not_replaced": _precisions[0].equals("float") & _has_extra_precisions,
    "malformed_extras_embedding_types_treated_as_absent": _float_only,
    "unrecognized_precision_string_is_not_malformed": _has_unknown_precision & _has_extra_precisions,
    "no_error_raised_on_unrecognized_precision": _has_unknown_precision & completed,
    "empty_string_element_is_not_malformed": extras["embedding_types"].contains("") & _has_extra_precisions,
    "wire_request_embedding_types_merged_mapping_value_first": _precisions.equals(
        extras["embedding_types"].map(_after_float)
    ),
    "malformed_list_not_salvaged": _float_only,
    "matching_extras_truncate_is_noop": _extra_changes_nothing("truncate"),
    "matching_extras_truncation_is_noop": _extra_changes_nothing("truncation"),
    "matching_extras_dimensions_no_op": completed & _has("dimensions", extras["dimensions"]),
    "matching_value_omitted_body_stays_minimal": _bare,
    "truncate_absent_from_wire": _omits("truncate"),
    # A wire key is managed only while the mapping produces it (proposal 0122)
    "declared_dimensions_conflict_on_renamed_wire_key_rejected_pre_send": (
        config["dimensions"].differs_from(extras["output_dimension"]) & _extra_refused("output_dimension")
    ),
    "extras_output_dimension_neither_dropped_nor_forwarded": _extra_refused("output_dimension"),
    "conflicting_extras_input_type_rejected_pre_send": _extra_refused("input_type"),
    "conflicting_extras_prompt_name_rejected_pre_send": _extra_refused("prompt_name"),
    "always_managed_key_has_no_declared_absent_branch": _undeclared("input_type") & _extra_refused("input_type"),
    "matching_extras_output_dimension_no_op": completed & _extra_forwarded("output_dimension"),
    "matching_extras_input_type_no_op": completed & _extra_forwarded("input_type"),
    "extras_output_dimension_forwarded_untouched": _extra_forwarded("output_dimension"),
    "extras_prompt_name_forwarded_untouched": _extra_forwarded("prompt_name"),
    "unmanaged_when_declared_field_absent": _undeclared("dimensions") & _extra_forwarded("output_dimension"),
    "no_error_raised_when_declared_field_absent": _undeclared("dimensions") & completed,
    "unmanaged_when_key_not_produced": _undeclared("input_type") & _extra_forwarded("prompt_name"),
    "mapping_produced_no_prompt_name": sent(1) & _only_the_callers_prompt_name,
    "wire_body_stays_minimal_prompt_name_absent": _omits("prompt_name"),
    "client_side_prefix_applied_to_input": chunks.only().equals(texts.map(_prefixed, _input_type_prefix)),
    # A body that has a member twice cannot be read, so each of these also says "once".
    "wire_truncate_is_managed_none_unduplicated": _has("truncate", "NONE"),
    "wire_truncation_is_managed_false_unduplicated": _has("truncation", False),
    "wire_output_dimension_is_declared_value_once": _has("output_dimension", config["dimensions"]),
    "wire_input_type_emitted_once": sent(1) & body.contains("input_type"),
    "wire_dimensions_is_declared_value_once": _has("dimensions", config["dimensions"]),
}


FAMILIES: Families = {
    r"exactly_(one|two|three)_(?:(embed|rerank)_)?requests?_issued": _issued,
    r"chunk_(?:texts|inputs)_sizes_(\d+(?:_\d+)*)_consecutive_slices": _chunked,
    r"chunked_by_count_into_sizes_(\d+(?:_\d+)*)": _chunked,
    r"wire_request_(truncate|truncation|return_text|return_documents)_(true|false)": (
        lambda key, flag: _has(key, flag == "true")
    ),
}


CHECKS = Checks(claims={"retrieval-provider": CLAIMS}, families={"retrieval-provider": FAMILIES})
