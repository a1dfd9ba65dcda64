/** Armlet: a small engine for OpenArmature's graphs, with an OpenAI client and OpenTelemetry spans. */

export { ABOUT } from "./about.js";
export { here, source } from "./context.js";
export { type DrainSummary, type Observer, subscribed } from "./delivery.js";
export { CompileError, categoryOf, GraphError, isTransient, NodeException, ProviderError } from "./errors.js";
export type { Event } from "./events.js";
export { GraphBuilder } from "./graph/builder.js";
export { type Branch, branchesNode, type FanOut, fanOutNode } from "./graph/concurrent.js";
export type { Graph, InvokeOptions } from "./graph/graph.js";
export type { Middleware, Node, NodeFunction } from "./graph/nodes.js";
export * as reducers from "./graph/reducers.js";
export type { Field, State, Update } from "./graph/state.js";
export { subgraphNode } from "./graph/subgraphs.js";
export { END } from "./graph/visit.js";
export { type CallRetry, OpenAIProvider } from "./llm/openai.js";
export { type Message, type Request, type Response, textOf } from "./llm/types.js";
export { otelTracer } from "./otel.js";
export { type RetryConfig, retry } from "./retry.js";
export type { Tracer } from "./tracing.js";
