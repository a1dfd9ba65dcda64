subgraph:
  name: job
  state:
    fields:
      slow: {type: bool, default: false}
      customer: {type: string, default: nobody}
      rank: {type: string, default: ""}
      trail: {type: list<string>, reducer: append, default: []}
      ranks: {type: dict, default: {}}
  entry: begin
  nodes:
    begin: {update: {trail: [begun]}}
    dawdle: {sleep_ms: 50, update: {rank: slow, trail: [dawdled], ranks: {slow: true, latest: slow}}}
    hurry: {update: {rank: quick, ranks: {quick: true, latest: quick}}}
  edges:
    - from: begin
      condition: {if_field: slow, equals: true, then: dawdle, else: hurry}
    - {from: dawdle, to: END}
    - {from: hurry, to: END}

entry: run_all
edges:
  - {from: run_all, to: END}

cases:
  - name: inputs_reach_each_instance
    state:
      fields:
        customer: {type: string, default: ann}
        served: {type: list<string>, reducer: append, default: []}
    nodes:
      run_all:
        fan_out: {subgraph: job, count: 2, inputs: {customer: customer}, collect_field: customer, target_field: served}
    expected:
      final_state: {customer: ann, served: [ann, ann]}

  - name: lists_keep_the_order_of_the_items
    state:
      fields:
        jobs: &jobs {type: list<bool>, default: [true, false]}
        trails: {type: list<string>, reducer: concat_flatten, default: []}
        extras: {type: list, reducer: append, default: []}
    nodes:
      run_all:
        fan_out:
          subgraph: job
          items_field: jobs
          item_field: slow
          collect_field: trail
          target_field: trails
          extra_outputs: {extras: trail}
    expected:
      invariants:
        trails_flattened: [begun, dawdled, begun]
        extras_flattened: [begun, dawdled, begun]

  - name: mappings_are_folded_in_that_order
    state:
      fields:
        jobs: *jobs
        ranks: {type: dict, reducer: merge_all, default: {}}
    nodes:
      run_all:
        fan_out: {subgraph: job, items_field: jobs, item_field: slow, collect_field: ranks, target_field: ranks}
    expected:
      final_state: {jobs: [true, false], ranks: {slow: true, quick: true, latest: quick}}
