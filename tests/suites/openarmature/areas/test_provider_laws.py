"""The laws on providers and prompts, against observations that are wrong on purpose."""

from functools import cache, reduce
from operator import getitem

import pytest

from conformkit.suites import BUILTIN, load_cases
from conformkit.suites.openarmature.drivers.reference import play


@cache
def cases(capability):
    return load_cases([BUILTIN / "openarmature" / capability])


def broken_laws(case_id, spoil):
    """The laws that a built-in case breaks once `spoil` has changed its last step. Before that it breaks none."""
    [case] = (each for each in cases(case_id.partition("/")[0]) if each.id == case_id)
    observation = play(case.scenario)
    assert not case.expectation.judge(observation).breaches
    spoil(observation["steps"][-1])
    return {breach.path.removeprefix("law:") for breach in case.expectation.judge(observation).breaches}


def request_with(**fields):
    return lambda step: step["wire_requests"][-1].update(fields)


OPENAI = "llm-provider/001-a-first-call"
ANTHROPIC = "llm-provider/006-anthropic-requests::a_string_is_no_list_of_stop_sequences"
GEMINI = "llm-provider/604-images-pass-through::gemini"
EMBEDDING = "retrieval-provider/001-one-reply-for-each-request"
TEI_RERANK = "retrieval-provider/005-faults-between-chunks::an_index_points_into_the_next_chunk"


@pytest.mark.parametrize("case", [OPENAI, ANTHROPIC, GEMINI, EMBEDDING, TEI_RERANK])
@pytest.mark.parametrize("wrong", [{"method": "PUT"}, {"url": "http://mock.invalid/v1/completions"}])
def test_a_request_goes_by_post_to_its_mappings_route(case, wrong):
    assert broken_laws(case, request_with(**wrong)) == {"request-follows-its-route"}


def test_an_atomic_call_does_not_go_to_geminis_streaming_route():
    url = "http://mock.invalid/v1beta/models/gemini-test:streamGenerateContent"
    assert broken_laws(GEMINI, request_with(url=url)) == {"request-follows-its-route"}


@pytest.mark.parametrize(
    ("case", "headers"),
    [
        (OPENAI, {"authorization": "key"}),
        (OPENAI, {"x-api-key": "key"}),
        (ANTHROPIC, {"x-goog-api-key": "key"}),
        (GEMINI, {"authorization": "Bearer key"}),
        (EMBEDDING, {}),
        (EMBEDDING, {"authorization": "Bearer another-key"}),
    ],
)
def test_the_key_is_where_the_vendor_reads_it(case, headers):
    assert broken_laws(case, request_with(headers=headers)) == {"request-carries-its-key"}


def test_geminis_key_may_be_in_the_query():
    url = "http://mock.invalid/v1beta/models/gemini-test:generateContent?key=any"
    assert not broken_laws(GEMINI, request_with(headers={}, url=url))


def test_a_driver_that_is_told_no_key_needs_one_only_if_its_mock_does():
    assert not broken_laws(OPENAI, request_with(headers={}))
    assert broken_laws(OPENAI, request_with(headers={}, reply=None)) == {"request-carries-its-key"}


def setting(*path, to):
    """Put a value at a path within the step."""

    def spoil(step):
        reduce(getitem, path[:-1], step)[path[-1]] = to

    return spoil


RESPONSE = ("llm_responses", 0)
STORED = ("state", "response")
TOOL_CALLS = "llm-provider/602-tool-calls-are-surfaced::openai_parses_no_text_beside_them"
STRUCTURED = "llm-provider/607-equal-calls-send-equal-bytes::openai"
REASKED = "llm-provider/611-what-a-call-retries::reasks_and_outages_share_the_budget"
RERANKED = "retrieval-provider/602-each-call-gets-its-own-answer::tei_rerank"
RENDERED = "prompt-management/603-the-manager-asks-in-order::a_default_of_zero"
UNRENDERED = "prompt-management/602-rendering-only-substitutes::each_block_is_strict"


@pytest.mark.parametrize(
    ("case", "spoil", "law"),
    [
        (OPENAI, setting(*RESPONSE, "usage", "prompt_tokens", to=-1), "response-has-its-fields"),
        (OPENAI, setting(*RESPONSE, "raw", "usage", to={}), "raw-response-is-the-reply"),
        (OPENAI, setting(*RESPONSE, "parsed", to={}), "parsed-mirrors-the-content"),
        (TOOL_CALLS, setting(*RESPONSE, "parsed", to={}), "parsed-mirrors-the-content"),
        (STRUCTURED, setting(*RESPONSE, "parsed", to=None), "parsed-mirrors-the-content"),
        (STRUCTURED, setting("llm_arguments", "after", "tools", to=[]), "call-leaves-its-arguments"),
        (REASKED, setting("error", "chain", 1, "fields", "response_schema", to={}), "invalid-output-is-explained"),
        (REASKED, setting("llm_reasks", to=["a", "b", "c"]), "reask-precedes-an-attempt"),
        ("llm-provider/005-retry-overrides", setting("llm_backoffs", to=[1, 2, 3]), "call-backs-off-between-attempts"),
        (EMBEDDING, setting(*STORED, "raw", to=[]), "raw-retrieval-is-the-reply"),
        (EMBEDDING, setting(*STORED, "dimensions", to=3), "vectors-follow-the-input"),
        (RERANKED, setting(*STORED, "results", 1, "document", to="c"), "results-are-the-best-first"),
        (RERANKED, setting(*STORED, "results", 1, "index", to=1), "results-are-the-best-first"),
        (RENDERED, setting("prompt_result", "variables", to={"x": 1}), "result-keeps-its-source"),
        (RENDERED, setting("prompt_result", "rendered_hash", to="salted"), "rendered-hash-follows-the-messages"),
        (UNRENDERED, setting("error", "chain", 0, "fields", "variables", to={}), "failed-render-is-explained"),
    ],
)
def test_a_wrong_record_breaks_its_law_and_no_other(case, spoil, law):
    assert broken_laws(case, spoil) == {law}
