subgraphs:
  price:
    state:
      fields:
        cost: {type: int, default: 0}
    entry: look_up
    nodes:
      look_up: {update: {cost: 5}}
    edges:
      - {from: look_up, to: END}
  pricing:
    state: &costs
      fields:
        costs: {type: list<int>, reducer: append, default: []}
    entry: price_all
    nodes:
      price_all:
        fan_out: {subgraph: price, count: 2, collect_field: cost, target_field: costs}
    edges:
      - {from: price_all, to: END}
  baskets:
    state:
      fields:
        costs: {type: list<int>, reducer: concat_flatten, default: []}
    entry: each_basket
    nodes:
      each_basket:
        fan_out: {subgraph: pricing, count: 2, collect_field: costs, target_field: costs}
    edges:
      - {from: each_basket, to: END}

state: *costs
entry: order
nodes:
  order:
    parallel_branches:
      branches:
        baskets: {subgraph: baskets, outputs: {costs: costs}}
edges:
  - {from: order, to: END}
checkpointer: in_memory

expected:
  final_state: {costs: [5, 5, 5, 5]}
