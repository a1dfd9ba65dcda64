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
    fan_out: {subgraph: price, items_field: orders, item_field: units, collect_field: cost, target_field: costs}
edges:
  - {from: price_all, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record}

expected:
  final_state: {orders: [3, 1, 2], costs: [15, 5, 10]}
  observer_event_invariants:
    inner_fan_out_indices_seen: [0, 1, 2]
    inner_event_identities_unique: true
    price_all_node_events_count: 2
