/** The two nodes that run subgraphs side by side: a fan-out (pipeline-utilities §9) and parallel branches (§11). */

import { here, source, traced, within } from "../context.js";
import { CompileError, NodeException } from "../errors.js";
import type { ErrorPolicy } from "../events.js";
import { type Node, type Subgraph, sequenceOf } from "./nodes.js";
import type { State } from "./state.js";
import { across, checkMaps, type FieldMap, project } from "./subgraphs.js";

/** Runs the graph for each item of `items_field`, and merges the list of their `collect_field` into `target_field`. */
export interface FanOut {
  graph: Subgraph;
  items_field: string;
  item_field: string;
  collect_field: string;
  target_field: string;
  inputs?: FieldMap;
  /** How many instances may run at once: 10 by default, and any number for null. */
  concurrency?: number | null | ((state: State) => number | null);
  error_policy?: ErrorPolicy;
}

export function fanOutNode(config: FanOut): Node {
  const { graph, items_field, item_field, collect_field, target_field } = config;
  const { inputs = {}, concurrency = 10, error_policy = "fail_fast" } = config;
  const itemsOf = (state: State) => state[items_field] as unknown[];
  const limitOf = (state: State) => (typeof concurrency === "function" ? concurrency(state) : concurrency);
  const runInstance = (state: State, item: unknown, instance: number) =>
    across({ parentState: state, instance }, () =>
      traced({ kind: "instance", graph: graph.name }, () =>
        graph.run({ ...project(state, inputs), [item_field]: item }),
      ),
    );
  return {
    subgraphs: [graph],
    check(schema, name) {
      if (items_field === undefined)
        throw new CompileError("fan_out_count_mode_ambiguous", `${name} has no items_field`);
      const seeds = { ...inputs, [item_field]: items_field };
      const roundTrips = checkMaps(schema, graph.schema, seeds, { [target_field]: collect_field }, name);
      if (schema.fields.get(items_field)?.type.type === "array") return roundTrips;
      throw new CompileError("fan_out_field_not_list", `${name} takes its items from ${items_field}, which is no list`);
    },
    describe: (state, parent_node_name) => ({
      fan_out_config: {
        item_count: itemsOf(state).length,
        concurrency: limitOf(state),
        error_policy,
        parent_node_name,
      },
    }),
    async run(state) {
      const limit = limitOf(state);
      const refusal = (fan_out_category: string, what: string) =>
        failure("node_exception", what, state, { fan_out_category });
      if (itemsOf(state).length === 0) throw refusal("fan_out_empty", `${items_field} is empty`);
      if (limit !== null && !(Number.isInteger(limit) && limit > 0)) {
        throw refusal("fan_out_invalid_concurrency", `its concurrency is ${limit}`);
      }
      const tasks = itemsOf(state).map((item, index) => () => runInstance(state, item, index));
      const finals = await gather(tasks, error_policy, limit ?? tasks.length);
      return { [target_field]: finals.map((final) => final[collect_field]) };
    },
  };
}

export interface Branch {
  name: string;
  graph: Subgraph;
  inputs?: FieldMap;
  outputs?: FieldMap;
}

/** Runs all branches at once, and merges their outputs in the order of the list. */
export function branchesNode(branches: readonly Branch[], error_policy: ErrorPolicy = "fail_fast"): Node {
  const runBranch = async (state: State, { name, graph, inputs = {}, outputs = {} }: Branch) => {
    const run = () => traced({ kind: "branch", graph: graph.name }, () => graph.run(project(state, inputs)));
    try {
      return project(await across({ parentState: state, branch: name }, run), outputs);
    } catch (cause) {
      throw failure("parallel_branches_branch_failed", `its branch ${name} failed`, state, {
        branch_name: name,
        cause,
      });
    }
  };
  const branch_names = branches.map((each) => each.name);
  return {
    subgraphs: branches.map((each) => each.graph),
    check(schema, name) {
      if (branches.length === 0) throw new CompileError("parallel_branches_no_branches", `${name} has no branches`);
      return branches.flatMap(({ graph, inputs = {}, outputs = {} }) =>
        checkMaps(schema, graph.schema, inputs, outputs, name),
      );
    },
    describe: (_, parent_node_name) => ({
      parallel_branches_config: { branch_names, branch_count: branches.length, error_policy, parent_node_name },
    }),
    async run(state) {
      const tasks = branches.map((branch) => () => runBranch(state, branch));
      return sequenceOf(await gather(tasks, error_policy, tasks.length));
    },
  };
}

/**
 * The results of the tasks that succeed, in the tasks' order. Under `fail_fast` the first failure cancels the rest,
 * and is thrown once they have ended.
 */
async function gather<T>(tasks: (() => Promise<T>)[], policy: ErrorPolicy, limit: number): Promise<T[]> {
  const firstFailure = new AbortController();
  const signal = AbortSignal.any([here().signal, firstFailure.signal]);
  const results: T[][] = [];
  const waiting = tasks.entries();
  const worker = async () => {
    for (const [index, task] of waiting) {
      if (signal.aborted) return;
      try {
        results[index] = [await within({ signal }, task)];
      } catch (error) {
        if (policy === "fail_fast") firstFailure.abort(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, tasks.length) }, worker));
  signal.throwIfAborted();
  return results.flat();
}

function failure(category: string, what: string, state: State, facts: object = {}): NodeException {
  const { node_name } = source();
  return new NodeException(category, `${node_name} failed: ${what}`, { node_name, recoverable_state: state, ...facts });
}
