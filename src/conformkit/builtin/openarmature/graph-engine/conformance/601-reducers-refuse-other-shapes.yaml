entry: write
edges:
  - {from: write, to: END}

cases:
  - name: append_and_a_text
    state:
      fields:
        earlier: {type: int, default: 0}
        notes: {type: list, reducer: append, default: [first]}
        later: {type: int, default: 0}
    nodes:
      write: {update: {earlier: 1, notes: second, later: 1}}
    observers:
      - {name: log, attach: graph, target: outer, behavior: record}
    expected_error:
      category: reducer_error
      raised_from: write
      recoverable_state: {earlier: 0, notes: [first], later: 0}
    expected:
      observer_events:
        log: [{phase: started}, {phase: completed, error: {category: reducer_error}}]

  - name: concat_flatten_and_a_flat_list
    state: &flattened
      fields:
        notes: {type: list, reducer: concat_flatten, default: []}
    nodes:
      write: {update: {notes: [1, 2]}}
    expected_error: &refused {category: reducer_error, raised_from: write}

  - name: concat_flatten_and_an_empty_mapping
    state: *flattened
    nodes:
      write: {update: {notes: {}}}
    expected_error: *refused

  - name: concat_flatten_onto_a_text
    state:
      fields:
        notes: {type: any, reducer: concat_flatten, default: first}
    nodes:
      write: {update: {notes: [[second]]}}
    expected_error: *refused

  - name: merge_all_and_one_mapping
    state: &folded
      fields:
        scores: {type: dict, reducer: merge_all, default: {}}
    nodes:
      write: {update: {scores: {ann: 1}}}
    expected_error: *refused

  - name: append_and_a_mapping
    state:
      fields:
        notes: {type: list, reducer: append, default: []}
    nodes:
      write: {update: {notes: {first: 1}}}
    expected_error: *refused

  - name: merge_all_and_a_list_of_pairs
    state: *folded
    nodes:
      write: {update: {scores: [[[ann, 1]]]}}
    expected_error: *refused

  - name: merge_all_onto_a_list
    state:
      fields:
        scores: {type: any, reducer: merge_all, default: []}
    nodes:
      write: {update: {scores: [{ann: 1}]}}
    expected_error: *refused

  - name: bounded_append_onto_a_text
    state:
      fields:
        notes: {type: any, reducer: {bounded_append: {max_len: 9}}, default: first}
    nodes:
      write: {update: {notes: [second]}}
    expected_error: *refused

  - name: bounded_append_with_a_negative_bound
    state:
      fields:
        notes: {type: list, reducer: {bounded_append: {max_len: -1}}, default: []}
    nodes:
      write: {update: {}}
    expected_compile_error: reducer_configuration_invalid

  - name: dedupe_append_and_a_mapping_as_key
    state:
      fields:
        rows: {type: list, reducer: {dedupe_append: {}}, default: []}
    nodes:
      write: {update: {rows: [{id: 1}]}}
    expected_error: *refused

  - name: merge_by_key_and_a_list_as_key
    state:
      fields:
        rows: {type: list, reducer: {merge_by_key: {key: id}}, default: []}
    nodes:
      write: {update: {rows: [{id: [1, 2]}]}}
    expected_error: *refused
