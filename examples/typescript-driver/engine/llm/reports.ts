/** What one call to an LLM tells the observers and the tracer of the invocation around it, if there is one. */

import { randomUUID } from "node:crypto";
import { dispatch, source, storage } from "../context.js";
import { ProviderError } from "../errors.js";
import type { LlmCall, LlmRequestFacts, LlmResponseFacts } from "../events.js";
import { type Mapping, present } from "../json.js";
import type { LlmAttempt } from "../tracing.js";
import type { OnDelta } from "./responses.js";
import { type Block, type Message, type Request, type Response, textOf } from "./types.js";
import { StructuredOutputInvalid } from "./validation.js";

export class CallReport {
  readonly #context = storage.getStore();
  readonly #began = performance.now();
  readonly #call: LlmCall;
  #chunks = 0;
  /** Those of the latest attempt, which a retry may have changed. */
  #asked!: LlmRequestFacts;

  constructor(provider: string, model: string) {
    this.#call = { provider, model, call_id: randomUUID() };
  }

  readonly delta: OnDelta = (delta_kind, delta) => {
    if (!this.#context) return;
    const token = { caller_invocation_metadata: null, chunk_index: this.#chunks++, delta_kind, delta };
    dispatch({ type: "LlmTokenEvent", ...source(this.#context), ...this.#call, ...token }, this.#context);
  };

  /** Makes one attempt inside a span of its own. */
  async attempt(
    request: Request,
    place: Pick<LlmAttempt, "attempt" | "retry_reason">,
    send: () => Promise<Response>,
  ): Promise<Response> {
    this.#asked = requestFacts(request);
    const unit: LlmAttempt = { kind: "llm", ...this.#call, ...this.#asked, ...place };
    const span = this.#context?.span.open(unit, source(this.#context));
    try {
      const response = await send();
      span?.close({ response: { ...responseFacts(response), output_tool_calls: response.message.tool_calls } });
      return response;
    } catch (error) {
      span?.close({ error, cancelled: this.#context?.signal.aborted, response: failureFacts(error) });
      throw error;
    }
  }

  /** Makes the call, and dispatches the one event that says how it ended. */
  async outcome(call: () => Promise<Response>): Promise<Response> {
    const context = this.#context;
    if (!context) return call();
    const unset = {
      caller_invocation_metadata: null,
      active_prompt: null,
      active_prompt_group: null,
      token_budget: null,
    };
    const known = { ...source(context), ...this.#call, ...unset };
    const timed = () => ({ ...known, ...this.#asked, latency_ms: performance.now() - this.#began });
    try {
      const response = await call();
      const output_tool_calls = structuredClone(response.message.tool_calls) ?? null;
      dispatch({ type: "LlmCompletionEvent", ...timed(), ...responseFacts(response), output_tool_calls }, context);
      return response;
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      const error_type = "error_type" in error && typeof error.error_type === "string" ? error.error_type : null;
      const failure = { error_category: error.category, error_type, error_message: error.message };
      dispatch({ type: "LlmFailedEvent", ...timed(), ...failureFacts(error), ...failure }, context);
      throw error;
    }
  }
}

/** A copy, since an observer reads it when the caller may have changed its own. */
function requestFacts({ messages, config: { extras = {}, ...params } = {} }: Request): LlmRequestFacts {
  return structuredClone({
    input_messages: messages.map(redacted),
    request_params: present(params),
    request_extras: extras,
  });
}

/** The bytes of an inline image never leave in an event or a span (observability §5.5.5). */
function redacted(message: Message): Mapping {
  const redact = (block: Block) =>
    block.source?.type === "inline"
      ? { ...block, source: { type: "inline_redacted", byte_count: block.source.base64_data?.length ?? 0 } }
      : block;
  return {
    ...message,
    content: Array.isArray(message.content) ? message.content.map(redact) : (message.content ?? ""),
  };
}

function responseFacts(response?: Response): LlmResponseFacts {
  const named = (value: unknown) => (typeof value === "string" ? value : null);
  return {
    output_content: (response && textOf(response.message)) || null,
    finish_reason: response?.finish_reason ?? null,
    usage: response ? { ...response.usage } : null,
    response_id: named(response?.raw.id),
    response_model: named(response?.raw.model),
  };
}

/** Only an output that breaks its schema is a failure with a response. */
function failureFacts(error: unknown): LlmResponseFacts {
  return responseFacts(error instanceof StructuredOutputInvalid ? error.response : undefined);
}
