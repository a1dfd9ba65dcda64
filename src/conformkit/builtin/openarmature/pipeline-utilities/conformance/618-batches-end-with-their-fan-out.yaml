subgraph:
  name: price
  state:
    fields:
      cost: {type: int, default: 0}
  entry: quote
  nodes:
    quote: {update: {cost: 5}}
  edges:
    - {from: quote, to: END}

state:
  fields:
    costs: {type: list<int>, reducer: append, default: []}
entry: price_all
nodes:
  price_all:
    fan_out: {subgraph: price, count: 3, collect_field: cost, target_field: costs}
  report: {update: {}}
edges:
  - {from: price_all, to: report}
  - {from: report, to: END}

checkpointer: {kind: in_memory_batched, fan_out_internal_save_batching: {flush_every: 100}}
crash_injection: {after_node: price_all}
resume:
  from_first_run: true
  expected:
    final_state: {costs: [5, 5, 5]}
    nodes_executed_during_resume: [report]
