subgraph:
  name: review
  state: &state
    fields:
      done: {type: bool, default: false}
  entry: read
  nodes:
    read: {sleep_ms: 20}
    sign: {update: {done: true}}
  edges:
    - {from: read, to: sign}
    - {from: sign, to: END}

state: *state
entry: check
nodes:
  check: {subgraph: review}
edges:
  - {from: check, to: END}

cases:
  - name: not_a_state
    observers:
      - {name: meddler, attach: graph, target: outer, behavior: record}
    mutating_observer: meddler
    expected:
      states_changed: {pre_state: false, post_state: false, parent_states: false}

  - name: nor_the_audience_of_a_running_invocation
    observers:
      - {name: early, attach: graph, target: outer, behavior: record, phases: [started]}
      - {name: late, attach: graph, target: outer, behavior: record, phases: [started]}
    observer_handover: {leaving: early, joining: late}
    invocations:
      - expected:
          observer_events:
            early: &both [{node_name: read}, {node_name: sign}]
            late: []
      - expected:
          observer_events: {early: [], late: *both}
