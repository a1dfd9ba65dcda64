from typing import Annotated

from conformkit.armature.graph import END, GraphBuilder, State, append
from conformkit.armature.suspension import SignalDescriptor, suspend


class Review(State):
    notes: Annotated[list[str], append] = []
    verdict: str = ""


async def ask(review):
    await suspend(SignalDescriptor("reviewer"))


async def test_an_accumulating_field_that_both_graphs_declare_gets_the_payload_once():
    inner = GraphBuilder(Review).set_entry("ask").add_node("ask", ask).add_edge("ask", END).compile()
    graph = GraphBuilder(Review).set_entry("inner").add_subgraph_node("inner", inner).add_edge("inner", END).compile()
    paused = await graph.run(Review(notes=["drafted"]))
    done = await graph.run(resume_invocation=paused.invocation_id, signal_payload={"notes": ["fine"], "verdict": "yes"})
    assert done.state == Review(notes=["drafted", "fine"], verdict="yes")
