subgraph:
  name: relay
  state:
    fields:
      kept: {type: any, default: [inner]}
      carried: {type: any, default: []}
  entry: idle
  nodes:
    idle: {update: {}}
  edges:
    - {from: idle, to: END}

entry: visit
edges:
  - {from: visit, to: END}

cases:
  - name: append_under_another_name
    state: &appended
      fields:
        kept: {type: any, reducer: append, default: [outer]}
    nodes: &there_and_back
      visit: {subgraph: relay, inputs: {carried: kept}, outputs: {kept: carried}}
    expected_compile_warning: [projection_reducer_round_trip]
    expected:
      final_state: {kept: [outer, outer]}

  - name: concat_flatten
    state:
      fields:
        kept: {type: any, reducer: concat_flatten, default: []}
    nodes: *there_and_back
    expected_compile_warning: [projection_reducer_round_trip]

  - name: bounded_append
    state:
      fields:
        kept: {type: any, reducer: {bounded_append: {max_len: 3}}, default: []}
    nodes: *there_and_back
    expected_compile_warning: [projection_reducer_round_trip]

  - name: merge_all
    state:
      fields:
        kept: {type: any, reducer: merge_all, default: {}}
    nodes: *there_and_back
    expected_compile_warning: [projection_reducer_round_trip]
    expected_error: {category: reducer_error}

  - name: merge
    state:
      fields:
        kept: {type: any, reducer: merge, default: {}}
    nodes: *there_and_back
    expected_compile_warning: []

  - name: dedupe_append
    state:
      fields:
        kept: {type: any, reducer: {dedupe_append: {}}, default: []}
    nodes: *there_and_back
    expected_compile_warning: []

  - name: merge_by_key
    state:
      fields:
        kept: {type: any, reducer: {merge_by_key: {key: id}}, default: []}
    nodes: *there_and_back
    expected_compile_warning: []

  - name: an_in_set_alone_returns_nothing
    state: *appended
    nodes:
      visit: {subgraph: relay, projects_in: [kept]}
    expected:
      final_state: {kept: [outer]}

  - name: an_out_set_alone_takes_nothing_in
    state: *appended
    nodes:
      visit: {subgraph: relay, projects_out: [kept]}
    expected:
      final_state: {kept: [outer, inner]}
