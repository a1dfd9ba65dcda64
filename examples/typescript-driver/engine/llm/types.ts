/** What a call to an LLM takes and returns (llm-provider §3 to §6), under the spec's names. */

import type { Mapping } from "../json.js";

/** Which members a block needs depends on its `type`. A call checks that. */
export interface Block {
  type: string;
  text?: string;
  source?: { type?: string; url?: string; base64_data?: string };
  media_type?: string;
  detail?: string;
}

/** `arguments` is null where the model's text for them was not a JSON object. */
export interface ToolCall {
  id: string;
  name: string;
  arguments: Mapping | null;
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content?: string | Block[];
  tool_calls?: ToolCall[];
  tool_call_id?: string;
}

export interface Tool {
  name: string;
  description: string;
  parameters: Mapping;
}

export type ToolChoice = string | { name: string };

/** `extras` go into the request's body as they are. */
export interface RuntimeConfig {
  temperature?: number | null;
  max_tokens?: number | null;
  top_p?: number | null;
  seed?: number | null;
  frequency_penalty?: number | null;
  presence_penalty?: number | null;
  stop_sequences?: string[] | null;
  extras?: Mapping;
}

export interface Request {
  messages: readonly Message[];
  tools?: readonly Tool[];
  tool_choice?: ToolChoice;
  config?: RuntimeConfig;
  response_schema?: Mapping;
  stream?: boolean;
}

/** What a model and its server can do. */
export interface Capabilities {
  images: boolean;
  streaming: boolean;
  /** Without it, the schema is put into the prompt. The answer is validated either way. */
  structured_output: boolean;
}

/** A counter is null unless the provider reported a whole number from 0 up. */
export interface Usage {
  prompt_tokens: number | null;
  completion_tokens: number | null;
  total_tokens: number | null;
  cached_tokens: number | null;
  cache_creation_tokens: number | null;
}

export interface Response {
  message: Message;
  finish_reason: "stop" | "length" | "tool_calls" | "content_filter" | "error";
  usage: Usage;
  raw: Mapping;
  parsed: unknown;
}

/** The text of a message, without any reasoning. */
export function textOf({ content = "" }: Message): string {
  return typeof content === "string"
    ? content
    : content.map((each) => (each.type === "text" ? each.text : "")).join("");
}
