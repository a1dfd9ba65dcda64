"""The toy spec's side of `compare`."""

import json

from conformkit.compare import remove_items, remove_members, simplify_scalars

passes = {"remove items": remove_items, "remove members": remove_members, "simplify scalars": simplify_scalars}


def generate(random):
    return {"say": {"items": random.sample(range(30), 6), "noise": random.random()}}


def needs(scenario):
    return frozenset({"echo"})


def answer(scenario, observation):
    return observation


def overlap(first, second):
    return first, second


def kind(scenario, first, second):
    return "fewer items" if len(second["items"]) < len(first["items"]) else "other items"


def stage(scenario, observation, name):
    return {f"{name}.toy": json.dumps({"found": {"scenario": scenario, "expected": observation}}).encode()}
