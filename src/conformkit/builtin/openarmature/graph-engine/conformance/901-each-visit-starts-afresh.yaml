subgraph:
  name: note
  state:
    fields:
      topic: {type: string, default: none}
      log: {type: list<string>, reducer: append, default: []}
  entry: write
  nodes:
    write: {update: {log: [noted]}}
  edges:
    - {from: write, to: END}

state:
  fields:
    subject: {type: string, default: first}
    topic: {type: string, default: ""}
    log: {type: list<string>, reducer: append, default: []}
entry: visit

cases:
  - name: in_a_loop
    nodes:
      visit: {subgraph: note, inputs: {topic: subject}}
      turn: {update: {subject: second}}
    edges:
      - from: visit
        condition: {if_field: subject, equals: first, then: turn, else: END}
      - {from: turn, to: visit}
    expected:
      final_state: {subject: second, topic: second, log: [noted, noted]}

  - name: at_two_nodes_in_two_invocations
    nodes:
      visit: {subgraph: note, inputs: {topic: subject}}
      return: {subgraph: note}
    edges:
      - {from: visit, to: return}
      - {from: return, to: END}
    invocations:
      - &afresh
        expected:
          final_state: {subject: first, topic: none, log: [noted, noted]}
      - *afresh
