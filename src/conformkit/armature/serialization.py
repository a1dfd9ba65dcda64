"""Records as JSON, for the built-in stores and for anyone who writes another."""

from dataclasses import fields, replace
from typing import Any, TypeVar

from pydantic_core import from_json

from conformkit.armature._stored import adapter_for, dump_state, encode, read_back, spell_out
from conformkit.armature.checkpoint.records import CheckpointRecord, FanOutInstanceProgress, FanOutProgress
from conformkit.armature.lifecycle import LedgerEntry
from conformkit.armature.sessions.records import SessionRecord
from conformkit.armature.suspension.records import SuspensionRecord

__all__ = ["decode_record", "encode_record"]

R = TypeVar("R", CheckpointRecord, SessionRecord, SuspensionRecord, LedgerEntry)


def encode_record(record: CheckpointRecord | SessionRecord | SuspensionRecord | LedgerEntry) -> bytes:
    """A record as JSON. Raises `ValueError`, with the field's path, for a value that would not come back equal."""
    return encode(_data_of(record))


def decode_record(cls: type[R], stored: bytes | str) -> R:
    """What `encode_record` was given, with each state as JSON data. Raises `ValueError` if it is damaged."""
    return record_from(cls, from_json(stored))


def record_from(cls: type[R], data: Any) -> R:
    """A record from its JSON data.

    Values without a declared type are read leniently, so that a process can list records without their classes.
    """
    record: Any = adapter_for(cls).validate_python(data)
    match record:
        case CheckpointRecord():
            changes = {
                "completed_positions": tuple(record.completed_positions),
                "fan_out_progress": tuple(map(_read_fan_out, record.fan_out_progress)),
                "metadata": read_back(record.metadata),
            }
        case SuspensionRecord():
            changes = {
                "descriptor": replace(record.descriptor, metadata=read_back(record.descriptor.metadata, lenient=True)),
                "metadata": read_back(record.metadata),
                "accepts": None if record.accepts is None else tuple(record.accepts),
            }
        case LedgerEntry():
            changes = {"opening": record.opening and record_from(CheckpointRecord, record.opening)}
        case _:
            changes = {"writers": tuple(record.writers)}
    return cls(**(_fields_of(record) | changes))


def instance_data(instance: FanOutInstanceProgress) -> dict[str, Any]:
    """One instance of a fan-out, ready for `encode`."""
    return {
        "state": instance.state,
        "result": spell_out(instance.result, ("result",)),
        "result_is_error": instance.result_is_error,
        "completed_inner_positions": tuple(instance.completed_inner_positions),
        "extra_outputs": spell_out(instance.extra_outputs, ()) if instance.extra_outputs else {},
    }


def _data_of(record: Any) -> dict[str, Any]:
    data = _fields_of(record)
    match record:
        case CheckpointRecord():
            return data | {
                "state": dump_state(record.state),
                "parent_states": [dump_state(state) for state in record.parent_states],
                "completed_positions": tuple(record.completed_positions),
                "fan_out_progress": [
                    _fields_of(each) | {"instances": [instance_data(instance) for instance in each.instances]}
                    for each in record.fan_out_progress
                ],
                "metadata": spell_out(record.metadata, ("metadata",)),
            }
        case SuspensionRecord(descriptor=descriptor):
            return data | {
                "descriptor": replace(descriptor, metadata=spell_out(descriptor.metadata, ("descriptor", "metadata"))),
                "state": dump_state(record.state),
                "subgraph_states": [dump_state(state) for state in record.subgraph_states],
                "metadata": spell_out(record.metadata, ("metadata",)),
            }
        case LedgerEntry():
            return data | {"opening": record.opening and _data_of(record.opening)}
    return data | {"state": dict(record.state)}


def _read_fan_out(fan_out: FanOutProgress) -> FanOutProgress:
    instances = (
        FanOutInstanceProgress(
            each.state,
            read_back(each.result, lenient=True),
            each.result_is_error,
            tuple(each.completed_inner_positions),
            read_back(each.extra_outputs, lenient=True),
        )
        for each in fan_out.instances
    )
    return replace(fan_out, instances=tuple(instances))


def _fields_of(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}
