/** JSON data: telling its shapes apart, and checking it against a JSON Schema. */

import { Ajv2020, type ErrorObject } from "ajv/dist/2020.js";

export type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The members that are neither null nor undefined. */
export function present<T extends object>(record: T): { [K in keyof T]: NonNullable<T[K]> } {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value != null)) as never;
}

/** The text's JSON value, or undefined if it has none. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Lists how a value breaks a schema. The list is empty for one that fits. */
export type Validator = (value: unknown) => ErrorObject[];

const ajv = new Ajv2020({ strict: false, allErrors: true, addUsedSchema: false, validateFormats: false });

/** Throws if the schema is not a valid one. */
export function validatorOf(schema: Mapping): Validator {
  const validate = ajv.compile(schema);
  ajv.removeSchema(schema);
  return (value) => (validate(value) ? [] : (validate.errors ?? []));
}

export function describeViolations(violations: ErrorObject[]): string {
  return violations.map((each) => `${each.instancePath || "/"} ${each.message}`).join("; ");
}
