subgraph:
  name: review
  state:
    fields:
      notes: {type: list<string>, reducer: append, default: []}
  entry: proofread
  nodes:
    proofread: {update: {notes: [proofread]}}
  edges:
    - {from: proofread, to: END}

state:
  fields:
    notes: {type: list<string>, reducer: append, default: [drafted]}
entry: check
nodes:
  check: {subgraph: review}
edges:
  - {from: check, to: END}

observers:
  - {name: log, attach: graph, target: outer, behavior: record}

expected:
  final_state: {notes: [drafted, proofread]}
  observer_events:
    log:
      - {phase: started, namespace: [check, proofread], parent_states: [{notes: [drafted]}]}
      - {phase: completed, namespace: [check, proofread], post_state: {notes: [proofread]}}
