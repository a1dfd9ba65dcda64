/** What observers are told (graph-engine §6), under the spec's names. */

import type { EngineError } from "./errors.js";
import type { State } from "./graph/state.js";
import type { Mapping } from "./json.js";
import type { ToolCall, Usage } from "./llm/types.js";

/** Where in an invocation an event comes from. */
export interface Source {
  invocation_id: string;
  correlation_id: string;
  node_name: string;
  namespace: readonly string[];
  attempt_index: number;
  fan_out_index: number | null;
  branch_name: string | null;
  fan_out_index_chain: readonly (number | null)[];
  branch_name_chain: readonly (string | null)[];
}

export type Phase = "started" | "completed";
export type ErrorPolicy = "fail_fast" | "collect";

/** How a node that dispatches concurrent work is set up for one attempt. */
export interface Dispatch {
  fan_out_config?: {
    item_count: number;
    concurrency: number | null;
    error_policy: ErrorPolicy;
    parent_node_name: string;
  };
  parallel_branches_config?: {
    branch_names: string[];
    branch_count: number;
    error_policy: ErrorPolicy;
    parent_node_name: string;
  };
}

export interface NodeEvent extends Source, Dispatch {
  type: "NodeEvent";
  phase: Phase;
  step: number;
  pre_state: State;
  parent_states: readonly State[];
  post_state?: State;
  error?: EngineError;
}

/** What all events of one call to an LLM share. */
export interface LlmCall {
  provider: string;
  model: string;
  call_id: string;
}

export interface LlmRequestFacts {
  input_messages: Mapping[];
  request_params: Mapping;
  request_extras: Mapping;
}

export interface LlmResponseFacts {
  output_content: string | null;
  finish_reason: string | null;
  usage: Usage | null;
  response_id: string | null;
  response_model: string | null;
}

/** The engine has no prompts and no invocation metadata, so these are always null. */
interface LlmOutcome extends Source, LlmCall, LlmRequestFacts, LlmResponseFacts {
  latency_ms: number;
  caller_invocation_metadata: null;
  active_prompt: null;
  active_prompt_group: null;
  token_budget: null;
}

export interface LlmCompletionEvent extends LlmOutcome {
  type: "LlmCompletionEvent";
  output_tool_calls: ToolCall[] | null;
}

export interface LlmFailedEvent extends LlmOutcome {
  type: "LlmFailedEvent";
  error_category: string;
  error_type: string | null;
  error_message: string;
}

export interface LlmTokenEvent extends Source, LlmCall {
  type: "LlmTokenEvent";
  caller_invocation_metadata: null;
  chunk_index: number;
  delta_kind: "content" | "reasoning";
  delta: string;
}

export type Event = NodeEvent | LlmCompletionEvent | LlmFailedEvent | LlmTokenEvent;
