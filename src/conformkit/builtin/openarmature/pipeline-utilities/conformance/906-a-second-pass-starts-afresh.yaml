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
    first: {type: bool, default: true}
    orders: {type: list<int>, default: [1, 2]}
    costs: {type: list<int>, reducer: append, default: []}
entry: work
edges:
  - from: work
    condition: {if_field: first, equals: true, then: turn, else: END}
  - {from: turn, to: work}
checkpointer: in_memory

cases:
  - name: a_fan_out
    nodes:
      work:
        fan_out: {subgraph: price, items_field: orders, item_field: units, collect_field: cost, target_field: costs}
      turn: &turn {update: {first: false, orders: [3, 4]}}
    expected:
      final_state: {first: false, orders: [3, 4], costs: [5, 10, 15, 20]}

  - name: branches
    nodes:
      work:
        parallel_branches:
          branches:
            once: {call: {update: {costs: [1]}}, when: {field: first}}
            always: {call: {update: {costs: [2]}}}
      turn: *turn
    expected:
      final_state: {first: false, orders: [3, 4], costs: [1, 2, 2]}

  - name: a_retry
    nodes:
      work:
        middleware: [{type: retry, max_attempts: 2}]
        flaky:
          failure_sequence: [&busy {category: provider_rate_limit, message: slow down}, null, *busy]
          success_update: {costs: [1]}
      turn: *turn
    expected:
      final_state: {first: false, orders: [3, 4], costs: [1, 1]}
