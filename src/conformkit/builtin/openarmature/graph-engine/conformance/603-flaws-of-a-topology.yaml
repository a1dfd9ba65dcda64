state:
  fields:
    ready: {type: bool, default: true}
entry: start

cases:
  - name: an_edge_from_nowhere
    nodes:
      start: {update: {}}
    edges:
      - {from: start, to: END}
      - {from: nobody, to: start}
    expected_compile_error: dangling_edge

  - name: two_nodes_that_only_reach_each_other
    nodes:
      start: {update: {}}
      ping: {update: {}}
      pong: {update: {}}
    edges:
      - {from: start, to: END}
      - {from: ping, to: pong}
      - {from: pong, to: ping}
    expected_compile_error: unreachable_node

  - name: a_static_edge_beside_a_conditional_one
    nodes:
      start: {update: {}}
    edges:
      - {from: start, to: END}
      - from: start
        condition: {if_field: ready, equals: true, then: END, else: start}
    expected_compile_error: multiple_outgoing_edges

  - name: the_entry_is_not_the_first_node
    nodes:
      finish: {update: {}}
      start: {update: {}}
    edges:
      - {from: finish, to: END}
      - {from: start, to: finish}
    expected:
      execution_order: [start, finish]
