/** A request, as the body that OpenAI's Chat Completions API takes (llm-provider §8.1.1). */

import stringify from "safe-stable-stringify";
import { isMapping, type Mapping, present } from "../json.js";
import { type Block, type Capabilities, type Message, type Request, textOf } from "./types.js";
import { demand } from "./validation.js";

/** Keys are sorted, so that equal requests have equal bytes and a server can cache them. */
export function requestBody(request: Request, model: string, can: Capabilities): string {
  const { tools = [], tool_choice: choice, response_schema: schema, stream = false } = request;
  const { extras = {}, stop_sequences, ...sampling } = request.config ?? {};
  const messages = schema && !can.structured_output ? askingFor(schema, request.messages) : request.messages;
  const body: Mapping = present({
    ...sampling,
    model,
    messages: messages.map(wireMessage),
    tools: tools.length ? tools.map((tool) => ({ type: "function", function: tool })) : null,
    tool_choice: typeof choice === "object" ? { type: "function", function: { name: choice.name } } : choice,
    response_format: schema && can.structured_output ? responseFormat(schema) : null,
    stream: stream || null,
    stream_options: stream ? { include_usage: true } : null,
  });
  const managed: Mapping = { stream, ...body };
  for (const [key, value] of Object.entries(extras)) {
    const agrees = !Object.hasOwn(managed, key) || stringify(managed[key]) === stringify(value);
    demand(agrees, `the extra ${key} contradicts what the call itself sets`);
  }
  const passed = Object.entries(extras).filter(([key]) => !Object.hasOwn(managed, key));
  const stop = stop_sequences ? { stop: [...new Set([...stop_sequences, ...stopsIn(extras.stop)])] } : {};
  return stringify({ ...Object.fromEntries(passed), ...body, ...stop });
}

/** An extra that is neither a text nor a list of texts counts as absent (§6). */
function stopsIn(extra: unknown): unknown[] {
  const listed = [extra].flat();
  return listed.every((each) => typeof each === "string") ? listed : [];
}

function wireMessage(message: Message): Mapping {
  const { role, content, tool_calls = [], tool_call_id } = message;
  if (role !== "assistant")
    return { role, content: Array.isArray(content) ? wireBlocks(content) : content, tool_call_id };
  if (tool_calls.length === 0) return { role, content: textOf(message) };
  const calls = tool_calls.map(({ id, name, arguments: given }) => ({
    id,
    type: "function",
    function: { name, arguments: stringify(given ?? {}) },
  }));
  return { role, content: textOf(message) || null, tool_calls: calls };
}

function wireBlocks(blocks: Block[]): Mapping[] {
  return blocks.map(({ type, text, source, media_type, detail }) => {
    if (type === "text") return { type, text };
    const url = source?.type === "inline" ? `data:${media_type};base64,${source.base64_data}` : source?.url;
    return { type: "image_url", image_url: { url, detail } };
  });
}

function responseFormat(schema: Mapping): Mapping {
  return { type: "json_schema", json_schema: { name: "response", schema, strict: isStrict(schema) } };
}

/** Strict decoding needs each object to be closed, and to require all of its properties. */
function isStrict(schema: unknown): boolean {
  if (!isMapping(schema)) return !Array.isArray(schema) || schema.every(isStrict);
  const required = [schema.required].flat();
  const isClosed = schema.additionalProperties === false;
  const requiresAll = Object.keys(schema.properties ?? {}).every((name) => required.includes(name));
  const isObject = [schema.type].flat().includes("object");
  return (!isObject || (isClosed && requiresAll)) && Object.values(schema).every(isStrict);
}

/** The messages, with the schema in the system's, for a server that cannot enforce one (§8.1.5.1). */
function askingFor(schema: Mapping, messages: readonly Message[]): Message[] {
  const directive = `Answer with nothing but JSON that is valid under this JSON Schema: ${stringify(schema)}`;
  const [first, ...rest] = messages;
  if (first?.role === "system") return [{ role: "system", content: `${first.content}\n\n${directive}` }, ...rest];
  return [{ role: "system", content: directive }, ...messages];
}
