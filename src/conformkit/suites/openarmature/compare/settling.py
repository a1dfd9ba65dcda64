"""Taking out of any record what every part of the spec leaves open: times, names, messages and random ids."""

import json
import re
from collections.abc import Collection

from conformkit.runner.driver import Json
from conformkit.suites.openarmature.judge import raised
from conformkit.suites.openarmature.judge.values import UUID4, UUID_HEX
from conformkit.suites.openarmature.judge.view import View
from conformkit.suites.openarmature.observation import Observation
from conformkit.suites.openarmature.scenario import Scenario

_ID = re.compile(rf"\b(?:{UUID4}|{UUID_HEX}|[0-9a-f]{{16}})\b")
_OPEN_KEY = re.compile(
    r"(.*[._])?(time_ns|time|timestamp|(duration|latency|elapsed)_(ms|seconds)|(saved|fetched|rendered)_at)"
    r"|.*implementation[._](name|version)|.*graph\.spec_version|exception\..*|error_(message|type)"
)
# These hold a user's or a vendor's JSON, in which every member counts, and null is not absence.
_DATA = frozenset(
    {"state", "pre_state", "post_state", "parent_states", "body", "raw", "parsed", "arguments", "request_extras"}
)
# Errors are read as the judge reads them, which takes nothing but the error.
_NO_VIEW = View(Scenario("", {}, ()), Observation([]))


def settled(value: Json) -> Json:
    """Without open or null fields, and with each error reduced to what the spec says of it."""
    if isinstance(value, list):
        return [settled(item) for item in value]
    if not isinstance(value, dict):
        return value
    if is_error(value):
        return _error(value)
    kept = (key for key in sorted(value) if value[key] is not None and not _OPEN_KEY.fullmatch(key))
    return {key: value[key] if key in _DATA else settled(value[key]) for key in kept}


def is_error(value: Json) -> bool:
    chain = value.get("chain") if isinstance(value, dict) else None
    return isinstance(chain, list) and bool(chain) and all(map(_is_link, chain))


def _is_link(link: Json) -> bool:
    return isinstance(link, dict) and {"category", "carrier"} <= link.keys() and isinstance(link.get("fields"), dict)


def _error(error: Json) -> Json:
    category = raised.category(_NO_VIEW, error)
    if category == "state_validation_error":  # Graph-engine §4 asks no node and no state of it.
        return {"category": category}
    parts = {
        "category": category,
        "raised_from": next((link["node"] for link in error["chain"] if "node" in link), None),
        "recoverable_state": raised.exposed(_NO_VIEW, error).get("recoverable_state"),
    }
    return {name: part for name, part in parts.items() if part is not None}


def without(value: Json, keys: Collection[str]) -> Json:
    """Without the members that have these keys, at any depth."""
    if isinstance(value, dict):
        return {key: without(member, keys) for key, member in value.items() if key not in keys}
    return [without(item, keys) for item in value] if isinstance(value, list) else value


def fingerprint(value: Json) -> str:
    """A key to sort by, which neither random ids, nor the order of members, nor `1.0` for `1` can change."""
    alike = json.loads(json.dumps(value), parse_int=float)
    return _ID.sub("", json.dumps(alike, sort_keys=True))


def numbered(value: Json, ids: dict[str, str]) -> Json:
    """With each random id replaced by a number, so that only which ids are equal is compared."""
    if isinstance(value, dict):
        return {numbered(key, ids): numbered(member, ids) for key, member in value.items()}
    if isinstance(value, list):
        return [numbered(item, ids) for item in value]
    if isinstance(value, str):
        return _ID.sub(lambda found: ids.setdefault(found[0], f"<id {len(ids) + 1}>"), value)
    return value
