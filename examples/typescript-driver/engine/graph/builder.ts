/** Declaring a graph, and the checks that compiling it makes (graph-engine §2). */

import { CompileError } from "../errors.js";
import { Graph } from "./graph.js";
import { functionNode, type Middleware, type Node, type NodeFunction } from "./nodes.js";
import { type Field, StateSchema } from "./state.js";
import { type Edge, END, type Vertex } from "./visit.js";

export class GraphBuilder {
  readonly #name: string;
  readonly #schema: StateSchema;
  readonly #nodes = new Map<string, { node: Node; middleware: readonly Middleware[] }>();
  readonly #edges: [source: string, edge: Edge][] = [];
  readonly #middleware: Middleware[] = [];
  #entry: string | undefined;

  constructor(fields: Record<string, Field>, name = "") {
    this.#schema = new StateSchema(fields);
    this.#name = name;
  }

  /** The first of the `middleware` is the outermost. */
  addNode(name: string, node: Node | NodeFunction, middleware: readonly Middleware[] = []): this {
    if (this.#nodes.has(name)) throw new RangeError(`there is a node ${name} already`);
    this.#nodes.set(name, { node: typeof node === "function" ? functionNode(node) : node, middleware });
    return this;
  }

  /** The edge is a node's name, `END`, or a function of the state that returns one of those. */
  addEdge(source: string, edge: Edge): this {
    this.#edges.push([source, edge]);
    return this;
  }

  /** Wraps every node, outside its own middleware. */
  use(...middleware: Middleware[]): this {
    this.#middleware.push(...middleware);
    return this;
  }

  setEntry(name: string): this {
    this.#entry = name;
    return this;
  }

  /** Throws a `CompileError` for a graph that is ill-formed. */
  compile(): Graph {
    const warnings = [...this.#nodes].flatMap(([name, { node }]) => this.#roundTrips(name, node));
    const entry = this.#entry;
    if (entry === undefined) throw new CompileError("no_declared_entry", "the graph has no entry");
    const edges = this.#checkedEdges(entry);
    this.#requireReachable(entry, edges);
    const vertices = [...this.#nodes].map(([name, { node, middleware }]): [string, Vertex] => [
      name,
      { name, node, middleware: [...this.#middleware, ...middleware], edge: edges.get(name) },
    ]);
    return new Graph(this.#name, this.#schema, new Map(vertices), entry, warnings);
  }

  #roundTrips(name: string, node: Node): CompileError[] {
    const doubled = node.check(this.#schema, name).filter((field) => !this.#schema.reducerOf(field).idempotent);
    const warn = (field: string) => `${name} hands ${field} back to a reducer that will merge it a second time`;
    return doubled.map((field) => new CompileError("projection_reducer_round_trip", warn(field)));
  }

  #checkedEdges(entry: string): Map<string, Edge> {
    for (const name of [entry, ...this.#edges.flat()]) {
      if (typeof name === "string" && !this.#nodes.has(name)) {
        throw new CompileError("dangling_edge", `an edge or the entry names ${name}, which is no node`);
      }
    }
    const edges = new Map<string, Edge>();
    for (const [source, edge] of this.#edges) {
      if (edges.has(source)) throw new CompileError("multiple_outgoing_edges", `${source} has several edges`);
      edges.set(source, edge);
    }
    return edges;
  }

  /** A conditional edge may lead anywhere, so all is reachable once one is. */
  #requireReachable(entry: string, edges: ReadonlyMap<string, Edge>): void {
    const reached = new Set<string>();
    let next: Edge = entry;
    while (typeof next === "string" && !reached.has(next)) {
      reached.add(next);
      next = edges.get(next) ?? END;
    }
    const lost = typeof next === "function" ? undefined : [...this.#nodes.keys()].find((name) => !reached.has(name));
    if (lost !== undefined) throw new CompileError("unreachable_node", `no path leads to ${lost}`);
  }
}
