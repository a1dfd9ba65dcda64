/** Where the running code stands in an invocation. It follows the asynchronous calls, so that nothing passes it on. */

import { AsyncLocalStorage } from "node:async_hooks";
import type { DeliveryQueue, Observer } from "./delivery.js";
import type { Event, Source } from "./events.js";
import type { State } from "./graph/state.js";
import type { Span, Unit } from "./tracing.js";

export interface Invocation {
  readonly id: string;
  readonly correlationId: string;
  readonly queue: DeliveryQueue;
  /** The observers that each graph in it had when it began. */
  readonly attached: ReadonlyMap<object, readonly Observer[]>;
  /** Those that were passed to it. They are served last. */
  readonly passed: readonly Observer[];
  steps: number;
}

/** The way from a graph into one of its subgraphs. */
export interface Boundary {
  readonly parentState: State;
  readonly instance?: number;
  readonly branch?: string;
}

export interface Context {
  readonly invocation: Invocation;
  readonly namespace: readonly string[];
  readonly boundaries: readonly Boundary[];
  readonly attempt: number;
  /** Those of the enclosing graphs, outermost first. */
  readonly observers: readonly Observer[];
  readonly span: Span;
  /** Aborts when a sibling's failure makes this work pointless. */
  readonly signal: AbortSignal;
}

export const storage = new AsyncLocalStorage<Context>();

/** Throws outside an invocation. */
export function here(): Context {
  const context = storage.getStore();
  if (!context) throw new Error("no invocation is running");
  return context;
}

export function within<T>(changes: Partial<Context>, work: () => T): T {
  return storage.run({ ...here(), ...changes }, work);
}

/** The node, attempt, instance and branch that are running. */
export function source({ invocation, namespace, boundaries, attempt }: Context = here()): Source {
  const instances = boundaries.map((each) => each.instance ?? null);
  const branches = boundaries.map((each) => each.branch ?? null);
  return {
    invocation_id: invocation.id,
    correlation_id: invocation.correlationId,
    node_name: namespace.at(-1) ?? "",
    namespace,
    attempt_index: attempt,
    fan_out_index: instances.findLast((each) => each !== null) ?? null,
    branch_name: branches.findLast((each) => each !== null) ?? null,
    fan_out_index_chain: instances,
    branch_name_chain: branches,
  };
}

export function dispatch(event: Event, { invocation, observers }: Context = here()): void {
  invocation.queue.push(event, [...observers, ...invocation.passed]);
}

/** Does the work inside a span of its own. */
export async function traced<T>(unit: Unit, work: () => Promise<T>): Promise<T> {
  const span = here().span.open(unit, source());
  try {
    const result = await within({ span }, work);
    span.close({});
    return result;
  } catch (error) {
    span.close({ error, cancelled: here().signal.aborted });
    throw error;
  }
}
