"""A short run of the simulation on each durable store, and proof that its model can fail."""

import json

import pytest

from tests.armature.lifecycle.simulation import Model, Simulation, check_diary
from tests.armature.lifecycle.workers import Order

WHOLE = ["t open ", "t check t first#1", "t score t first#1", "t pay t first#1"]


@pytest.mark.parametrize(
    ("location", "guard"),
    [("sqlite", "take-turns"), ("postgres", "take-turns"), ("sqlite", "optimistic")],
    indirect=["location"],
)
def test_no_turn_is_lost_no_pause_is_answered_twice_and_no_saved_node_runs_again(location, guard, tmp_path):
    tally = Simulation(location, tmp_path, seed=7, guard=guard).run(kills=20)
    assert all(tally[each] for each in ("recoveries", "signals acknowledged", "signals refused", "turns acknowledged"))


@pytest.mark.parametrize(
    ("log", "complaint"),
    [([], "lost"), (WHOLE * 2, "not there once"), ([each.replace("#1", "#2") for each in WHOLE], "another answer")],
)
def test_the_model_objects_to_a_wrong_session(log, complaint):
    model = Model()
    model.turns["t"], model.answers["t first"], model.acknowledged["s"] = ("s", 1), "t first#1", {WHOLE[0]}
    model.check_session("s", WHOLE)
    with pytest.raises(AssertionError, match=complaint):
        model.check_session("s", log)


def test_the_model_objects_to_a_second_answer():
    model = Model()
    model.answers["t first"] = "t first#1"
    with pytest.raises(AssertionError, match="answered twice"):
        model.hear(Order("signal", {"signal_payload": {"answer": "t first#2"}}), {"outcome": "completed"}, {})


def test_the_model_objects_to_a_saved_node_that_runs_again(tmp_path):
    diary = tmp_path / "diary"
    diary.write_text("\n".join(json.dumps([what, "t", "pay", 1]) for what in ("ran", "saved", "ran")))
    with pytest.raises(AssertionError, match="ran after its save"):
        check_diary(diary, set())
