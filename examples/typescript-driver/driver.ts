/**
 * A Conformkit driver, which plays Plans on the engine beside it. Copy it, and put your own in place of `engine`.
 *
 * It has no mock and records no span: the engine's own client and exporter talk to the kit's services.
 */

import { createInterface } from "node:readline";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, TracerProvider } from "@opentelemetry/sdk-trace";
import * as engine from "./engine/index.js";
import type * as Answer from "./generated/answer.js";
import type * as Plan from "./generated/plan.js";
import type * as Protocol from "./generated/protocol.js";

/** The kit sends only Plans that need no more than these. `conformkit explain FEATURE` says what each one asks. */
const FEATURES = `
  service:http service:otlp step:invoke invoke:drain invoke:invocation_id invoke:correlation_id invoke:invalid_state
  node:function node:subgraph node:fan_out node:branches middleware:retry retry:classifier graph:middleware
  op:write op:raise raise:schedule op:sleep op:drain_events drain_events:invocation_id op:complete op:ready
  expression:value expression:field field:plus expression:choice expression:fail observers collectors
  reducer:last_write_wins reducer:append reducer:merge reducer:concat_flatten reducer:merge_all
  reducer:bounded_append reducer:dedupe_append reducer:merge_by_key
  provider:llm llm:openai llm:genai_system llm:limits retry:override retry:reask
  complete:tools complete:tool_choice complete:response_schema complete:retry complete:stream
  channel:compile_warnings channel:parameters channel:state channel:execution_order channel:events
  channel:observer_events channel:deliveries channel:collected_events channel:empty_phases_refused
  channel:drain channel:node_drains channel:llm_responses channel:llm_arguments channel:llm_backoffs
  channel:refused_at_construction channel:node_runs`;

type Operation = Plan.FunctionNode["body"][number];
type Expression = Plan.Write["update"][string];
type Write = (field: string, value: unknown) => void;

// Values and errors

function evaluate(expression: Expression, state: engine.State): unknown {
  switch (expression.kind) {
    case "value":
      return structuredClone(expression.value);
    case "field": {
      const { name, times, plus } = expression;
      return times === 1 && plus === 0 ? state[name] : Number(state[name]) * times + plus;
    }
    case "choice": {
      const tested = evaluate(expression.test.value, state);
      const holds = expression.test.among.some((each) => isDeepStrictEqual(each, tested));
      return evaluate(holds ? expression.then : expression.otherwise, state);
    }
    case "fail":
      throw errorOf(expression.error);
    default:
      return undeclared(expression.kind);
  }
}

function errorOf({ type, message, category, transient, cause }: Plan.Failure): Error {
  const error = new Error(message, cause ? { cause: errorOf(cause) } : {});
  Object.defineProperty(error, "name", { value: type });
  return Object.assign(error, given({ category, transient }));
}

function describeError(error: unknown): Answer.Error {
  const chain: Answer.Link[] = [];
  for (let link = error; link instanceof Error; link = link.cause) {
    const { category: _, ...fields }: Record<string, unknown> = { ...link };
    const node = fields.node_name ?? fields.source_node;
    const facts = { category: engine.categoryOf(link) ?? null, carrier: link instanceof engine.NodeException, fields };
    chain.push({ type: link.name, message: link.message, ...facts, ...(typeof node === "string" && { node }) });
  }
  return { chain, transient: engine.isTransient(error) };
}

/** The engine's events have the spec's field names already. */
function describeEvent<Described>(event: engine.Event): Described {
  return { ...event, ...("error" in event && { error: describeError(event.error) }) } as Described;
}

/** A null in a Plan is an argument that is not passed, so that the engine's own default is put to the test. */
function given<T extends object>(record: T): { [K in keyof T]: NonNullable<T[K]> } {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null)) as never;
}

function undeclared(what: string): never {
  throw new Error(`the driver does not declare ${what}`);
}

// State

function fieldOf(field: Plan.StateField): engine.Field {
  const type = schemaOf(field.type);
  if (field.default === null && type.type) type.nullable = true;
  return { type, default: field.default, reducers: field.reducers.map(reducerOf) };
}

function schemaOf({ name, arguments: [first, second] }: Plan.FieldType): Record<string, unknown> {
  if (name === "list") return { type: "array", items: first ? schemaOf(first) : {} };
  if (name === "dict") return { type: "object", additionalProperties: second ? schemaOf(second) : {} };
  const types = { string: "string", int: "integer", float: "number", bool: "boolean", chat_message: "object" };
  return name === "any" ? {} : { type: types[name] };
}

function reducerOf({ name, max_len, key }: Plan.Reducer): engine.reducers.Reducer {
  const keyOf = key === null ? undefined : (item: unknown) => (item as engine.State)[key];
  if (name === "bounded_append") return engine.reducers.boundedAppend(max_len ?? Number.NaN);
  if (name === "dedupe_append") return engine.reducers.dedupeAppend(keyOf);
  if (name === "merge_by_key") return engine.reducers.mergeByKey(keyOf);
  const { lastWriteWins, append, merge, concatFlatten, mergeAll } = engine.reducers;
  return { last_write_wins: lastWriteWins, append, merge, concat_flatten: concatFlatten, merge_all: mergeAll }[name];
}

/** Two writes to a field in one run of a node. A value that cannot be combined is left for the reducer to refuse. */
function combined(how: Plan.StateField["combines"] | undefined, earlier: unknown, later: unknown): unknown {
  if (earlier === undefined || how === undefined || how === "replace") return later;
  const fits = (value: unknown) => (value as object | null)?.constructor === (how === "merge" ? Object : Array);
  if (!fits(earlier) || !fits(later)) return fits(earlier) ? later : earlier;
  return Array.isArray(earlier) ? earlier.concat(later) : Object.assign({}, earlier, later);
}

// Middleware and drains

function retryOf({ max_attempts, backoff_seconds, classifier }: Plan.Retry): engine.Middleware {
  const isRetried = (error: unknown, state: engine.State) => {
    const { categories, message_prefix, while_positive } = classifier ?? {};
    const category = describeError(error).chain.find((link) => !link.carrier && link.category)?.category;
    if (categories) return categories.includes(category ?? "");
    return while_positive
      ? Number(state[while_positive]) > 0
      : (error as Error).message.startsWith(message_prefix ?? "");
  };
  const policy = { maxAttempts: max_attempts, backoff: () => backoff_seconds };
  return engine.retry(classifier ? { ...policy, classifier: isRetried } : policy);
}

function chainOf(middleware: Plan.Graph["middleware"]): engine.Middleware[] {
  return middleware.map((each) => (each.kind === "retry" ? retryOf(each) : undeclared(each.kind)));
}

async function timed(draining: Promise<engine.DrainSummary>): Promise<Answer.DrainSummary> {
  const began = performance.now();
  return { ...(await draining), elapsed_seconds: (performance.now() - began) / 1000 };
}

/** The playing of one Plan. */
class Player {
  readonly #plan: Plan.Plan;
  readonly #steps: Answer.StepChannels[] = [];
  /** How often each `raise` has run, in each fan-out instance and branch. */
  readonly #runs = new Map<Plan.Raise, Map<string, number>>();
  readonly #providers: engine.OpenAIProvider[];
  #graph!: engine.Graph;

  constructor(plan: Plan.Plan) {
    this.#plan = plan;
    this.#providers = plan.providers.map((each) => {
      if (each.kind !== "llm") return undeclared(each.kind);
      return new engine.OpenAIProvider({ ...given(each), capabilities: each.limits ?? {} });
    });
  }

  /** The channels of the step that is being taken. */
  get #seen(): Answer.StepChannels {
    return this.#steps.at(-1) ?? {};
  }

  async play(): Promise<Answer.Answer> {
    const setup: Answer.SetupChannels = { parameters: { implementation_name: engine.ABOUT.name } };
    try {
      if (this.#plan.graph) this.#graph = this.#compile(this.#plan.graph, true);
    } catch (error) {
      if (!(error instanceof engine.CompileError)) throw error;
      return { setup: { compile_error: describeError(error) }, steps: [] };
    }
    if (this.#plan.graph) setup.compile_warnings = this.#graph.warnings.map((each) => each.category);
    try {
      engine.subscribed(() => {}, []);
      setup.empty_phases_refused = false;
    } catch {
      setup.empty_phases_refused = true;
    }
    for (const step of this.#plan.steps) await (step.kind === "invoke" ? this.#invoke(step) : undeclared(step.kind));
    return { setup, steps: this.#steps };
  }

  async #invoke(step: Plan.Invoke): Promise<void> {
    const { blank, observers, collectors, otel, services } = this.#plan;
    const seen: Answer.StepChannels = structuredClone(blank);
    this.#steps.push(seen);
    if (step.graph) this.#graph = this.#compile(step.graph, true);
    const exporter = services?.otlp ? new OTLPTraceExporter({ url: `${services.otlp}/v1/traces` }) : undefined;
    const spans = exporter && new TracerProvider({ spanProcessors: [new BatchSpanProcessor({ exporter })] });
    const options: engine.InvokeOptions = {
      ...given({ invocation_id: step.invocation_id, correlation_id: step.correlation_id }),
      tracer: spans && otel?.settings ? engine.otelTracer(spans, otel.settings) : undefined,
      observers: [
        ...observers.filter((each) => each.per_invocation).map((each) => this.#observer(each.name)),
        ...collectors.map(({ name, types }) => (event: engine.Event) => {
          if (types.includes(event.type)) seen.collected_events?.[name]?.push(describeEvent(event));
        }),
      ],
    };
    try {
      Object.assign(seen, { state: await this.#graph.invoke(step.state ?? {}, options), outcome: "completed" });
    } catch (error) {
      Object.assign(seen, { error: describeError(error), outcome: "errored" });
    }
    const drained = await timed(this.#graph.drain(step.drain?.timeout_seconds));
    if (step.drain) seen.drain = drained;
    await spans?.shutdown();
    if (services) await fetch(services.step_ended, { method: "POST" });
  }

  // Graphs

  #compile(graph: Plan.Graph, outermost = false): engine.Graph {
    const fields = Object.entries(graph.state.fields).map(([name, field]) => [name, fieldOf(field)]);
    const builder = new engine.GraphBuilder(Object.fromEntries(fields), graph.name ?? undefined);
    if (outermost && this.#plan.record.includes("execution_order")) {
      builder.use((state, next) => {
        this.#seen.execution_order?.push(engine.source().node_name);
        return next(state);
      });
    }
    builder.use(...chainOf(graph.middleware));
    for (const node of graph.nodes) builder.addNode(node.name, this.#node(node, graph), chainOf(node.middleware));
    const target = <T>(name: T) => (name === "END" ? engine.END : name);
    for (const { source, to } of graph.edges) {
      builder.addEdge(source, typeof to === "string" ? target(to) : (state) => target(evaluate(to, state)));
    }
    if (graph.entry !== null) builder.setEntry(graph.entry);
    const compiled = builder.compile();
    if (outermost && this.#plan.record.includes("events")) {
      compiled.attach((event) => void this.#seen.events?.push(describeEvent(event)));
    }
    for (const { observer, only_node } of graph.observers) compiled.attach(this.#observer(observer, only_node));
    return compiled;
  }

  #node(node: Plan.Graph["nodes"][number], graph: Plan.Graph): engine.Node | engine.NodeFunction {
    switch (node.kind) {
      case "subgraph":
        return engine.subgraphNode(this.#compile(node.graph), given(node));
      case "fan_out": {
        const limit = node.concurrency ?? undefined;
        const concurrency = typeof limit === "object" ? (state: engine.State) => Number(evaluate(limit, state)) : limit;
        const config = { ...given(node), graph: this.#compile(node.graph) };
        return engine.fanOutNode({ ...config, concurrency: concurrency === "unbounded" ? null : concurrency });
      }
      case "branches": {
        const branches = node.branches.map(given).map((each) => ({ ...each, graph: this.#compile(each.graph) }));
        return engine.branchesNode(branches, node.error_policy);
      }
      case "function":
        return this.#function(node, graph);
    }
  }

  #function({ name, body }: Plan.FunctionNode, graph: Plan.Graph): engine.NodeFunction {
    const { fields } = graph.state;
    let inFlight = 0;
    return async (state) => {
      const { attempt_index, fan_out_index, branch_name } = engine.source();
      const place = { graph: graph.name, node: name, attempt_index, fan_out_index, branch_name };
      inFlight++;
      this.#seen.node_runs?.push({ ...place, state, in_flight: inFlight });
      const update = new Map<string, unknown>();
      const write: Write = (key, value) => update.set(key, combined(fields[key]?.combines, update.get(key), value));
      try {
        await setImmediate(); // Lets concurrent work overlap, as it would around a node that does I/O.
        for (const operation of body) await this.#perform(operation, state, write);
        return Object.fromEntries(update);
      } finally {
        inFlight--;
      }
    };
  }

  #observer(name: string, onlyNode: string | null = null): engine.Observer {
    const { phases, pause_ms, raises } = this.#plan.observers.find((each) => each.name === name) ?? undeclared(name);
    return engine.subscribed(async (event, signal) => {
      if (event.type !== "NodeEvent" || (onlyNode ?? event.node_name) !== event.node_name) return;
      const [seen, described] = [this.#seen, describeEvent<Answer.NodeEvent>(event)];
      seen.deliveries?.push({ ...described, observer: name });
      const pause = pause_ms[this.#steps.length - 1];
      if (pause) await sleep(pause, undefined, { signal });
      if (raises) throw new Error(`the observer ${name} throws on every event`);
      seen.observer_events?.[name]?.push(described);
    }, phases ?? undefined);
  }

  // Operations

  async #perform(operation: Operation, state: engine.State, write: Write): Promise<void> {
    switch (operation.op) {
      case "write":
        for (const [name, each] of Object.entries(operation.update)) write(name, evaluate(each, state));
        return;
      case "raise":
        return this.#raise(operation);
      case "sleep":
        return sleep(operation.ms, undefined, { signal: engine.here().signal });
      case "drain_events":
        return this.#drainEvents(operation);
      case "ready":
        return this.#provider(operation.provider).ready();
      case "complete":
        return this.#complete(operation, write);
      default:
        return undeclared(operation.op);
    }
  }

  #raise(operation: Plan.Raise): void {
    const { fan_out_index_chain, branch_name_chain } = engine.source();
    const place = JSON.stringify([fan_out_index_chain, branch_name_chain]);
    const counts = this.#runs.get(operation) ?? new Map<string, number>();
    let run = counts.get(place) ?? 0;
    this.#runs.set(operation, counts.set(place, run + 1));
    for (const { runs, error } of [...operation.schedule, { runs: Infinity, error: operation.error }]) {
      if (run >= 0 && run < runs && error) throw errorOf(error);
      run -= runs;
    }
  }

  async #drainEvents({ invocation_id, timeout_seconds, recorded, snapshot }: Plan.DrainEvents): Promise<void> {
    const { node_name, invocation_id: own } = engine.source();
    const id = invocation_id ?? own;
    const summary = await timed(this.#graph.drainEventsFor(id, timeout_seconds));
    const keptBy = (observer: string) => this.#steps.flatMap((step) => step.observer_events?.[observer] ?? []);
    const snapshots = snapshot ? { [snapshot]: keptBy(snapshot).filter((each) => each.invocation_id === id) } : {};
    if (recorded) this.#seen.node_drains = { ...this.#seen.node_drains, [node_name]: { summary, snapshots } };
  }

  #provider(index: number): engine.OpenAIProvider {
    return this.#providers[index] ?? undeclared(`the provider ${index}`);
  }

  async #complete(operation: Plan.Complete, write: Write): Promise<void> {
    const { provider, into, watched, retry } = operation;
    const request: engine.Request = given(structuredClone(operation));
    const owned = () => structuredClone({ messages: [...request.messages], config: request.config ?? null });
    const before = owned();
    try {
      const response = await this.#provider(provider).complete(request, retry ? this.#callRetry(retry) : undefined);
      this.#seen.llm_responses?.push(response);
      if (into !== null) write(into, engine.textOf(response.message));
    } finally {
      if (watched) this.#seen.llm_arguments = { before, after: owned() };
    }
  }

  #callRetry({ max_attempts, backoff_seconds, categories, per_attempt_override, reask }: Plan.CallRetry) {
    const retry: engine.CallRetry = { maxAttempts: max_attempts, overrides: per_attempt_override ?? undefined };
    retry.backoff = (attempt) => {
      this.#seen.llm_backoffs?.push(attempt);
      return backoff_seconds;
    };
    if (categories) retry.classifier = (error) => categories.includes(engine.categoryOf(error) ?? "");
    if (reask !== null) {
      const fields = /{(output_content|error_message)}/g;
      retry.reask = (error) => reask.replace(fields, (_, field: "output_content" | "error_message") => error[field]);
    }
    return retry;
  }
}

// The protocol

async function answer(request: Protocol.Hello | Protocol.PlayPlan) {
  if (request.type === "hello") {
    const { name, version, specVersion } = engine.ABOUT;
    const capabilities = ["graph-engine", "llm-provider", "observability"];
    const declared = { specs: { openarmature: specVersion }, capabilities, features: FEATURES.trim().split(/\s+/) };
    return { type: "ready", protocol: 2, name, version, ...declared } satisfies Protocol.Ready;
  }
  try {
    const observation = await new Player(request.plan as Plan.Plan).play();
    return { type: "observation", id: request.id, observation } satisfies Protocol.Observed;
  } catch (error) {
    return { type: "error", id: request.id, message: (error as Error).stack ?? `${error}` } satisfies Protocol.Broke;
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line))));
}
