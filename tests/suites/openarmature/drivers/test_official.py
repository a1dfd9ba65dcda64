"""The binding itself. `make official` runs these, and then the public corpus against the known failures."""

import pytest

from tests.suites.openarmature.fixtures import GRAPH, PASSING, result_of

openarmature = pytest.importorskip("openarmature", reason="needs the official package; run `make official`")

ASKS = GRAPH.replace("update: {n: 1}", "calls_llm: {messages: [{role: user, content: Hi}], stream: true}")
RAISES = "expected_error: {category: node_exception}\n"
EMBEDS = GRAPH.replace("update: {n: 1}", "calls_embed: {input: [a]}")
MOCK_RAISES = """\
mock_embedding: [{status: 503, raises: {error_type: Outage, message: the model is not loaded}}]
typed_observers: [{name: seen, kind: typed_event_collector}]
expected_error: {category: provider_unavailable}
expected:
  observers:
    seen:
      contains_event:
        event_type: EmbeddingFailedEvent
        fields: {error_type: Outage, error_message: the model is not loaded}
"""


def official(folder, content, **options):
    return result_of(folder, content, driver="openarmature", **options)


def test_a_right_expectation_passes_and_a_wrong_one_fails(tmp_path):
    assert official(tmp_path, PASSING).verdict == "passed"
    assert official(tmp_path, PASSING.replace("final_state: {n: 1}", "final_state: {n: 2}")).verdict == "failed"


def test_the_package_runs_the_graph(tmp_path, monkeypatch):
    async def skip_the_nodes(self, initial_state, observers):
        return initial_state

    monkeypatch.setattr("openarmature.graph.CompiledGraph.invoke", skip_the_nodes)
    [failure] = official(tmp_path, PASSING).failures
    assert failure.observed == 0


@pytest.mark.parametrize(
    ("content", "capability", "lack"),
    [
        (
            GRAPH.replace("type: int, default: 0", "type: list, reducer: {dedupe_append: {}}"),
            "graph-engine",
            "dedupe_append",
        ),
        (GRAPH + "session_id: s\n", "observability", "`session_id`"),
        (ASKS, "observability", "`stream`"),
    ],
)
def test_a_lack_is_unsupported_and_never_taken_for_the_expected_error(tmp_path, content, capability, lack):
    result = official(tmp_path, content + RAISES, capability=capability)
    assert result.verdict == "unsupported"
    assert lack in result.unsupported


def test_a_mocks_error_keeps_its_words_and_takes_its_category_from_the_status(tmp_path):
    assert official(tmp_path, EMBEDS + MOCK_RAISES, capability="observability").verdict == "passed"


def test_the_driver_declares_the_packages_own_versions():
    from conformkit.suites.openarmature.drivers.official import info

    assert (info().version, info().specs) == (openarmature.__version__, {"openarmature": "0.118.2"})
