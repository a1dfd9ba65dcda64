"""Claims on retries within one call (llm-provider §7.1)."""

import re
from itertools import pairwise
from operator import sub

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.assertions.llm import call, error_category, last_reply, replies, response, unchanged
from conformkit.suites.openarmature.assertions.llm_wire import appended, sampling
from conformkit.suites.openarmature.assertions.wire import wire_bodies, wire_requests
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.sources import channel, given
from conformkit.suites.openarmature.judge.spans import attribute, llm_spans

_INVALID = "structured_output_invalid"
_TRANSIENT = together("provider_unavailable", "provider_rate_limit", "provider_model_not_loaded")


def _scheduled(config: Json, overrides: list[Json], attempts: int) -> list[Json]:
    """The sampling of each attempt: the base, and then each override over the base, the last carried forward."""
    merged = [config | overrides[min(index, len(overrides) - 1)] for index in range(attempts - 1)]
    return [config, *merged]


def _follows(sent: list[Json], due: list[Json]) -> bool:
    named = {name for config in due for name in config} - {"extras"}
    return all(one.get(name) == config.get(name) for one, config in zip(sent, due, strict=True) for name in named)


def _grows_by_pairs(transcripts: list[list[Json]]) -> bool:
    return len(transcripts) > 2 and all(
        later[:-2] == earlier and len(later) == len(earlier) + 2 for earlier, later in pairwise(transcripts)
    )


def _renders(correction: str, template: str, output: str) -> bool:
    """The error's message is the implementation's to word."""
    pieces = (re.escape(piece.replace("{output_content}", output)) for piece in template.split("{error_message}"))
    return re.fullmatch(".+".join(pieces), correction, re.DOTALL) is not None


def _reason_after(category: str) -> str:
    return "reask" if category == _INVALID else "transient"


def _lagged(items: list[Json]) -> list[list[Json]]:
    return [list(pair) for pair in pairwise(items)]


retry = given("retry")
attempts = wire_requests.nonempty().count()
failure = attribute("openarmature.error.category")
reason = attribute("openarmature.llm.retry_reason")
returned = response["message"]["role"].equals("assistant")
exhausted = attempts.equals(retry["max_attempts"])
stopped_early = attempts.equals(1) & retry["max_attempts"].at_least(2)
transcripts = wire_bodies.each(appended)
samplings = wire_bodies.each(sampling)
follows_schedule = samplings.map(_follows, given("config").map(_scheduled, retry["per_attempt_override"], attempts))
first_output = replies[0]["body"]["choices"][0]["message"]["content"]
retries = llm_spans.map(_lagged)
"""Each attempt after the first as `it[1]`, with the one before it as `it[0]`."""

transient_retry = llm_spans.each(reason.otherwise(None)).map(list.index, "transient")

CLAIMS = {
    "n_attempts_emit_n_llm_spans": llm_spans.count().equals(attempts),
    "attempt_index_attribute_distinct_per_span": llm_spans.each(
        attribute("openarmature.llm.attempt_index")
    ).all_distinct(),
    "every_attempt_span_carries_error_category": llm_spans.all(failure.otherwise("").matches(".+")),
    "call_returns_successful_response_after_transient_retry": _TRANSIENT.contains(llm_spans[-2].then(failure))
    & returned,
    "exhaustion_propagates_final_error": (
        exhausted & call["error"].then(raised.message).contains(last_reply["body"]["error"]["message"])
    ),
    "non_transient_exits_retry_loop_on_first_occurrence": _TRANSIENT.lacks(error_category) & stopped_early,
    "exactly_one_attempt_span_for_non_transient": llm_spans.count().equals(1) & _TRANSIENT.lacks(error_category),
    "no_backoff_sleep_invoked": channel("llm_backoffs").count().equals(0),
    "exactly_one_attempt_issued": attempts.equals(1),
    "second_mock_response_never_consumed": replies.count().at_least(2) & wire_requests.none(it["reply"].equals(1)),
    "base_attempt_uses_caller_config": together(samplings[0]).map(_follows, together(given("config"))),
    "per_attempt_override_applies_to_retries_only": attempts.at_least(2) & follows_schedule,
    "caller_config_unmutated": unchanged("config"),
    "caller_messages_unmutated": unchanged("messages"),
    "structured_output_invalid_not_retried_without_reask": error_category.equals(_INVALID) & stopped_early,
    "reask_makes_structured_output_invalid_retryable": llm_spans[0].then(failure).equals(_INVALID)
    & attempts.at_least(2),
    "reask_exhausts_max_attempts_budget": exhausted & llm_spans.all(failure.equals(_INVALID)),
    "final_structured_output_invalid_propagates": error_category.equals(_INVALID)
    & call["error"].then(raised.exposed)["usage"]["total_tokens"].equals(last_reply["body"]["usage"]["total_tokens"]),
    "appended_assistant_message_is_exactly_model_output": transcripts[1][0].equals(
        first_output.map(lambda output: {"role": "assistant", "content": output}, name="as_message")
    ),
    "appended_user_correction_is_exactly_builder_output": transcripts[1][1]["role"].equals("user")
    & transcripts[1][1]["content"].map(_renders, retry["reask"]["template"], first_output),
    "reask_transcript_accumulates_across_retries": transcripts.map(_grows_by_pairs),
    "override_and_reask_compose_on_reask_retries": follows_schedule & transcripts.map(_grows_by_pairs),
    "transient_retry_carries_accumulated_reask_transcript": (
        transcripts[transient_retry].nonempty().equals(transcripts[transient_retry.map(sub, 1)])
    ),
    "retry_reason_discriminates_reask_vs_transient_in_one_loop": (
        retries.all(it[1].then(reason).equals(it[0].then(failure).map(_reason_after)))
        & retries.each(it[1].then(reason)).distinct().count().equals(2)
    ),
}
