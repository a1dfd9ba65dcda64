spec_versions: {since: "0.120.0"}

subgraph:
  name: weigh
  state: {fields: {parcel: {type: int, default: 0}, grams: {type: int, default: 0}}}
  entry: scale
  nodes:
    scale:
      flaky_per_index: {fail_first_run_indices: [1], category: provider_rate_limit, success_compute: {grams: parcel}}
  edges:
    - {from: scale, to: END}

state:
  fields:
    parcels: {type: list<int>, default: [250, 900]}
    weights: {type: list<int>, default: [], reducer: append}
entry: weigh_all
nodes:
  weigh_all:
    fan_out:
      subgraph: weigh
      items_field: parcels
      item_field: parcel
      collect_field: grams
      target_field: weights
      concurrent_mode: serial
      instance_middleware:
        - {type: retry, max_attempts: 2, backoff: {type: deterministic, seconds: 0}}
edges:
  - {from: weigh_all, to: END}
checkpointer: in_memory

first_run_expected_error: {category: provider_rate_limit}
first_run_expected: {flaky_call_count: 3}
saved_record_assertions: {last_saved_at: <timestamp>}
resume:
  from_first_run: true
  expected:
    flaky_call_count: 1
    final_state: {parcels: [250, 900], weights: [250, 900]}
expected:
  flaky_call_count: 4
