subgraph:
  name: job
  state:
    fields:
      cost: {type: int, default: 0}
      note: {type: string, default: ""}
  entry: price
  nodes:
    price: {raises: out of stock}
  edges:
    - {from: price, to: END}

state:
  fields:
    costs: {type: list<int>, reducer: append, default: []}
    latest_note: {type: any, default: none yet}
entry: price_all
nodes:
  price_all:
    fan_out:
      subgraph: job
      count: 2
      collect_field: cost
      target_field: costs
      extra_outputs: {latest_note: note}
      instance_middleware:
        - {type: failure_isolation, event_name: unpriced, degraded_update: {cost: -1}}
edges:
  - {from: price_all, to: END}

expected:
  outcome: completed
