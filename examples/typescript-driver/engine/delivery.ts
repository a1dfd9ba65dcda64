/** Delivering an invocation's events to its observers, one at a time and behind the run (graph-engine §6). */

import type { Event, Phase } from "./events.js";

/** `cancelled` aborts when a drain has given up on the delivery. */
export type Observer = (event: Event, cancelled: AbortSignal) => void | Promise<void>;

/** The observer, but for node events of other phases. */
export function subscribed(observer: Observer, phases: readonly string[] = ["started", "completed"]): Observer {
  if (phases.length === 0) throw new RangeError("an observer must subscribe to at least one phase");
  const wants = (phase: Phase) => phases.includes(phase);
  return (event, cancelled) =>
    event.type !== "NodeEvent" || wants(event.phase) ? observer(event, cancelled) : undefined;
}

export interface DrainSummary {
  undelivered_count: number;
  timeout_reached: boolean;
}

export class DeliveryQueue {
  /** Settles when all that was pushed so far has been delivered. */
  idle: Promise<void> = Promise.resolve();
  pushed = 0;
  delivered = 0;
  readonly #cancellation = new AbortController();

  push(event: Event, observers: readonly Observer[]): void {
    this.pushed++;
    this.idle = this.idle.then(() => this.#deliver(Object.freeze(event), observers));
  }

  /** Drops what is queued, and all that comes later. */
  cancel(): void {
    this.#cancellation.abort();
  }

  async #deliver(event: Event, observers: readonly Observer[]): Promise<void> {
    const { signal } = this.#cancellation;
    for (const observer of observers) {
      if (signal.aborted) return;
      try {
        await observer(event, signal);
      } catch (error) {
        if (!signal.aborted) process.emitWarning(`an observer threw ${error}`);
      }
    }
    this.delivered++;
  }
}

/** Waits for the events that the queues hold at this moment. Without a timeout, it waits as long as that takes. */
export async function flush(queues: readonly DeliveryQueue[], timeoutSeconds?: number | null): Promise<DrainSummary> {
  if (timeoutSeconds != null && !(timeoutSeconds >= 0)) {
    throw new RangeError(`a timeout is a number of seconds from 0 up, not ${timeoutSeconds}`);
  }
  const awaited = queues.map((queue) => ({ queue, count: queue.pushed }));
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise((resolve) => {
    if (timeoutSeconds != null && Number.isFinite(timeoutSeconds)) timer = setTimeout(resolve, timeoutSeconds * 1000);
  });
  await Promise.race([Promise.all(queues.map((queue) => queue.idle)), expiry]);
  clearTimeout(timer);
  const left = awaited.reduce((sum, { queue, count }) => sum + Math.max(0, count - queue.delivered), 0);
  return { undelivered_count: left, timeout_reached: left > 0 };
}
