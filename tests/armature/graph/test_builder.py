from typing import Annotated

import pytest

from conformkit.armature.graph import END, BranchSpec, CompileError, CompileWarning, GraphBuilder, State, append, merge
from conformkit.armature.pipeline import FailureIsolationMiddleware
from tests.armature.graphs import Work, chain, double, fan_out, returns

NOTHING = returns()
INNER = chain(a=NOTHING).compile()
DEGRADE = FailureIsolationMiddleware(degraded_update={}, event_name="degraded")


class TwoReducers(State):
    log: Annotated[list[str], append, merge] = []


def with_subgraph(**projection):
    return GraphBuilder(Work).set_entry("a").add_subgraph_node("a", INNER, **projection).add_edge("a", END)


@pytest.mark.parametrize(
    ("category", "build"),
    [
        ("no_declared_entry", lambda: GraphBuilder(Work).add_node("a", NOTHING)),
        ("dangling_edge", lambda: chain(a=NOTHING).set_entry("b")),
        ("dangling_edge", lambda: chain(a=NOTHING).add_edge("b", END)),
        ("dangling_edge", lambda: GraphBuilder(Work).set_entry("a").add_node("a", NOTHING).add_edge("a", "END")),
        ("multiple_outgoing_edges", lambda: chain(a=NOTHING).add_conditional_edge("a", lambda state: END)),
        ("unreachable_node", lambda: chain(a=NOTHING).add_node("b", NOTHING)),
        ("conflicting_reducers", lambda: chain(TwoReducers, a=NOTHING)),
        ("mapping_references_undeclared_field", lambda: with_subgraph(inputs={"n": "nope"})),
        ("mapping_references_undeclared_field", lambda: with_subgraph(projects_out=["nope"])),
        ("conflicting_projection_forms", lambda: with_subgraph(inputs={}, projects_out=[])),
        ("fan_out_count_mode_ambiguous", lambda: chain(a=fan_out(double, count=2))),
        ("fan_out_count_mode_ambiguous", lambda: chain(a=fan_out(double, item_field=None))),
        ("fan_out_field_not_list", lambda: chain(a=fan_out(double, items_field="n"))),
        ("mapping_references_undeclared_field", lambda: chain(a=fan_out(double, item_field="nope"))),
        ("mapping_references_undeclared_field", lambda: chain(a=fan_out(double, count_field="log"))),
        ("mapping_references_undeclared_field", lambda: chain(a=fan_out(double, errors_field="n"))),
        ("invalid_configuration", lambda: chain(a=fan_out(double, on_empty="skip"))),
        ("invalid_configuration", lambda: chain(a=fan_out(double, error_policy="ignore"))),
        (
            "fan_out_degraded_update_missing_collect_field",
            lambda: chain(a=fan_out(double, instance_middleware=[DEGRADE])),
        ),
        ("parallel_branches_no_branches", lambda: chain(a={"branches": {}})),
        ("parallel_branches_invalid_branch_spec", lambda: chain(a={"branches": {"x": BranchSpec()}})),
        (
            "parallel_branches_invalid_branch_spec",
            lambda: chain(a={"branches": {"x": BranchSpec(subgraph=INNER, call=NOTHING)}}),
        ),
    ],
)
def test_a_wrong_graph_is_refused_with_its_category(category, build):
    with pytest.raises(CompileError) as raised:
        build().compile()
    assert raised.value.category == category


@pytest.mark.parametrize(
    "builder",
    [
        with_subgraph(inputs={"log": "log"}),
        with_subgraph(projects_in=["log"], projects_out=["log"]),
        chain(a=fan_out(double, items_field="results", collect_field="item")),
        chain(a={"branches": {"x": BranchSpec(subgraph=INNER, inputs={"log": "log"}, outputs={"log": "log"})}}),
    ],
)
def test_a_round_trip_into_append_warns_at_the_callers_line(builder):
    with pytest.warns(CompileWarning, match="merges it twice") as caught:
        builder.compile()
    assert [(each.message.category, each.filename) for each in caught] == [("projection_reducer_round_trip", __file__)]


def test_a_name_cannot_be_used_twice():
    with pytest.raises(ValueError, match="already has a node named 'a'"):
        chain(a=NOTHING).add_node("a", NOTHING)


async def test_a_compiled_graph_is_unaffected_by_its_builder():
    builder = chain(a=returns(n=1))
    graph = builder.compile()
    builder.add_middleware(lambda state, call_next: returns(n=2)(state))
    assert (await graph.invoke()).n == 1
