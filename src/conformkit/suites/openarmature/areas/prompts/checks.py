"""Assertions on fetched and rendered prompts, and on their backends."""

from itertools import permutations
from typing import Literal

from conformkit.runner.driver import Json
from conformkit.runner.versions import Dated
from conformkit.suites.openarmature.areas.graphs.checks import error, raised_error
from conformkit.suites.openarmature.areas.graphs.directives import Count
from conformkit.suites.openarmature.areas.prompts.channels import CHANNELS
from conformkit.suites.openarmature.areas.prompts.directives import PROMPT_OUTCOME
from conformkit.suites.openarmature.judge.assertion import LABEL, Assertion
from conformkit.suites.openarmature.judge.lists import Each, Ordered
from conformkit.suites.openarmature.judge.match import Matcher
from conformkit.suites.openarmature.judge.query import it, together
from conformkit.suites.openarmature.judge.records import (
    BOOLEAN,
    INTEGER,
    ONCE_EXACT,
    TEXT,
    ByName,
    Param,
    Read,
    Record,
    Revised,
    Written,
    any_form,
    plain,
)
from conformkit.suites.openarmature.judge.relations import CONTAINS
from conformkit.suites.openarmature.judge.rulebook import Checks
from conformkit.suites.openarmature.judge.sources import given, given_steps, last, param, step, steps
from conformkit.suites.openarmature.judge.values import EXACT, VALUE
from conformkit.suites.openarmature.judge.view import same
from conformkit.suites.openarmature.scenario import CASE, EXPECTED

_RETURNED = ("prompt", "prompt_result", "prompt_group")


def _by_label(records: list[Json], calls: list[Json]) -> dict[str, Json]:
    labelled = (
        (call["capture_as"], record) for call, record in zip(calls, records, strict=True) if "capture_as" in call
    )
    return {label: record[channel] for label, record in labelled for channel in _RETURNED if channel in record}


def _compared(captures: dict[str, Json], labels: list[str]) -> list[Json]:
    if len(set(labels)) < 2:
        raise ValueError("a comparison needs two different captures")
    return [captures[label] for label in labels]


def _common_fields(records: list[Json]) -> list[str]:
    return [name for name in records[0] if all(name in record for record in records)]


def _equal_fields(records: list[Json]) -> list[str]:
    return [name for name in _common_fields(records) if all(same(records[0][name], each[name]) for each in records)]


def _equal_indices(lists: list[list[Json]]) -> list[int]:
    return [index for index, row in enumerate(zip(*lists, strict=False)) if all(same(row[0], each) for each in row)]


def _hash_pairs(captures: dict[str, Json], equal: bool) -> list[list[str]]:
    hashes = {label: each["rendered_hash"] for label, each in captures.items() if each.get("rendered_hash")}
    return [[one, other] for one, other in permutations(hashes, 2) if (hashes[one] == hashes[other]) == equal]


def _members_as_given(captures: dict[str, Json], calls: list[Json], label: str) -> list[Json]:
    call = [each for each in calls if each.get("capture_as") == label][-1]
    return [captures[member] for member in call["members_refs"]]


def _second_backend(calls: dict[str, int], manager: Json, backends: list[Json]) -> int:
    return calls[(manager.get("backends") or [backend["name"] for backend in backends])[1]]


_captures = steps.map(_by_label, given_steps).named("captures")
_of = it.map(_compared, param("of"))
_between = it.map(_compared, param("between")).each("messages")
_group = it[param("of")]
_openings = _between.each(
    it[param("message_index")]["content"].map(lambda text, prefix: text[: len(prefix)], param("prefix"), name="start")
)

_OPTIONAL = ("sampling", "token_budget", "observability_entities")
_FIELDS: dict[str, Matcher] = {
    **dict.fromkeys(("name", "version", "label", "template_hash", "template", "rendered_hash"), TEXT),
    **plain("chat_template", "sampling", "metadata"),
    **dict.fromkeys(("variables", "observability_entities"), ONCE_EXACT),
    **{f"{name}_absent": Read(~it.is_set(name), BOOLEAN) for name in _OPTIONAL},
    # Earlier fixtures show by the whole budget that an unrecognized key is gone (prompt-management §5).
    "token_budget": Revised(
        "0.120.0", any_form(Written(dict[str, int], Read(it.without_nulls(), EXACT)), EXACT), VALUE
    ),
    "messages": Ordered(Record({"role": TEXT, **plain("content", "tool_calls", "tool_call_id")})),
    "rendered_hash_present": Read(it.is_set("rendered_hash"), BOOLEAN),
    "rendered_hash_non_empty_string": Read(it["rendered_hash"].matches(".+"), BOOLEAN),
}
_PROMPT = Record(
    _FIELDS,
    dates={
        **{f"{name}_absent": Dated(until="0.120.0", replacement=f"`absent_keys: [{name}]`") for name in _OPTIONAL},
        **dict.fromkeys(
            ("rendered_hash_present", "rendered_hash_non_empty_string"),
            Dated(until="0.120.0", replacement='`rendered_hash: "<any-string>"`'),
        ),
    },
)

_EQUIVALENCE = Record(
    {
        "of": Param(list[str]),
        "fields_must_match": Read(_of.map(_equal_fields), Each(Written(str, CONTAINS))),
        "fields_may_differ": Read(_of.map(_common_fields), Each(Written(str, CONTAINS))),
    },
    required=("of", "fields_must_match"),
)
_GROUP = Record(
    {
        "of": Param(str, among=it.keys()),
        "group_name": Read(_group["group_name"], TEXT),
        "member_count": Read(_group["members"].count(), INTEGER),
        "member_names": Read(_group["members"].each("name"), Ordered(TEXT)),
        "member_order_preserved": Read(
            _group["members"].equals(it.map(_members_as_given, given_steps, param("of"))), BOOLEAN
        ),
    },
    required=("of",),
    dates=dict.fromkeys(
        ("member_count", "member_order_preserved"), Dated(until="0.120.0", replacement="`member_names`")
    ),
)
_SHARED_PREFIX = Record(
    {"between": Param(list[str]), "message_index": Param(Count), "prefix": Param(str, together(_openings.common()))},
    required=("between", "message_index", "prefix"),
)
_EQUAL_MESSAGES = Record(
    {"between": Param(list[str]), "message_indices": Read(_between.map(_equal_indices), Each(Written(int, CONTAINS)))},
    required=("between", "message_indices"),
)
_PAIRS = Each(Written(list[str], CONTAINS))


ASSERTIONS = {
    "prompt-management": [
        Assertion("prompt", PROMPT_OUTCOME, step["prompt"], _PROMPT, help="The fetched prompt."),
        Assertion("prompt_result", PROMPT_OUTCOME, step["prompt_result"], _PROMPT, help="The rendered prompt."),
        Assertion("raises", PROMPT_OUTCOME, error, raised_error(step), reads_error=True, help="The call's error."),
        Assertion(
            "outcome",
            PROMPT_OUTCOME,
            step["outcome"],
            Written(Literal["completed", "errored"]),
            reads_error=True,
            help="Whether the call returns, for an error that has no category.",
        ),
        Assertion(
            "backend_call_counts",
            PROMPT_OUTCOME,
            step["backend_calls"],
            ByName(INTEGER),
            help="How often the call fetched from each backend.",
        ),
        Assertion(
            "secondary_backend_call_count",
            PROMPT_OUTCOME,
            step["backend_calls"].map(_second_backend, given("manager"), given("backends")),
            INTEGER,
            until="0.120.0",
            replacement="`backend_call_counts`",
            help="How often the call fetched from the manager's second backend.",
        ),
        Assertion(LABEL, EXPECTED, _captures[param("label")], _PROMPT, help="What a call captured under this name."),
        Assertion("prompt_group", EXPECTED, _captures, _GROUP, help="A captured group."),
        Assertion(
            "result_equivalence",
            EXPECTED,
            _captures,
            _EQUIVALENCE,
            help="Fields on which captured results agree. Those that may differ need only be present.",
        ),
        Assertion(
            "rendered_hash_equal",
            EXPECTED,
            _captures.map(_hash_pairs, True),
            _PAIRS,
            help="Pairs of captured results that have one `rendered_hash`.",
        ),
        Assertion(
            "rendered_hash_different",
            EXPECTED,
            _captures.map(_hash_pairs, False),
            _PAIRS,
            help="Pairs of captured results whose `rendered_hash` differs.",
        ),
        Assertion(
            "expected_shared_prefix", CASE, _captures, _SHARED_PREFIX, help="How a message of each result begins."
        ),
        Assertion("expected_message_equal", CASE, _captures, _EQUAL_MESSAGES, help="Messages that results share."),
        Assertion(
            "expected_backend_state",
            CASE,
            last["source_reads"],
            ByName(Record({"source_read_count": Read(it, INTEGER)}, required=("source_read_count",))),
            help="How many fetches reached each backend's source, over all calls.",
        ),
    ],
}


CHECKS = Checks(channels=CHANNELS, assertions=ASSERTIONS)
