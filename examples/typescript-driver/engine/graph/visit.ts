/** One visit to a node: its attempts, the merge, and the choice of the next node (graph-engine §3). */

import { dispatch, here, source, within } from "../context.js";
import { type EngineError, GraphError, NodeException } from "../errors.js";
import { type Middleware, type Node, type NodeFunction, partsOf } from "./nodes.js";
import type { State, StateSchema, Update } from "./state.js";

export const END = Symbol("END");
export type Target = string | typeof END;
export type Edge = Target | ((state: State) => unknown);

/** A node in its graph. */
export interface Vertex {
  readonly name: string;
  readonly node: Node;
  readonly middleware: readonly Middleware[];
  readonly edge: Edge | undefined;
}

type Outcome = { post_state: State } | { error: EngineError };

export class Visit {
  readonly #vertex: Vertex;
  readonly #state: State;
  readonly #step: number;
  /** Attempts that returned. They end with the visit, since the merge and the edge can still fail them. */
  readonly #unsettled: ((outcome: Outcome) => void)[] = [];

  constructor(vertex: Vertex, state: State) {
    this.#vertex = vertex;
    this.#state = state;
    this.#step = vertex.node.transparent ? -1 : here().invocation.steps++;
  }

  /** Returns the new state and the next node, which is undefined at the end. */
  async run(schema: StateSchema, vertices: ReadonlyMap<string, Vertex>): Promise<[State, Vertex | undefined]> {
    try {
      const state = schema.merged(this.#state, partsOf(await this.#throughMiddleware()), this.#vertex.name);
      const next = this.#route(state, vertices);
      for (const settle of this.#unsettled) settle({ post_state: state });
      return [state, next];
    } catch (error) {
      for (const settle of this.#unsettled) settle({ error: error as EngineError });
      throw error;
    }
  }

  async #throughMiddleware(): Promise<Update> {
    const chain = this.#vertex.middleware.reduceRight<NodeFunction>(
      (next, middleware) => (state) => middleware(state, next),
      (state) => this.#attempt(state),
    );
    try {
      return await chain(this.#state);
    } catch (thrown) {
      throw this.#wrapped(thrown);
    }
  }

  async #attempt(state: State): Promise<Update> {
    const { node, name } = this.#vertex;
    const context = here();
    const facts = { step: this.#step, ...node.describe?.(state, name) };
    const parent_states = context.boundaries.map((each) => each.parentState);
    const event = { type: "NodeEvent", ...source(), ...facts, pre_state: state, parent_states } as const;
    const graph = node.subgraphs[0]?.name ?? "";
    const span = context.span.open(node.transparent ? { kind: "subgraph", graph } : { kind: "node", ...facts }, event);
    const settle = (outcome: Outcome) => {
      if (!node.transparent) dispatch({ ...event, phase: "completed", ...outcome }, context);
      span.close("error" in outcome ? { ...outcome, cancelled: context.signal.aborted } : {});
    };
    if (!node.transparent) dispatch({ ...event, phase: "started" });
    try {
      const update = await within({ span }, () => node.run(state));
      this.#unsettled.push(settle);
      return update;
    } catch (thrown) {
      settle({ error: this.#wrapped(thrown) });
      throw thrown;
    }
  }

  /** A subgraph's failure is passed on as it is, and so is one that a concurrent node worded for this visit. */
  #wrapped(cause: unknown): EngineError {
    const { name, node } = this.#vertex;
    if (cause instanceof GraphError && (node.transparent || cause.recoverable_state === this.#state)) return cause;
    const facts = { node_name: name, recoverable_state: this.#state, cause };
    return new NodeException("node_exception", `${name} threw ${cause}`, facts);
  }

  #route(state: State, vertices: ReadonlyMap<string, Vertex>): Vertex | undefined {
    const { name, edge } = this.#vertex;
    const facts = { source_node: name, recoverable_state: state };
    let target: unknown;
    try {
      target = typeof edge === "function" ? edge(state) : edge;
    } catch (cause) {
      throw new GraphError("edge_exception", `the edge from ${name} threw ${cause}`, { ...facts, cause });
    }
    const next = typeof target === "string" ? vertices.get(target) : undefined;
    if (next || target === END) return next;
    throw new GraphError("routing_error", `the edge from ${name} leads to ${String(target)}, which is no node`, facts);
  }
}
