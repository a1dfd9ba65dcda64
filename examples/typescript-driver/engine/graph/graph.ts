/** A compiled graph: invoking it, observing it and draining its events. */

import { randomUUID } from "node:crypto";
import { type Context, here, type Invocation, storage, traced, within } from "../context.js";
import { DeliveryQueue, type DrainSummary, flush, type Observer } from "../delivery.js";
import type { CompileError } from "../errors.js";
import { type Tracer, UNTRACED } from "../tracing.js";
import type { Subgraph } from "./nodes.js";
import type { State, StateSchema, Update } from "./state.js";
import { type Vertex, Visit } from "./visit.js";

/** An id that is not given is a new UUID. */
export interface InvokeOptions {
  invocation_id?: string;
  correlation_id?: string;
  observers?: readonly Observer[];
  tracer?: Tracer;
}

/** `GraphBuilder.compile` makes one. */
export class Graph implements Subgraph {
  readonly name: string;
  readonly schema: StateSchema;
  /** What compiling found suspect in it or in a subgraph, though not wrong. */
  readonly warnings: readonly CompileError[];
  readonly #subgraphs: readonly Subgraph[];
  readonly #vertices: ReadonlyMap<string, Vertex>;
  readonly #entry: string;
  #observers: readonly Observer[] = [];
  /** Those that still run, or still have events to deliver. */
  readonly #invocations = new Set<Invocation>();

  constructor(
    name: string,
    schema: StateSchema,
    vertices: ReadonlyMap<string, Vertex>,
    entry: string,
    warnings: readonly CompileError[],
  ) {
    this.name = name;
    this.schema = schema;
    this.#subgraphs = [...vertices.values()].flatMap(({ node }) => node.subgraphs);
    this.warnings = [...this.#subgraphs.flatMap((each) => each.warnings), ...warnings];
    this.#vertices = vertices;
    this.#entry = entry;
  }

  /** The observer gets the events of each later invocation, also those where this is a subgraph. */
  attach(observer: Observer): void {
    this.#observers = [...this.#observers, observer];
  }

  /** Runs the graph from its defaults and these fields. It does not wait for observers. Throws a `GraphError`. */
  async invoke(given: Update, options: InvokeOptions = {}): Promise<State> {
    const invocation: Invocation = {
      id: options.invocation_id ?? randomUUID(),
      correlationId: options.correlation_id ?? randomUUID(),
      queue: new DeliveryQueue(),
      attached: new Map(this.#attachments()),
      passed: [...(options.observers ?? [])],
      steps: 0,
    };
    const span = { ...UNTRACED, open: (options.tracer ?? UNTRACED).open };
    const { signal } = new AbortController();
    const context: Context = { invocation, namespace: [], boundaries: [], attempt: 0, observers: [], span, signal };
    this.#invocations.add(invocation);
    try {
      return await storage.run(context, () =>
        traced({ kind: "invocation", entry: this.#entry }, () => this.run(given)),
      );
    } finally {
      void invocation.queue.idle.then(() => this.#invocations.delete(invocation));
    }
  }

  async run(given: Update): Promise<State> {
    const { invocation, namespace, signal, observers: outer } = here();
    const observers = [...outer, ...(invocation.attached.get(this) ?? [])];
    let state = this.schema.initial(given);
    let next = this.#vertices.get(this.#entry);
    while (next) {
      signal.throwIfAborted();
      const visit = new Visit(next, state);
      const place = { namespace: [...namespace, next.name], observers };
      [state, next] = await within(place, () => visit.run(this.schema, this.#vertices));
    }
    return state;
  }

  /** Waits for the events of all invocations so far. Those that the timeout cuts off are never delivered. */
  async drain(timeoutSeconds?: number | null): Promise<DrainSummary> {
    const invocations = [...this.#invocations];
    const summary = await flush(
      invocations.map((each) => each.queue),
      timeoutSeconds,
    );
    for (const invocation of summary.timeout_reached ? invocations : []) {
      invocation.queue.cancel();
      this.#invocations.delete(invocation);
    }
    return summary;
  }

  /** Waits for the events that one invocation has had so far. After a timeout, their delivery goes on. */
  drainEventsFor(invocationId: string, timeoutSeconds?: number | null): Promise<DrainSummary> {
    const queues = [...this.#invocations].filter((each) => each.id === invocationId).map((each) => each.queue);
    return flush(queues, timeoutSeconds);
  }

  *#attachments(): Iterable<[Graph, readonly Observer[]]> {
    yield [this, this.#observers];
    for (const subgraph of this.#subgraphs) if (subgraph instanceof Graph) yield* subgraph.#attachments();
  }
}
