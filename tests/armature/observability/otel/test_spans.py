"""The shape, timing and status of the span tree."""

import asyncio

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import StatusCode

from conformkit.armature.graph import BranchSpec, GraphBuilder, NodeException
from conformkit.armature.observability import set_invocation_metadata
from conformkit.armature.suspension import SignalDescriptor, suspend
from conformkit.armature.versions import SPEC_VERSION, follow
from tests.armature.observability.otel.tracing import LLM, ROOT, Traced, Work, ask, fan_out, finish, idle, nest, single


async def fail(state):
    raise ValueError("boom")


async def tag(state):
    set_invocation_metadata(item=state.item)
    return {}


async def test_a_slow_queue_does_not_stretch_a_span():
    traced, release = Traced(), asyncio.Event()

    async def stalled(event):
        await release.wait()

    graph = single("a")
    await graph.invoke(Work(), observers=[stalled, traced.observer])
    marker = TracerProvider(shutdown_on_exit=False).get_tracer("test").start_span("after the run")
    release.set()
    await graph.drain()
    root, node = traced.one(ROOT), traced.one("a")
    assert root.start_time <= node.start_time <= node.end_time <= root.end_time <= marker.start_time


async def test_concurrent_invocations_share_an_observer_and_no_span():
    async def pause(state):
        await asyncio.sleep(0)
        return {}

    traced, graph = Traced(), nest("outer", single("a", pause))
    await asyncio.gather(*(traced.run(graph, correlation_id=name) for name in "xyz"))
    traces = {(span.context.trace_id, span.attributes["openarmature.correlation_id"]) for span in traced.spans}
    assert len(traces) == len({trace_id for trace_id, _ in traces}) == 3
    assert traced.paths() == sorted(["", "/outer", "/outer/a"] * 3)


async def test_a_failure_marks_each_span_that_it_passes_through():
    traced = Traced()
    with pytest.raises(NodeException):
        await traced.run(nest("outer", single("a", fail)))
    assert {(span.status.status_code, span.status.description) for span in traced.spans} == {
        (StatusCode.ERROR, "node_exception")
    }
    (event,) = traced.one("a").events
    assert event.attributes["exception.type"] == "ValueError"
    assert event.attributes["exception.message"] == "boom"
    assert "in fail" in event.attributes["exception.stacktrace"]


async def test_a_stack_trace_shows_the_members_of_a_group_and_the_error_being_handled():
    async def node(state):
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(fail(state))
        except ExceptionGroup:
            raise OSError("while handling")  # noqa: B904

    traced = Traced()
    with pytest.raises(NodeException):
        await traced.run(single("a", node))
    for span in traced.spans:
        stack = span.events[0].attributes["exception.stacktrace"]
        assert all(part in stack for part in ("ValueError: boom", "in fail", "OSError: while handling"))


async def test_the_reported_spec_version_is_the_one_that_the_observer_follows():
    with follow("0.118.2"):
        earlier = Traced(detached_subgraphs={"outer"})
    newest = Traced()
    for traced, versions in [(earlier, ["0.118.2"] * 2), (newest, [SPEC_VERSION])]:
        await traced.run(nest("outer", single("a")))
        assert [span.attributes["openarmature.graph.spec_version"] for span in traced.named(ROOT)] == versions


async def test_a_cancelled_sibling_ends_without_a_status():
    async def fail_or_hang(state):
        await (asyncio.Event().wait() if state.item == 0 else fail(state))

    traced = Traced()
    with pytest.raises(NodeException):
        await traced.run(fan_out("each", single("a", fail_or_hang)))
    ends = {span.status.status_code: span.attributes.get("openarmature.outcome") for span in traced.named("a")}
    assert ends == {StatusCode.UNSET: "cancelled", StatusCode.ERROR: None}


async def test_branches_end_in_the_order_declared_not_the_order_finished():
    done = asyncio.Event()

    async def slow(state):
        await done.wait()
        return {}

    async def quick(state):
        done.set()
        return {}

    traced, branches = Traced(), {"slow": BranchSpec(call=slow), "quick": BranchSpec(call=quick)}
    await traced.run(finish(GraphBuilder(Work).add_parallel_branches_node("both", branches=branches), "both"))
    assert [span.name for span in traced.spans] == ["slow", "quick", "both", ROOT]


async def test_an_invocation_joins_the_callers_span_and_lends_its_own_to_other_libraries():
    tracer, inner = TracerProvider(shutdown_on_exit=False).get_tracer("test"), []

    async def query(state):
        inner.append(tracer.start_span("SELECT"))
        return {}

    global_provider, traced = trace.get_tracer_provider(), Traced()
    with tracer.start_as_current_span("request") as request:
        await traced.run(single("a", query))
        assert trace.get_current_span() is request
    assert traced.one(ROOT).parent == request.get_span_context()
    assert inner[0].parent == traced.one("a").context
    assert trace.get_tracer_provider() is global_provider


async def test_a_detached_subgraph_inside_another_makes_three_traces_and_two_links():
    traced = Traced(detached_subgraphs={"outer", "inner"})
    await traced.run(nest("outer", nest("inner", single("a"))))
    assert traced.paths() == sorted(["", "/outer", "", "/outer", "/outer/inner", "", "/inner", "/inner/a"])
    roots = {span.context.trace_id: span.attributes["openarmature.graph.entry_node"] for span in traced.named(ROOT)}
    links = {span.name: roots[link.context.trace_id] for span in traced.spans for link in span.links}
    assert links == {"outer": "inner", "inner": "a"}
    assert len(roots) == 3


async def test_a_large_detached_fan_out_keeps_every_link():
    traced = Traced(detached_fan_outs={"each"})
    await traced.run(fan_out("each", single("a")), Work(items=list(range(150))))
    (dispatcher,) = (span for span in traced.spans if span.links)
    assert {link.context.trace_id for link in dispatcher.links} == {span.context.trace_id for span in traced.named("a")}
    assert len(dispatcher.links) == 150


def test_one_name_is_not_taken_for_a_set_of_letters():
    with pytest.raises(TypeError, match="detached_subgraphs takes a collection"):
        Traced(detached_subgraphs="outer")


@pytest.mark.parametrize(
    ("graph", "options", "tagged"),
    [
        (nest("sub", single("a", tag)), {}, ["", "/sub", "/sub/a"]),
        (nest("sub", fan_out("each", single("a", tag))), {}, ["/sub", *["/sub/each/each", "/sub/each/each/a"] * 2]),
        (fan_out("each", single("a", tag)), {"detached_fan_outs": {"each"}}, ["", "/each", "/each/a"] * 2),
    ],
)
async def test_added_metadata_reaches_open_ancestors_but_no_shared_parent(graph, options, tagged):
    traced = Traced(**options)
    await traced.run(graph)
    assert traced.paths(having="openarmature.user.item") == sorted(tagged)
    for span in traced.spans:
        if "openarmature.node.fan_out_index" in span.attributes:
            assert span.attributes["openarmature.user.item"] == span.attributes["openarmature.node.fan_out_index"]


async def test_a_call_from_middleware_belongs_to_the_enclosing_wrapper():
    async def guard(state, next):
        await ask()
        update = await next(state)
        await ask()
        return update

    traced = Traced()
    await traced.run(nest("sub", single("a", idle, middleware=[guard])))
    assert [traced.path(span) for span in traced.named(LLM)] == [f"/sub/{LLM}"] * 2


async def test_an_observer_of_a_subgraph_alone_still_gets_whole_traces():
    traced, inner = Traced(), single("a")
    inner.attach_observer(traced.observer)
    graph = nest("sub", inner)
    await graph.invoke(Work())
    await graph.drain()
    assert traced.paths() == ["", "/a"]


async def test_shutdown_ends_the_spans_of_an_unfinished_invocation():
    entered = asyncio.Event()

    async def hang(state):
        entered.set()
        await asyncio.Event().wait()

    traced = Traced()
    running = asyncio.create_task(traced.run(single("a", hang)))
    await entered.wait()
    traced.observer.shutdown()
    assert [span.attributes["openarmature.outcome"] for span in traced.spans] == ["cancelled"] * 2
    running.cancel()
    await asyncio.wait([running])
    assert len(traced.spans) == 2


async def test_a_resume_links_to_the_span_that_suspended():
    async def gate(state):
        await suspend(SignalDescriptor("approval", {"pool": ["a", "b"], "limits": {"max": 1}}))

    traced = Traced()
    graph = nest("sub", single("gate", gate))
    paused = await traced.run(graph)
    await traced.run(graph, resume_invocation=paused.invocation_id, signal_payload={"item": 1})
    first, second = traced.named(ROOT)
    assert [link.context for link in second.links] == [first.context]
    assert traced.paths(having="openarmature.suspension.signal_id") == ["/sub/gate"]
    attributes = traced.named("gate")[0].attributes
    assert attributes["openarmature.suspension.metadata.pool"] == ("a", "b")
    assert attributes["openarmature.suspension.metadata.limits"] == '{"max":1}'
