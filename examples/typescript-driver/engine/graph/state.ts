/** A graph's state: its schema, and how updates are merged into it. A state is JSON data, and frozen throughout. */

import { CompileError, GraphError } from "../errors.js";
import { describeViolations, type Mapping, type Validator, validatorOf } from "../json.js";
import { lastWriteWins, type Reducer } from "./reducers.js";

export type State = Readonly<Mapping>;
export type Update = Readonly<Mapping>;

/** `type` is a JSON Schema. Without a `default`, the field must be given. It may list one reducer at most. */
export interface Field {
  type: Mapping;
  default?: unknown;
  reducers?: Reducer[];
}

export class StateSchema {
  readonly fields: ReadonlyMap<string, Field>;
  readonly #validate: Validator;

  constructor(fields: Record<string, Field>) {
    this.fields = new Map(Object.entries(fields));
    for (const [name, { reducers = [] }] of this.fields) {
      if (reducers.length > 1) {
        throw new CompileError("conflicting_reducers", `the field ${name} has several reducers`, { field_name: name });
      }
    }
    const properties = Object.fromEntries([...this.fields].map(([name, field]) => [name, field.type]));
    this.#validate = validatorOf({ properties, required: Object.keys(fields), additionalProperties: false });
  }

  reducerOf(name: string): Reducer {
    return this.fields.get(name)?.reducers?.[0] ?? lastWriteWins;
  }

  /** Throws a `CompileError` unless every name is a field's. */
  requireFields(names: Iterable<string>, user: string): void {
    for (const name of names) {
      if (this.fields.has(name)) continue;
      const message = `${user} names the field ${name}, which is not declared`;
      throw new CompileError("mapping_references_undeclared_field", message, { field_name: name });
    }
  }

  /** The defaults, overlaid with the given values. */
  initial(given: Update): State {
    const defaults = Object.fromEntries([...this.fields].map(([name, field]) => [name, field.default]));
    return this.#admit({ ...defaults, ...given });
  }

  /** The state after a node's updates, each merged in turn. */
  merged(state: State, updates: readonly Update[], node: string): State {
    const merged = new Map(Object.entries(state));
    for (const [name, value] of updates.flatMap(Object.entries)) {
      const reducer = this.reducerOf(name);
      try {
        merged.set(name, reducer.reduce(merged.get(name), value));
      } catch (cause) {
        const facts = {
          field_name: name,
          reducer_name: reducer.name,
          node_name: node,
          recoverable_state: state,
          cause,
        };
        throw new GraphError("reducer_error", `${reducer.name} cannot merge ${node}'s update of ${name}`, facts);
      }
    }
    return this.#admit(Object.fromEntries(merged));
  }

  #admit(values: Mapping): State {
    const violations = this.#validate(values);
    if (violations.length === 0) return frozen(structuredClone(values));
    const named = violations.map(
      ({ instancePath, params }) => instancePath.split("/")[1] ?? params.missingProperty ?? params.additionalProperty,
    );
    const fields = [...new Set(named)];
    const message = `the state's ${fields.join(", ")} do not fit its schema: ${describeViolations(violations)}`;
    throw new GraphError("state_validation_error", message, { fields });
  }
}

function frozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(value).forEach(frozen);
  return Object.freeze(value);
}
