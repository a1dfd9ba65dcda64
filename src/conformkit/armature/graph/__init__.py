"""The graph engine: typed state, nodes and edges, subgraphs, fan-out and parallel branches."""

from conformkit.armature._delivery import SubscribedObserver
from conformkit.armature.graph.blueprint import END, End
from conformkit.armature.graph.branches import BranchSpec
from conformkit.armature.graph.builder import GraphBuilder
from conformkit.armature.graph.compiled import CompiledGraph, RemoveHandle
from conformkit.armature.graph.draining import DrainSummary
from conformkit.armature.graph.errors import (
    CompileError,
    CompileWarning,
    EdgeException,
    FanOutError,
    GraphError,
    NodeException,
    ParallelBranchesBranchFailed,
    ReducerError,
    RoutingError,
    RuntimeGraphError,
    StateValidationError,
    StepLimitExceeded,
)
from conformkit.armature.graph.invocation import InvokeOptions
from conformkit.armature.graph.outcomes import Completed, InvocationSuspended, Suspended
from conformkit.armature.graph.reducers import (
    Reducer,
    append,
    bounded_append,
    concat_flatten,
    dedupe_append,
    last_write_wins,
    merge,
    merge_all,
    merge_by_key,
)
from conformkit.armature.graph.state import State

__all__ = [
    "END",
    "BranchSpec",
    "CompileError",
    "CompileWarning",
    "CompiledGraph",
    "Completed",
    "DrainSummary",
    "EdgeException",
    "End",
    "FanOutError",
    "GraphBuilder",
    "GraphError",
    "InvocationSuspended",
    "InvokeOptions",
    "NodeException",
    "ParallelBranchesBranchFailed",
    "Reducer",
    "ReducerError",
    "RemoveHandle",
    "RoutingError",
    "RuntimeGraphError",
    "State",
    "StateValidationError",
    "StepLimitExceeded",
    "SubscribedObserver",
    "Suspended",
    "append",
    "bounded_append",
    "concat_flatten",
    "dedupe_append",
    "last_write_wins",
    "merge",
    "merge_all",
    "merge_by_key",
]
