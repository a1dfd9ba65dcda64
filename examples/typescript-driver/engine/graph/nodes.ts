/** What a graph asks of its nodes, and the plainest kind of node. */

import type { CompileError } from "../errors.js";
import type { Dispatch } from "../events.js";
import type { State, StateSchema, Update } from "./state.js";

export type NodeFunction = (state: State) => Promise<Update>;

/** Wraps the rest of a node's chain, which it may call any number of times (pipeline-utilities §2). */
export type Middleware = (state: State, next: NodeFunction) => Promise<Update>;

/** A compiled graph, as a node that runs it sees it. */
export interface Subgraph {
  readonly name: string;
  readonly schema: StateSchema;
  readonly warnings: readonly CompileError[];
  /** Runs it within the current invocation. */
  run(given: Update): Promise<State>;
}

export interface Node {
  /** The graphs that it runs. */
  readonly subgraphs: readonly Subgraph[];
  /** A transparent node has no events of its own and takes no step: those of its subgraph stand for it. */
  readonly transparent?: boolean;
  /** Throws a `CompileError` if it does not fit its graph's state. Returns the fields that go in and come back out. */
  check(schema: StateSchema, name: string): string[];
  describe?(state: State, name: string): Dispatch;
  run(state: State): Promise<Update>;
}

export function functionNode(run: NodeFunction): Node {
  return { subgraphs: [], check: () => [], run };
}

/** Several updates in one, which the engine merges in turn. Middleware sees the fields of them all. */
export function sequenceOf(updates: readonly Update[]): Update {
  const combined = Object.assign({}, ...updates);
  sequences.set(combined, updates);
  return Object.freeze(combined);
}

export function partsOf(update: Update): readonly Update[] {
  return sequences.get(update) ?? [update];
}

const sequences = new WeakMap<Update, readonly Update[]>();
