/** The units of work that the engine can report to a tracer. `otel.ts` has the tracer for OpenTelemetry. */

import type { Dispatch, LlmCall, LlmRequestFacts, LlmResponseFacts, Source } from "./events.js";
import type { ToolCall } from "./llm/types.js";

/** One request of a call. All but the first have a `retry_reason`. */
export interface LlmAttempt extends LlmCall, LlmRequestFacts {
  kind: "llm";
  attempt: number;
  retry_reason: "transient" | "reask" | undefined;
}

export type Unit =
  | { kind: "invocation"; entry: string }
  | ({ kind: "node"; step: number } & Dispatch)
  | { kind: "subgraph" | "instance" | "branch"; graph: string }
  | LlmAttempt;

export interface Ending {
  error?: unknown;
  /** The work was called off, so its error is no failure of its own (pipeline-utilities §9.5). */
  cancelled?: boolean;
  response?: LlmResponseFacts & { output_tool_calls?: ToolCall[] | null };
}

export interface Span {
  /** Begins a unit inside this one. */
  open(unit: Unit, source: Source): Span;
  close(ending: Ending): void;
}

/** Begins the outermost unit of an invocation. */
export type Tracer = Pick<Span, "open">;

export const UNTRACED: Span = { open: () => UNTRACED, close: () => {} };
