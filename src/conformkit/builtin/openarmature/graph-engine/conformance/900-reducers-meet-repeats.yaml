entry: write
edges:
  - {from: write, to: END}

cases:
  - name: merge_by_key
    state:
      fields:
        rows: {type: list, reducer: {merge_by_key: {key: id}}, default: [{id: 0, size: 1, old: true}]}
    nodes:
      write: &rows
        update:
          rows: [{id: 7, size: 2}, {id: 3, size: 3}, {id: 0, size: 4}, {id: 7, size: 5}]
    expected:
      final_state:
        rows: [{id: 0, size: 4}, {id: 7, size: 5}, {id: 3, size: 3}]

  - name: dedupe_append_by_a_key
    state:
      fields:
        rows: {type: list, reducer: {dedupe_append: {key: id}}, default: [{id: 0, size: 1}]}
    nodes:
      write: *rows
    expected:
      final_state:
        rows: [{id: 0, size: 1}, {id: 7, size: 2}, {id: 3, size: 3}]

  - name: dedupe_append_tells_a_text_from_a_number
    state:
      fields:
        seen: {type: list, reducer: {dedupe_append: {}}, default: [1]}
    nodes:
      write: {update: {seen: ["1", "", 0, "", 0]}}
    expected:
      final_state: {seen: [1, "1", "", 0]}
