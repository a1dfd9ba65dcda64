"""A comparison of two drivers, drawn for a terminal and as JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from click import style

from conformkit.compare.contest import Comparison, Disagreement, Group, Reply
from conformkit.compare.difference import first_difference
from conformkit.reports.text import clip, counted, printable, printable_lines, show_value
from conformkit.runner import jsontext
from conformkit.runner.driver import Json

FORMAT = 1


def draw_comparison(comparison: Comparison, names: Sequence[str], written: Sequence[Path | None]) -> Iterator[str]:
    """`written` holds, for each group, the place of its case."""
    yield from (f"{letter}: {printable(name)}" for letter, name in zip("AB", names, strict=True))
    yield ""
    for group, place in zip(comparison.groups, written, strict=True):
        yield f"{style(printable(group.example.kind), fg='red', bold=True)} ({counted(len(group.origins), 'input')})"
        yield f"  from: {printable(group.example.input.origin)}"
        yield from (f"  {line}" for line in _sides(group.example))
        yield f"  case: {printable(str(place))}" if place else f"  input: {_shown(group.example.input.scenario)}"
        yield ""
    for reason, count in comparison.skipped.items():
        yield f"{counted(count, 'input')} not compared: {printable(reason)}"
    ways = f", in {counted(len(comparison.groups), 'way')}" if comparison.groups else ""
    total = counted(comparison.agreed + comparison.disagreed, "input")
    text = f"{total} compared: {comparison.agreed:,} agreed, {comparison.disagreed:,} disagreed{ways}"
    yield style(text, fg="red" if comparison.groups else "green", bold=True)


def encode_comparison(comparison: Comparison, names: Sequence[str], written: Sequence[Path | None]) -> bytes:
    counts = {"agreed": comparison.agreed, "disagreed": comparison.disagreed}
    document = {
        "format": FORMAT,
        "drivers": list(names),
        "summary": {**counts, "skipped": sum(comparison.skipped.values())},
        "skipped": comparison.skipped,
        "disagreements": [_entry(group, place) for group, place in zip(comparison.groups, written, strict=True)],
    }
    return jsontext.encode(document, indent=1) + b"\n"


def _entry(group: Group, place: Path | None) -> Json:
    example = group.example
    return {
        "spec": example.input.spec,
        "kind": example.kind,
        "origins": group.origins,
        "scenario": example.input.scenario,
        "replies": [_reply(example.first), _reply(example.second)],
        "case": str(place) if place else None,
    }


def _reply(reply: Reply) -> Json:
    return {"error": msgspec.to_builtins(reply.error)} if reply.error else {"answer": reply.answer}


def _sides(disagreement: Disagreement) -> Iterator[str]:
    first, second = disagreement.first, disagreement.second
    difference = None if first.error or second.error else first_difference(first.answer, second.answer)
    if difference and len(show_value([first.answer, second.answer])) > 400:
        yield f"at: {printable(difference.place)}"
        first, second = Reply(answer=difference.first), Reply(answer=difference.second)
    for letter, reply in zip("AB", (first, second), strict=True):
        text = f"{reply.error.category}: {reply.error.message}" if reply.error else _shown(reply.answer)
        yield from printable_lines(f"{letter}: {text}")


def _shown(value: Json) -> str:
    return clip(show_value(value), 400)
