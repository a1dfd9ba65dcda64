subgraph:
  name: job
  state:
    fields:
      slow: {type: bool, default: false}
      rank: {type: string, default: ""}
  entry: begin
  nodes:
    begin: {update: {}}
    dawdle: {sleep_ms: 200, update: {rank: slow}}
    hurry: {sleep_ms: 10, update: {rank: quick}}
    finish: {update: {}}
  edges:
    - from: begin
      condition: {if_field: slow, equals: true, then: dawdle, else: hurry}
    - {from: dawdle, to: finish}
    - {from: hurry, to: finish}
    - {from: finish, to: END}

state:
  fields:
    jobs: {type: list<bool>, default: [true, false, false, false]}
    ranks: {type: list<string>, reducer: append, default: []}
    last: {type: string, default: ""}
entry: run_all
edges:
  - {from: run_all, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

cases:
  - name: a_slow_one_holds_one_slot
    nodes:
      run_all:
        fan_out:
          subgraph: job
          items_field: jobs
          item_field: slow
          collect_field: rank
          target_field: ranks
          concurrency: 2
    expected:
      final_state: {jobs: [true, false, false, false], ranks: [slow, quick, quick, quick], last: ""}
      observer_event_invariants:
        begin_instances_in_order: [0, 1, 2, 3]
        finish_instances_in_order: [1, 2, 3, 0]

  - name: all_at_once
    nodes:
      run_all:
        fan_out: {subgraph: job, count: 12, collect_field: rank, target_field: ranks, concurrency: null}
    expected:
      observer_event_invariants:
        begin_instances_in_order: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
        most_instances_at_once: 12

  - name: ten_by_default
    nodes:
      run_all:
        fan_out: {subgraph: job, count: 12, collect_field: rank, target_field: ranks}
    expected:
      observer_event_invariants: {most_instances_at_once: 10}
