from functools import cached_property
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from conformkit.armature.graph import (
    CompileError,
    ReducerError,
    State,
    StateValidationError,
    append,
    bounded_append,
    concat_flatten,
    dedupe_append,
    last_write_wins,
    merge,
    merge_all,
    merge_by_key,
)
from tests.armature.graphs import Work, chain, returns


def first(pair):
    return pair[0]


@pytest.mark.parametrize(
    ("reducer", "prior", "update", "merged"),
    [
        (last_write_wins, [1], [2], [2]),
        (append, [1], [2, 3], [1, 2, 3]),
        (merge, {"a": 1, "b": 1}, {"b": 2}, {"a": 1, "b": 2}),
        (concat_flatten, [1], [[2], [], [[3]]], [1, 2, [3]]),
        (merge_all, {"a": 1}, [{"b": 1}, {"b": 2}], {"a": 1, "b": 2}),
        (bounded_append(2), [1, 2], [3], [2, 3]),
        (bounded_append(2), [1, 2, 3], [], [1, 2, 3]),
        (dedupe_append(), [1, 1], [2, 1, 2], [1, 1, 2]),
        (dedupe_append(first), ["ax"], ["ay", "bx", "by"], ["ax", "bx"]),
        (merge_by_key(first), ["ax", "ay", "bx"], ["az", "cx", "cy"], ["ax", "az", "bx", "cy"]),
    ],
)
def test_a_reducer_merges_without_touching_the_prior_value(reducer, prior, update, merged):
    before = prior.copy()
    assert reducer(prior, update) == merged
    assert prior == before


@pytest.mark.parametrize("make", [lambda: bounded_append(0), lambda: merge_by_key(None), lambda: dedupe_append("id")])
def test_a_misconfigured_reducer_is_refused(make):
    with pytest.raises(CompileError) as raised:
        make()
    assert raised.value.category == "reducer_configuration_invalid"


async def test_a_reducer_error_names_the_field_the_reducer_and_the_node():
    with pytest.raises(ReducerError, match="must be a list, not str") as raised:
        await chain(a=returns(n=1), b=returns(n=2, log="word")).compile().invoke()
    error = raised.value
    assert (error.field_name, error.reducer_name, error.node_name) == ("log", "append", "b")
    assert error.recoverable_state == Work(n=1)


@pytest.mark.parametrize(("update", "field"), [({"n": "many"}, "n"), ({"log": [1]}, "log"), ({"nope": 1}, "nope")])
async def test_an_invalid_update_names_its_field(update, field):
    with pytest.raises(StateValidationError, match="node 'a'") as raised:
        await chain(a=returns(**update)).compile().invoke()
    assert raised.value.fields == [field]


async def test_a_node_that_returns_nothing_is_told_what_to_return():
    async def forgetful(state):
        pass

    with pytest.raises(StateValidationError, match="must return a mapping"):
        await chain(a=forgetful).compile().invoke()


@pytest.mark.parametrize("initial", [Work.model_construct(n="many"), {"n": "many"}, State()])
async def test_the_initial_state_is_validated(initial):
    with pytest.raises(StateValidationError, match="initial"):
        await chain(a=returns()).compile().invoke(initial)


async def test_a_state_spoiled_in_place_is_caught_at_the_exit():
    async def meddle(state):
        state.log.append(1)
        return {}

    with pytest.raises(StateValidationError, match=r"final state is invalid: log\.0"):
        await chain(a=meddle).compile().invoke()


async def test_an_append_validates_only_the_new_items():
    checked = []

    class Counted(State):
        numbers: Annotated[list[Annotated[int, AfterValidator(lambda n: checked.append(n) or n)]], append] = []

    await chain(Counted, a=returns(numbers=[1]), b=returns(numbers=["2"]), c=returns(numbers=[3])).compile().invoke()
    assert checked == [1, 2, 3, *[1, 2, 3]]  # Each when it came, and all at the exit.


class Capped(State):
    log: Annotated[list[str], append, Field(max_length=1)] = []


class Watched(State):
    log: Annotated[list[str], append] = []

    @field_validator("log")
    @classmethod
    def is_short(cls, log):
        assert len(log) < 2
        return log


@pytest.mark.parametrize("state", [Capped, Watched])
async def test_a_rule_about_a_whole_list_sees_the_whole_list(state):
    with pytest.raises(StateValidationError) as raised:
        await chain(state, a=returns(log=["a"]), b=returns(log=["b"])).compile().invoke()
    assert raised.value.node_name == "b"


async def test_a_model_validator_sees_all_of_an_update_at_once():
    class Span(State):
        low: int = 0
        high: int = 0

        @model_validator(mode="after")
        def is_ordered(self):
            assert self.low <= self.high
            return self

    assert await chain(Span, a=returns(low=5, high=6)).compile().invoke() == Span(low=5, high=6)
    with pytest.raises(StateValidationError):
        await chain(Span, a=returns(low=5)).compile().invoke()


async def test_aliases_function_reducers_and_cached_properties_work():
    class Row(BaseModel):
        id: int

    class Table(State):
        total: Annotated[int, lambda prior, update: prior + update] = Field(1, alias="Total")
        rows: Annotated[list[Row], merge_by_key(lambda row: row.id)] = []

        @cached_property
        def doubled(self):
            return self.total * 2

    async def add(state):
        return {"total": state.doubled, "rows": [{"id": 1}]}

    final = await chain(Table, a=add, b=add).compile().invoke()
    assert (final.total, final.rows) == (9, [Row(id=1)])
