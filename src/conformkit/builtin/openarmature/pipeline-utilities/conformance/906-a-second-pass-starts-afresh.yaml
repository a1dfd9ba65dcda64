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
    observers:
      - {name: starts, attach: graph, target: outer, behavior: record, phases: [started]}
    expected:
      observer_events:
        starts:
          - {node_name: work, attempt_index: 0}
          - {node_name: work, attempt_index: 1}
          - {node_name: turn, attempt_index: 0}
          - {node_name: work, attempt_index: 0}
          - {node_name: work, attempt_index: 1}
      final_state: {first: false, orders: [3, 4], costs: [1, 1]}

  - name: a_count_is_read_again
    state:
      fields:
        first: {type: bool, default: true}
        wanted: {type: int, default: 1}
        costs: {type: list<int>, reducer: append, default: []}
    nodes:
      work:
        fan_out:
          subgraph: price
          count: {callable: state_field_read, field: wanted}
          collect_field: cost
          target_field: costs
      turn: {update: {first: false, wanted: 2}}
    expected:
      final_state: {first: false, wanted: 2, costs: [0, 0, 0]}
