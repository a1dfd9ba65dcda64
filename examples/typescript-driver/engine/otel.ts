/** The engine's units of work as OpenTelemetry spans (observability §4, §5). */

import {
  type Attributes,
  type Context,
  ROOT_CONTEXT,
  SpanStatusCode,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import stringify from "safe-stable-stringify";
import { ABOUT } from "./about.js";
import { categoryOf, NodeException } from "./errors.js";
import type { Source } from "./events.js";
import { type Mapping, present } from "./json.js";
import type { Ending, LlmAttempt, Span, Tracer, Unit } from "./tracing.js";

export interface OtelSettings {
  disable_llm_spans?: boolean;
  /** True by default, which keeps prompts and answers out of the spans. */
  disable_provider_payload?: boolean;
  disable_genai_semconv?: boolean;
  /** How many bytes one attribute of the payload may have: 64 KiB by default, and 256 at least. */
  payload_byte_cap?: number;
}

/** Give it a provider of its own, so that other instrumentation does not report each call again (§6). */
export function otelTracer(provider: TracerProvider, settings: OtelSettings = {}): Tracer {
  if ((settings.payload_byte_cap ?? 256) < 256) throw new RangeError("payload_byte_cap must be 256 or more");
  const tracer = provider.getTracer(ABOUT.name, ABOUT.version);

  function open(unit: Unit, source: Source, parent: Context): Span {
    if (unit.kind === "llm" && settings.disable_llm_spans)
      return { open: (...given) => open(...given, parent), close() {} };
    const [name, facts] = describe(unit, source, settings);
    const attributes = attributesOf({ "openarmature.correlation_id": source.correlation_id, ...facts });
    const span = tracer.startSpan(name, { attributes }, parent);
    return {
      open: (...given) => open(...given, trace.setSpan(parent, span)),
      close({ error, cancelled, response }) {
        if (response) span.setAttributes(attributesOf(describeResponse(response, settings)));
        if (error === undefined) span.setStatus({ code: SpanStatusCode.OK });
        else if (!cancelled) {
          const category = error instanceof NodeException ? "node_exception" : categoryOf(error);
          const thrown = error instanceof NodeException ? (error.cause ?? error) : error;
          span.setStatus({ code: SpanStatusCode.ERROR, message: category });
          span.setAttributes(attributesOf({ "openarmature.error.category": category }));
          span.recordException(thrown instanceof Error ? thrown : String(thrown));
        }
        span.end();
      },
    };
  }

  return { open: (...given) => open(...given, ROOT_CONTEXT) };
}

/** A span's name, and the attributes that it begins with. */
function describe(unit: Unit, source: Source, settings: OtelSettings): [string, Mapping] {
  const { node_name, namespace, attempt_index, fan_out_index, branch_name } = source;
  const lineage = under("openarmature.node", { fan_out_index, branch_name });
  const node = { ...lineage, "openarmature.node.name": node_name };
  switch (unit.kind) {
    case "invocation":
      return [
        "openarmature.invocation",
        {
          "openarmature.invocation_id": source.invocation_id,
          ...under("openarmature.graph", { entry_node: unit.entry, spec_version: ABOUT.specVersion }),
          ...under("openarmature.implementation", { name: ABOUT.name, version: ABOUT.version }),
        },
      ];
    case "node": {
      const { fan_out_config: fanOut, parallel_branches_config: branches, step } = unit;
      const { item_count, concurrency, error_policy } = fanOut ?? {};
      return [
        node_name,
        {
          ...node,
          ...under("openarmature.node", { namespace, step, attempt_index }),
          ...(fanOut && under("openarmature.fan_out", { item_count, concurrency: concurrency ?? 0, error_policy })),
          "openarmature.parallel_branches.branch_count": branches?.branch_count,
          "openarmature.parallel_branches.error_policy": branches?.error_policy,
        },
      ];
    }
    case "subgraph":
      return [node_name, { ...node, "openarmature.subgraph.name": unit.graph }];
    case "instance":
      return [
        node_name,
        { ...node, "openarmature.subgraph.name": unit.graph, "openarmature.fan_out.parent_node_name": node_name },
      ];
    case "branch":
      return [branch_name ?? node_name, { ...lineage, "openarmature.parallel_branches.parent_node_name": node_name }];
    case "llm":
      return ["openarmature.llm.complete", describeRequest(unit, settings)];
  }
}

function describeRequest(call: LlmAttempt, settings: OtelSettings): Mapping {
  const { model, attempt, retry_reason, request_extras: extras } = call;
  const semconv = { "gen_ai.system": call.provider, ...under("gen_ai.request", { model, ...call.request_params }) };
  return {
    ...under("openarmature.llm", { model, attempt_index: attempt, retry_reason }),
    ...(settings.disable_genai_semconv ? {} : semconv),
    "openarmature.llm.input.messages": payload(call.input_messages, settings),
    "openarmature.llm.request.extras": Object.keys(extras).length ? payload(extras, settings) : null,
  };
}

function describeResponse(response: NonNullable<Ending["response"]>, settings: OtelSettings): Mapping {
  const { finish_reason, usage, output_tool_calls: calls } = response;
  const { prompt_tokens, completion_tokens, total_tokens } = usage ?? {};
  const semconv = {
    ...under("gen_ai.usage", { input_tokens: prompt_tokens, output_tokens: completion_tokens }),
    ...under("gen_ai.response", { model: response.response_model, id: response.response_id }),
    "gen_ai.response.finish_reasons": finish_reason && [finish_reason],
    "openarmature.llm.cache_read.input_tokens": usage?.cached_tokens,
  };
  const called = calls && {
    count: calls.length,
    names: calls.map((each) => each.name),
    ids: calls.map((each) => each.id),
  };
  return {
    "openarmature.llm.finish_reason": finish_reason,
    ...under("openarmature.llm.usage", { prompt_tokens, completion_tokens, total_tokens }),
    ...under("openarmature.llm.output.tool_calls", called ?? {}),
    ...(settings.disable_genai_semconv ? {} : semconv),
    "openarmature.llm.output.content": payload(response.output_content, settings),
    "openarmature.llm.output.tool_calls": payload(calls, settings),
  };
}

/** The value as text within the cap, unless payloads are withheld (§5.5.5). */
function payload(value: string | object | null | undefined, settings: OtelSettings): string | null {
  const { disable_provider_payload = true, payload_byte_cap = 65_536 } = settings;
  if (disable_provider_payload || value == null) return null;
  const text = typeof value === "string" ? value : stringify(value);
  const size = Buffer.byteLength(text);
  if (size <= payload_byte_cap) return text;
  const marker = `…[truncated, ${size} bytes total]`;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(payload_byte_cap - Buffer.byteLength(marker)));
  return text.slice(0, read) + marker;
}

function under(prefix: string, facts: Mapping): Mapping {
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [`${prefix}.${name}`, value]));
}

function attributesOf(facts: Mapping): Attributes {
  return present(facts) as Attributes;
}
