subgraphs:
  waiting:
    state: &nothing {fields: {}}
    entry: gate
    nodes:
      gate: {sleep_ms: 50, suspend_with_descriptor: {signal_id: approval}}
    edges:
      - {from: gate, to: END}
  waiting_again:
    state: *nothing
    entry: gate
    nodes:
      gate: {sleep_ms: 50, suspend_with_descriptor: {signal_id: approval, mark_node_completed: false}}
    edges:
      - {from: gate, to: END}

state:
  fields:
    approved: {type: bool, default: false}
    log: {type: list<string>, reducer: append, default: []}
entry: order
edges:
  - {from: order, to: END}

cases:
  - name: a_finished_branch
    nodes:
      order:
        parallel_branches:
          branches:
            stock: &stock {call: {update: {log: [reserved]}}}
            approval: {subgraph: waiting}
    invocations:
      - expected: {suspending_node: order}
      - resume_invocation: <from previous suspended outcome>
        signal_payload: {}
        expected:
          final_state: {approved: false, log: [reserved]}

  - name: no_branch_of_a_node_that_runs_anew
    nodes:
      order:
        parallel_branches:
          branches: {stock: *stock, approval: {subgraph: waiting_again}}
    expected:
      suspended_state: {approved: false, log: []}

  - name: a_payload_for_the_outer_graph
    nodes:
      order: {subgraph: waiting}
    invocations:
      - expected: {outcome: suspended}
      - &approval
        resume_invocation: <from previous suspended outcome>
        signal_payload: {approved: true}
        expected:
          final_state: {approved: true, log: []}

  - name: a_session_id_without_a_store
    nodes:
      order: {suspend_with_descriptor: {signal_id: approval}}
    invocations:
      - {session_id: ann, expected: {outcome: suspended}}
      - {<<: *approval, session_id: ann}
