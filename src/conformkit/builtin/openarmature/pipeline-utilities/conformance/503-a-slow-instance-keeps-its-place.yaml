subgraph:
  name: price
  state:
    fields:
      units: {type: int, default: 0}
      cost: {type: int, default: 0}
  entry: multiply
  nodes:
    multiply: {update_from_field: {cost: units, multiplier: 5}}
    wait: {sleep_ms: 50}
  edges:
    - from: multiply
      condition: {if_field: units, equals: 3, then: wait, else: END}
    - {from: wait, to: END}

state:
  fields:
    orders: {type: list<int>, default: [3, 1, 2]}
    costs: {type: list<int>, reducer: append, default: []}
entry: price_all
nodes:
  price_all:
    fan_out: {subgraph: price, items_field: orders, item_field: units, collect_field: cost, target_field: costs}
edges:
  - {from: price_all, to: END}

expected:
  final_state: {orders: [3, 1, 2], costs: [15, 5, 10]}
