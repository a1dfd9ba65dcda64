subgraphs:
  job:
    state:
      fields:
        item: {type: int, default: 0}
    entry: route
    nodes:
      route: {update: {}}
      wait: {sleep_ms: 50}
      fail: {raises: overloaded}
    edges:
      - from: route
        condition: {if_field: item, equals: 0, then: wait, else: fail}
      - {from: wait, to: fail}
      - {from: fail, to: END}

state:
  fields:
    one: {type: int, default: 1}
    log: {type: list, reducer: append, default: []}
entry: dispatch
edges:
  - {from: dispatch, to: END}

cases:
  - name: failed_instances
    nodes:
      dispatch:
        fan_out:
          subgraph: job
          items_field: items
          item_field: item
          collect_field: item
          target_field: results
          error_policy: collect
          errors_field: log
    state:
      fields:
        items: {type: list<int>, default: [0, 1]}
        results: {type: list<int>, reducer: append, default: []}
        log: {type: list, reducer: append, default: []}
    expected:
      final_state: {items: [0, 1], results: [], log: [{fan_out_index: "0"}, {fan_out_index: "1"}]}

  - name: more_than_ten_instances
    subgraph:
      name: keep
      state:
        fields:
          item: {type: int, default: 0}
      entry: pass
      nodes:
        pass: {update: {}}
      edges:
        - {from: pass, to: END}
    state:
      fields:
        items: {type: list<int>, default: &dozen [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}
        results: {type: list<int>, reducer: append, default: []}
    nodes:
      dispatch:
        fan_out: {subgraph: keep, items_field: items, item_field: item, collect_field: item, target_field: results}
    expected:
      final_state: {items: *dozen, results: *dozen}

  - name: failed_branches
    nodes:
      dispatch:
        parallel_branches:
          branches:
            slow: {subgraph: job}
            quick: {subgraph: job, inputs: {item: one}}
          error_policy: collect
          errors_field: log
    expected:
      final_state: {one: 1, log: [{branch_name: slow}, {branch_name: quick}]}

  - name: a_conditional_branch
    state:
      fields:
        wanted: {type: bool, default: true}
        log: {type: list, reducer: append, default: []}
    nodes:
      dispatch:
        parallel_branches:
          branches:
            west: {call: {update: {log: [west]}}}
            north: {call: {update: {log: [north]}}, when: {field: wanted}}
            east: {call: {update: {log: [east]}}}
    observers:
      - {name: starts, attach: graph, target: outer, behavior: record, phases: [started]}
    expected:
      final_state: {wanted: true, log: [west, north, east]}
      observer_events:
        starts: [{node_name: dispatch}, {branch_name: west}, {branch_name: north}, {branch_name: east}]
