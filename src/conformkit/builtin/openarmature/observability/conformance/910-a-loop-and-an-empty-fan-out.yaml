subgraphs:
  note:
    state: {fields: {n: {type: int, default: 0}}}
    entry: write
    nodes:
      write: {update: {}}
    edges:
      - {from: write, to: END}

state:
  fields:
    done: {type: bool, default: false}
    notes: {type: list<int>, reducer: append, default: []}
entry: visit

cases:
  - name: a_node_visited_twice
    nodes:
      visit: {update: {}}
      turn: {update: {done: true}}
    edges: &loop
      - from: visit
        condition: {if_field: done, equals: true, then: END, else: turn}
      - {from: turn, to: visit}
    expected:
      span_tree:
        - children:
            - {name: visit, attributes: {openarmature.node.step: 0, openarmature.node.attempt_index: 0}}
            - {name: turn, attributes: {openarmature.node.step: 1}}
            - {name: visit, attributes: {openarmature.node.step: 2, openarmature.node.attempt_index: 0}}
      langfuse_trace:
        output: {final_node: visit, status: completed}
        observations:
          - {name: visit, metadata: {step: 0}}
          - {name: turn, metadata: {step: 1}}
          - {name: visit, metadata: {step: 2}}

  - name: a_fan_out_visited_twice
    nodes:
      visit:
        fan_out: {subgraph: note, count: 1, collect_field: n, target_field: notes}
      turn: {update: {done: true}}
    edges: *loop
    expected:
      span_tree:
        - children: &visits
            - &one_instance {name: visit, children: [{children: [{name: write}]}]}
            - {name: turn}
            - *one_instance
      langfuse_trace: {observations: *visits}

  - name: a_fan_out_over_nothing
    nodes:
      visit:
        fan_out: {subgraph: note, count: 0, on_empty: noop, collect_field: n, target_field: notes}
    edges:
      - {from: visit, to: END}
    expected:
      span_tree:
        - children: [{name: visit, status: OK, attributes: {openarmature.fan_out.item_count: 0}, children: []}]
      langfuse_trace:
        observations: [{name: visit, metadata: {fan_out_item_count: 0}, children: []}]
