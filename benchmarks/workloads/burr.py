"""The loop on Burr, with a state that nothing validates, and no tracker."""

from typing import Any

from burr.core import ApplicationBuilder, State, action, default, when

from benchmarks.measuring import Site, Trial


@action(reads=["count"], writes=["count"])
async def step(state: State) -> State:
    return state.update(count=state["count"] + 1)


@action(reads=[], writes=[])
async def done(state: State) -> State:
    return state


def loop(site: Site) -> Trial:
    """An application holds its state, so each run needs a new one. That costs about as much as two steps."""

    async def run() -> Any:
        builder = ApplicationBuilder().with_actions(step=step, done=done).with_state(count=0).with_entrypoint("step")
        builder = builder.with_transitions(("step", "done", when(count=site.size)), ("step", "step", default))
        *_, state = await builder.build().arun(halt_after=["done"])
        return state["count"]

    return Trial(run, site.size)
