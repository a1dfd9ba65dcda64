subgraph:
  name: review
  state: &state
    fields:
      done: {type: bool, default: false}
  entry: read
  nodes:
    read: {update: {}}
    sign: {update: {done: true}}
  edges:
    - {from: read, to: sign}
    - {from: sign, to: END}
  middleware: &timed
    per_graph: [{type: graph_timing}]

state: *state
entry: draft
nodes:
  draft: {update: {}}
  check: {subgraph: review}
edges:
  - {from: draft, to: check}
  - {from: check, to: END}
middleware: *timed

expected:
  timing_records: [{node_name: draft}, {node_name: read}, {node_name: sign}, {node_name: check}]
