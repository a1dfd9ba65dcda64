subgraphs:
  leaf:
    state: &state
      fields:
        result: {type: int, default: 0}
        results: {type: list<int>, reducer: append, default: []}
    entry: work
    nodes:
      work: {update: {result: 1}}
    edges:
      - {from: work, to: END}
  branching:
    state: *state
    entry: split
    nodes:
      split: {parallel_branches: {branches: {left: {subgraph: leaf, outputs: {result: result}}}}}
    edges:
      - {from: split, to: END}
  fanning:
    state: *state
    entry: spread
    nodes:
      spread: {fan_out: {subgraph: branching, count: 1, collect_field: result, target_field: results}}
    edges:
      - {from: spread, to: END}

state: *state
entry: enter
nodes:
  enter: {subgraph: fanning}
edges:
  - {from: enter, to: END}

observers:
  - {name: log, attach: graph, target: leaf, behavior: record, phases: [started]}

expected:
  observer_events:
    log:
      - namespace: [enter, spread, split, work]
        fan_out_index: 0
        branch_name: left
        fan_out_index_chain: [null, 0, null]
        branch_name_chain: [null, null, left]
