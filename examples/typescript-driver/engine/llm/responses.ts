/** Reading what the Chat Completions API answers: a body, a stream or an error (llm-provider §8.1.2 to §8.1.6). */

import { ProviderError } from "../errors.js";
import type { LlmTokenEvent } from "../events.js";
import { isMapping, type Mapping, parseJson, present } from "../json.js";
import type { Message, Response, ToolCall, Usage } from "./types.js";

const FINISH_REASONS = new Map<unknown, Response["finish_reason"]>([
  ["stop", "stop"],
  ["length", "length"],
  ["tool_calls", "tool_calls"],
  ["function_call", "tool_calls"],
  ["content_filter", "content_filter"],
]);

// A server may send anything, so these read a value that has another type as an empty one.
const members = (value: unknown): Mapping => (isMapping(value) ? value : {});
const items = (value: unknown): Mapping[] => (Array.isArray(value) ? value.map(members) : []);
const text = (value: unknown): string => (typeof value === "string" ? value : "");

export function malformed(what: string): ProviderError {
  return new ProviderError("provider_invalid_response", what);
}

export function readResponse(raw: unknown, reasoning = ""): Response {
  const { message: given, finish_reason } = items(members(raw).choices)[0] ?? {};
  if (!isMapping(raw) || !isMapping(given)) throw malformed("the response has no message");
  const content = given.content ?? "";
  if (typeof content !== "string" || !Array.isArray(given.tool_calls ?? []))
    throw malformed("the message is malformed");
  const blocks = [{ type: "thinking", text: reasoning }, ...(content ? [{ type: "text", text: content }] : [])];
  const calls = items(given.tool_calls).map(toolCall);
  const message: Message = { role: "assistant", content: reasoning ? blocks : content };
  return {
    message: calls.length ? { ...message, tool_calls: calls } : message,
    finish_reason: FINISH_REASONS.get(finish_reason) ?? "error",
    usage: usageOf(members(raw.usage)),
    raw,
    parsed: null,
  };
}

function toolCall(call: Mapping): ToolCall {
  const called = members(call.function);
  const parsed = parseJson(text(called.arguments));
  return { id: text(call.id), name: text(called.name), arguments: isMapping(parsed) ? parsed : null };
}

function usageOf(usage: Mapping): Usage {
  const counter = (value: unknown) =>
    typeof value === "number" && Number.isInteger(value) && value >= 0 ? value : null;
  return {
    prompt_tokens: counter(usage.prompt_tokens),
    completion_tokens: counter(usage.completion_tokens),
    total_tokens: counter(usage.total_tokens),
    cached_tokens: counter(members(usage.prompt_tokens_details).cached_tokens),
    cache_creation_tokens: null,
  };
}

export type OnDelta = (kind: LlmTokenEvent["delta_kind"], delta: string) => void;

/** Puts a stream's chunks together as the body that the same answer would have had in one piece. */
export async function readStream(events: AsyncIterable<{ data: string }>, onDelta: OnDelta): Promise<Response> {
  const said = { content: "", reasoning: "" };
  const calls = new Map<unknown, { id: string; type: "function"; function: { name: string; arguments: string } }>();
  let body: Mapping = {};
  let finish_reason: unknown;
  for await (const { data } of events) {
    if (data === "[DONE]") break;
    const chunk = parseJson(data);
    if (!isMapping(chunk)) throw malformed("a chunk of the stream is no JSON object");
    if (chunk.error)
      throw new ProviderError("provider_unavailable", `the stream failed: ${JSON.stringify(chunk.error)}`);
    body = { ...body, ...present(chunk) };
    const choice = items(chunk.choices)[0] ?? {};
    const delta = members(choice.delta);
    finish_reason = choice.finish_reason ?? finish_reason;
    const pieces = { reasoning: text(delta.reasoning_content ?? delta.reasoning), content: text(delta.content) };
    for (const kind of ["reasoning", "content"] as const) {
      said[kind] += pieces[kind];
      if (pieces[kind]) onDelta(kind, pieces[kind]);
    }
    for (const piece of items(delta.tool_calls)) {
      const call = calls.get(piece.index) ?? { id: "", type: "function", function: { name: "", arguments: "" } };
      call.id ||= text(piece.id);
      call.function.name ||= text(members(piece.function).name);
      call.function.arguments += text(members(piece.function).arguments);
      calls.set(piece.index, call);
    }
  }
  if (finish_reason === undefined)
    throw new ProviderError("provider_unavailable", "the stream ended before its answer");
  const message = {
    role: "assistant",
    content: said.content,
    ...(calls.size ? { tool_calls: [...calls.values()] } : {}),
  };
  return readResponse({ ...body, choices: [{ index: 0, message, finish_reason }] }, said.reasoning);
}

/** Throws unless the list of models has this one, and it is loaded if the server says so. */
export function requireServed(model: string, listing: unknown): void {
  if (!Array.isArray(members(listing).data)) throw malformed("the response has no list of models");
  const entry = items(members(listing).data).find((each) => each.id === model);
  if (!entry) throw new ProviderError("provider_invalid_model", `the provider has no model ${model}`);
  if (/not.?loaded|unloaded|loading/i.test(text(entry.status ?? entry.state))) {
    throw new ProviderError("provider_model_not_loaded", `the model ${model} is not loaded`);
  }
}

export function errorOf(status: number, headers: Headers, body: string): ProviderError {
  const error = members(members(parseJson(body)).error);
  const said = text(error.message) || body || `HTTP ${status}`;
  // A server may quote an inline image, whose bytes must reach no span (observability §5.5.5).
  const message = said.replaceAll(/[A-Za-z0-9+/]{40,}=*/g, "[redacted]");
  const wait = Number.parseFloat(headers.get("retry-after") ?? "");
  const facts = { error_type: text(error.code) || text(error.type) || null, retry_after: wait >= 0 ? wait : null };
  return new ProviderError(categoryOf(status, `${text(error.code)} ${text(error.type)} ${message}`), message, facts);
}

function categoryOf(status: number, said: string): string {
  if (status === 401 || status === 403) return "provider_authentication";
  if (status === 429) return "provider_rate_limit";
  if (status === 404) return /model/i.test(said) ? "provider_invalid_model" : "provider_unavailable";
  if (status === 503 && /not.loaded|loading/i.test(said)) return "provider_model_not_loaded";
  if (status === 408 || status >= 500) return "provider_unavailable";
  const namesBlock = /image|audio|media.type/i.test(said) && /(un|not )support|only supported/i.test(said);
  return namesBlock ? "provider_unsupported_content_block" : "provider_invalid_request";
}
