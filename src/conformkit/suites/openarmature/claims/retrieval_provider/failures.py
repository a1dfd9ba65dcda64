"""Claims on whether a call fails, with which category, and before or after it is sent (retrieval-provider §7)."""

from conformkit.suites.openarmature.assertions.outcomes import error, recoverable_state
from conformkit.suites.openarmature.claims.retrieval_provider._call import call, category, completed, fails_with, sent
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.query import Query, it
from conformkit.suites.openarmature.judge.sources import given


def _raised_out_of(directive: str) -> Query:
    node = given("nodes")[error.then(raised.raised_from)]
    return category.matches(r"provider_\w+") & node.any(it["name"].equals(directive))


_invalid_response = fails_with("provider_invalid_response")
_invalid_request = fails_with("provider_invalid_request")
_rejected_pre_send = _invalid_request & sent(0)
_nothing_stored = ~completed & ~error.then(recoverable_state).is_set(call["stores_response_in"])

CLAIMS = {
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
}
