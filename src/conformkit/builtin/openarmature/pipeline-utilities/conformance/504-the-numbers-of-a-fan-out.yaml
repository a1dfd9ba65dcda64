subgraph:
  name: draw
  state:
    fields:
      sample: {type: int, default: 0}
  entry: roll
  nodes:
    roll:
      flaky_per_index: {always_fail_indices: [1], success_compute: {sample: 4}}
  edges:
    - {from: roll, to: END}

state:
  fields:
    wanted: {type: int, default: 3}
    workers: {type: int, default: 2}
    tried: {type: int, default: 0}
    samples: {type: list<int>, reducer: append, default: []}
entry: draw_all
nodes:
  draw_all:
    fan_out:
      subgraph: draw
      count: {callable: state_field_read, field: wanted}
      concurrency: {callable: state_field_read, field: workers}
      collect_field: sample
      target_field: samples
      count_field: tried
      error_policy: collect
      on_empty: noop
edges:
  - {from: draw_all, to: END}

cases:
  - name: a_failed_instance_is_counted
    expected:
      final_state: {wanted: 3, workers: 2, tried: 3, samples: [4, 4]}

  - name: a_negative_count_is_not_empty
    initial_state: {wanted: -1}
    expected_error: {category: node_exception, fan_out_category: fan_out_invalid_count}

  - name: no_workers_is_not_unbounded
    initial_state: {workers: 0}
    expected_error: {category: node_exception, fan_out_category: fan_out_invalid_concurrency}
