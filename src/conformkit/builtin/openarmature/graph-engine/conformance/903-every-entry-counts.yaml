entry: write
edges:
  - {from: write, to: END}

cases:
  - name: one_field_is_read_twice
    subgraph:
      name: copy
      state:
        fields:
          left: {type: int, default: 0}
          right: {type: int, default: 0}
      entry: keep
      nodes:
        keep: {update: {}}
      edges:
        - {from: keep, to: END}
    state:
      fields:
        given: {type: int, default: 7}
        first: {type: int, default: 1}
        second: {type: int, default: 2}
        third: {type: int, default: 3}
    nodes:
      write:
        subgraph: copy
        inputs: {left: given, right: given}
        outputs: {first: left, second: left, third: right}
    expected:
      final_state: {given: 7, first: 7, second: 7, third: 7}

  - name: a_null_is_merged
    state:
      fields:
        settings: {type: dict, reducer: merge, default: {font: serif}}
        scores: {type: dict, reducer: merge_all, default: {ann: 1}}
    nodes:
      write: {update: {settings: {font: null, size: null}, scores: [{ann: null}, {bob: null}]}}
    expected:
      final_state: {settings: {font: null, size: null}, scores: {ann: null, bob: null}}
