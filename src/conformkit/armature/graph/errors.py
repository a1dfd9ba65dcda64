"""The errors of compiling a graph (graph-engine §2) and of running one (§4)."""

from typing import Any

from conformkit.armature.errors import ArmatureError, is_transient


class GraphError(ArmatureError):
    """A graph cannot be compiled, or its run failed."""


class CompileError(GraphError):
    """A graph's definition is wrong. `category` says how."""

    def __init__(self, category: str, message: str) -> None:
        super().__init__(message)
        self.category = category


class CompileWarning(UserWarning):
    """A graph's definition is legal, but probably not what was meant. `category` says why."""

    def __init__(self, category: str, message: str) -> None:
        super().__init__(message)
        self.category = category


class RuntimeGraphError(GraphError):
    """A run failed at `node_name`. `recoverable_state` is what that node's graph had reached."""

    def __init__(
        self, message: str, node_name: str | None, recoverable_state: Any, cause: BaseException | None = None
    ) -> None:
        super().__init__(message)
        self.node_name = node_name
        self.recoverable_state = recoverable_state
        self.__cause__ = cause


class NodeException(RuntimeGraphError):
    """A node or its middleware raised `__cause__`."""

    category = "node_exception"
    carrier = True

    def __init__(self, node_name: str, cause: BaseException, recoverable_state: Any) -> None:
        super().__init__(f"node {node_name!r} failed: {_summarize(cause)}", node_name, recoverable_state, cause)


class FanOutError(NodeException):
    """A fan-out cannot start. `fan_out_category` is `fan_out_empty`, `_invalid_count` or `_invalid_concurrency`."""

    def __init__(self, node_name: str, fan_out_category: str, problem: str, recoverable_state: Any) -> None:
        RuntimeGraphError.__init__(self, f"fan-out {node_name!r} {problem}", node_name, recoverable_state)
        self.fan_out_category = fan_out_category


class ParallelBranchesBranchFailed(NodeException):
    """A branch failed under `fail_fast`. It is as transient as its cause (pipeline-utilities §11.9)."""

    category = "parallel_branches_branch_failed"

    def __init__(self, node_name: str, cause: BaseException, recoverable_state: Any, *, branch_name: str) -> None:
        message = f"branch {branch_name!r} of node {node_name!r} failed: {_summarize(cause)}"
        RuntimeGraphError.__init__(self, message, node_name, recoverable_state, cause)
        self.branch_name = branch_name
        self.transient = is_transient(cause)


class EdgeException(RuntimeGraphError):
    """The conditional edge out of `node_name` raised `__cause__`."""

    category = "edge_exception"

    def __init__(self, node_name: str, cause: BaseException, recoverable_state: Any) -> None:
        message = f"the edge out of node {node_name!r} failed: {_summarize(cause)}"
        super().__init__(message, node_name, recoverable_state, cause)


class RoutingError(RuntimeGraphError):
    """The edge out of `node_name` leads neither to a node nor to END."""

    category = "routing_error"


class ReducerError(RuntimeGraphError):
    """A reducer raised `__cause__` on a node's update."""

    category = "reducer_error"

    def __init__(
        self, field_name: str, reducer_name: str, node_name: str | None, cause: BaseException, recoverable_state: Any
    ) -> None:
        source = "the input" if node_name is None else f"the update of node {node_name!r}"
        message = f"reducer {reducer_name} of field {field_name!r} cannot merge {source}: {cause}"
        super().__init__(message, node_name, recoverable_state, cause)
        self.field_name = field_name
        self.reducer_name = reducer_name


class StateValidationError(RuntimeGraphError):
    """`fields` do not fit the state's schema. At the graph's entry and exit, `node_name` is None."""

    category = "state_validation_error"

    def __init__(self, message: str, fields: list[str], node_name: str | None, recoverable_state: Any) -> None:
        super().__init__(message, node_name, recoverable_state)
        self.fields = fields


class StepLimitExceeded(RuntimeGraphError):
    """The run used up its steps, and `node_name` did not start. No middleware or error policy can catch this."""

    category = "step_limit_exceeded"

    def __init__(self, limit: int, node_name: str, recoverable_state: Any) -> None:
        message = (
            f"the run has taken its {limit} steps, and node {node_name!r} is still to come; does a loop never end?"
        )
        super().__init__(message, node_name, recoverable_state)
        self.limit = limit


def _summarize(cause: BaseException) -> str:
    return str(cause) if isinstance(cause, GraphError) else f"{type(cause).__name__}: {cause}"
