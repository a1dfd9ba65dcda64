subgraph:
  name: job
  state:
    fields:
      item: {type: int, default: 0}
      result: {type: any, default: null}
  entry: work
  nodes:
    work: {update_from_field: {result: item}}
  edges:
    - {from: work, to: END}

state:
  fields:
    items: {type: list<int>, default: []}
    results: {type: list, reducer: append, default: []}
entry: run_all
nodes:
  run_all:
    fan_out:
      subgraph: job
      items_field: items
      item_field: item
      collect_field: result
      target_field: results
      error_policy: collect
edges:
  - {from: run_all, to: END}
checkpointer: in_memory

cases:
  - name: a_result_that_looks_like_an_error
    seeded_record:
      state: {items: [1, 2, 3], results: []}
      fan_out_progress: &progress
        - namespace: []
          fan_out_node_name: run_all
          instance_count: 3
          instances:
            - state: completed
              result: &lookalike {fan_out_index: "0", category: node_exception, message: failed, error: failed}
              result_is_error: false
            - {state: completed, result: {note: all is well}, result_is_error: true}
            - {state: not_started, result_is_error: false}
    resume:
      from_seeded_record: true
      expected:
        final_state: {items: [1, 2, 3], results: [*lookalike, 3]}

  - name: a_changed_count_runs_nothing
    seeded_record:
      state: {items: [1, 2, 3, 4], results: []}
      fan_out_progress: *progress
    resume:
      from_seeded_record: true
      expected_error: {category: checkpoint_record_invalid}
      expected:
        instances_executed_during_resume: []
