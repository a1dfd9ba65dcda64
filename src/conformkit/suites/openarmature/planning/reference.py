"""What a driver's author can look up: the features, and the schemas of a Plan and of its answer."""

import inspect
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import UNSET

from conformkit.plugins import imported_additions
from conformkit.runner.driver import Json
from conformkit.suites.openarmature.edition import edition_of
from conformkit.suites.openarmature.plan import Plan
from conformkit.suites.openarmature.plan.features import channel_feature, kinds_in, marked_fields, own_feature
from conformkit.suites.openarmature.planning.answers import ALWAYS, answer_type
from conformkit.suites.openarmature.scenario import NEWEST
from conformkit.suites.openarmature.services.hosting import SERVICES


def meanings() -> dict[str, str]:
    """Every feature, with what a driver that declares it must play."""
    found: dict[str, str] = {}
    for name, meaning in _of_the_plan():
        found[name] = f"{found[name]} {meaning}" if name in found else meaning
    channels = (each for each in edition_of(NEWEST).channels.values() if each.name not in ALWAYS)
    found |= {channel_feature(each.name): each.help for each in channels}
    found |= {name: service.help for name, service in SERVICES.items()}
    return found | {
        f"plugin:{each.name}": each.help for each in imported_additions() if each.kind in ("node", "case", "key")
    }


def _of_the_plan() -> Iterator[tuple[str, str]]:
    for kind in kinds_in(Plan):
        if own := own_feature(kind):
            yield own, summary_of(kind)
        for mark in marked_fields(kind):
            field = f"`{kind.__name__}.{mark.field}`"
            if "{}" in mark.feature:
                yield from ((mark.feature.format(each), f"{field} is `{each}`.") for each in mark.choices)
            else:
                yield mark.feature, f"{field} is used."


def summary_of(kind: Any) -> str:
    """The first paragraph of a type's docstring."""
    return " ".join(inspect.cleandoc(kind.__doc__ or "").partition("\n\n")[0].split())


def plan_schema() -> dict[str, Json]:
    """The kit writes out every default, so a driver can count on each field of a record but for one that is unset."""
    schema = msgspec.json.schema(Plan)
    for kind in kinds_in(Plan):
        definition = schema["$defs"][kind.__name__]
        unset = [field.name for field in msgspec.structs.fields(kind) if field.default is UNSET]
        definition["required"] = [name for name in definition["properties"] if name not in unset]
    return schema


def answer_schema() -> dict[str, Json]:
    return msgspec.json.schema(answer_type(NEWEST))
