"""Whatever a store accepts comes back equal, and what would not is refused with its path."""

import math
from collections import deque
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from functools import reduce
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, RootModel, SecretStr, create_model

from conformkit.armature.checkpoint import CheckpointRecordInvalid, CheckpointSaveFailed, SQLiteCheckpointer
from conformkit.armature.contract.samples import Sample, as_engine_reads, checkpoint
from conformkit.armature.graph import NodeException, State
from conformkit.armature.llm import AssistantMessage, Message
from conformkit.armature.serialization import decode_record, encode_record
from conformkit.armature.sessions import SessionSaveFailed, SQLiteSessionStore
from conformkit.armature.suspension import SignalDescriptor, SQLiteSuspensionStore, SuspensionPersistenceFailed, suspend
from tests.armature.graphs import chain, fails, fan_out, gate, returns


class Animal(BaseModel):
    name: str = ""
    weight: float | None = None
    photo: bytes = b""


class Dog(Animal):
    tricks: tuple[str, ...] = ()


class Level(IntEnum):
    LOW = 1


class Colour(Enum):
    RED = (255, 0, 0)


class Point(NamedTuple):
    x: int
    y: Any


@dataclass
class Counter:
    name: str
    count: int = field(init=False, default=0)


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")
    day: date = Field(alias="Day")
    blob: bytes


def counted():
    counter = Counter("visits")
    counter.count = 3
    return counter


SCALARS = [datetime(2026, 1, 2, 3), timedelta(1), Decimal("1.10"), UUID(int=5), PurePosixPath("a"), 2**80]
SURVIVORS = {
    "a subclass": (list[Animal], [Animal(), Dog(tricks=("sit",))]),
    "infinity": (Animal, Animal(weight=-math.inf)),
    "NaN": (Animal, Animal(weight=math.nan)),
    "bytes": (Animal, Animal(photo=b"\xff\x00")),
    "tuple keys": (dict[tuple[int, str], int], {(1, "a,b"): 2}),
    "enum keys": (dict[Level, str], {Level.LOW: "low"}),
    "a field outside __init__": (Counter, counted()),
    "a lone surrogate": (list[Message], [AssistantMessage(content="half \ud83d \\u0041")]),
    "a surrogate as a key": (dict[str, int], {"\udc00": 1}),
    "a union that JSON blurs": (list[str | date], ["2026-01-02", date(2026, 1, 2)]),
    "a strict model": (Strict, Strict(Day=date(2026, 1, 2), blob=b"\xff", more=(1,))),
    "a root model": (Any, RootModel[list[Any]]([(1, 2)])),
    "untyped values": (Any, [*SCALARS, {1: {2}}, Colour.RED, Point(1, b"y"), Dog(), deque([1])]),
    "what looks like our own notation": (dict[str, str], {"$conformkit": "float", "value": "nan"}),
}
REFUSED = {
    "value.1.key": (list[dict[str, SecretStr]], [{}, {"key": SecretStr("hunter2")}]),
    "value.0": (Any, [object()]),
    "value": (Annotated[int, AfterValidator(lambda number: number + 1)], 1),
}


def state_holding(annotation):
    return create_model("Holding", __base__=State, value=(annotation, None), day=(date, date(2026, 1, 2)))


async def through_a_checkpoint(path, cls, value):
    async with SQLiteCheckpointer(path, sync=False) as store:
        graph = chain(cls, a=returns(value=value)).with_checkpointer(store).compile()
        await graph.run({"value": value}, invocation_id="job")
        return await graph.invoke(resume_invocation="job")


async def through_a_session(path, cls, value):
    async with SQLiteSessionStore(path, sync=False) as store:
        graph = chain(cls, a=returns()).with_session_store(store).compile()
        await graph.run({"value": value}, session_id="s")
        return await graph.invoke(session_id="s")


async def through_a_pause(path, cls, value):
    async with SQLiteSuspensionStore(path, sync=False) as store:
        graph = chain(cls, gate=gate).with_suspension_store(store).compile()
        await graph.run({"value": value}, invocation_id="job")
        return await graph.invoke(resume_invocation="job", signal_payload={})


WAYS = {
    through_a_checkpoint: CheckpointSaveFailed,
    through_a_session: SessionSaveFailed,
    through_a_pause: SuspensionPersistenceFailed,
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", SURVIVORS)
async def test_a_value_comes_back_equal(tmp_path, way, name):
    annotation, value = SURVIVORS[name]
    cls = state_holding(annotation | None)
    assert repr(await way(tmp_path / "db", cls, value)) == repr(cls(value=value))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("path", REFUSED)
async def test_a_value_that_would_not_is_refused_with_its_path(tmp_path, way, path):
    annotation, value = REFUSED[path]
    with pytest.raises(WAYS[way], match=f"`{path}` cannot be stored") as raised:
        await way(tmp_path / "db", state_holding(annotation | None), value)
    assert "hunter2" not in str(raised.value)


def nested(depth):
    return reduce(lambda inner, _: [inner], range(depth), 1)


@pytest.mark.parametrize("way", WAYS)
async def test_what_is_too_deep_or_too_long_for_json_is_refused_and_never_left_unreadable(tmp_path, way):
    cls = state_holding(Any)
    assert (await way(tmp_path / "db", cls, nested(190))).value == nested(190)
    for index, value in enumerate([nested(198), nested(199), nested(200), nested(2_000), 10**5_000]):
        try:
            assert (await way(tmp_path / str(index), cls, value)).value == value
        except WAYS[way] as refusal:
            assert "`value` cannot be stored" in str(refusal)  # noqa: PT017


async def test_a_result_of_a_fan_out_that_is_too_deep_is_refused_too(tmp_path):
    async with SQLiteCheckpointer(tmp_path / "db") as store:
        graph = chain(f=fan_out(returns(result=nested(200)))).with_checkpointer(store).compile()
        with pytest.raises(CheckpointSaveFailed, match="`result` cannot be stored"):
            await graph.run({"items": [1]})


async def test_a_state_of_a_subclass_with_more_fields_comes_back_as_one(stores):
    class Order(State):
        amount: int = 0

    class RushOrder(Order):
        deadline: date

    given = RushOrder(amount=5, deadline=date(2026, 1, 2))
    graph = chain(Order, gate=gate).with_checkpointer(stores.checkpointer).compile()
    await graph.run(given, invocation_id="job")
    assert await graph.invoke(resume_invocation="job", signal_payload={}) == given
    assert await graph.invoke(resume_invocation="job") == given


async def test_a_field_that_is_excluded_is_left_out(tmp_path):
    cls = create_model("Holding", __base__=State, value=(Any, Field(None, exclude=True)))
    assert (await through_a_pause(tmp_path / "db", cls, object())).value is None


async def test_the_saved_results_of_a_fan_out_and_a_pauses_descriptor_come_back_equal(stores):
    value, flaky = {(1, 2): Dog(photo=b"\xff")}, fails(OSError(), 1)

    async def work(state):
        return {"result": value, **(await flaky(state) if state.item else {})}

    async def ask(state):
        await suspend(SignalDescriptor("approval", value))

    graph = chain(f=fan_out(work, concurrency=1), ask=ask).with_checkpointer(stores.checkpointer).compile()
    with pytest.raises(NodeException):
        await graph.run({"items": [0, 1]}, invocation_id="job")
    pause = await graph.load_suspended((await graph.run(resume_invocation="job")).invocation_id)
    assert (pause.state.results, pause.descriptor.metadata) == ([value, value], value)


async def test_a_class_that_this_process_lacks_is_named_and_not_imported(tmp_path):
    record = checkpoint(
        state=Sample(anything=Dog()), parent_states=(), fan_out_progress=(), next_node=("a",), schema_version=""
    )
    stored = encode_record(record).replace(f"{__name__}.Dog".encode(), b"antigravity.Dog")
    async with SQLiteCheckpointer(tmp_path / "db") as store:
        await store.save("job", decode_record(type(record), stored))
        with pytest.raises(CheckpointRecordInvalid, match=r"antigravity\.Dog, which this process has not defined"):
            await chain(Sample, a=returns()).with_checkpointer(store).compile().run(resume_invocation="job")


KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.binary(),
    st.dates(),
    st.uuids(),
    st.text(st.characters(exclude_categories=())),
    st.decimals(allow_nan=False, allow_infinity=False),
    st.just("$conformkit"),
)
VALUES = st.recursive(
    KEYS | st.frozensets(KEYS, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.builds(Point, st.just(1), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(VALUES)
def test_any_nest_of_pythons_own_values_comes_back_equal(value):
    record = checkpoint(state=Sample(anything=value))
    assert as_engine_reads(decode_record(type(record), encode_record(record))) == record
