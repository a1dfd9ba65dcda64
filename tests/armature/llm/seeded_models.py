"""Pydantic models as users write them, each with a value that it accepts, drawn from a seed."""

import random
from datetime import date
from enum import Enum
from itertools import count
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, create_model

Colour = Enum("Colour", {"RED": "red", "BLUE": "blue"})

_LEAVES = [
    (str, "a"),
    (int, 1),
    (bool, True),
    (date, "2026-01-02"),
    (Colour, "red"),
    (Literal["only"], "only"),
    (Literal[1, 2], 2),
    (Annotated[int, Field(ge=0)], 0),
    (Annotated[float, Field(gt=0, multiple_of=0.5)], 1.5),
    (Annotated[str, Field(min_length=1, pattern="^a")], "ab"),
    (Annotated[list[str], Field(min_length=2)], ["a", "b"]),
    (set[int], [1]),
]
_LOOSE_LEAVES = [(dict[str, int], {"a": 1}), (Any, [1]), (tuple[int, str], [1, "a"])]


def seeded_model(seed):
    """A model, and a value of it as JSON."""
    return _Drawing(seed).model(depth=2)


class _Drawing:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = (f"Model{index}" for index in count())
        self.config = ConfigDict(extra=self.random.choice(["forbid", "ignore"]))

    def model(self, depth, tag=None):
        fields, value = ({"kind": (Literal[tag], ...)}, {"kind": tag}) if tag else ({}, {})
        # Two of the names are keywords of JSON Schema, which a careless transform would take for such.
        for name in self.random.sample(["title", "properties", "size", "note"], self.random.randint(1, 3)):
            annotation, value[name] = self.annotation(depth)
            settings = self.random.choice([{}, {}, {}, {"description": "A field."}, {"default": None}])
            fields[name] = (annotation | None if "default" in settings else annotation, Field(**settings))
        return create_model(next(self.names), __config__=self.config, **fields), value

    def annotation(self, depth):
        match self.random.randrange(12) if depth else None:
            case 0 | 1:
                return self.model(depth - 1)
            case 2:
                item, value = self.annotation(depth - 1)
                return list[item], [value]
            case 3:
                (cat, value), (dog, _) = self.model(0, "cat"), self.model(0, "dog")
                return Annotated[cat | dog, Field(discriminator="kind")], value
            case 4:
                return self.random.choice(_LOOSE_LEAVES)
        return self.random.choice(_LEAVES)
