/** A graph as a node of another, and how fields cross between their states (graph-engine §2). */

import { type Boundary, here, within } from "../context.js";
import { CompileError } from "../errors.js";
import type { Node, Subgraph } from "./nodes.js";
import type { State, StateSchema, Update } from "./state.js";

/** Maps each field to write to the field of the other state that it is read from. */
export type FieldMap = Record<string, string>;

/** Either the two maps, or the two lists of fields that have the same name on both sides. */
export interface Projection {
  inputs?: FieldMap;
  outputs?: FieldMap;
  projects_in?: string[];
  projects_out?: string[];
}

/** By default nothing goes in, and each field that the parent has too comes out. */
export function subgraphNode(graph: Subgraph, projection: Projection = {}): Node {
  const { projects_in, projects_out } = projection;
  const declared = projects_in || projects_out;
  const inputs = declared ? sameNames(projects_in) : (projection.inputs ?? {});
  const outputs = declared ? sameNames(projects_out) : projection.outputs;
  const outputsTo = (parentFields: Iterable<string>) =>
    outputs ?? sameNames([...parentFields].filter((name) => graph.schema.fields.has(name)));
  return {
    subgraphs: [graph],
    transparent: true,
    check(schema, name) {
      if (declared && (projection.inputs || projection.outputs)) {
        throw new CompileError("conflicting_projection_forms", `${name} has both maps and lists of fields`);
      }
      return checkMaps(schema, graph.schema, inputs, outputsTo(schema.fields.keys()), name);
    },
    async run(state) {
      const final = await across({ parentState: state }, () => graph.run(project(state, inputs)));
      return project(final, outputsTo(Object.keys(state)));
    },
  };
}

export function across<T>(boundary: Boundary, work: () => T): T {
  return within({ boundaries: [...here().boundaries, boundary] }, work);
}

export function project(state: State, map: FieldMap): Update {
  return Object.fromEntries(Object.entries(map).map(([to, from]) => [to, state[from]]));
}

/** Throws if a map names an undeclared field. Returns the parent's fields that make a round trip. */
export function checkMaps(
  parent: StateSchema,
  child: StateSchema,
  inputs: FieldMap,
  outputs: FieldMap,
  node: string,
): string[] {
  parent.requireFields([...Object.values(inputs), ...Object.keys(outputs)], node);
  child.requireFields([...Object.keys(inputs), ...Object.values(outputs)], node);
  return Object.entries(outputs).flatMap(([outer, inner]) => (inputs[inner] === outer ? [outer] : []));
}

function sameNames(names: string[] = []): FieldMap {
  return Object.fromEntries(names.map((name) => [name, name]));
}
