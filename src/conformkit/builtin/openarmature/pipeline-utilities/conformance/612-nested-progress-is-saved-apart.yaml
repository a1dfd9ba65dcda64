subgraphs:
  cell:
    state:
      schema_version: cells
      fields:
        item: {type: int, default: 0}
        result: {type: int, default: 0}
    entry: work
    nodes:
      work: {flaky_per_index: {fail_first_run_indices: [1], success_compute: {result: item}}}
    edges:
      - {from: work, to: END}
  row:
    state:
      fields:
        cells: {type: list<int>, default: []}
        results: {type: list<int>, reducer: append, default: []}
    entry: each_cell
    nodes:
      each_cell:
        fan_out:
          subgraph: cell
          items_field: cells
          item_field: item
          collect_field: result
          target_field: results
          concurrent_mode: serial
    edges:
      - {from: each_cell, to: END}

state:
  schema_version: v1
  fields:
    rows: {type: list<list<int>>, default: [[1], [2, 3], [4, 5]]}
    table: {type: list<list<int>>, reducer: append, default: []}
entry: each_row
nodes:
  each_row:
    fan_out:
      subgraph: row
      items_field: rows
      item_field: cells
      collect_field: results
      target_field: table
      concurrent_mode: serial
edges:
  - {from: each_row, to: END}

checkpointer: in_memory
first_run_expected_error: {category: node_exception}
resume:
  from_first_run: true
  expected:
    final_state: {rows: [[1], [2, 3], [4, 5]], table: [[1], [2, 3], [4, 5]]}
    nodes_executed_during_resume: [work, work, work]
