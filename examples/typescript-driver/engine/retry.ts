/** Trying again after a transient error, for a node (pipeline-utilities §6.1) or for one call to a provider. */

import { setTimeout as sleep } from "node:timers/promises";
import { storage, within } from "./context.js";
import { isTransient } from "./errors.js";
import type { Middleware } from "./graph/nodes.js";
import type { State } from "./graph/state.js";

export interface RetryConfig {
  /** The first attempt counts too. The default is 3. */
  maxAttempts?: number;
  /** Whether an error is worth another attempt. A call to a provider has the state `{}`. */
  classifier?: (error: unknown, state: State) => boolean;
  /** The seconds to wait after the attempt of this index. */
  backoff?: (attempt: number) => number;
  onRetry?: (error: unknown, attempt: number) => void | Promise<void>;
}

function exponentialWithJitter(attempt: number): number {
  return Math.random() * Math.min(30, 2 ** attempt);
}

export async function withRetries<T>(
  { maxAttempts = 3, classifier = isTransient, backoff = exponentialWithJitter, onRetry }: RetryConfig,
  state: State,
  work: (attempt: number) => Promise<T>,
): Promise<T> {
  const signal = storage.getStore()?.signal;
  for (let attempt = 0; ; attempt++) {
    try {
      return await work(attempt);
    } catch (error) {
      if (signal?.aborted || !classifier(error, state) || attempt + 1 >= maxAttempts) throw error;
      await onRetry?.(error, attempt);
      await sleep(backoff(attempt) * 1000, undefined, { signal });
    }
  }
}

export function retry(config: RetryConfig = {}): Middleware {
  return (state, next) => withRetries(config, state, (attempt) => within({ attempt }, () => next(state)));
}
