entry: write
edges:
  - {from: write, to: END}

cases:
  - name: merge_replaces_a_nested_mapping
    state:
      fields:
        settings: {type: dict, reducer: merge, default: {font: {size: 10, bold: true}, margin: 2}}
    nodes:
      write: {update: {settings: {font: {size: 12}}}}
    expected:
      final_state: {settings: {font: {size: 12}, margin: 2}}

  - name: concat_flatten_keeps_the_third_level
    state:
      fields:
        points: {type: list, reducer: concat_flatten, default: []}
    nodes:
      write: {update: {points: [[[0, 0], [0, 1]], [[5, 5]]]}}
    expected:
      final_state: {points: [[0, 0], [0, 1], [5, 5]]}

  - name: dedupe_append_leaves_old_duplicates
    state:
      fields:
        tags: {type: list<string>, reducer: {dedupe_append: {}}, default: [a, a]}
    nodes:
      write: {update: {tags: [a, b]}}
    expected:
      final_state: {tags: [a, a, b]}

  - name: bounded_append_cuts_a_prior_that_is_too_long
    state:
      fields:
        recent: {type: list<int>, reducer: {bounded_append: {max_len: 2}}, default: [1, 2, 3, 4]}
    nodes:
      write: {update: {recent: [5]}}
    expected:
      final_state: {recent: [4, 5]}
