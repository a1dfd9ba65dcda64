"""How a stored embedding or rerank response is matched (retrieval-provider §4, §6)."""

from typing import Any

from conformkit.suites.openarmature.judge.lists import Ordered
from conformkit.suites.openarmature.judge.query import it
from conformkit.suites.openarmature.judge.records import INTEGER, Read, Record, Written, any_form, plain
from conformkit.suites.openarmature.judge.states import RecordField
from conformkit.suites.openarmature.judge.values import EXACT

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

STATE_RULES = [RecordField("stores_response_in", any_form(_RESPONSE, Written(None)))]

DIRECTIVES: dict[str, Any] = {}
