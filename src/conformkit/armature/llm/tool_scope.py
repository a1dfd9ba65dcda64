"""Making the execution of a tool observable, without running it (graph-engine §6)."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from conformkit.armature._calls import Stopwatch, call_fields
from conformkit.armature.context import observed_call_site
from conformkit.armature.llm.events import ToolCallEvent, ToolCallFailedEvent


class ToolCallScope:
    """One execution of a tool, which starts now and belongs to the node that starts it.

    For a tool that runs inline, use `with_tool_call`. For one whose outcome comes later, even in another invocation,
    keep the scope and call `complete` or `fail` then. Only the first outcome is reported.
    """

    def __init__(
        self,
        tool_name: str,
        arguments: Mapping[str, Any] | None = None,
        *,
        tool_call_id: str | None = None,
        populate_caller_metadata: bool = False,
    ) -> None:
        self._site = observed_call_site()
        self._stopwatch = Stopwatch()
        self._result: object = None
        self._fields: dict[str, Any] = (call_fields(self._site, populate_caller_metadata) if self._site else {}) | {
            "tool_name": tool_name,
            "tool_call_id": tool_call_id,
            "arguments": None if arguments is None else dict(arguments),
        }

    def set_result(self, result: object) -> None:
        """Keep what the tool returned, for `complete` to report."""
        self._result = result

    def complete(self) -> None:
        """Report that the tool returned what `set_result` was given."""
        self._report(ToolCallEvent, result=self._result)

    def fail(self, error: BaseException) -> None:
        """Report that the tool raised `error`."""
        self._report(ToolCallFailedEvent, error_type=type(error).__name__, error_message=str(error))

    def _report(self, kind: type[ToolCallEvent | ToolCallFailedEvent], **outcome: Any) -> None:
        site, self._site = self._site, None
        if site:
            site.dispatch(kind(**self._fields, **outcome, latency_ms=self._stopwatch.elapsed_ms()))


@contextmanager
def with_tool_call(
    tool_name: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    tool_call_id: str | None = None,
    populate_caller_metadata: bool = False,
) -> Iterator[ToolCallScope]:
    """Report the tool that runs in the block. What it raises is reported, and raised on.

    with with_tool_call(call.name, call.arguments, tool_call_id=call.id) as scope:
        scope.set_result(await get_weather(**call.arguments))
    """
    scope = ToolCallScope(
        tool_name, arguments, tool_call_id=tool_call_id, populate_caller_metadata=populate_caller_metadata
    )
    try:
        yield scope
    except Exception as error:
        scope.fail(error)
        raise
    scope.complete()
