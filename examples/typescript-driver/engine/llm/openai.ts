/** A client of OpenAI's Chat Completions API, and of servers that speak it (llm-provider §5, §7.1, §8.1). */

import { EventSourceParserStream } from "eventsource-parser/stream";
import { storage } from "../context.js";
import { EngineError, isTransient, ProviderError } from "../errors.js";
import { parseJson, present } from "../json.js";
import { type RetryConfig, withRetries } from "../retry.js";
import type { LlmAttempt } from "../tracing.js";
import { CallReport } from "./reports.js";
import { requestBody } from "./requests.js";
import { errorOf, malformed, type OnDelta, readResponse, readStream, requireServed } from "./responses.js";
import type { Capabilities, Message, Request, Response, RuntimeConfig } from "./types.js";
import { checkRequest, checkToolCalls, parsedOutput, StructuredOutputInvalid } from "./validation.js";

export interface OpenAISettings {
  /** Without the version, as in `http://localhost:8000`. */
  base_url: string;
  model: string;
  api_key?: string;
  /** The provider's name in events and spans. The default is `openai`. */
  genai_system?: string;
  capabilities?: Partial<Capabilities>;
}

export interface CallRetry extends RetryConfig {
  /** What each retry changes in the config. The last one holds for any further retries. */
  overrides?: readonly RuntimeConfig[];
  /** Words the correction of an output that broke its schema. With it, such an output is retried too. */
  reask?: (error: StructuredOutputInvalid) => string;
}

export class OpenAIProvider {
  readonly #settings: OpenAISettings;
  readonly #can: Capabilities;

  constructor(settings: OpenAISettings) {
    this.#settings = settings;
    this.#can = { images: true, streaming: true, structured_output: true, ...settings.capabilities };
  }

  /** Throws a `ProviderError` unless the model is being served. */
  async ready(): Promise<void> {
    const listing = await this.#exchange("GET", "/v1/models", null, (reply) => reply.text());
    requireServed(this.#settings.model, parseJson(listing));
  }

  /** Throws a `ProviderError`. It tries only once unless it is given `retry`. */
  complete(request: Request, retry: CallRetry = { maxAttempts: 1 }): Promise<Response> {
    const report = new CallReport(this.#settings.genai_system ?? "openai", this.#settings.model);
    const { overrides = [], reask, classifier = isTransient } = retry;
    let messages: readonly Message[] = request.messages;
    let retry_reason: LlmAttempt["retry_reason"];
    const isReasked = (error: unknown) => reask !== undefined && error instanceof StructuredOutputInvalid;
    const policy: RetryConfig = {
      ...retry,
      classifier: (error, state) => isReasked(error) || classifier(error, state),
      async onRetry(error, attempt) {
        retry_reason = isReasked(error) ? "reask" : "transient";
        if (reask && error instanceof StructuredOutputInvalid) messages = [...messages, ...correction(error, reask)];
        await retry.onRetry?.(error, attempt);
      },
    };
    const send = (attempt: number) => {
      const sent = { ...request, messages, config: overridden(request.config, overrides.slice(0, attempt).at(-1)) };
      return report.attempt(sent, { attempt, retry_reason }, () => this.#complete(sent, request, report.delta));
    };
    return report.outcome(() => withRetries(policy, {}, send));
  }

  /** Only what the caller `asked` is checked, since a correction repeats the model's output even if that was empty. */
  async #complete(sent: Request, asked: Request, onDelta: OnDelta): Promise<Response> {
    checkRequest(asked, this.#can);
    const body = requestBody(sent, this.#settings.model, this.#can);
    const response = await this.#exchange("POST", "/v1/chat/completions", body, async (reply) => {
      if (!sent.stream) return readResponse(parseJson(await reply.text()));
      if (!reply.body) throw malformed("the response has no body");
      return readStream(
        reply.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()),
        onDelta,
      );
    });
    checkToolCalls(response, sent);
    return { ...response, parsed: parsedOutput(response, sent) };
  }

  async #exchange<T>(
    method: "GET" | "POST",
    path: string,
    body: string | null,
    read: (reply: globalThis.Response) => Promise<T>,
  ): Promise<T> {
    const { base_url, api_key } = this.#settings;
    const signal = storage.getStore()?.signal;
    const headers = present({
      authorization: api_key && `Bearer ${api_key}`,
      "content-type": body && "application/json",
    });
    try {
      const reply = await fetch(base_url.replace(/\/$/, "") + path, { method, headers, body, signal });
      if (!reply.ok) throw errorOf(reply.status, reply.headers, await reply.text());
      return await read(reply);
    } catch (cause) {
      if (cause instanceof EngineError || signal?.aborted) throw cause;
      throw new ProviderError("provider_unavailable", `the connection to ${base_url} failed`, { cause });
    }
  }
}

function correction(error: StructuredOutputInvalid, reask: NonNullable<CallRetry["reask"]>): Message[] {
  return [
    { role: "assistant", content: error.output_content },
    { role: "user", content: reask(error) },
  ];
}

function overridden(base: RuntimeConfig = {}, override: RuntimeConfig = {}): RuntimeConfig {
  return { ...base, ...present(override), extras: { ...base.extras, ...present(override.extras ?? {}) } };
}
