subgraph:
  name: job
  state:
    fields:
      result: {type: int, default: 0}
  entry: work
  nodes:
    work: {raises: overloaded}
  edges:
    - {from: work, to: END}

state:
  fields:
    max_retries_remaining: {type: int, default: 1}
    results: {type: list<int>, reducer: append, default: []}
entry: dispatch
edges:
  - {from: dispatch, to: END}
middleware:
  per_node:
    dispatch:
      - type: retry
        max_attempts: 2
        classifier: {type: state_aware_max_retries_remaining}
        backoff: {type: deterministic, seconds: 0}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [completed]}

cases:
  - name: a_fan_out
    nodes:
      dispatch:
        fan_out: {subgraph: job, count: 1, collect_field: result, target_field: results, concurrency: null}
    expected_error: {category: node_exception, cause_message: overloaded}
    expected:
      observer_events:
        log:
          - {node_name: work, parent_states: [{max_retries_remaining: 1, results: []}]}
          - {node_name: dispatch, attempt_index: 0, error: {category: node_exception}, fan_out_config: {item_count: 1}}
          - {node_name: work}
          - {node_name: dispatch, attempt_index: 1, error: {category: node_exception}, fan_out_config: {item_count: 1}}

  - name: branches
    nodes:
      dispatch:
        parallel_branches:
          branches:
            only: {subgraph: job}
    expected_error: {category: parallel_branches_branch_failed, cause_message: overloaded}
    expected:
      observer_events:
        log:
          - {node_name: work, parent_states: [{max_retries_remaining: 1, results: []}]}
          - {node_name: dispatch, attempt_index: 0, parallel_branches_config: {branch_names: [only]}}
          - {node_name: work}
          - {node_name: dispatch, attempt_index: 1, parallel_branches_config: {branch_names: [only]}}

  - name: every_instance_fails_under_collect
    nodes:
      dispatch:
        fan_out: {subgraph: job, count: 2, collect_field: result, target_field: results, error_policy: collect}
    expected:
      final_state: {max_retries_remaining: 1, results: []}
