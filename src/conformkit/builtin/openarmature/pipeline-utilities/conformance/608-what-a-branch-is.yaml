subgraph:
  name: echo
  state:
    fields:
      heard: {type: list<string>, default: [nothing]}
  entry: idle
  nodes:
    idle: {update: {}}
  edges:
    - {from: idle, to: END}

state:
  fields:
    wanted: {type: bool, default: false}
    said: {type: list<string>, default: [hello]}
    log: {type: list<string>, reducer: append, default: []}
entry: dispatch
edges:
  - {from: dispatch, to: END}

cases:
  - name: not_both
    nodes:
      dispatch: {parallel_branches: {branches: {only: {subgraph: echo, call: {update: {}}}}}}
    expected_compile_error: parallel_branches_invalid_branch_spec

  - name: not_neither
    nodes:
      dispatch: {parallel_branches: {branches: {only: {when: {field: wanted}}}}}
    expected_compile_error: parallel_branches_invalid_branch_spec

  - name: there_must_be_one
    nodes:
      dispatch: {parallel_branches: {branches: {}}}
    expected_compile_error: parallel_branches_no_branches

  - name: an_unknown_input
    nodes:
      dispatch: {parallel_branches: {branches: {only: {subgraph: echo, inputs: {heard: heard}}}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: an_unknown_output
    nodes:
      dispatch: {parallel_branches: {branches: {only: {subgraph: echo, outputs: {log: log}}}}}
    expected_compile_error: mapping_references_undeclared_field

  - name: a_round_trip
    nodes:
      dispatch: {parallel_branches: {branches: {only: {subgraph: echo, inputs: {heard: log}, outputs: {log: heard}}}}}
    expected_compile_warning: [projection_reducer_round_trip]

  - name: each_has_its_own_inputs
    nodes:
      dispatch:
        parallel_branches:
          branches:
            told: {subgraph: echo, inputs: {heard: said}, outputs: {log: heard}}
            untold: {subgraph: echo, outputs: {log: heard}}
    expected:
      final_state: {wanted: false, said: [hello], log: [hello, nothing]}

  - name: a_quick_one_overtakes_a_slow_one
    nodes:
      dispatch:
        parallel_branches:
          branches:
            slow: {call: {sleep_ms: 100}}
            quick: {call: {update: {}}}
    observers:
      - {name: log, attach: graph, target: outer, behavior: record, phases: [completed]}
    expected:
      observer_events:
        log: [{branch_name: quick}, {branch_name: slow}, {node_name: dispatch}]

  - name: all_may_be_skipped
    nodes:
      dispatch: {parallel_branches: {branches: {only: {call: {update: {log: [ran]}}, when: {field: wanted}}}}}
    expected:
      final_state: {wanted: false, said: [hello], log: []}
