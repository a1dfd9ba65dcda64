/** The errors of the engine. Each has a `category` from the specs, and its other facts as properties. */

import type { Mapping } from "./json.js";

export class EngineError extends Error {
  readonly category: string;

  constructor(category: string, message: string, { cause, ...facts }: Mapping = {}) {
    super(message, cause === undefined ? {} : { cause });
    this.category = category;
    Object.assign(this, facts);
  }

  override get name(): string {
    return this.constructor.name;
  }
}

/** A graph is ill-formed (graph-engine §2). */
export class CompileError extends EngineError {}

/** A run of a graph failed (graph-engine §4). */
export class GraphError extends EngineError {
  /** The state at the point of failure, if the run had one. */
  declare readonly recoverable_state?: Readonly<Mapping>;
}

/** The engine's wrapper around what a node threw, which is its `cause`. */
export class NodeException extends GraphError {}

/** A call to a provider failed (llm-provider §7). */
export class ProviderError extends EngineError {}

export function categoryOf(error: unknown): string | undefined {
  return error instanceof Error && "category" in error && typeof error.category === "string"
    ? error.category
    : undefined;
}

const TRANSIENT = new Set<unknown>(["provider_unavailable", "provider_rate_limit", "provider_model_not_loaded"]);

/** Whether trying again may help. It looks through one wrapper and no further (pipeline-utilities §6.1). */
export function isTransient(error: unknown): boolean {
  const judged = error instanceof NodeException ? error.cause : error;
  const marked = judged instanceof Error && "transient" in judged && judged.transient === true;
  return marked || TRANSIENT.has(categoryOf(judged));
}
