subgraph:
  name: echo
  state:
    fields:
      note: {type: string, default: inner}
      heard: {type: string, default: ""}
  entry: repeat
  nodes:
    repeat: {update_from_field: {heard: note}}
  edges:
    - {from: repeat, to: END}

state:
  fields:
    note: {type: string, default: outer}
    heard: {type: string, default: nothing}
    log: {type: list<string>, reducer: append, default: []}
entry: dispatch
edges:
  - {from: dispatch, to: END}

cases:
  - name: a_fan_out
    nodes:
      dispatch:
        fan_out: {subgraph: echo, count: 1, collect_field: heard, target_field: log}
    expected:
      final_state: {note: outer, heard: nothing, log: [inner]}

  - name: a_branch_without_inputs
    nodes:
      dispatch:
        parallel_branches:
          branches:
            only: {subgraph: echo, outputs: {heard: heard}}
    expected:
      final_state: {note: outer, heard: inner, log: []}

  - name: a_branch_without_outputs
    nodes:
      dispatch:
        parallel_branches:
          branches:
            only: {subgraph: echo}
    expected:
      final_state: {note: outer, heard: nothing, log: []}
