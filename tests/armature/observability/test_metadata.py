"""The metadata names that proposal 0119 reserved, under each choice of spec version."""

import warnings

import pytest

from conformkit.armature.graph import NodeException
from conformkit.armature.observability import get_invocation_metadata, set_invocation_metadata
from conformkit.armature.versions import follow
from tests.armature.observability.otel.tracing import fan_out, single

LATER = ["error_type", "error_message", "token_budget", "token_budget_exceeded", "openarmature_top_k", "openarmature_"]


def adding(key, seen):
    async def node(state):
        set_invocation_metadata(**{key: 1})
        seen.append(get_invocation_metadata()[key])
        return {}

    return fan_out("each", single("a", node))


@pytest.mark.parametrize("key", LATER)
async def test_by_default_a_later_name_works_with_a_warning(key):
    seen = []
    with pytest.warns(FutureWarning, match=f"{key!r} is reserved"):
        await single("a").invoke(metadata={key: 1})
    with pytest.warns(FutureWarning, match="rename it") as caught:
        await adding(key, seen).invoke()
    assert (seen, caught[0].filename) == ([1, 1], __file__)


@pytest.mark.parametrize("key", LATER)
async def test_a_graph_that_names_the_version_refuses_it_on_both_paths(key):
    with follow("0.116.0"):
        graph = adding(key, [])
    with pytest.raises(ValueError, match="reserved"):
        await graph.invoke(metadata={key: 1})
    with pytest.raises(NodeException, match="reserved"):
        await graph.invoke()


@pytest.mark.parametrize(
    ("version", "key"),
    [("0.115.0", "error_type"), ("0.115.0", "openarmature_a"), ("0.121.0", "error_types"), ("0.121.0", "openarmature")],
)
async def test_an_earlier_version_or_a_similar_name_is_accepted_in_silence(version, key):
    seen = []
    with follow(version):
        graph = adding(key, seen)
    with warnings.catch_warnings(action="error"):
        await graph.invoke(metadata={key: 0})
    assert seen == [1, 1]
