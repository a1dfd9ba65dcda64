# Harness note: `instances_executed_during_resume` lists the fan-out instances in which a node ran.
subgraph:
  name: price
  state:
    fields:
      units: {type: int, default: 0}
      cost: {type: int, default: 0}
  entry: multiply
  nodes:
    multiply: {update_from_field: {cost: units, multiplier: 5}}
  edges:
    - {from: multiply, to: END}

state:
  fields:
    orders: {type: list<int>, default: [3, 1, 2]}
    costs: {type: list<int>, reducer: append, default: []}
entry: price_all
nodes:
  price_all:
    fan_out:
      subgraph: price
      items_field: orders
      item_field: units
      collect_field: cost
      target_field: costs
      concurrent_mode: serial
edges:
  - {from: price_all, to: END}

checkpointer: sqlite
crash_injection:
  after_fan_out_instance: {node: price_all, index: 1}

resume:
  from_first_run: true
  expected:
    final_state: {orders: [3, 1, 2], costs: [15, 5, 10]}
    instances_executed_during_resume: [2]
