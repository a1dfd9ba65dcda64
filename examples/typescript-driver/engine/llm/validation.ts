/** What a request must be like before it is sent, and a response before it is returned (llm-provider §3 to §7). */

import { ProviderError } from "../errors.js";
import { describeViolations, type Mapping, type Validator, validatorOf } from "../json.js";
import { type Block, type Capabilities, type Message, type Request, type Response, textOf } from "./types.js";

const BLOCKS: Record<Message["role"], string[]> = {
  system: [],
  user: ["text", "image"],
  assistant: ["text", "thinking", "redacted_thinking"],
  tool: [],
};

export function demand(condition: unknown, rule: string): asserts condition {
  if (!condition) throw new ProviderError("provider_invalid_request", rule);
}

export function checkRequest(request: Request, can: Capabilities): void {
  const { messages, tools = [], tool_choice: choice = "auto", response_schema } = request;
  demand(["system", "user"].includes(messages[0]?.role ?? ""), "the first message must be the system's or a user's");
  demand(["user", "tool"].includes(messages.at(-1)?.role ?? ""), "the last message must be a user's or a tool's");
  const calls = new Set<string | undefined>();
  for (const [index, message] of messages.entries()) {
    checkMessage(message, can);
    demand(message.role !== "system" || index === 0, "only the first message may be the system's");
    demand(message.role !== "tool" || calls.has(message.tool_call_id), "a tool's message must answer an earlier call");
    for (const call of message.tool_calls ?? []) calls.add(call.id);
  }
  const names = tools.map((tool) => tool.name);
  demand(new Set(names).size === names.length, "two tools have the same name");
  for (const tool of tools) schemaOf(tool.parameters);
  if (response_schema) schemaOf(response_schema);
  demand(!response_schema || response_schema.type === "object", "the response schema must be an object's");
  if (typeof choice !== "string") demand(names.includes(choice.name), `there is no tool ${choice.name} to force`);
  else if (choice === "required") demand(names.length, "a tool is required, but none is given");
  else demand(choice === "auto" || choice === "none", `${choice} is no choice of tools`);
  demand(!request.stream || can.streaming, "this provider does not support streaming");
}

function checkMessage({ role, content, tool_calls = [], tool_call_id }: Message, can: Capabilities): void {
  demand(role === "assistant" || tool_calls.length === 0, "only an assistant calls tools");
  demand(new Set(tool_calls.map((call) => call.id)).size === tool_calls.length, "two calls have the same id");
  demand((role === "tool") === (tool_call_id !== undefined), "a tool's message has a tool_call_id, and no other has");
  if (role === "tool") demand(typeof content === "string", "a tool's content must be text");
  else demand(content?.length || tool_calls.length, `a message of the ${role} is empty`);
  for (const block of Array.isArray(content) ? content : []) {
    demand(BLOCKS[role].includes(block.type), `a message of the ${role} cannot have a block of the type ${block.type}`);
    if (block.type === "image") checkImage(block, can);
    else demand(block.text || block.type === "redacted_thinking", "a block has no text");
  }
}

function checkImage({ source, media_type, detail = "auto" }: Block, can: Capabilities): void {
  const isInline = source?.type === "inline" && source.base64_data;
  demand(isInline || (source?.type === "url" && source.url), "an image has no source");
  demand(!isInline || media_type, "an inline image has no media_type");
  demand(["auto", "low", "high"].includes(detail), `${detail} is no level of detail`);
  if (!can.images) throw new ProviderError("provider_unsupported_content_block", "the model takes no images");
}

function schemaOf(schema: Mapping): Validator {
  try {
    return validatorOf(schema);
  } catch (cause) {
    throw new ProviderError("provider_invalid_request", `a JSON Schema is not valid: ${cause}`, { cause });
  }
}

/** A response that ended in an error is returned as it is, for the caller to mend. */
export function checkToolCalls({ message, finish_reason }: Response, { tools = [] }: Request): void {
  for (const call of finish_reason === "error" ? [] : (message.tool_calls ?? [])) {
    const tool = tools.find((each) => each.name === call.name);
    if (tool && call.id && call.arguments && schemaOf(tool.parameters)(call.arguments).length === 0) continue;
    throw new ProviderError("provider_invalid_response", `the call of ${call.name} fits none of the tools`);
  }
}

/** The model's output is no JSON, or breaks the schema. */
export class StructuredOutputInvalid extends ProviderError {
  readonly output_content: string;
  readonly error_message: string;
  readonly #response: Response;

  constructor(message: string, response: Response, response_schema: Mapping, cause?: unknown) {
    const { finish_reason, usage } = response;
    super("structured_output_invalid", message, { response_schema, finish_reason, usage, cause });
    this.output_content = textOf(response.message);
    this.error_message = message;
    this.#response = response;
  }

  get response(): Response {
    return this.#response;
  }
}

/** The value of the response's text, if the request has a schema and the model called no tools. */
export function parsedOutput(response: Response, { response_schema: schema }: Request): unknown {
  if (!schema || response.finish_reason === "tool_calls") return null;
  let value: unknown;
  try {
    value = JSON.parse(textOf(response.message));
  } catch (cause) {
    throw new StructuredOutputInvalid(`the output is not JSON: ${cause}`, response, schema, cause);
  }
  const violations = schemaOf(schema)(value);
  if (violations.length === 0) return value;
  throw new StructuredOutputInvalid(
    `the output breaks the schema: ${describeViolations(violations)}`,
    response,
    schema,
  );
}
