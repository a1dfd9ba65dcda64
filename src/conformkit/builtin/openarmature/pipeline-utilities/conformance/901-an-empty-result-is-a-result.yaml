subgraph:
  name: job
  state:
    fields:
      item: {type: any, default: unset}
      result: {type: any, default: unset}
  entry: work
  nodes:
    work: {update_from_field: {result: item}}
  edges:
    - {from: work, to: END}

state:
  fields:
    items: {type: list, default: &items [0, false, "", [], {}, null, last]}
    results: {type: list, reducer: append, default: []}
entry: run_all
nodes:
  run_all:
    fan_out:
      subgraph: job
      items_field: items
      item_field: item
      collect_field: result
      target_field: results
      concurrent_mode: serial
edges:
  - {from: run_all, to: END}

crash_injection:
  after_fan_out_instance: {node: run_all, index: 5}
resume:
  from_first_run: true
  expected:
    final_state: {items: *items, results: *items}
    instances_executed_during_resume: [6]

cases:
  - {name: in_memory, checkpointer: in_memory}
  - {name: sqlite, checkpointer: sqlite}
