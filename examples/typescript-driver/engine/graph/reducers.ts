/** The eight canonical reducers (graph-engine §2). */

import { CompileError } from "../errors.js";
import { isMapping, type Mapping } from "../json.js";

export interface Reducer {
  readonly name: string;
  /** Whether merging a field's value into itself leaves it as it was. */
  readonly idempotent: boolean;
  reduce(prior: unknown, update: unknown): unknown;
}

export type KeyOf = (item: unknown) => unknown;

export const lastWriteWins: Reducer = { name: "last_write_wins", idempotent: true, reduce: (_, update) => update };

export const append: Reducer = {
  name: "append",
  idempotent: false,
  reduce: (prior, update) => [...list(prior), ...list(update)],
};

export const merge: Reducer = {
  name: "merge",
  idempotent: true,
  reduce: (prior, update) => ({ ...mapping(prior), ...mapping(update) }),
};

export const concatFlatten: Reducer = {
  name: "concat_flatten",
  idempotent: false,
  reduce: (prior, update) => [...list(prior), ...list(update).flatMap(list)],
};

export const mergeAll: Reducer = {
  name: "merge_all",
  idempotent: false,
  reduce: (prior, update) => Object.fromEntries([prior, ...list(update)].map(mapping).flatMap(Object.entries)),
};

/** Appends, and keeps only the last `maxLength` items. */
export function boundedAppend(maxLength: number): Reducer {
  if (!Number.isInteger(maxLength) || maxLength < 1) {
    throw misconfigured(`bounded_append needs a length from 1 up, not ${maxLength}`);
  }
  const reduce = (prior: unknown, update: unknown) => {
    const joined = [...list(prior), ...list(update)];
    return list(update).length ? joined.slice(-maxLength) : joined;
  };
  return { name: "bounded_append", idempotent: false, reduce };
}

/** Appends the items whose key is new. */
export function dedupeAppend(key: KeyOf = (item) => item): Reducer {
  const reduce = (prior: unknown, update: unknown) => {
    const seen = new Set(list(prior).map((item) => scalar(key(item))));
    const isNew = (found: unknown) => !seen.has(found) && seen.add(found);
    return [...list(prior), ...list(update).filter((item) => isNew(scalar(key(item))))];
  };
  return { name: "dedupe_append", idempotent: true, reduce };
}

/** Replaces the last item that has the same key, or else appends. */
export function mergeByKey(key: KeyOf | undefined): Reducer {
  if (!key) throw misconfigured("merge_by_key needs a function that gives an item's key");
  const reduce = (prior: unknown, update: unknown) => {
    const merged = [...list(prior)];
    const places = new Map(merged.map((item, index) => [scalar(key(item)), index]));
    for (const item of list(update)) {
      const found = scalar(key(item));
      const place = places.get(found) ?? merged.length;
      places.set(found, place);
      merged[place] = item;
    }
    return merged;
  };
  return { name: "merge_by_key", idempotent: true, reduce };
}

function list(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new TypeError(`expected a list, but got ${JSON.stringify(value)}`);
}

function mapping(value: unknown): Mapping {
  if (isMapping(value)) return value;
  throw new TypeError(`expected a mapping, but got ${JSON.stringify(value)}`);
}

/** A `Set` would tell two equal objects apart, so an object is no key. */
function scalar(key: unknown): unknown {
  if (key === null || (key !== undefined && typeof key !== "object")) return key;
  throw new TypeError(`expected a key that is a string, number, boolean or null, but got ${JSON.stringify(key)}`);
}

function misconfigured(message: string): CompileError {
  return new CompileError("reducer_configuration_invalid", message);
}
