subgraph:
  name: job
  state: &job
    fields:
      doomed: {type: bool, default: false}
      outcome: {type: string, default: ""}
  entry: begin
  nodes:
    begin: {update: {}}
    fail: &fail {sleep_ms: 20, raises: out of stock, error_category: provider_invalid_request}
    wait: {sleep_ms: 150}
    finish: {update: {outcome: finished}}
  edges:
    - from: begin
      condition: {if_field: doomed, equals: true, then: fail, else: wait}
    - {from: fail, to: END}
    - {from: wait, to: finish}
    - {from: finish, to: END}

state:
  fields:
    jobs: {type: list<bool>, default: [true, false, false]}
    outcomes: {type: list<string>, reducer: append, default: []}
entry: run_all
edges:
  - {from: run_all, to: linger}
  - {from: linger, to: END}
middleware:
  per_node:
    run_all:
      - {type: error_recovery, partial_update: {outcomes: [given up]}}

observers:
  - {name: log, attach: graph, target: outer, behavior: record, phases: [started]}

cases:
  - name: without_middleware
    nodes:
      run_all:
        fan_out: &two_at_a_time
          subgraph: job
          items_field: jobs
          item_field: doomed
          collect_field: outcome
          target_field: outcomes
          concurrency: 2
      linger: {sleep_ms: 300}
    expected:
      observer_event_invariants: &stopped {finish_node_events_count: 0}

  - name: through_retry
    nodes:
      run_all:
        fan_out:
          <<: *two_at_a_time
          instance_middleware:
            - {type: retry, max_attempts: 3, backoff: {type: deterministic, seconds: 0}}
      linger: {sleep_ms: 300}
    expected:
      observer_event_invariants: *stopped

  - name: with_time_to_clean_up
    subgraph:
      name: job
      state: *job
      entry: work
      nodes:
        work: {update: {}}
        fail: *fail
        wait: {cleans_up: {wait_ms: 150, cleanup_ms: 20, marker: released}}
      edges:
        - from: work
          condition: {if_field: doomed, equals: true, then: fail, else: wait}
        - {from: fail, to: END}
        - {from: wait, to: END}
    initial_state: {jobs: [true, false]}
    nodes:
      run_all: {fan_out: *two_at_a_time}
      linger: {sleep_ms: 300}
    expected:
      cleanups: [released]
